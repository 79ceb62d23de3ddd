"""Lengths of time."""

import re
from datetime import timedelta

from core.language.times import vocabulary
from core.language.times.grammar import UNIT, UNITS
from core.language.times.repeats import Period

_LONGEST_YEARS = 100
_MONTHS = {"month": 1, "year": 12}
_AMOUNT = re.compile(
    r"(?:and |, )?(?:(?P<n>\d+(?:\.\d+)?|a) )?(?P<more>and (?:a |1 )?half )?"
    rf"(?:(?:- )?(?P<fraction>half|quarter) (?:of )?(?:a |1 )?)?(?P<unit>{UNIT})"
    rf"(?: and (?:a |1 )?(?P<after>half|quarter)(?! (?:of )?(?:a |1 )?{UNIT}))?(?: |$)"
)
_AROUND = re.compile(
    r"^(?:(?:by|for|at|in|of|on|during|next|coming|later|before) )+| (?:later|before|after)$"
)
_FRACTIONS = {"half": 0.5, "quarter": 0.25, None: 0}


def duration(text: str, language: str | None = None, *, bare: bool = False) -> timedelta | None:
    """Such as "90m", "by half an hour" or "на полтора часа". A `bare` one has no "by" or "later"."""
    for words, _ in vocabulary.translations(text, language):
        if bare and words in UNITS:
            return None
        if not bare:  # "By 20" is in minutes, but "by 2" could be in anything.
            words = re.sub(r"^\d?[05]$", r"\g<0> minute", _AROUND.sub("", words))
        length = period(words)
        if length and not length.months:
            return length.span or None
    return None


def period(words: str) -> Period | None:
    """Of canonical words. The units have to get smaller."""
    words = re.sub(r"(?<=hour) (?:and )?([0-5]\d)$", r" \1 minute", words)
    months = seconds = 0.0
    position, previous = 0, float("inf")
    while position < len(words):
        amount = _AMOUNT.match(words, position)
        if amount is None or (amount[0].startswith(("and", ",")) and not position):
            return None
        unit = amount["unit"]
        size = timedelta(**{"days": 30 * _MONTHS[unit]} if unit in _MONTHS else {f"{unit}s": 1})
        if size.total_seconds() >= previous or (position and not (amount["n"] or amount["fraction"])):
            return None
        count = 1.0 if amount["n"] in (None, "a") else min(float(amount["n"]), 1e12)
        count *= _FRACTIONS[amount["fraction"]] or 1
        count += 0.5 * bool(amount["more"]) + _FRACTIONS[amount["after"]]
        if unit in _MONTHS:
            months += count * _MONTHS[unit]
        elif unit == "week":  # "A week and a half" does not end in the middle of the night.
            seconds += round(7 * count) * 86400
        else:
            seconds += count * size.total_seconds()
        position, previous = amount.end(), size.total_seconds()
    if not words or months % 1 or months / 12 + seconds / (365 * 86400) > _LONGEST_YEARS:
        return None
    span = timedelta(seconds=seconds)
    in_hours = span.days > 0 and not (span % timedelta(days=1) or re.search("day|week|month|year", words))
    return Period(int(months), span, in_hours)
