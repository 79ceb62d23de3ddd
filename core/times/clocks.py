"""Words for the time of day."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, time
from typing import NamedTuple

from dateutil import parser

from core.times.dates import MONTH
from core.times.durations import SPELLED, number

# Each part of the day: its words, and the hour that it means when it stands alone.
PARTS = {
    "morning": (r"morning|утр(?:о|а|ом|ам)|a\.?m\.?", 9),
    "afternoon": (r"afternoon|дня|днем", 15),
    "evening": (r"evening|tonight|p\.?m\.?|вечер(?:а|ом|ам)?", 19),
    "night": (r"night|ноч(?:ь|и|ью)", 22),
}


class Clock(NamedTuple):
    hour: int
    minute: int
    exact: bool  # False if it could be either half of the day.

    @property
    def as_written(self) -> time:
        return time(self.hour % 24, self.minute)

    def times(self, part: str | None) -> list[time]:
        """What it can mean in this part of the day, the likelier first."""
        hour = self.hour
        small_hours = (part in ("night", "evening") and hour == 12) or (part == "night" and hour < 6)
        if self.exact and not (part == "evening" and 0 < hour < 12):
            hours = [hour]
        elif part == "morning" or small_hours:
            hours = [hour % 12]
        elif part == "afternoon" and 9 < hour < 12:
            hours = [hour, hour + 12]
        elif part or hour < 6 or hour == 12:
            hours = [hour % 12 + 12]
        else:
            hours = [hour, hour + 12]
        return [time(hour % 24, self.minute) for hour in hours]


def read(text: str) -> Clock | None:
    """The time of day that the whole text gives, such as "9", "23.00", "7:30pm" or "half past six"."""
    text = " ".join(text.casefold().split())
    for pattern, reader in CLOCKS.items():
        if match := re.fullmatch(pattern, text) or re.fullmatch(pattern, f"at {text}"):
            return reader(match)
    return None


def _clock(match: re.Match[str]) -> Clock | None:
    fields = match.groupdict()
    hour = number(fields["hour"])
    minute = number(fields.get("minute") or fields.get("said") or "0")
    if half := fields.get("half"):
        return _on_twelve_hours(hour, minute, half)
    if hour > 24 or minute > 59:
        return None
    # Russian gives a time with minutes on the 24-hour clock, unless a part of the day follows.
    russian = re.match(
        r"(?:во?|к|на|около) \d\d?\W\d\d(?! (?:вечера|дня|ночи))", match.string[match.start() :]
    )
    exact = hour > 12 or fields["hour"].startswith("0") or bool(russian)
    if offset := fields.get("offset"):
        minutes = {"half": 30, "quarter": 15}.get(offset) or number(offset)
        hour, minute = divmod(hour * 60 + (minutes if fields["way"] == "past" else -minutes), 60)
        return Clock(hour or 12, minute, exact) if 0 <= hour < 24 else None
    return Clock(hour, minute, exact)


def _on_twelve_hours(hour: int, minute: int, half: str) -> Clock | None:
    try:
        parsed = parser.parse(f"{hour}:{minute:02} {half}m", default=datetime(2000, 1, 1, tzinfo=UTC))
    except parser.ParserError:
        return None
    return Clock(parsed.hour, parsed.minute, exact=True)


def _half_to(match: re.Match[str]) -> Clock:
    return Clock(_ORDINALS.split("|").index(match["nth"]) or 12, 30, False)


_ORDINALS = (
    "первого|второго|третьего|четвертого|пятого|шестого|седьмого|восьмого|девятого|десятого"
    "|одиннадцатого|двенадцатого"
)
_AT = r"(?:at around |at about |at |@ ?|by |around |во? |к |около )"
_HOUR = rf"(?P<hour>\d\d?|{SPELLED})"
_MINUTE = (
    rf"(?:[:.-](?P<minute>\d\d)| (?:час(?:а|ов)? )?(?P<said>\d\d\b|{SPELLED})(?: минут)?"
    rf"(?! (?:{MONTH}|times|раза?|min\w*|days?|weeks?)\b))?"
)
_NOT_AN_HOUR = rf"(?![:/-]\d|\.\d| ?%| (?:{MONTH}|числа|min\w*|hours?|минут\w*)\b)"

CLOCKS: dict[str, Callable[[re.Match[str]], Clock | None]] = {
    rf"{_AT}{_HOUR}{_MINUTE}(?: o['’]?clock| час(?:а|ов|ам)?| ?h)?{_NOT_AN_HOUR}": _clock,
    rf"{_AT}?{_HOUR}{_MINUTE} ?(?P<half>[ap])\.?m\b\.?": _clock,
    rf"{_HOUR}(?::(?P<minute>\d\d)| o['’]?clock|(?= (?:утра|вечера)\b))": _clock,
    r"на (?P<hour>\d\d?):(?P<minute>\d\d)": _clock,
    rf"{_AT}?(?:a )?(?P<offset>half|quarter) (?P<way>past|to) {_HOUR}": _clock,
    rf"{_AT}(?P<offset>\d\d?|{SPELLED}) (?P<way>past|to) {_HOUR}": _clock,
    rf"(?:в )?(?:половин[еу] |пол[ -]?)(?P<nth>{_ORDINALS})": _half_to,
    rf"{_AT}?(?:12 )?(?:noon|midday|полдень)": lambda match: Clock(12, 0, True),
    rf"{_AT}?(?:12 )?(?:midnight|полночь)": lambda match: Clock(24, 0, True),
    r"в час": lambda match: Clock(1, 0, False),
}
