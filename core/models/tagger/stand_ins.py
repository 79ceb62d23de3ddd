"""Showing the tagger one ordinary word in place of a link or a quoted phrase, so that it cannot tear it."""

from core.language.text import Spans

THING = "website"  # The tagger takes it for a thing in any language, and never for a time or a person.
SITE = "example.com"  # It takes this for an address, but can tear it.


class StandIns:
    """A text in which each of some spans is replaced, and the way back to places in the original."""

    def __init__(self, original: str, spans: Spans, word: str = THING) -> None:
        self.text = ""
        self._sources: list[tuple[int, int]] = []  # Where each character of `text` is from.
        place = 0
        for start, end in spans:
            self._copy(original, place, start)
            self._add(" " * original[start - 1 : start].isalnum(), start, start)
            self._add(word, start, end)
            place = end
        self._copy(original, place, len(original))

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        return self._sources[start][0], self._sources[end - 1][1]

    def _copy(self, original: str, start: int, end: int) -> None:
        self.text += original[start:end]
        self._sources += [(place, place + 1) for place in range(start, end)]

    def _add(self, word: str, start: int, end: int) -> None:
        self.text += word
        self._sources += [(start, end)] * len(word)
