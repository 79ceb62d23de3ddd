"""The attributes of a voice, and how they are read from a text."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import regex

from core.language import words
from core.language.i18n import LANGUAGES
from core.language.meanings import Closeness, kind_of

SHORT, MEDIUM, LONG = "short", "medium", "long"
NEUTRAL, FORMAL, CASUAL = "neutral", "formal", "casual"
WARM = "warm"
ANY, YES, NO = "any", "yes", "no"  # Wishes

EMOJI = regex.compile(r"\p{Extended_Pictographic}")
USUAL_WORDS = {SHORT: 8, MEDIUM: 13, LONG: 23}
MOST_IF_SHORT, LEAST_IF_LONG = 12, 20
LEADING_WORDS = 3  # Formality mostly shows in how a text begins.

_QUOTATION = re.compile(r"[“„«\"][^“”«»\"]*[”“»\"]")
_PAUSE = re.compile(r"[.,:;!?–—]+\s*")


class Traits(NamedTuple):
    """What one text is like."""

    words: int
    emoji: bool = False
    question: bool = False
    warm: bool = False
    formality: str = NEUTRAL
    language: str = ""  # Its code, if it is not the user's own.

    @classmethod
    def of(cls, text: str, style: str | None) -> "Traits":
        """Measure a text whose `style` is known."""
        named = (style or "").split()
        return cls(
            words=len(text.split()),
            emoji=bool(EMOJI.search(text)),
            question="?" in _QUOTATION.sub("", text),
            warm=WARM in named,
            formality=next((one for one in (FORMAL, CASUAL) if one in named), NEUTRAL),
            language=next((one for one in LANGUAGES if one in named), ""),
        )

    @property
    def frills(self) -> int:
        """The number of ways in which it is not plain. Formality jars the most if it is unwanted."""
        return self.emoji + self.question + self.warm + 2 * (self.formality != NEUTRAL)

    @property
    def style(self) -> str:
        """The traits that cannot be counted, as they are stored with a text: "warm formal de"."""
        return " ".join(filter(None, [WARM * self.warm, self.formality.replace(NEUTRAL, ""), self.language]))


class Wording(NamedTuple):
    text: str
    traits: Traits


class Voice(NamedTuple):
    """A way to word things."""

    length: str = MEDIUM
    emoji: bool = False
    question: bool = False
    warm: bool = False
    formality: str = NEUTRAL
    language: str = ""

    def __str__(self) -> str:
        named = [self.length, "emoji" * self.emoji, "question" * self.question, self.traits.style]
        return " ".join(filter(None, named))

    @property
    def traits(self) -> Traits:
        """Those of a usual text in it."""
        return Traits(USUAL_WORDS[self.length] + 2 * self.warm, *self[1:])

    @property
    def is_plain(self) -> bool:
        return self._replace(language="") == Voice()


def voices(language: str = "") -> Iterator[Voice]:
    """Yield every voice in one language, the plainest first."""
    both = False, True
    for values in product((MEDIUM, SHORT, LONG), both, both, both, (NEUTRAL, FORMAL, CASUAL)):
        yield Voice(*values, language)


def style_of(text: str, subject: str, closeness: Closeness) -> str:
    """Read warmth and formality from the words around the subject. It calls the embedding model."""
    own = EMOJI.sub("", _QUOTATION.sub(", ", words.without(text, filter(None, [subject]))))
    pieces = [piece for piece in map(str.strip, _PAUSE.split(own)) if regex.search(r"\p{L}", piece)]
    beginnings = [" ".join(piece.split()[:LEADING_WORDS]) for piece in pieces[:1]]
    kinds = {kind_of(piece, "tone", closeness) for piece in {*pieces, *beginnings}}
    return Traits.of("", " ".join(filter(None, kinds))).style
