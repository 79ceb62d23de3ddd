"""Counts and places in a row, in words or digits."""

import re

from core.language.times import vocabulary


def cardinal(text: str, language: str | None = None) -> int | None:
    """Such as "three", "twice", "a couple" or "dreimal"."""
    for words, _ in vocabulary.translations(text, language):
        if match := re.fullmatch(r"(\d+|a)(?: times)?(?: (?:per|a|every) day)?", words):
            return 1 if match[1] == "a" else int(match[1])
    return None


def ordinal(text: str, language: str | None = None) -> int | None:
    """Such as "second", "2nd" or "3". The last is -1."""
    for words, _ in vocabulary.translations(text.lstrip("#№"), language):
        if match := re.fullmatch(r"(?:on )?([1-9]\d*)(?:th)?", words):
            return int(match[1])
        if words in _PLACES:
            return _PLACES[words]
    return None


_PLACES = {
    "last": -1,
    "before": 1,
    "second": 2,
    "quarter": 4,
}  # "Prima", "segundo" and "cuarto" mean two things.
