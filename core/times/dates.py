"""Words for a day."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime

from dateutil.relativedelta import relativedelta

from core.profile import DAY
from core.times.durations import SPELLED, number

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
_ON = r"(?:(?:on|by|во?|ко?) )?"
NTH = r"(?P<day>\d{1,2})(?:st|nd|rd|th|-?го|-?е)"
_YEAR = r"(?:,? (?P<year>20\d\d)(?: года)?)?"
_RELATIVE = {
    r"today|сегодня": 0,
    r"tomorrow|tomorow|tommorr?ow|tmrw?|завтра": 1,
    r"(?:the )?day after tomorrow|послезавтра": 2,
    r"yesterday|вчера": -1,
}


def weekdays_in(text: str) -> tuple[int, ...]:
    return tuple(n for n, name in enumerate(_WEEKDAYS) if re.search(rf"\b(?:{name})s?\b", text))


def _relative(match: re.Match[str], now: datetime) -> Days:
    ahead = next(n for words, n in _RELATIVE.items() if re.fullmatch(words, match["word"]))
    if ahead == 1 and now.hour < SMALL_HOURS:
        return now.date(), now.date() + DAY
    return (now.date() + ahead * DAY,)


def _weekday(match: re.Match[str], now: datetime) -> Days:
    ahead = (weekdays_in(match[0])[0] - now.weekday()) % 7
    first, second = now.date() + ahead * DAY, now.date() + (ahead + 7) * DAY
    in_this_week = now.weekday() + ahead < 7
    if re.search("week|следующ", match[0]):
        return (second if in_this_week else first,)
    if "next" in match[0]:
        if ahead == 0:
            return (second,)
        return (first, second) if in_this_week else (first,)
    if ahead == 0 and not re.search("this|эт", match[0]):
        return first, second
    return (first,)


def _date(match: re.Match[str], now: datetime) -> Days:
    fields = match.groupdict()
    month, day = fields.get("month"), int(fields["day"])
    if month is None:
        coming = (now.date() + ahead * DAY for ahead in range(62))
        return tuple(one for one in coming if one.day == day)[:1]
    names = enumerate(_MONTHS.split(), start=1)
    month_number = next((n for n, name in names if re.fullmatch(name, month)), None) or int(month)
    readings = {(month_number, day)}
    if "/" in match[0]:  # 4/5 is in April or in May, by the writer's country.
        readings.add((day, month_number))
    named = weekdays_in(match[0])
    found = _real(readings, int(fields.get("year") or 0), now.date())
    return tuple(sorted(one for one in found if not named or one.weekday() in named))


def _months_ahead(match: re.Match[str], now: datetime) -> Days:
    amount = 1 if match["n"] in (None, "a") else number(match["n"])
    months = amount if match["months"] else 12 * amount
    return (now.date() + relativedelta(months=months),)


def _real(readings: set[tuple[int, int]], year: int, today: date) -> Iterator[date]:
    """Without a year, a date in the last month is a past one, and an older one is next year's."""
    for month, day in readings:
        with suppress(ValueError):
            found = date(year or today.year, month, day)
            yield found.replace(year=found.year + 1) if not year and found < today - 30 * DAY else found


DAYS: dict[str, Callable[[re.Match[str], datetime], Days]] = {
    rf"(?:by )?(?P<word>{'|'.join(_RELATIVE)})": _relative,
    rf"{_ON}(?:(?:this coming|this|next|эт(?:от|у|о)|следующ(?:ий|ую|ее)) )?{WEEKDAY}": _weekday,
    rf"{_ON}{WEEKDAY} (?:next week|на следующей неделе)": _weekday,
    rf"(?:next week|на следующей неделе) {_ON}{WEEKDAY}": _weekday,
    rf"{_ON}(?:{WEEKDAY},? )?(?:the )?{NTH}? (?:of )?(?P<month>{MONTH}){_YEAR}": _date,
    rf"{_ON}(?:{WEEKDAY},? )?(?P<month>{MONTH})\.? (?:the )?{NTH}?{_YEAR}": _date,
    rf"{_ON}(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)": _date,
    r"(?:on )?(?P<day>\d\d?)\.(?P<month>0[1-9]|1[0-2])(?:\.(?P<year>20\d\d))?(?! ?[ap]\.?m\b)": _date,
    r"(?:on )?(?P<day>\d\d?)/(?P<month>\d\d?)(?:/(?P<year>20\d\d))?": _date,
    rf"(?:on|by) the {NTH}(?! (?!at\b|to\b|about\b|in\b)\w)": _date,
    rf"{NTH}? числа": _date,
    rf"(?:in|через)(?: (?P<n>a|\d\d?|{SPELLED}))? (?:(?P<months>months?|месяц(?:а|ев)?)|years?|года?|лет)": (
        _months_ahead
    ),
}
