"""Rules for a repeat, and for its end."""

import re
from datetime import timedelta

from core.language.times.dates import days_in, weekdays_in
from core.language.times.durations import period
from core.language.times.grammar import MONTH, MONTHS, PART, WEEKDAY, Context, Match
from core.language.times.repeats import EVERY_DAY, LAST_DAY, WEEKDAYS, Ending, Repeat
from core.language.times.said import IMPOSSIBLE, PIECES, Said, parse
from core.profile import DAY

SHORTEST_GAP = timedelta(minutes=1)
MOST_TIMES = 1000

_EVERY = r"every(?: (?P<n>other|\d{1,3}(?:th)?))?"
_NAME = rf"(?:{WEEKDAY}|workday|weekend)"
_LIST = rf"{_NAME}(?:(?: (?:, and|,|and|to|until|-|at))?(?: on| at)?(?: every)? {_NAME})*"
_NTH = rf"(?P<nth>[1-4]th|last) (?P<which>{WEEKDAY}|workday)"
_OF_MONTHS = rf"(?:of |in )?(?:{_EVERY} )?month"


def _interval(match: Match) -> int:
    said = match.groupdict().get("n") or "1"
    return 2 if said == "other" else int(said.removesuffix("th"))


def _repeat(match: Match, **fields: object) -> Said:
    interval = _interval(match)
    return Said(repeat=Repeat.model_validate({**fields, "interval": interval})) if interval else IMPOSSIBLE


@PIECES.add(
    rf"(?:every )?{_NTH} {_OF_MONTHS}",
    rf"{_EVERY} month (?:, )?(?:on |at )?{_NTH}",
    rf"(?:every (?!2th)|on (?!last)){_NTH}",
)
def _nth_weekday(match: Match, context: Context) -> Said:
    nth = -1 if match["nth"] == "last" else int(match["nth"][0])
    return _repeat(match, unit="month", weekdays=weekdays_in(match["which"]), nth=nth)


@PIECES.add(rf"{_NTH} ((?:of |in )?(?:{MONTH}(?: 20\d\d)?|(?:this|next|following) month))")
def _nth_weekday_once(match: Match, context: Context) -> Said:
    nth = -1 if match["nth"] == "last" else int(match["nth"][0])
    month = days_in(match[3], context) or days_in(f"of {match[3]}", context)
    return Said(within=month, weekdays=weekdays_in(match["which"]), nth=nth)


@PIECES.add(
    rf"(?:every )?(?P<day>last|1th) day {_OF_MONTHS}",
    rf"(?P<day>last|end|start|\d\d?(?:th)?)(?: day)? (?:of |in )?{_EVERY} month",
    rf"{_EVERY} month (?:, )?(?:on |at )?(?P<day>last(?= day)|end|start|\d\d?th)(?: day)?(?: of month)?",
    rf"{_EVERY} month on (?P<day>\d\d?)",
    r"every (?:day )?(?P<day>\d\d?th)(?: (?:day )?(?:of |in )?month)?",
    r"every (?P<day>end|start|\d\d?(?= of)) (?:of )?month",
)
def _monthly(match: Match, context: Context) -> Said:
    named = {"last": LAST_DAY, "end": LAST_DAY, "start": 1}
    day = named.get(match["day"]) or int(match["day"].removesuffix("th"))
    return _repeat(match, monthday=day) if 0 < day <= LAST_DAY else IMPOSSIBLE


@PIECES.add(rf"{_EVERY} (?P<list>{_LIST})", rf"{_EVERY} week (?:on |at )?(?:every )?(?P<list>{_LIST})")
def _weekly(match: Match, context: Context) -> Said:
    return _repeat(match, weekdays=weekdays_in(match["list"]))


@PIECES.add(r"(?:from |of )?(?:every )?monday (?:to|until|-|at) friday")
def _on_workdays(match: Match, context: Context) -> Said:
    return _repeat(match, weekdays=WEEKDAYS)


@PIECES.add(rf"{_EVERY} (?P<unit>day|week|month|year|{PART})")
def _by_unit(match: Match, context: Context) -> Said:
    unit, part = match["unit"], None
    if unit not in ("day", "week", "month", "year"):
        unit, part = "day", unit
    daily = (unit, _interval(match)) == ("day", 1)
    return (_repeat(match, weekdays=EVERY_DAY) if daily else _repeat(match, unit=unit))._replace(part=part)


@PIECES.add(r"every (.+)")
def _by_length_or_date(match: Match, context: Context) -> Said | None:
    if length := period(match[1].replace("other", "2")):
        if length.months:
            return None if length.span else Said(repeat=Repeat(unit="month", interval=length.months))
        fits = SHORTEST_GAP <= length.span <= 7 * DAY
        return Said(repeat=Repeat(minutes=length.span // timedelta(minutes=1))) if fits else IMPOSSIBLE
    said = parse(match[1], context)
    if said and said.only("days") and re.fullmatch(rf"\w+ (?:of )?{MONTH}|{MONTH} \w+", match[1]):
        return said._replace(repeat=Repeat(unit="year"))
    return None


@PIECES.add(rf"except (?:on |at |in )?(?:every )?({_LIST})")
def _except(match: Match, context: Context) -> Said:
    return Said(but=weekdays_in(match[1]))


@PIECES.add(r"(?:for )?(\d{1,4}) times")
def _times(match: Match, context: Context) -> Said:
    return Said(ending=Ending(times=int(match[1]))) if 0 < int(match[1]) <= MOST_TIMES else IMPOSSIBLE


@PIECES.add("until done")
def _until_done(match: Match, context: Context) -> Said:
    return Said(ending=Ending(done=True))


@PIECES.add(r"(until|before) (.+)")
def _last_day(match: Match, context: Context) -> Said | None:
    words = f"of {match[2]}" if match[2] in MONTHS else match[2]
    said, days = parse(words, context), days_in(words, context)
    if said is None or days is None:
        return None
    if not days or (len(days) > 1 and "/" in match[2]):
        return IMPOSSIBLE
    # "Until next week" is over when that begins.
    last = days[0] if said.only("within") else days[-1]
    return Said(
        ending=Ending(day=last), closing=said.closing, edge="before" if match[1] == "before" else None
    )
