"""The judge's own reading of English times. It says when it has not understood, and never guesses."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

NOW = datetime.fromisoformat("2026-03-02T08:10")  # A Monday, on the user's clock.
TODAY = NOW.date()

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
SECONDS = {"sec": 1, "min": 60, "hou": 3600, "hr": 3600, "hrs": 3600, "day": 86400, "wee": 604800}
HOURS = {"morning": range(12), "afternoon": range(12, 19), "evening": range(17, 24), "night": range(18, 24)}
USUAL_HOUR = {"": 9, "morning": 9, "afternoon": 15, "evening": 19, "night": 21}

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_SMALL.split())}
_NUMBERS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_UNIT = r"(sec(?:ond)?|min(?:ute)?|hour|hr|day|week)s?\b"
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_WEEKDAY = r"(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day(s)?)?\b"
_FILLER = (
    r"\b(at|on|in|for|to|of|the|by|from|and|this|a|an|m[ey]|up|set|(up)?coming|around|alarms?|another)\b"
)
_HARD = (
    r"\d|\b(before|after|ago|half|quarter|past|between|until|till|now|later|end|last|next|other|every|month"
    rf"|year|week|christmas|{_MONTH})\b"
)


@dataclass
class Time:
    """What a phrase fixes. Whatever it leaves open is empty."""

    days: list[list[date]] = field(default_factory=list)  # For each day named, the dates that it may mean.
    clocks: list[list[time]] = field(default_factory=list)  # Likewise: "at 6" may mean two.
    part: str = ""  # Of the day.
    length: timedelta | None = None
    repeats: bool = False
    weekdays: list[int] = field(default_factory=list)
    minutes: int | None = None  # Between repeats.
    unread: bool = False  # Some of the phrase was not understood, so the rest cannot be relied on.

    def __str__(self):
        days = ["/".join(map(str, one[:3])) or "a question" for one in self.days]
        clocks = ["/".join(map(str, one)) for one in self.clocks]
        rest = [self.part, self.length, self.repeats and f"repeating {self.minutes or self.weekdays}"]
        return " ".join(map(str, [*days, *clocks, *filter(None, rest)]))

    @property
    def empty(self):
        return not (self.days or self.clocks or self.part or self.length or self.repeats)

    @property
    def complete(self):
        """Whether it leaves nothing to ask about."""
        if self.unread or any(len(one) > 1 for one in (*self.days, *self.clocks)):
            return False
        if self.length:
            return self.length < timedelta(days=1)
        if self.repeats and not self.days:
            return bool(self.minutes)
        return bool(self.clocks) and self.example() > NOW

    def fits(self, at):
        if self.length:
            slack = timedelta(days=1) if self.length >= timedelta(days=1) else timedelta(seconds=1)
            return abs(at - NOW - self.length) < slack
        on_day = not self.days or any(at.date() in one for one in self.days)
        if self.clocks:
            return on_day and any(at.time() in one for one in self.clocks)
        return on_day and (not self.part or at.hour in HOURS[self.part])

    def example(self, minute=0):
        """A moment that fits. It lies ahead if one can."""
        if self.length:
            return NOW + self.length
        clocks = self.clocks[0] if self.clocks else [time(USUAL_HOUR[self.part], minute)]
        days = self.days[0] if self.days else _dates(0, 2)
        moments = [datetime.combine(day, clock) for day in days for clock in clocks]
        return next((one for one in moments if one > NOW), moments[0])


def read(phrase, among_words=False):
    """With `among_words`, the phrase is a whole sentence, whose other words are passed over."""
    text, found = _plain(phrase), Time()

    def take(pattern):
        nonlocal text
        matches = list(re.finditer(pattern, text))
        text = re.sub(pattern, " ", text)
        return matches

    for match in take(r"\bevery (\d+ )?(min|hour|hr)(?:ute)?s?\b|\bhourly\b"):
        found.repeats, found.minutes = True, int(match[1] or 1) * SECONDS[(match[2] or "hr")[:3]] // 60
    if take(r"\b(every|each) ?day\b|\bdaily\b"):
        found.repeats, found.weekdays, found.days = True, list(range(7)), [_dates(0, 2)]
    if take(r"\b(every|each) (week|month|year)\b|\b(weekly|monthly|yearly|repeating|recurring)\b"):
        found.repeats = True
    if take(rf"\b(every|each) (?={_WEEKDAY}|morning|evening|night|afternoon|weekday|weekend)"):
        found.repeats = True
    for match in take(rf"\b(\d+) ?{_UNIT}"):
        found.length = (found.length or timedelta()) + timedelta(
            seconds=int(match[1]) * SECONDS[match[2][:3]]
        )
    _read_days(take, found)
    for match in take(r"\b(this |to)?(morning|afternoon|evening|night)s?\b"):
        found.unread |= bool(found.part) and found.part != match[2]
        found.part = match[2]
        if match[1] and not found.days:
            found.days = [[TODAY]]
    for match in take(r"\b(\d{1,2}?)(?::?(\d\d))? ?(am|pm|oclock)?\b(?!/)"):
        found.clocks.append(_clocks(int(match[1]), int(match[2] or 0), match[3], found.part))

    left = re.search(_HARD, text) if among_words else re.search(r"\w", re.sub(_FILLER, "", text))
    mixed = (found.length or found.minutes) and (
        found.days or found.clocks or (found.length and found.repeats)
    )
    found.unread |= bool(left or mixed) or [] in found.clocks or [] in found.days
    found.unread |= len(found.days) > 1 and len(found.clocks) > 1
    return found


def _read_days(take, found):
    nth = r"(\d{1,2})(?:st|nd|rd|th)?\b(?! ?(?:am|pm|:))"
    dated = [(one[1], one[2]) for one in take(rf"\b{_MONTH} (?:the )?{nth}")]
    dated += [(one[2], one[1]) for one in take(rf"\b{nth} (?:of )?{_MONTH}")]
    days = [_next_date(int(day), MONTHS.index(month[:3]) + 1) for month, day in dated]
    days += [_next_date(int(one[1])) for one in take(r"\b(\d{1,2})(?:st|nd|rd|th)\b")]
    found.unread |= bool(take(r"\b20[01]\d\b"))  # The data's years are past.
    named = take(rf"\b(next )?{_WEEKDAY}")
    for match in named:
        number = [one[:3] for one in WEEKDAYS].index(match[2][:3])
        found.repeats |= bool(match[3])
        found.weekdays.append(number)
        if days:
            found.unread |= any(day.weekday() != number for one in days for day in one)
        else:
            both = _dates(number, 14, 7)
            found.days.append(both[::-1] if number == 0 else both if match[1] else both[:1])
    found.days += days
    if take(r"\bweekdays?\b"):
        found.repeats, found.weekdays = True, list(range(5))
        found.days.append(_dates(0, 2))
    spans = {
        r"day after tomorrow": (2, 3),
        r"tomorrows?": (1, 2),
        r"todays?": (0, 1),
        r"next weekend": (12, 14),
        r"weekend": (5, 7),
        r"next week": (7, 14),
        r"(this|the) week": (0, 7),
        r"next month": (30, 60),
        r"(this|the) month": (0, 30),
    }
    for pattern, span in spans.items():
        if take(rf"\b{pattern}\b"):
            found.unread |= bool(named or days)
            found.days.append(_dates(*span))


def _plain(phrase):
    text = re.sub(r"['’]s\b", "", phrase.lower()).replace("-", " ")
    text = re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(r"(\d) ?[.:] ?(\d\d)(?!\d)", r"\1:\2", text)
    text = re.sub(r"^after (?=\w+ (sec|min|hour))", "", text)
    text = re.sub(r"o['’ ]*clock", "oclock", text)
    text = re.sub(r"\b(12 )?noon\b", "12pm", re.sub(r"\b(12 )?midnight\b", "12am", text))
    text = re.sub(r"\b(a )?half (an )?hour\b", "30 min", text)
    text = re.sub(r"(\ban? |^)(?=(hour|minute|week)\b)", "1 ", text)
    text = re.sub(r"[a-z]+", lambda word: str(_NUMBERS.get(word[0], word[0])), text)
    text = re.sub(r"(?<![:\d])([2-9])0 ([1-9])\b", r"\1\2", text)
    return re.sub(r"\b(\d\d?) ([1-5]\d)\b(?! ?(min|sec))", r"\1:\2", text)


def _dates(start, end, step=1):
    return [TODAY + timedelta(days=n) for n in range(start, end, step)]


def _next_date(day, month=None):
    return [one for one in _dates(0, 366) if one.day == day and month in (None, one.month)][:1]


def _clocks(hour, minute, half, part):
    if hour > 23 or minute > 59:
        return []
    if hour > 12 or hour == 0:
        return [time(hour, minute)]
    if half not in ("am", "pm") and part:
        half = "am" if part == "morning" else "pm"
    either = [12, 0] if hour % 12 < 6 else [0, 12]  # The likelier first.
    return [time(hour % 12 + shift, minute) for shift in {"am": [0], "pm": [12]}.get(half, either)]
