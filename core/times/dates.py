"""Words for days: single ones, and those that repeat."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta

from core.profile import DAY
from core.reminders import EVERY_DAY, WEEKDAYS, WEEKENDS, Repeat
from core.times.durations import DURATION, duration

Days = tuple[date, ...]  # Each day that the words can mean.

SMALL_HOURS = 4  # Until then, "tomorrow" may mean after some sleep.

_WEEKDAYS = (
    r"mon(?:day)?|понедельник[аиу]?м?|пн",
    r"tue(?:s|sday)?|вторник[аиу]?м?|вт",
    r"wed(?:nesday)?|сред[аеуы]м?|ср",
    r"thu(?:rs?|rsday)?|четверг[аиу]?м?|чт",
    r"fri(?:day)?|пятниц[аеуы]м?|пт",
    r"saturday|(?<=on )sat|суббот[аеуы]м?|сб",
    r"sunday|(?<=on )sun|воскресень[еяю]м?|вс",
)
_MONTHS = (
    "jan(?:uary)?|января feb(?:ruary)?|февраля mar(?:ch)?|марта apr(?:il)?|апреля may|мая june?|июня "
    "july?|июля aug(?:ust)?|августа sept?(?:ember)?|сентября oct(?:ober)?|октября nov(?:ember)?|ноября "
    "dec(?:ember)?|декабря"
)
WEEKDAY, MONTH = f"(?:{'|'.join(_WEEKDAYS)})", f"(?:{_MONTHS.replace(' ', '|')})"
_LIST = rf"{WEEKDAY}s?(?:(?:,| and| и|, and| &) {WEEKDAY}s?)*"
_ON = r"(?:(?:on|by|во?|ко?) )?"
_NTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th|-?го|-?е)"
_YEAR = r"(?:,? (?P<year>20\d\d)(?: года)?)?"
_EVERY = r"(?:every|each|кажд(?:ый|ую|ое|ые|ого))"
_MONTHLY = rf"(?:{_EVERY} (?:month|месяца?)|monthly|ежемесячно)"
_RELATIVE = {
    r"today|сегодня": 0,
    r"tomorrow|tomorow|tommorr?ow|tmrw?|завтра": 1,
    r"(?:the )?day after tomorrow|послезавтра": 2,
    r"yesterday|вчера": -1,
}


def _relative(match: re.Match[str], now: datetime) -> Days:
    ahead = next(n for words, n in _RELATIVE.items() if re.fullmatch(words, match["word"]))
    return (
        (now.date(), now.date() + DAY)
        if ahead == 1 and now.hour < SMALL_HOURS
        else (now.date() + ahead * DAY,)
    )


def _weekday(match: re.Match[str], now: datetime) -> Days:
    ahead = (_weekdays(match[0])[0] - now.weekday()) % 7
    first, second = now.date() + ahead * DAY, now.date() + (ahead + 7) * DAY
    in_this_week = now.weekday() + ahead < 7
    if re.search("week|следующ", match[0]):
        return (second if in_this_week else first,)
    if "next" in match[0]:
        return (second,) if ahead == 0 else (first, second) if in_this_week else (first,)
    return (first, second) if ahead == 0 and not re.search("this|эт", match[0]) else (first,)


def _date(match: re.Match[str], now: datetime) -> Days:
    fields = match.groupdict()
    month, day = fields.get("month"), int(fields["day"])
    if month is None:
        return (
            (next(one for n in range(400) if (one := now.date() + n * DAY).day == day),)
            if 0 < day < 32
            else ()
        )
    names = _MONTHS.split()
    number = next((n for n, name in enumerate(names, 1) if re.fullmatch(name, month)), None) or int(month)
    readings = {(number, day), (day, number)} if "/" in match[0] else {(number, day)}
    found, named = _real(readings, int(fields.get("year") or 0), now.date()), _weekdays(match[0])
    return tuple(sorted(day for day in found if not named or day.weekday() in named))


def _real(readings: set[tuple[int, int]], year: int, today: date) -> Iterator[date]:
    """Without a year, a date in the last month is a past one, and an older one is next year's."""
    for month, day in readings:
        with suppress(ValueError):
            found = date(year or today.year, month, day)
            yield found.replace(year=found.year + 1) if not year and found < today - 30 * DAY else found


