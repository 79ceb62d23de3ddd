"""The model plays a user, line by line, in a dialogue with an assistant."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from bot.lab.research.evolved.dialogues import Dialogue, Line, Originals
from bot.lab.research.evolved.generator import CLOSE, GREET, MOVES, Cue, Generator
from core.language.words import sentences
from core.models import Chat, LanguageModel

MOST_TURNS = 8  # Only the user's turns count.
USER_TOKENS = 64
ASSISTANT_TOKENS = 40
TASK_CHARACTERS = 600
ECHO = 0.85  # A line of several words that is this much like an earlier one only repeats it.


class Take(NamedTuple):
    """A line as it was played."""

    cue: Cue
    heard: str  # The assistant's line before it. The first has none.
    text: str


class Transcript(NamedTuple):
    dialogue: Dialogue
    takes: list[Take]  # The plain simulator has no cues, and so none.


# Told to be the customer, a small model soon slips back into assisting. So it is asked to write their lines.
_WRITER = (
    "You write what a customer types in a chat with an assistant, one message at a time. Each message "
    "follows from the assistant's last one, and works toward what the customer was told to do. The customer "
    "never plays the assistant. Give the message alone."
)
# It shows how to keep to a cue, and to a manner without speaking of it.
_EXAMPLE = (
    "You (Sam) want a plumber for a leaking tap, on Tuesday if possible.",
    "You are tired.",
    (
        Take(Cue(GREET, 2), "", "Hi there"),
        Take(Cue(None, 9), "Hello, how can I help?", "I need a plumber for a leaking tap"),
        Take(Cue("acknowledge", 1), "Which day would suit you?", "Tuesday"),
        Take(
            Cue("enquire", 14),
            "Is 9:00 all right?",
            "A bit early for me, but fine. How long is it going to take?",
        ),
        Take(Cue(None, 3), "About an hour. Shall I book it?", "Yes please"),
        Take(Cue(CLOSE, 2), "It is booked.", "Thanks, bye"),
    ),
)
_ASSISTANT = (
    "You are a service's chat assistant, and can do whatever is asked. Answer in one sentence of 12 words at "
    "most. If a detail is missing, ask for it. Otherwise give the result, and make up any facts."
)
_RETRIES = ("", ", in fresh words", ", saying something new")
_LABEL = re.compile(r"^\W*(customer|user|assistant)\W*:\s*", re.IGNORECASE)
_FAREWELL = re.compile(r"\b(good)?bye\b", re.IGNORECASE)

Partner = Callable[[Sequence[Line]], str]  # It answers the last line.


@dataclass(frozen=True)
class RolePlay:
    model: LanguageModel
    originals: Originals

    def play(
        self, task: str, length: int, generator: Generator | None, seed: str, partner: Partner | None = None
    ) -> Transcript:
        """Play up to `length` turns. Without a `partner`, the model is the assistant too."""
        rng = random.Random(seed)
        traits = generator.traits(rng) if generator else ()
        policy = generator.policy(traits) if generator else None
        told = re.sub(r"(?<!\w)'|'(?!\w)", "", " ".join(task.split()))[:TASK_CHARACTERS]
        scene = _scene(told, policy.instruction if policy else "")
        chat = [{"role": "system", "content": _WRITER}, *(_worked_example() if policy else [])]
        turns: list[Line] = []
        takes = []
        length = min(length, MOST_TURNS)
        for turn in range(length):
            cue = policy.cue(turn, length, rng) if policy else None
            heard = turns[-1].text if turns else ""
            line = self._user(chat, _ask(scene, heard, cue), turns, rng)
            if not line and turns:
                break
            turns.append(Line(role="user", text=line or "Hello"))
            takes += [Take(cue, heard, line)] if cue and line else []
            answer = partner(turns) if partner else self._assistant(turns, rng)
            turns.append(Line(role="assistant", text=answer or "I see."))
            if _FAREWELL.search(line):
                break
        writer = "+".join(traits or ["evolved"]) if generator else "plain"
        return Transcript(Dialogue(writer=writer, task=task, turns=turns), takes)

    def _user(self, chat: Chat, request: str, turns: list[Line], rng: random.Random) -> str:
        """Add the user's next line to the chat, and return it. It is empty if they have no more to say."""
        for retry in _RETRIES:
            ask = {"role": "user", "content": f"{request}{retry}:"}
            line = self._say([*chat, ask], USER_TOKENS, rng)
            if line and not _echoes(line, turns) and not self.originals.copied_in(line):
                chat += [ask, {"role": "assistant", "content": line}]
                return line
        return ""

    def _assistant(self, turns: list[Line], rng: random.Random) -> str:
        chat = [{"role": "system", "content": _ASSISTANT}]
        line = self._say(
            chat + [{"role": one.role, "content": one.text} for one in turns], ASSISTANT_TOKENS, rng
        )
        own = " ".join(sentence for sentence in sentences(line) if not self.originals.copied_in(sentence))
        return "" if self.originals.copied_in(own) else own

    def _say(self, chat: Chat, tokens: int, rng: random.Random) -> str:
        (draft,) = self.model.write(chat, count=1, max_tokens=tokens, seed=rng.getrandbits(31), adapter=None)
        return _LABEL.sub("", draft).partition("\n")[0].strip(' "')


def _scene(task: str, manner: str) -> str:
    aside = f"The customer's manner, which they never mention: {manner}\n" if manner else ""
    return f"A new chat. {aside}The customer was told: {task}"


def _ask(scene: str, heard: str, cue: Cue | None) -> str:
    doing = MOVES[cue.move] if cue and cue.move else "answers" if heard else "writes their request"
    if cue:
        doing += f", in {cue.words} words or fewer" if cue.words > 2 else ", in as few words as will do"
    before = f'The assistant: "{heard}"' if heard else scene
    return f"{before}\nThe customer {doing}"


def _worked_example() -> Iterator[dict[str, str]]:
    task, manner, takes = _EXAMPLE
    for take in takes:
        yield {"role": "user", "content": _ask(_scene(task, manner), take.heard, take.cue) + ":"}
        yield {"role": "assistant", "content": take.text}


def _echoes(line: str, turns: Sequence[Line]) -> bool:
    words = line.casefold().split()
    return len(words) > 2 and any(
        SequenceMatcher(None, words, turn.text.casefold().split()).ratio() >= ECHO for turn in turns
    )
