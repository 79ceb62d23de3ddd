"""Rules for days, and for stretches of them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from core.language.times.durations import period
from core.language.times.grammar import MONTH, MONTHS, WEEKDAY, WEEKDAY_NAMES, Context, Match
from core.language.times.repeats import LAST_DAY, WEEKDAYS, WEEKENDS, Ending
from core.language.times.said import IMPOSSIBLE, PIECES, Days, Said, parse
from core.profile import DAY

SMALL_HOURS = 4  # Until then, "tomorrow" may mean after some sleep.
DAY_FIELDS = ("days", "within", "weekdays", "which", "monthday", "nth", "closing")

_DAY = r"(?P<day>\d\d?)(?:th)?"
_YEAR = r"(?: ,| of)?(?: (?P<year>20\d\d))"
_WHICH = r"(?P<which>this|next|coming|following|last)"
_AHEAD = {"this": 0, "last": -1}  # The others are one ahead.


def days_of(said: Said, today: date) -> Days | None:
    """Each day that can be meant. None if no day is said, and none if it is impossible."""
    days = said.days or said.within
    if said.days and said.within:
        days = tuple(day for day in said.days if day in said.within)
    if said.monthday and days is None:
        coming = (today + ahead * DAY for ahead in range(62))
        days = tuple(day for day in coming if day.day == said.monthday)[:1]
    elif said.monthday and days:
        days = tuple(day for day in days if day.day == said.monthday)
    if said.weekdays and days is None:
        return tuple(sorted(day for one in said.weekdays for day in _weekday(one, said.which, today)))
    if said.weekdays and days:
        days = tuple(day for day in days if day.weekday() in said.weekdays)
    if said.nth and days:
        return days[-1:] if said.nth == -1 else days[said.nth - 1 : said.nth]
    return days


def days_in(words: str, context: Context) -> Days | None:
    """If the words are about days and nothing else."""
    said = parse(words, context)
    if said is None or not said.only(*DAY_FIELDS):
        return None
    return () if said.impossible else days_of(said, context.now.date())


def weekdays_in(words: str) -> tuple[int, ...]:
    """Of a list that may hold ranges."""
    found: list[int] = []
    in_range = False
    for word in words.split():
        if word in WEEKDAY_NAMES:
            day = WEEKDAY_NAMES.index(word)
            found += [(found[-1] + n) % 7 for n in range((day - found[-1]) % 7)] if in_range else []
            found.append(day)
        found += {"workday": WEEKDAYS, "weekend": WEEKENDS}.get(word, ())
        in_range = (bool(found) and word in ("to", "-", "until", "at")) or (in_range and word == "every")
    return tuple(sorted(set(found)))


def _weekday(weekday: int, which: str | None, today: date) -> Days:
    ahead = (weekday - today.weekday()) % 7
    first, second = today + ahead * DAY, today + (ahead + 7) * DAY
    in_this_week = today.weekday() + ahead < 7
    if which == "last":
        return (first - 7 * DAY,)
    if which == "following":
        return (second if in_this_week else first,)
    if which in ("next", "coming") and ahead == 0:
        return (second,)
    if (which == "next" and in_this_week) or (which is None and ahead == 0):
        return first, second
    return (first,)


def _between(first: date, last: date) -> Days:
    return tuple(first + n * DAY for n in range((last - first).days + 1))


def _whole(unit: str, day: date) -> Days:
    """The day, week, weekend, month or year of this day."""
    monday = day - day.weekday() * DAY
    return _between(
        *{
            "day": (day, day),
            "week": (monday, monday + 6 * DAY),
            "weekend": (monday + 5 * DAY, monday + 6 * DAY),
            "month": (day.replace(day=1), day + relativedelta(day=LAST_DAY)),
            "year": (date(day.year, 1, 1), date(day.year, 12, 31)),
        }[unit]
    )


@PIECES.add(r"today|this day|tomorrow|yesterday")
def _relative(match: Match, context: Context) -> Said:
    today = context.now.date()
    if match[0] == "tomorrow" and context.now.hour < SMALL_HOURS:
        return Said(days=(today, today + DAY))
    return Said(days=(today + {"tomorrow": 1, "yesterday": -1}.get(match[0], 0) * DAY,))


@PIECES.add(rf"(?:{_WHICH} )?{WEEKDAY}(?: (?:, and|,|and)(?: on)? {WEEKDAY})*")
def _weekdays(match: Match, context: Context) -> Said:
    return Said(weekdays=weekdays_in(match[0]), which=match["which"])


@PIECES.add(rf"{_WHICH} (?P<unit>week|weekend|month|year)", r"(?P<which>)(?P<unit>weekend)")
def _stretch(match: Match, context: Context) -> Said:
    unit, which = match["unit"], match["which"] or "this"
    ahead = 0 if (which, unit) == ("coming", "weekend") else _AHEAD.get(which, 1)
    step = relativedelta(months={"month": 1, "year": 12}.get(unit, 0), weeks=unit.startswith("week"))
    return Said(within=_whole(unit, context.now.date() + step * ahead))


@PIECES.add(rf"after (?:{_WHICH} )?(?P<unit>weekend)")
def _after_the_weekend(match: Match, context: Context) -> Said:
    weekend = _stretch(match, context)
    assert weekend
    assert weekend.within
    return Said(days=(weekend.within[-1] + DAY,))


@PIECES.add(
    rf"(?P<which>in|at|for|of|this|during|next|coming) (?P<month>{MONTH}){_YEAR}?",
    rf"(?P<month>{MONTH}){_YEAR}",
)
def _month(match: Match, context: Context) -> Said:
    today, month = context.now.date(), MONTHS.index(match["month"]) + 1
    is_over = month < today.month or (month == today.month and match.groupdict().get("which") == "next")
    year = int(match["year"] or today.year + is_over)
    return Said(within=_whole("month", date(year, month, 1)))


@PIECES.add(rf"(?P<nth>[1-4]th|last) (?P<unit>week|weekend) (?:of |in )(?P<month>{MONTH}|(?:\w+ )?month)")
def _week_of_a_month(match: Match, context: Context) -> Said | None:
    words = {"month": "this month"}.get(match["month"], match["month"])
    month = days_in(f"of {words}", context)
    if not month:
        return None
    week = month[-7:] if match["nth"] == "last" else month[7 * int(match["nth"][0]) - 7 :][:7]
    saturday = next(day for day in week if day.weekday() == WEEKENDS[0])
    return Said(within=week if match["unit"] == "week" else _whole("weekend", saturday))


@PIECES.add(r"(?P<unit>week|weekend) of (?P<day>.+)", rf"(?P<day>.*{MONTH}.*) (?P<unit>weekend)")
def _week_of_a_day(match: Match, context: Context) -> Said | None:
    days = days_in(match["day"], context)
    if not days or len(days) > 1:
        return None
    # The weekend of a Monday or a Tuesday is the one before it.
    return Said(within=_whole(match["unit"], days[0] - 2 * DAY * (match["unit"] == "weekend")))


@PIECES.add(
    r"(?:in |during )?(?:next|coming) (\d+ (?:day|week))", r"(?:in |during )?(\d+) (?:next|coming) (day)"
)
def _days_ahead(match: Match, context: Context) -> Said | None:
    length, today = period(" ".join(match.groups())), context.now.date()
    return Said(within=_between(today, today + length.span - DAY)) if length and length.span else None


@PIECES.add(r"(start|middle|end|rest|last day|1th day) (?:of )?(.+)")
def _part_of_a_stretch(match: Match, context: Context) -> Said | None:
    today, part = context.now.date(), match[1]
    if match[2] in ("month", "year") and part.endswith("day"):
        return None  # "The last day of the month" is a repeat.
    if match[2] in ("day", "week", "month", "year"):
        days: Days | None = _whole(match[2], today)
    else:
        days = days_in(match[2], context) or days_in(f"of {match[2]}", context)
    if days and part == "rest":
        return Said(within=tuple(day for day in days if day >= today)) if today in days else None
    if days is None or len(days) < 7:
        return None
    if part in ("end", "last day"):
        return Said(days=(days[4], days[6]) if len(days) == 7 else days[-1:], closing=True)
    if part == "middle":
        return Said(days=(days[2 if len(days) == 7 else 14],)) if len(days) <= LAST_DAY else None
    return Said(days=(days[-1] + DAY if days[0] < today and " " not in match[2] else days[0],))


@PIECES.add(
    rf"{_DAY} (?:of |- )?(?P<month>{MONTH}){_YEAR}?",
    rf"(?P<month>{MONTH}) {_DAY}{_YEAR}?",
    r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)[-.](?P<month>\d\d?)[-.](?P<year>(?:20)?\d\d)",
    r"(?P<day>\d\d?)/(?P<month>\d\d?)(?:/(?P<year>(?:20)?\d\d))?",
    r"on (?P<day>\d\d?)\.(?P<month>0?\d|1[0-2])(?P<year>)",
    r"(?P<day>\d\d?)\.(?P<month>0[1-46-9]|1[12]|\d)(?P<year>)",  # Nobody sets a clock to these minutes.
)
def _date(match: Match, context: Context) -> Said | None:
    day, year = int(match["day"]), int(match["year"] or 0)
    month = MONTHS.index(match["month"]) + 1 if match["month"] in MONTHS else int(match["month"])
    if context.in_prose and len(match[0]) <= 3:  # "1.5" and "1/2" are amounts.
        return None
    readings = {(month, day)}
    # In English, 4/5 is in April or in May, by the writer's country.
    if {"/", "-"} & set(match[0][:3]) and not context.day_first:
        readings.add((day, month))
    days = tuple(sorted(_real(readings, year + 2000 * (0 < year < 100), context.now.date())))
    return Said(days=days) if days else IMPOSSIBLE


def _real(readings: set[tuple[int, int]], year: int, today: date) -> Iterator[date]:
    """Without a year, a date in the last month is a past one, and an older one is next year's."""
    for month, day in readings:
        with suppress(ValueError):
            found = date(year or today.year, month, day)
            yield found.replace(year=found.year + 1) if not year and found < today - 30 * DAY else found


