"""The passages of a long text that matter, for a model that reads a few words a second."""

from datetime import datetime

from core.language import words
from core.language.text import clip, flatten
from core.language.times import finding

GAP = "[…]"


def fitting(text: str, size: int, wanted: str, now: datetime) -> str:
    """Return the text if it has at most `size` bytes, or else its best sentences in their order.

    Best are the first and the last, then those with words of `wanted`, then those with a time or a number.
    """
    if len(text.encode()) <= size:
        return text
    sentences, keys = (
        [clip(sentence, size // 4) for sentence in words.sentences(text)],
        words.distinctive(wanted),
    )

    def worth(place: int) -> tuple[bool, int, bool]:
        sentence = sentences[place]
        shared = len(set(keys).intersection(words.stems(sentence)))
        return (
            place in (0, len(sentences) - 1),
            shared + has_time(sentence, now),
            any(map(str.isdigit, sentence)),
        )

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


def dated(text: str, now: datetime) -> str:
    """Return the first sentence and each that names a time, or nothing if none does."""
    sentences = words.sentences(text)
    timed = [sentence for sentence in sentences if has_time(sentence, now)]
    return "\n".join(dict.fromkeys([*sentences[:1], *timed])) if timed else ""


def has_time(text: str, now: datetime) -> bool:
    return any(run.when for run in finding.runs(finding.fold(flatten(text)), now))
