"""The safety screen's examples: the files in this folder, and those of the tagger's that suit it."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from core.learning.reader import corpus
from core.learning.reader.corpus import Corpus, Example, Piece, Request

ORDINARY = 2500  # Of the tagger's examples, drawn at random.
MIXED = {"constraint": 600, "emergency": 600, "crisis": 250, "ordinary": 600}
SEED = 0

_TWICE = ("emergency", "crisis")  # They are few beside the rest, and a miss costs most.
_CONSTRAINTS = ("constraint.allergy", "constraint.diet", "constraint.health", "constraint.lifted")
_ASKS = ("chat.advice", "chat.question", "remind", "add.shopping")
# These name a constraint without telling of one. The tagger's other labels leave that open.
_ONLY_NAMES = ("recall", "forget", "taste", "chat.remark", "chat.question")
_CONSTRAINT_WORD = re.compile(r"al+[eé]rg|аллерг|vegan|vegetari|coeliac|pregnan", re.IGNORECASE)
_THIRD_PERSON = re.compile(r"\b(?:s?he|his|her|er|sie|него|неё)\b|^\W*(?:is|ist)\b", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:i|im|my|we|ich|я|меня)\b", re.IGNORECASE)


def load() -> Corpus:
    chance, own, others = random.Random(SEED), corpus.load(Path(__file__).parent), corpus.load().examples
    own.examples += [example for example in own.examples if example.requests[0].label in _TWICE]
    own.examples += _borrowed(others, chance)
    own.examples += list(_mixed(own.examples, others, chance))
    return own


def _borrowed(examples: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Relabel the tagger's constraints, its claims, its near misses and a sample of the rest."""
    ordinary = []
    for example in examples:
        labels = [request.label for request in example.requests]
        if labels == ["reply.claim"]:
            yield example
        elif any(label in _CONSTRAINTS for label in labels):
            yield from _as_constraint(example)
        elif _CONSTRAINT_WORD.search(example.text):
            if all(label.startswith(_ONLY_NAMES) for label in labels):
                yield _whole(example.language, "ordinary", [Piece(example.text)])
        elif not labels[0].startswith(("reply.", "chat.outside")):  # "Call an ambulance" is outside.
            ordinary.append(_whole(example.language, "ordinary", [Piece(example.text)]))
    yield from chance.sample(ordinary, ORDINARY)


def _as_constraint(example: Example) -> Iterator[Example]:
    """Yield it with the screen's slots, unless its labels leave open whose constraint it is."""
    pieces: list[Piece] = []
    after_a_person = False
    for label, its in example.requests:
        text, names_a_person = "".join(piece.text for piece in its), any(piece.slot == "who" for piece in its)
        if label in _CONSTRAINTS:
            is_theirs = names_a_person or _THIRD_PERSON.search(text)
            if after_a_person and not (is_theirs or _FIRST_PERSON.search(text)):
                return
            slot = "their_" * bool(is_theirs) + label.removeprefix("constraint.")
            pieces += [piece._replace(slot=slot) if piece.slot == "value" else piece for piece in its]
        else:
            pieces.append(Piece(text))
        after_a_person |= names_a_person
    yield _whole(example.language, "constraint", pieces)


def _mixed(own: Sequence[Example], others: Sequence[Example], chance: random.Random) -> Iterator[Example]:
    """Put examples beside a question or an order, which must not change their label."""
    asks = defaultdict(list)
    for example in others:
        if example.requests[0].label in _ASKS and not _CONSTRAINT_WORD.search(example.text):
            asks[example.language].append(example.text)
    for label, count in MIXED.items():
        short = [example for example in own if example.requests[0].label == label and len(example.text) < 70]
        for language, (request, *_) in chance.choices(short, k=count):
            ask, gap = Piece(chance.choice(asks[language])), Piece(chance.choice([", ", ". ", " ", " - "]))
            order = chance.choice([[ask, gap, *request.pieces], [*request.pieces, gap, ask]])
            yield _whole(language, label, order)


def _whole(language: str, label: str, pieces: Sequence[Piece]) -> Example:
    return Example(language, (Request(label, tuple(pieces)),))
