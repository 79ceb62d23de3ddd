"""The passages of a long text that matter, for a model that reads a few words a second."""

from datetime import datetime
from typing import NamedTuple

from core.language import words
from core.language.meanings import Closeness
from core.language.text import clip, flatten
from core.language.times import finding
from core.language.times.when import When

GAP = "[…]"
READ_WHOLE = 1200  # Bytes. Of a longer paste, calls are proposed only for the passages with a day.
PASSAGE, HEADING = 250, 150  # Bytes
MOST_PASSAGES = 12
WORDS_A_COSINE = 5  # So many shared words count as much as the same meaning.


class Wanted(NamedTuple):
    """What is asked about a text."""

    question: str
    closeness: Closeness = lambda question, sentence: 0

    def borne_on_by(self, sentence: str) -> float:
        shared = set(words.distinctive(self.question)).intersection(words.stems(sentence))
        return len(shared) + WORDS_A_COSINE * self.closeness(self.question, sentence)


def fitting(text: str, size: int, now: datetime, wanted: Wanted | None) -> str:
    """Return the text if it has at most `size` bytes, or else its best sentences in their order.

    Best are the first and the last, then those that bear on the question or have a time or a number.
    """
    if len(text.encode()) <= size:
        return text
    sentences = [clip(sentence, size // 4) for sentence in words.sentences(text)]

    def worth(place: int) -> tuple[bool, float]:
        sentence = sentences[place]
        is_specific = has_time(sentence, now) or any(map(str.isdigit, sentence))
        return place in (0, len(sentences) - 1), is_specific + (wanted.borne_on_by(sentence) if wanted else 0)

    kept = set()
    for place in sorted(range(len(sentences)), key=worth, reverse=True):
        if (cost := len(f"{sentences[place]} {GAP} ".encode())) <= size:
            kept.add(place)
            size -= cost
    return " ".join(
        sentences[place] if place in kept else GAP
        for place in range(len(sentences))
        if place in kept or place - 1 in kept
    )


def is_read_whole(text: str) -> bool:
    return len(text.encode()) <= READ_WHOLE


def passages(text: str, now: datetime) -> list[str]:
    """Cut a text so that no two sentences with a day share a passage. One without joins its neighbour."""
    found: list[tuple[str, bool]] = []  # Each with whether it names a day.
    for sentence in (clip(sentence, 2 * PASSAGE) for sentence in words.sentences(text)):
        is_dated = any(when.days for when in _times(sentence, now))
        last, was_dated = found[-1] if found else ("", False)
        is_heading = len(found) == 1 and len(last.encode()) <= HEADING  # It is shown with every passage.
        if (
            last
            and not (is_dated and (was_dated or is_heading))
            and len(f"{last} {sentence}".encode()) <= PASSAGE
        ):
            found[-1] = f"{last} {sentence}", was_dated or is_dated
        else:
            found.append((sentence, is_dated))
    return [passage for passage, is_dated in found if is_dated or is_read_whole(text)][:MOST_PASSAGES]


def has_time(text: str, now: datetime) -> bool:
    return bool(_times(text, now))


def _times(text: str, now: datetime) -> list[When]:
    return [run.when for run in finding.runs(finding.fold(flatten(text)), now) if run.when]
