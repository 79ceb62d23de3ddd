"""The small trained model that splits a message into requests, labels each, and marks its arguments.

`python -m core.learning.reader` trains it.
"""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from core.language.text import Spans, links
from core.models import memory
from core.models.tagger.stand_ins import THING, StandIns

if TYPE_CHECKING:
    from core.models.tagger.reading import Tagger

WEIGHTS = Path(__file__).with_name("weights.safetensors")
SURE = 0.65  # From this chance on, an order is carried out. Below it, it is offered.
POSSIBLE = 0.1  # From this chance on, a label that is not the likeliest still counts.
WINDOW = 40  # Words that are read at once. A longer message is cut between sentences.
LONGEST_SENTENCE = 100  # Words

_WORD = re.compile(r"\d+(?:[.,:/-]\d+)+\w*|\w+(?:-\w+)*|\S")
_loading = threading.Lock()


class Span(NamedTuple):
    slot: str
    start: int  # In characters.
    end: int


class Guess(NamedTuple):
    label: str
    chance: float
    spans: list[Span]


class Word(NamedTuple):
    start: int
    end: int
    chance: float  # That the likeliest guess is right about which span it is in, if any.


class Part(NamedTuple):
    """The stretch of a message that holds one request."""

    start: int
    end: int
    guesses: list[Guess]  # The likeliest first.
    words: Sequence[Word] = ()
    split_chance: float = 0  # That another request starts inside it.


@dataclass(frozen=True)
class Tagged:
    parts: list[Part]
    language: str | None = None  # None if it cannot be told.


def words_of(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. A punctuation mark is a word, and so is a date such as 5.4.27."""
    return [word.span() for word in _WORD.finditer(text)]


def tag(text: str, hidden: Spans | None = None, stand_in: str = THING) -> Tagged:
    """Find the requests in a user's message. It takes some hundredths of a second, and one at first."""
    return tagged_by(WEIGHTS, text, hidden, stand_in)


def tagged_by(weights: Path, text: str, hidden: Spans | None = None, stand_in: str = THING) -> Tagged:
    """Tag a text with these weights. Each hidden span, or else each link, is read as the stand-in."""
    shown = StandIns(text, links(text) if hidden is None else hidden, stand_in)
    windows = [load(weights).tag(shown.text, words) for words in _windows(shown.text)]
    parts = [_in_original(part, shown) for window in windows for part in window.parts]
    return Tagged(parts, windows[0].language if windows else None)


def reply_kind(sentence: str) -> str:
    """Of a sentence that a model wrote for Tact: "claim" of an action, "filler", or "fine"."""
    sentence = StandIns(sentence, links(sentence)).text
    words = words_of(sentence)
    if not any(map(str.isalpha, sentence)):
        return "fine"
    kind = load(WEIGHTS).reply_kind(sentence, words[:WINDOW])
    return "fine" if kind == "filler" and len(words) > WINDOW else kind


def _in_original(part: Part, shown: StandIns) -> Part:
    guesses = [
        Guess(label, chance, [Span(slot, *shown.in_original(start, end)) for slot, start, end in spans])
        for label, chance, spans in part.guesses
    ]
    words = [Word(*shown.in_original(start, end), chance) for start, end, chance in part.words]
    return Part(*shown.in_original(part.start, part.end), guesses, words, part.split_chance)


def _windows(text: str) -> list[list[tuple[int, int]]]:
    words, windows = words_of(text), []
    while len(words) > WINDOW:
        gaps = range(1, min(len(words), LONGEST_SENTENCE))
        ends = [n for n in gaps if re.search(r"[.!?\n]", text[words[n - 1][0] : words[n][0]])]
        cut = max((n for n in ends if n <= WINDOW), default=min(ends, default=LONGEST_SENTENCE))
        windows.append(words[:cut])
        words = words[cut:]
    return [*windows, words] if words else windows


def load(weights: Path) -> "Tagger":
    """Return the network with these weights. The first call loads it."""
    with _loading:
        return _load(weights)


@cache
def _load(weights: Path) -> "Tagger":
    from core.models.tagger.reading import Tagger

    loaded = Tagger(weights)
    memory.trim()
    return loaded