@PIECES.add(r"(?:on )?(\d\d?)th(?: day)?(?: of month)?")
def _monthday(match: Match, context: Context) -> Said:
    return Said(monthday=int(match[1])) if 0 < int(match[1]) <= LAST_DAY else IMPOSSIBLE


@PIECES.add(rf"easter(?P<days>[+-]\d+)?{_YEAR}?")
def _easter(match: Match, context: Context) -> Said:
    today = context.now.date()
    years = [int(match["year"])] if match["year"] else [today.year, today.year + 1]
    days = [easter(year) + int(match["days"] or 0) * DAY for year in years]
    return Said(days=(next((day for day in days if day >= today), days[0]),))


@PIECES.add(r"(.+) either (.+)")
def _either(match: Match, context: Context) -> Said | None:
    first, second = (days_in(words, context) for words in match.groups())
    return Said(days=tuple(sorted({*first, *second}))) if first and second else None


@PIECES.add(rf"(?:this|next|coming) (\d+th.*|\d+ {MONTH}|last {WEEKDAY} of .+|easter\S*)")
def _coming_date(match: Match, context: Context) -> Said | None:
    days = days_in(match[1], context)
    return Said(days=days) if days else None


@PIECES.add(
    rf"(?:(?P<nth>[1-9])th )?(?P<weekday>{WEEKDAY}) (?P<way>after|before) (?P<day>.+)",
    rf"(?P<nth>[1-9])th (?P<way>next) (?P<weekday>{WEEKDAY})(?P<day>)",
)
def _weekday_near_a_day(match: Match, context: Context) -> Said | None:
    days = days_in(match["day"] or "today", context)
    if not days or len(days) > 1:
        return None
    step = -1 if match["way"] == "before" else 1
    distance = (step * (WEEKDAY_NAMES.index(match["weekday"]) - days[0].weekday()) - 1) % 7 + 1
    return Said(days=(days[0] + step * (distance + 7 * int(match["nth"] or 1) - 7) * DAY,))


