"""Whether a draft is borne out by what the model was told. A small model adds and drops details freely."""

import re
from collections.abc import Iterator

from core.language import words
from core.language.grounding import WORD, adds_name, days_in, numbers_in, on_a_24_hour_clock
from core.language.text import links_in
from core.language.times import numbers
from core.openings import Opening

KEPT = 0.75  # The share of a subject's telling words that a draft has to have.
MORE_WORDS, FOR_A_STEP = 5, 16  # Telling words that a draft may add.

_COMMAND = re.compile(r"(?<!\S)/\w+")
_CLOCK = re.compile(r"\b\d{1,2}(?::\d\d|(?= ?[ap]\.?m\b))", re.IGNORECASE)
# A small model forgets whose life it is, and speaks as the user.
_AS_THE_USER = re.compile(r"(?<![Ll]et )\b(me|[Mm]y|mine)\b|^I (can|could|will|should|must|need)\b")
_A_DEED = re.compile(r"\bI(['’]ve| have| just)? (?!wanted)\w+ed\b")  # Such as "I have added it".


def bears_out(draft: str, opening: Opening, language: str, *, spare: int = 0) -> bool:
    """It adds no name, number, day or link, and loses neither the subject nor the time.

    A voice may need some `spare` words.
    """
    draft, fact = on_a_24_hour_clock(draft), on_a_24_hour_clock(opening.fact)
    if adds_name(draft, fact, language, is_rewording=True) or _adds_link_or_day(draft, fact):
        return False
    if not _in_order(numbers_in(draft), numbers_in(fact)):
        return False
    if set(_counts(draft, language)) - {*_counts(fact, language), *numbers_in(fact)}:
        return False
    added = set(words.distinctive(draft)) - set(words.stems(fact))
    if len(added) > spare + (FOR_A_STEP if opening.wants_step else MORE_WORDS):
        return False
    if not all(_names(draft, one) for one in (opening.subject, *opening.keep)):
        return False
    if opening.quotes and " ".join(words.every(opening.subject)) not in " ".join(words.every(draft)):
        return False
    if any(claim.search(draft) and not claim.search(fact) for claim in (_AS_THE_USER, _A_DEED)):
        return False
    if opening.wants_step:
        return True
    only_asks = all(one.endswith("?") for one in words.sentences(fact))
    if only_asks and not all(one.endswith("?") for one in words.sentences(draft)):
        return False  # Asked how something went, a model tends to say that it went well.
    forms = fact, on_a_24_hour_clock(opening.gist or opening.fact)
    return any(_clocks(draft) == _clocks(one) and days_in(one) <= days_in(draft) for one in forms)


def invents(idea: str, known: str, language: str) -> bool:
    """An idea may say how long to walk. It may not name a person, a place, a day, a time or a link."""
    if _AS_THE_USER.search(idea) or not set(_clocks(idea)) <= set(_clocks(known)):
        return True
    return _adds_link_or_day(idea, known) or adds_name(idea, known, language)


def _adds_link_or_day(text: str, known: str) -> bool:
    found = [*links_in(text), *_COMMAND.findall(text)]
    return any(link not in known for link in found) or not days_in(text) <= days_in(known)


def _names(draft: str, subject: str) -> bool:
    keys = words.keys(subject)
    return sum(words.has_all(draft, [key]) for key in keys) >= KEPT * len(keys)


def _in_order(some: list[str], others: list[str]) -> bool:
    """Two times that have changed places say something else."""
    rest = iter(others)
    return all(one in rest for one in some)


def _clocks(text: str) -> list[str]:
    return [one.lstrip("0") for one in _CLOCK.findall(text)]


def _counts(text: str, language: str) -> Iterator[str]:
    """Numbers in words, as digits. "One" is mostly an article."""
    found = (numbers.cardinal(word, language) for word in WORD.findall(text))
    return (str(one) for one in found if one and one > 1)
