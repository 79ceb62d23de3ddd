"""Wishes about the voice that the user puts into words, and /voice."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal

from core.actions import Action, Done, Effect, Outcomes, waiting
from core.errors import InputError
from core.language import words
from core.language.i18n import mark, tr
from core.nudging.voice.attributes import ANY, CASUAL, FORMAL, LONG, NO, SHORT, YES
from core.profile import Profile
from core.store import Turn
from core.store.tables import Kind

Switch = Literal["yes", "no", "any"]

# Each completes "I write ...".
NAMES = {
    "length": {SHORT: mark("briefly"), LONG: mark("at some length"), ANY: mark("at any length")},
    "emoji": {YES: mark("with emoji"), NO: mark("without emoji"), ANY: mark("with or without emoji")},
    "questions": {
        YES: mark("in questions"),
        NO: mark("in statements"),
        ANY: mark("in questions or statements"),
    },
    "warmth": {YES: mark("warmly"), NO: mark("matter-of-factly"), ANY: mark("warmly or not")},
    "formality": {FORMAL: mark("formally"), CASUAL: mark("casually"), ANY: mark("formally or not")},
    "language": {"en": mark("in English"), "de": mark("in German"), "ru": mark("in Russian")}
    | {ANY: mark("in your own language")},
}
OPPOSITES = {SHORT: LONG, LONG: SHORT, YES: NO, NO: YES, FORMAL: CASUAL, CASUAL: FORMAL}

_CLAUSE = re.compile(r"[,.;!?]|\b(?:and|but|und|aber|и|но)\b")


class SetVoice(Action):
    """Change how ALL later nudges are worded."""

    effect = Effect.UNDOABLE

    length: Literal["short", "long", "any"] | None = None
    emoji: Switch | None = None
    questions: Switch | None = None
    warmth: Switch | None = None
    formality: Literal["formal", "casual", "any"] | None = None

    def run(self, turn: Turn) -> Outcomes:
        if not (wished := self.model_dump(exclude_none=True)):
            raise InputError(tr("Say how, as in /voice short, no emoji. /tune finds it out by samples."))
        turn.edit_profile(voice=turn.profile.voice | wished)
        if self.length and turn.profile.brief:
            turn.edit_profile(brief=self.length == SHORT)
        return Done(tr("From now on I write nudges {voice}.", voice=in_words(wished)))


class ResetVoice(Action):
    """Drop what the user has asked of the voice, or of one attribute. Their ratings then decide again."""

    attribute: str = ""

    def run(self, turn: Turn) -> Outcomes:
        kept = {name: wish for name, wish in turn.profile.voice.items() if self.attribute not in ("", name)}
        turn.edit_profile(voice=kept)
        if self.attribute == "language":
            return Done(tr("From now on I write nudges {voice}.", voice=in_words({"language": ANY})))
        return Done(tr("Your ratings decide my voice again."))


def command(argument: str) -> Action:
    """Read what follows /voice: an attribute and a wish, "reset", or words."""
    match argument.casefold().split():
        case ["reset"]:
            return ResetVoice()
        case ["language", "any"]:
            return ResetVoice(attribute="language")
        case [name, wish] if name in SetVoice.model_fields and wish in NAMES[name]:
            return SetVoice.model_validate({name: wish})
    return SetVoice.model_validate(dict(_named(argument)))


def claim(turn: Turn, sentence: str) -> Action | None:
    """Read a sentence that is about the voice and nothing else, such as "no more emoji, please"."""
    wished, text = dict(_named(sentence)), words.fold(sentence)
    if not wished or re.search(
        r"\w", re.sub(_pattern("nudges", "asks", "about", "less", "more", *_KINDS), "", text)
    ):
        return None
    if wished == {"length": SHORT} or (wished == {"length": LONG} and turn.profile.brief):
        return None  # That is a wish for chat too, which the tagger reads.
    last = waiting.latest_sent(turn)
    follows_a_reply = last is not None and last.kind == Kind.REPLY and last.conversation
    # After a reply, "make it more formal" is about that reply. "It is warm" is no wish at all.
    cues = ("nudges",) if follows_a_reply else ("nudges", "asks", "less", "more")
    return SetVoice.model_validate(wished) if re.search(_pattern(*cues), text) else None


def stated(profile: Profile) -> dict[str, str]:
    """Return the wishes that they have put into words, in a tone or apart from it."""
    return dict(_named(profile.tone)) | profile.voice | ({"length": SHORT} if profile.brief else {})


def in_words(wished: dict[str, str]) -> str:
    return ", ".join(tr(NAMES[name][wish]) for name, wish in wished.items())


# The kinds of word in wishes.toml that name a wish.
_KINDS = {
    "short": ("length", SHORT),
    "long": ("length", LONG),
    "emoji": ("emoji", YES),
    "questions": ("questions", YES),
    "warm": ("warmth", YES),
    "dry": ("warmth", NO),
    "formal": ("formality", FORMAL),
    "casual": ("formality", CASUAL),
}


def _named(text: str) -> Iterator[tuple[str, str]]:
    """Yield each attribute with its wish. A word such as "less" reverses those after it in a clause."""
    is_denied = False
    for clause in _CLAUSE.split(words.fold(text)):
        found = list(re.finditer(_pattern("less", "more", *_KINDS), clause))
        is_denied = is_denied and len(clause.split()) == 1 and not re.search(_pattern("dry", "short"), clause)
        for word in found:
            if word.lastgroup in _KINDS:
                name, wish = _KINDS[word.lastgroup]
                yield name, OPPOSITES[wish] if is_denied else wish
            elif word.lastgroup == "less":
                is_denied = True


@cache
def _pattern(*kinds: str) -> str:
    table = tomllib.loads(files(__package__).joinpath("wishes.toml").read_text("utf-8"))
    return "|".join(rf"(?P<{kind}>(?<![\w'])(?:{'|'.join(table[kind])})(?![\w']))" for kind in kinds)
