"""Putting a text into a voice by code: for a prompt's worked examples, for samples, and as a fallback."""

import tomllib
from functools import cache
from importlib.resources import files

from core.language.i18n import mark, speaking, tr
from core.models import Chat
from core.nudging.voice.attributes import (
    CASUAL,
    FORMAL,
    LEAST_IF_LONG,
    LONG,
    NEUTRAL,
    SHORT,
    Traits,
    Voice,
    Wording,
)

_OPENERS = {
    FORMAL: (mark("Please note"), mark("For your information"), mark("Kindly note")),
    CASUAL: (mark("Hey there"), mark("Heads up"), mark("Hi there")),
}
_ASIDES = (mark("By the way"), mark("A quick note"), mark("Before I forget"))
_QUESTIONS = (mark("Does that help?"), mark("Is that useful?"), mark("Was that on your mind?"))
_WARM = (mark("I'm cheering you on!"), mark("You're doing wonderfully!"), mark("I'm rooting for you!"))
_MORE = (
    mark("I thought that you would like to know in good time, so that it does not slip by."),
    mark("I wanted to let you know now, while it is still of some use to you."),
    mark("I'm telling you now, so that you can keep it in mind."),
)
VARIANTS = 3

_REQUESTS = {
    SHORT: "Use as few words as you can.",
    LONG: "Write about 25 words, in two full sentences.",
    FORMAL: "Be formal.",
    CASUAL: "Be casual.",
    "question": "Put it as a question.",
    "warm": "End with warm, encouraging words.",
    "emoji": "Start with one fitting emoji.",
}


def dressed(text: str, has: Traits, voice: Voice, emoji: str, variant: int = 0) -> Wording:
    """Add what the text lacks of the voice, and return it with its traits. No word of it is changed."""
    formality = voice.formality if has.formality == NEUTRAL else has.formality
    before = [emoji * (voice.emoji and not has.emoji)]
    if formality != has.formality:
        before.append(_opener(_pick(_OPENERS[formality], variant), text))
    after = [tr(_pick(_QUESTIONS, variant))] * (voice.question and not has.question)
    after += [tr(_pick(_WARM, variant))] * (voice.warm and not has.warm)
    middle = [text + "." * bool((after or voice.length == LONG) and text[-1] not in ".!?…")]
    if voice.length == LONG and len(" ".join([*before, *middle, *after]).split()) < LEAST_IF_LONG:
        middle.append(tr(_pick(_MORE, variant)))
    whole = " ".join(filter(None, [*before, *middle, *after]))
    return Wording(
        whole, Traits.of(whole, has._replace(warm=has.warm or voice.warm, formality=formality).style)
    )


def varied(text: str) -> list[str]:
    """Return other ways to begin a text that leave its voice as it is."""
    return [f"{_opener(aside, text)} {text}" for aside in _ASIDES]


def applied(prompt: Chat, voice: Voice) -> Chat:
    """Return the prompt with the voice in it. A small model follows examples far better than a request."""
    if voice.is_plain:
        return prompt
    asked = {*str(voice).split()}
    request = " ".join(text for name, text in _REQUESTS.items() if name in asked)

    def in_voice(number: int, role: str, content: str) -> str:
        if role == "user":
            return f"{request}\n{content}"
        return _example(content, voice, number // 2) if content in _examples() else content

    return [turn | {"content": in_voice(number, **turn)} for number, turn in enumerate(prompt)]


def _example(plain: str, voice: Voice, variant: int) -> str:
    parts = _examples()[plain]
    form = "_".join([SHORT] * (voice.length == SHORT) + ["question"] * voice.question)
    text = [parts.get(form, plain), parts["more"] * (voice.length == LONG), parts["warm"] * voice.warm]
    whole = " ".join(filter(None, text))
    with speaking(lambda: "en"):
        return dressed(whole, Traits.of(whole, "warm" * voice.warm), voice, parts["emoji"], variant)[0]


def _opener(phrase: str, text: str) -> str:
    return tr(phrase) + ("." if ": " in text else ":")


def _pick(options: tuple[str, ...], variant: int) -> str:
    return options[variant % len(options)]


@cache
def _examples() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))
