"""Reading the example files. `examples/README.md` describes them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from core.models.tagger import Guess, Part, Span

FOLDER = Path(__file__).with_name("examples")


class Piece(NamedTuple):
    text: str
    slot: str | None = None


class Request(NamedTuple):
    label: str
    pieces: tuple[Piece, ...]


class Example(NamedTuple):
    language: str
    requests: tuple[Request, ...]

    @property
    def text(self) -> str:
        return "".join(piece.text for request in self.requests for piece in request.pieces)

    @property
    def parts(self) -> list[Part]:
        """What the tagger should make of the text."""
        parts, end = [], 0
        for label, pieces in self.requests:
            start, spans = end, []
            for text, slot in pieces:
                if slot:
                    spans.append(Span(slot, end, end + len(text)))
                end += len(text)
            parts.append(Part(start, end, [Guess(label, 1, spans)]))
        return parts


@dataclass
class Corpus:
    examples: list[Example] = field(default_factory=list)
    # Further values for a span, by language, label and slot.
    values: dict[tuple[str, str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def slots(self) -> dict[str, list[str]]:
        """Of each label."""
        found: dict[str, set[str]] = defaultdict(set)
        for example in self.examples:
            for label, pieces in example.requests:
                found[label] |= {piece.slot for piece in pieces if piece.slot}
        return {label: sorted(found[label]) for label in sorted(found)}


def load(folder: Path = FOLDER) -> Corpus:
    corpus = Corpus()
    for file in sorted(folder.glob("*.txt")):
        language, label = file.stem.partition("-")[0], ""
        for line in map(str.strip, file.read_text("utf-8").splitlines()):
            if line.startswith("== "):
                label = line.removeprefix("== ")
            elif values := re.fullmatch(r"\+(\w+): (.+)", line):
                corpus.values[language, label, values[1]] += filter(None, re.split(r"\s*;\s*", values[2]))
            elif line and not line.startswith("#"):
                corpus.examples.append(parse(language, label, line))
    return corpus


def parse(language: str, label: str, line: str) -> Example:
    parted = [label, *re.split(r"<([\w.]+)> ?", line)]
    requests = (_request(label, text) for label, text in zip(parted[::2], parted[1::2], strict=True) if text)
    return Example(language, tuple(requests))


def _request(label: str, text: str) -> Request:
    found = re.findall(r"\{(\w+):([^{}]+)\}|([^{}]+)", text)
    return Request(label, tuple(Piece(span or plain, slot or None) for slot, span, plain in found))
