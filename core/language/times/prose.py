"""Finding the times among other words, with no reader to point them out."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from core.language.text import masked
from core.language.times import vocabulary
from core.language.times.grammar import Context
from core.language.times.reading import context_of, when_of
from core.language.times.repeats import Ending
from core.language.times.said import MOST_WORDS, parse
from core.language.times.vocabulary import Vocabulary, Word
from core.language.times.when import When

LANGUAGES = ("en", "ru", "de")  # Looked for in any text. More would take its own words for times.

# In prose, a time does not begin or end with these.
_NO_BEGINNING = re.compile(r"|[,.-]|and|of|to|for|later|th|zone=.*")
_NO_END = re.compile(r"|[,.-]|the|a|of")
_BARE_NUMBERS = re.compile(r"\d+(?:[ ,\n]+\d+){2,}")  # A table or a phone number.
# Alone, these are more often part of the task: "take the morning pills".
_WEAK = re.compile(
    r"(?:late |early )?(?:morning|afternoon|evening|night)|[ap]m|weekend|easter\S*|of \w+|[\d./]{,5}|\d+th"
)


class Run(NamedTuple):
    """Words about time that stand together."""

    start: int
    end: int
    when: When | None  # None if they name an impossible time, or contradict each other.


def runs(text: str, now: datetime, language: str | None = None) -> Iterator[Run]:
    """The times among other words. `text` is folded, and has single spaces."""
    text = masked(text)
    languages = dict.fromkeys([language, *LANGUAGES] if language in vocabulary.LANGUAGES else LANGUAGES)
    found = [run for code in languages if code for run in _all_runs(text, now, now.tzinfo, code)]
    end = 0
    for run in sorted(found, key=lambda run: (run.start, -run.end)):
        if run.start >= end:
            end = run.end
            yield run


@lru_cache(64)
def _all_runs(text: str, now: datetime, _zone: tzinfo | None, language: str) -> tuple[Run, ...]:
    """Cache the runs, since each request of a long message asks again. Equal moments can differ in zone."""
    return tuple(_runs(text, now, vocabulary.of(language)))


def _runs(text: str, now: datetime, language: Vocabulary) -> Iterator[Run]:
    context = context_of(language, now)._replace(in_prose=True)
    for known, group in groupby(language.words(text), lambda word: word.meaning is not None):
        words, first = list(group), 0
        while known and first < len(words):
            for last in range(min(len(words), first + MOST_WORDS // 2), first, -1):
                if run := _run(text, words[first:last], language, context):
                    yield run
                    first = last - 1
                    break
            first += 1


def _run(text: str, words: list[Word], language: Vocabulary, context: Context) -> Run | None:
    start, end = words[0].start, words[-1].end
    meanings = [word.meaning or "" for word in words]
    if _NO_BEGINNING.fullmatch(meanings[0]) or _NO_END.fullmatch(meanings[-1]):
        return None
    if re.match(r"[\w:/-]", text[start - 1 : start]) or re.match(r"[\w'’%]", text[end : end + 1]):
        return None
    if _BARE_NUMBERS.fullmatch(text, start, end):
        return None
    if meanings[0] == "the" and not re.match(r"the (?:day|week|last|end|\d+ ?th)\b", " ".join(meanings)):
        return None
    canonical = language.join(meanings)
    if _WEAK.fullmatch(canonical) or re.fullmatch(r"[a-z]{2}|sat|sun", text[start:end]):
        return None
    said = parse(canonical, context)
    if said is None:
        return None
    when = when_of(said, context.now)
    if said.only("length"):
        when = When(ending=Ending(period=said.length))
    return Run(start, end, when if when and when.given else None)
