"""ISO 8601, as a model writes it, put into words that the grammar reads."""

import re
from datetime import tzinfo

from dateutil.parser import isoparse

from core.language.times.grammar import MONTHS, Match

DATE = r"\d{4}-\d\d-\d\d"

_MOMENT = re.compile(
    rf"(?i)(?P<day>{DATE})(?:t(?P<hour>\d\d)(?![:\d])|(?:(?P<t>t)|,? (?:at |from )?)(?P<clock>\d\d:\d\d)"
    r"(?P<seconds>:\d\d(?:\.\d+)?)?)(?P<offset>z|[+-]\d\d:?\d\d)?(?![:\d]| ?[ap]\.?m\b)"
)
_AMOUNT = r"(?:(\d+(?:\.\d+)?){})?"
_DURATION = re.compile(
    r"(?i)(/?)\bp(?=t?\d){}(?:t{})?\b".format(
        *("".join(map(_AMOUNT.format, part)) for part in ("ymwd", "hms"))
    )
)
_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_RANGE = re.compile(rf"({DATE}(?: \d\d:\d\d:00)?) ?(?:/|\.\.\.?|--) ?(?=\d)")
_MONTH = re.compile(r"(?<![\w-])(20\d\d)-(0[1-9]|1[0-2])(?![\w:-])")


def in_words(line: str, zone: tzinfo | None) -> str:
    """Rewrite the ISO in a line. A time gets seconds, which put it on the 24-hour clock, and is in `zone`."""
    line = _MOMENT.sub(lambda match: _moment(match, zone), line)
    line = _MONTH.sub(lambda match: f"{MONTHS[int(match[2]) - 1]} {match[1]}", line)
    return _RANGE.sub(r"\1 - ", _DURATION.sub(_duration, line))


def _moment(match: Match, zone: tzinfo | None) -> str:
    day, clock, offset = match["day"], match["clock"] or f"{match['hour']}:00", match["offset"]
    plain = f"{day} {clock}:00"
    try:
        moment = isoparse(f"{day}T{clock}{offset}") if offset else None
    except ValueError:
        return f"{plain} - {offset[1:]}" if offset.startswith("-") else match[0]
    if moment is None:
        return plain
    # "09:00-11:00" is two hours, unless it is in full ISO or the user is 11 hours behind UTC.
    may_end = offset.startswith("-") and not match["seconds"] and (not match["t"] or offset[1:] > clock)
    if may_end and not (match["t"] and moment.replace(tzinfo=zone).utcoffset() == moment.utcoffset()):
        return f"{plain} - {offset[1:]}"
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}:00" if zone and 1999 < moment.year < 2100 else match[0]


def _duration(match: Match) -> str:
    amounts = [f"{count} {unit}" for count, unit in zip(match.groups()[1:], _UNITS, strict=True) if count]
    return " ".join([" for", *amounts] if match[1] else amounts)
