"""Words for a repeat, and for its end."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from core.profile import DAY
from core.times.dates import NTH, WEEKDAY, weekdays_in
from core.times.durations import DURATION, SPELLED, duration, number
from core.times.repeats import EVERY_DAY, LAST_DAY, WEEKDAYS, WEEKENDS, Period, Repeat, Unit

SHORTEST_GAP = timedelta(minutes=5)
MOST_TIMES = 1000

Reader = Callable[[re.Match[str]], Repeat | None]


class Ending(NamedTuple):
    """How a repeat ends. One field is set."""

    day: date | None = None
    times: int | None = None
    period: Period | None = None
    done: bool = False


_UNITS: dict[Unit, str] = {
    "day": r"days?|день|дня|дней",
    "week": r"weeks?|недел[юиь]",
    "month": r"months?|месяц(?:а|ев)?",
    "year": r"years?|года?|лет",
}
_ADVERBS: dict[str, tuple[Unit, int]] = {
    r"weekly|еженедельно": ("week", 1),
    r"fortnightly|every fortnight": ("week", 2),
    r"monthly|ежемесячно": ("month", 1),
    r"quarterly|every quarter|ежеквартально|каждый квартал": ("month", 3),
    r"yearly|annually|ежегодно": ("year", 1),
}
_ORDINALS = {
    r"first|1st|перв\w\w": 1,
    r"second|2nd|втор(?:ой|ую|ое)": 2,
    r"third|3rd|трет\w\w": 3,
    r"fourth|4th|четверт\w\w": 4,
    r"last|последн\w\w": -1,
}
_EVERY = r"(?:every|each|кажд(?:ый|ую|ое|ые|ого))"
_INTERVAL = rf"(?:{_EVERY}|once(?: an?| every)|раз в)(?: (?P<n>other|second|\d{{1,3}}|{SPELLED}))?"
_MONTHLY = rf"(?:{_INTERVAL} (?:{_UNITS['month']})|monthly|ежемесячно)"
_LIST = rf"{WEEKDAY}s?(?:(?:,| and| и|, and| &) {WEEKDAY}s?)*"
_NTH_DAY = rf"(?:the )?(?P<nth>{'|'.join(_ORDINALS)}) (?P<which>{WEEKDAY}|day|день|weekday|working day)"


def _interval(match: re.Match[str]) -> int:
    said = match.groupdict().get("n") or "1"
    return 2 if said in ("other", "second") else number(said)


def _on(days: tuple[int, ...]) -> Reader:
    return lambda match: Repeat(weekdays=days)


def _weekly(match: re.Match[str]) -> Repeat | None:
    interval = _interval(match)
    return Repeat(weekdays=weekdays_in(match[0]), interval=interval) if interval else None


def _monthly(match: re.Match[str]) -> Repeat | None:
    day, interval = int(match["day"]), _interval(match)
    return Repeat(monthday=day, interval=interval) if interval and 0 < day <= LAST_DAY else None


def _nth_day(match: re.Match[str]) -> Repeat | None:
    nth = next(place for words, place in _ORDINALS.items() if re.fullmatch(words, match["nth"]))
    if not (interval := _interval(match)):
        return None
    if match["which"] in ("day", "день"):
        return Repeat(unit="month", interval=interval, monthday=LAST_DAY if nth == -1 else nth)
    return Repeat(unit="month", interval=interval, weekdays=weekdays_in(match["which"]) or WEEKDAYS, nth=nth)


def _by_unit(match: re.Match[str]) -> Repeat | None:
    unit = next(name for name, words in _UNITS.items() if re.fullmatch(words, match["unit"]))
    interval = _interval(match)
    if (unit, interval) == ("day", 1):
        return Repeat(weekdays=EVERY_DAY)
    return Repeat(unit=unit, interval=interval) if interval else None


def _by_adverb(match: re.Match[str]) -> Repeat:
    unit, interval = next(meant for words, meant in _ADVERBS.items() if re.fullmatch(words, match[0]))
    return Repeat(unit=unit, interval=interval)


def _by_minutes(match: re.Match[str]) -> Repeat | None:
    span = duration(match["span"]) or duration(f"1 {match['span']}")
    if span is None or not SHORTEST_GAP <= span <= 7 * DAY:
        return None
    return Repeat(minutes=span // timedelta(minutes=1))


# Of two patterns that match equally far, the earlier one counts.
REPEATS: dict[str, Reader] = {
    rf"{_EVERY} single day|everyday|daily|ежедневно": _on(EVERY_DAY),
    rf"{_EVERY}(?= (?:morning|afternoon|evening|night|утро|вечер|ночь)\b)": _on(EVERY_DAY),
    r"по(?= (?:утрам|вечерам)\b)": _on(EVERY_DAY),
    rf"{_EVERY} (?:week ?day|work(?:ing)? ?day|(?:будний|рабочий) день)|(?:on )?weekdays": _on(WEEKDAYS),
    r"по будням|в будни|по (?:рабочим|будним) дням": _on(WEEKDAYS),
    r"(?:every |from )?mon(?:day)? ?(?:to|through|-) ?fri(?:day)?": _on(WEEKDAYS),
    rf"{_EVERY} (?:weekend|выходные)|(?:(?:on|at) )?weekends|по выходным": _on(WEEKENDS),
    rf"(?:{_EVERY}(?: (?P<n>other|second))?|по|weekly on) {_LIST}": _weekly,
    rf"{_INTERVAL} (?:{_UNITS['week']}) (?:on|по|во?) {_LIST}": _weekly,
    rf"(?:on )?(?={WEEKDAY}(?<=day)s){_LIST}": _weekly,
    rf"(?:on )?the {NTH} of {_MONTHLY}": _monthly,
    rf"{_MONTHLY} (?:on the )?{NTH}?(?: числа)?(?![:.]\d)": _monthly,
    rf"{NTH}? числа {_MONTHLY}": _monthly,
    rf"(?:on |{_EVERY} |во? )?{_NTH_DAY} (?:(?:of |in )?{_MONTHLY}|(?:of|in) the month|месяца)": _nth_day,
    rf"{_MONTHLY},? (?:on |во? )?{_NTH_DAY}": _nth_day,
    rf"(?:on|{_EVERY}) (?!(?:the )?\w+ (?:day|день)|last){_NTH_DAY}(?! (?:of|in|after|before)\b)": _nth_day,
    rf"{_EVERY} (?=last {WEEKDAY}){_NTH_DAY}": _nth_day,
    rf"{_INTERVAL} (?P<unit>{'|'.join(_UNITS.values())})": _by_unit,
    "|".join(_ADVERBS): _by_adverb,
    rf"{_EVERY} (?P<span>{DURATION}|hour)": _by_minutes,
}

PERIOD = rf"(?:(?:an?|\d{{1,2}}|{SPELLED}) )?(?:{_UNITS['month']}|{_UNITS['year']})|{DURATION}"


def period(text: str) -> Period | None:
    """Of words that match `PERIOD`."""
    if span := duration(text):
        return Period(span=span)
    amount, _, unit = text.rpartition(" ")
    many = (
        1 if amount in ("", "a", "an") else number(amount) if re.fullmatch(rf"\d+|{SPELLED}", amount) else 0
    )
    months = many * 12 if re.fullmatch(_UNITS["year"], unit) else many
    return Period(months=months) if months else None


def _times(match: re.Match[str]) -> Ending | None:
    times = number(match["n"])
    return Ending(times=times) if 0 < times <= MOST_TIMES else None


def _for_a_period(match: re.Match[str]) -> Ending | None:
    length = period(match["period"])
    return Ending(period=length) if length else None


ENDINGS: dict[str, Callable[[re.Match[str]], Ending | None]] = {
    rf"(?:for )?(?P<n>\d{{1,4}}|{SPELLED}) (?:times|раза?)(?! (?:an?|per|each|в) (?!\d))": _times,
    rf"(?:for (?:the next )?|в течение )(?P<period>{PERIOD})": _for_a_period,
    r"(?:and (?:keep reminding me |again )?)?(?:until|till) "
    r"(?:(?:it['’]?s |it is |i['’]?m |i am |i['’]?ve |i have |i )?(?:done|finished|finish|do|did)(?: it| so)?"
    r"|i(?:['’]?ve| have)? \w+ (?:it|them)(?: off| (?:as )?done)?)"
    r"|пока (?:я )?не (?:сделаю|сделано|выполню|отмечу)": lambda match: Ending(done=True),
}
