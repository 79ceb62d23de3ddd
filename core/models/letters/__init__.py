"""The letter tagger: what a sentence of a mail, a letter or a ticket wants of its reader.

`python -m core.learning.letters` trains it, and its examples' README explains the labels.
"""

from pathlib import Path
from typing import NamedTuple

from core.models import tagger

WEIGHTS = Path(__file__).with_name("weights.safetensors")
OWN = "own"  # The label of what a user says to Tact.
FURTHEST = 45  # Characters from the first piece of a subject to another. A later one is a slip.
LONGEST = 400  # Characters of a sentence that are read.


class Clause(NamedTuple):
    """A stretch of a sentence that does one thing."""

    text: str
    label: str
    chance: float  # Of any kind of that label, such as any `ask`.
    slots: dict[str, list[str]]
    subject: str  # From the first word of its task or event to the last, without the times among them.


def read(sentence: str, asks_from: float) -> list[Clause]:
    """Label a sentence that someone else wrote to the user. From that chance, a request beats any label."""
    text, clauses = sentence[:LONGEST], []
    for part in tagger.tagged_by(WEIGHTS, text).parts:
        guesses = [guess for guess in part.guesses if guess.label != OWN]
        families = dict.fromkeys(map(_family, guesses), 0.0)
        for guess in guesses:
            families[_family(guess)] += guess.chance
        families = {name: chance / sum(families.values()) for name, chance in families.items()}
        family = "ask" if families.get("ask", 0) >= asks_from else max(families, key=families.__getitem__)
        best = next(guess for guess in guesses if _family(guess) == family)
        slots: dict[str, list[str]] = {}
        for slot, start, end in best.spans:
            slots.setdefault(slot, []).append(text[start:end])
        clauses.append(
            Clause(
                text[part.start : part.end], best.label, families[family], slots, _subject(text, best.spans)
            )
        )
    return clauses


def is_own(sentence: str) -> bool:
    """Say whether it sounds like the user, who tells Tact something."""
    return any(part.guesses[0].label == OWN for part in tagger.tagged_by(WEIGHTS, sentence[:LONGEST]).parts)


def _subject(text: str, spans: list[tagger.Span]) -> str:
    named = [span for span in spans if span.slot in ("task", "what")]
    named = [span for span in named if span.start - named[0].end <= FURTHEST]
    characters = list(text)
    for _, start, end in set(spans) - set(named):
        characters[start:end] = " " * (end - start)
    return " ".join("".join(characters[named[0].start : named[-1].end]).split()) if named else ""


def _family(guess: tagger.Guess) -> str:
    return guess.label.partition(".")[0]