def _weekdays(text: str) -> tuple[int, ...]:
    return tuple(n for n, name in enumerate(_WEEKDAYS) if re.search(rf"\b(?:{name})s?\b", text))


def _interval(match: re.Match[str], now: datetime) -> Repeat | None:
    span = duration(match["span"]) or duration(f"1 {match['span']}")
    fits = span and timedelta(minutes=5) <= span < DAY
    return Repeat(minutes=span // timedelta(minutes=1)) if span and fits else None


def _monthly(match: re.Match[str], now: datetime) -> Repeat | None:
    return Repeat(monthday=int(match["day"])) if 0 < int(match["day"]) < 32 else None


def _on(days: tuple[int, ...]) -> Callable[[re.Match[str], datetime], Repeat]:
    return lambda match, now: Repeat(weekdays=days or _weekdays(match[0]))


DAYS: dict[str, Callable[[re.Match[str], datetime], Days]] = {
    rf"(?:by )?(?P<word>{'|'.join(_RELATIVE)})": _relative,
    rf"{_ON}(?:(?:this coming|this|next|эт(?:от|у|о)|следующ(?:ий|ую|ее)) )?{WEEKDAY}": _weekday,
    rf"{_ON}{WEEKDAY} (?:next week|на следующей неделе)": _weekday,
    rf"(?:next week|на следующей неделе) {_ON}{WEEKDAY}": _weekday,
    rf"{_ON}(?:{WEEKDAY},? )?(?:the )?{_NTH}? (?:of )?(?P<month>{MONTH}){_YEAR}": _date,
    rf"{_ON}(?:{WEEKDAY},? )?(?P<month>{MONTH})\.? (?:the )?{_NTH}?{_YEAR}": _date,
    rf"{_ON}(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)": _date,
    r"(?:on )?(?P<day>\d\d?)\.(?P<month>0[1-9]|1[0-2])(?:\.(?P<year>20\d\d))?(?! ?[ap]\.?m\b)": _date,
    r"(?:on )?(?P<day>\d\d?)/(?P<month>\d\d?)(?:/(?P<year>20\d\d))?": _date,
    rf"(?:on|by) the {_NTH}(?! (?!at\b|to\b|about\b|in\b)\w)": _date,
    rf"{_NTH}? числа": _date,
}
REPEATS: dict[str, Callable[[re.Match[str], datetime], Repeat | None]] = {
    rf"{_EVERY} (?:single )?(?:day|день)|everyday|daily|ежедневно": _on(EVERY_DAY),
    rf"{_EVERY}(?= (?:morning|afternoon|evening|night|утро|вечер|ночь)\b)|по(?= (?:утрам|вечерам)\b)": _on(
        EVERY_DAY
    ),
    rf"{_EVERY} (?:week ?day|work(?:ing)? ?day|(?:будний|рабочий) день)|(?:on )?weekdays|по будням|в будни"
    r"|по (?:рабочим|будним) дням|(?:every |from )?mon(?:day)? ?(?:to|through|-) ?fri(?:day)?": _on(WEEKDAYS),
    rf"{_EVERY} (?:weekend|выходные)|(?:(?:on|at) )?weekends|по выходным": _on(WEEKENDS),
    rf"(?:{_EVERY}|по|(?:{_EVERY} week|weekly) on) {_LIST}|(?:on )?(?={WEEKDAY}(?<=day)s){_LIST}": _on(()),
    rf"(?:on )?the {_NTH} of {_MONTHLY}": _monthly,
    rf"{_MONTHLY} (?:on the )?{_NTH}?(?: числа)?": _monthly,
    rf"{_NTH}? числа {_MONTHLY}": _monthly,
    rf"{_EVERY} (?P<span>{DURATION}|hour)": _interval,
}
