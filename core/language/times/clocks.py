"""Times of day."""

from datetime import time
from typing import NamedTuple

from core.language.times.grammar import Context, Match, Rules


class Clock(NamedTuple):
    hour: int
    minute: int
    exact: bool  # False if it could be either half of the day.

    @property
    def as_written(self) -> time:
        return time(self.hour % 24, self.minute)

    @property
    def possible(self) -> bool:
        return 0 <= self.hour <= 24 and self.minute < 60

    def times(self, part: str | None) -> list[time]:
        """What it can mean in this part of the day, the likelier first."""
        hour = self.hour
        small_hours = hour % 12 < {"evening": 4, "night": 5}.get(part or "", 0)
        if self.exact and not (part == "evening" and 3 < hour < 12):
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

    def shifted(self, minutes: int) -> "Clock":
        hour, minute = divmod(60 * self.hour + self.minute + minutes, 60)
        if hour < 0:
            hour += 24
        return Clock(hour if self.exact else hour or 12, minute, self.exact) if self.possible else self


CLOCKS = Rules[Clock]()

_HOUR = r"(?P<hour>\d\d?)"
_OFFSET = r"(?:a |1 )?(?P<offset>half|quarter|3 quarter|[1-5]?\d)(?: minute)?"
_MINUTES = {"half": 30, "quarter": 15, "3 quarter": 45}


def _offset(match: Match) -> int:
    return _MINUTES.get(match["offset"]) or int(match["offset"])


@CLOCKS.add(
    rf"{_HOUR}(?:[:.](?P<minute>\d\d)(?P<seconds>:\d\d)?)?(?: oclock| hour)?",
    rf"{_HOUR} (?:oclock |hour )?(?P<minute>\d\d|0 \d)(?: oclock| minute)?",
    r"(?P<hour>\d\d?)(?P<minute>\d\d)(?: oclock| hour)?",
)
def _digits(match: Match, context: Context) -> Clock:
    hour, minute = match["hour"], match["minute"] or ""
    exact = int(hour) > 12 or hour.startswith("0") or (context.clock_24 and bool(minute))
    exact = exact or (len(hour) == 2 and bool(match.groupdict().get("seconds")))
    return Clock(int(hour), int(minute.replace(" ", "") or 0), exact)


@CLOCKS.add(r"(?:12 (?:oclock )?|12:00 )?(noon|midnight)")
def _named(match: Match, context: Context) -> Clock:
    return Clock(12 if match[1] == "noon" else 24, 0, exact=True)


@CLOCKS.add(
    rf"{_OFFSET} (?P<way>past|after|to|before) (?P<base>.+)",
    rf"(?P<base>.+) (?P<way>plus|minus) {_OFFSET}",
    r"(?P<base>.+) (?P<way>and) (?:a |1 )?(?P<offset>half|quarter|3 quarter)",
    rf"(?P<way>minus) {_OFFSET} (?P<base>.+)",
    r"(?P<offset>half)(?P<way>) (?P<base>\d\d?)",
)
def _near(match: Match, context: Context) -> Clock | None:
    base, minutes = CLOCKS.read(match["base"], context), _offset(match)
    if base is None or (base.minute and not match["base"].startswith("halfto")):
        return None
    # "2 to 4" is a stretch of time.
    if match["way"] in ("to", "before") and minutes % 5 and "minute" not in match[0]:
        return None
    return base.shifted(-minutes if match["way"] in ("to", "before", "minus") else minutes)


@CLOCKS.add(rf"(?P<offset>half)to {_HOUR}(?: oclock)?", rf"{_OFFSET} into {_HOUR}")
def _into_the_hour(match: Match, context: Context) -> Clock | None:
    """German "halb drei" is half an hour into the third hour."""
    hour = int(match["hour"])
    return Clock(hour, 0, exact=False).shifted(_offset(match) - 60) if 0 < hour <= 12 else None


@CLOCKS.add(r"(.+) (am|pm)(?: oclock)?")
def _on_twelve_hours(match: Match, context: Context) -> Clock | None:
    clock = CLOCKS.read(match[1], context)
    if clock is None or match[1].endswith(("am", "pm")):
        return None
    if clock.hour > 12:
        return clock if match[2] == "pm" else None
    return Clock(clock.hour % 12 + 12 * (match[2] == "pm"), clock.minute, exact=True)
