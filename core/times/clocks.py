"""Words for the time of day."""

import re
from collections.abc import Callable
from datetime import time
from typing import NamedTuple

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

    def times(self, part: str | None) -> list[time]:
        """What it can mean, the likelier first."""
        hour = self.hour
        if self.exact and not (part == "evening" and 0 < hour < 12):
            hours = [hour]
        elif (
            part == "morning"
            or (part in ("night", "evening") and hour == 12)
            or (part == "night" and hour < 6)
        ):
            hours = [hour % 12]
        elif part == "afternoon" and 9 < hour < 12:
            hours = [hour, hour + 12]
        elif part or hour < 6 or hour == 12:
            hours = [hour % 12 + 12]
        else:
            hours = [hour, hour + 12]
        return [time(hour % 24, self.minute) for hour in hours]


def _clock(match: re.Match[str]) -> Clock | None:
    fields = match.groupdict()
    hour, minute = number(fields["hour"]), number(fields.get("minute") or fields.get("said") or "0")
    if hour > 24 or minute > 59 or (fields.get("half") and not 0 < hour <= 12):
        return None
    if half := fields.get("half"):
        return Clock(hour % 12 + 12 * (half == "p"), minute, True)
    of_24 = re.match(r"(?:во?|к|на|около) \d\d?\W\d\d(?! (?:вечера|дня|ночи))", match.string[match.start() :])
    clock = Clock(hour, minute, hour > 12 or fields["hour"].startswith("0") or bool(of_24))
    if offset := fields.get("offset"):
        minutes = {"half": 30, "quarter": 15}.get(offset) or number(offset)
        hour, minute = divmod(hour * 60 + (minutes if fields["way"] == "past" else -minutes), 60)
        return Clock(hour or 12, minute, clock.exact) if 0 <= hour < 24 else None
    return clock


def _half_to(match: re.Match[str]) -> Clock:
    return Clock(_ORDINALS.split("|").index(match["nth"]) or 12, 30, False)


_ORDINALS = (
    "первого|второго|третьего|четвертого|пятого|шестого|седьмого|восьмого|девятого|десятого"
    "|одиннадцатого|двенадцатого"
)
_AT = r"(?:at around |at about |at |@ ?|by |around |во? |к |около )"
_HOUR = rf"(?P<hour>\d\d?|{SPELLED})"
_MINUTE = (
    rf"(?:[:.-](?P<minute>\d\d)| (?:час(?:а|ов)? )?(?P<said>\d\d\b|{SPELLED})(?: минут)?(?! {MONTH}\b))?"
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