@PIECES.add(r"in ([1-9]\d?) (?:every )?workday")
def _in_workdays(match: Match, context: Context) -> Said:
    coming = (context.now.date() + ahead * DAY for ahead in range(1, 7 * int(match[1])))
    return Said(days=([day for day in coming if day.weekday() in WEEKDAYS][int(match[1]) - 1],))


@PIECES.add(r"(.+) ago")
def _ago(match: Match, context: Context) -> Said | None:
    length = period(match[1])
    if length is None or not length.in_days:
        return None
    return Said(days=(context.now.date() - relativedelta(months=length.months) - length.span,))


@PIECES.add(r"(.+?) (?:from|after) (.+)", r"(.+? week) on (.+)")
def _after_a_day(match: Match, context: Context) -> Said | None:
    length = period(match[1])
    days = days_in(match[2], context) if length and length.in_days else None
    if not (length and days):
        return None
    moved = tuple(day + relativedelta(months=length.months) + length.span for day in days)
    return Said(within=moved) if len(moved) > 2 else Said(days=moved)


@PIECES.add(
    r"(?:from |of |on )?(.+?) (?:to|until|-)(?: on)? (.+)",
    r"between (.+?) and (.+)",
    r"(?:from|of) (.+?) at (.+)",
)
def _from_day_to_day(match: Match, context: Context) -> Said | None:
    month = match[2].rpartition(" ")[2]
    shared = month in MONTHS and match[1].removesuffix("th").isdecimal()  # "From 3 to 8 May".
    first = days_in(f"{match[1]} {month}" if shared else match[1], context)
    goes_on = match[1].startswith(MONTHS) and match[2].removesuffix("th").isdecimal()  # "May 3 to 8".
    last = days_in(f"{match[1].split()[0]} {match[2]}" if goes_on else match[2], context) if first else None
    if goes_on and not (first and last and first[0] < last[0]):
        return None
    if not (first and last):
        return None
    if weekdays_in(match[0]) == WEEKDAYS and match[2] == "friday" and match[1] == "monday":
        return None  # That is a repeat.
    end = last[-1] + 7 * DAY if last[-1] < first[0] and match[2] in WEEKDAY_NAMES else last[-1]
    days = _between(first[0], end)
    if not 0 < len(days) <= 366:
        return IMPOSSIBLE
    return Said(within=days, ending=None if match[0].startswith("between") else Ending(day=end))
