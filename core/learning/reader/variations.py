"""New examples from the written ones, so that each pass over them shows the tagger something else."""

import random
import re
from collections import defaultdict

from core.learning.reader.corpus import Corpus, Example, Piece, Request

# The chance of each change.
SWAP, DECOY, NO_PUNCTUATION, TYPO, JOIN = 0.4, 0.3, 0.35, 0.15, 0.08

_AND = {"en": "and", "de": "und", "ru": "и", "es": "y", "fr": "et", "it": "e", "nl": "en", "other": ""}
# These are whole messages, or mean something else next to another request.
_STAND_ALONE = ("answer.", "reply.", "add.more", "fact.fix", "snooze", "undo", "move.")
_DECOY_SLOTS = ("item", "like", "dislike", "value", "who", "when")


class Variations:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._random = random.Random(seed)
        self._values = defaultdict(list, {key: list(values) for key, values in corpus.values.items()})
        self._joinable = defaultdict(list)
        for example in corpus.examples:
            if _can_join(example):
                self._joinable[example.language].append(example)
            for label, pieces in example.requests:
                for text, slot in pieces:
                    if slot and _is_only(slot, pieces):
                        self._values[example.language, label, slot].append(text)
        self._decoys: dict[str, list[str]] = defaultdict(list)
        for (language, _, slot), values in self._values.items():
            if slot in _DECOY_SLOTS:
                self._decoys[language] += values

    def of(self, example: Example) -> Example:
        requests = example.requests
        if _can_join(example) and self._happens(JOIN):
            requests = self._joined(example, self._random.choice(self._joinable[example.language]))
        requests = tuple(self._swapped(example.language, one) for one in requests)
        if self._happens(DECOY):
            requests = tuple(self._with_decoy(example.language, one) for one in requests)
        if self._happens(NO_PUNCTUATION):
            requests = tuple(map(_without_punctuation, requests))
        if self._happens(TYPO):
            requests = tuple(map(self._mistyped, requests))
        varied = example._replace(requests=requests)
        has_words = all(any(re.search(r"\w", text) for text, _ in one.pieces) for one in requests)
        return varied if has_words else example

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance

    def _joined(self, first: Example, second: Example) -> tuple[Request, ...]:
        *before, last = first.requests
        following, *after = second.requests
        word = f"{_AND[first.language]} "
        gap, link = self._random.choice([(". ", ""), (", ", ""), (" ", word), (", ", word)])
        gap = " " if first.text.endswith((".", "!", "?")) else gap
        return (
            *before,
            last._replace(pieces=(*last.pieces, Piece(gap))),
            following._replace(pieces=(Piece(link), *following.pieces)),
            *after,
        )

    def _swapped(self, language: str, request: Request) -> Request:
        def swapped(piece: Piece) -> Piece:
            values = self._values[language, request.label, piece.slot] if piece.slot else []
            return (
                piece._replace(text=self._random.choice(values)) if values and self._happens(SWAP) else piece
            )

        return request._replace(pieces=tuple(map(swapped, request.pieces)))

    def _with_decoy(self, language: str, request: Request) -> Request:
        """In chat, a late word gives way to some request's value. A value alone is to make no request."""
        text = "".join(piece.text for piece in request.pieces)
        late = [one for one in list(re.finditer(r"\w+", text))[3:] if len(one[0]) > 3]
        if not (request.label.startswith("chat.") and late and self._decoys[language]):
            return request
        word, decoy = self._random.choice(late), self._random.choice(self._decoys[language])
        return request._replace(pieces=(Piece(text[: word.start()] + decoy + text[word.end() :]),))

    def _mistyped(self, request: Request) -> Request:
        """One letter is dropped, doubled, or changes places with the next."""
        pieces = list(request.pieces)
        letters = [
            (number, found.start())
            for number, piece in enumerate(pieces)
            for found in re.finditer(r"(?<=[^\W\d])(?=[^\W\d]{3})", piece.text)
        ]
        if letters:
            number, at = self._random.choice(letters)
            text = pieces[number].text
            slip = self._random.choice([text[at + 1], text[at] + text[at : at + 2], text[at + 1] + text[at]])
            pieces[number] = pieces[number]._replace(text=text[:at] + slip + text[at + 2 :])
        return request._replace(pieces=tuple(pieces))


def _can_join(example: Example) -> bool:
    return len(example.text) < 70 and not any(one.label.startswith(_STAND_ALONE) for one in example.requests)


def _is_only(slot: str, pieces: tuple[Piece, ...]) -> bool:
    """Half of a split span would be no value of its own."""
    return slot != "what" or sum(piece.slot == slot for piece in pieces) == 1


def _without_punctuation(request: Request) -> Request:
    """As in dictated or hasty text."""
    pieces = (
        one if one.slot else Piece(re.sub(r"[.,!?]|(?<=\w)'(?=\w)", "", one.text)) for one in request.pieces
    )
    return request._replace(pieces=tuple(pieces))
