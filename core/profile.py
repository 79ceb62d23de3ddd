"""What the user has said about themselves."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

MAX_PER_DAY = 8
DAY = timedelta(days=1)
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)  # The end of a pause that has none.
DAWN = time(5)  # Where "nothing after nine" ends.
DEAD_OF_NIGHT = time(3)
SHORTEST_SLEEP = timedelta(hours=5)
WEEK = (0, 1, 2, 3, 4, 5, 6)  # Weekdays are counted from Monday as 0.
TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")

_MANNERS = {
    ("emoji", "no"): "without emoji",
    ("warmth", "yes"): "warm",
    ("warmth", "no"): "matter-of-fact",
    ("formality", "formal"): "formal",
    ("formality", "casual"): "casual",
}


class QuietHours(BaseModel):
    """A stretch of the local clock, which may cross midnight. It is a whole day if it ends as it starts."""

    model_config = ConfigDict(frozen=True)

    start: time
    end: time

    def __contains__(self, moment: time) -> bool:
        return _forward(self.start, moment) < self.length

    def __str__(self) -> str:
        return f"{self.start:%H:%M}–{self.end:%H:%M}"

    @property
    def length(self) -> timedelta:
        return _forward(self.start, self.end) or DAY

    @property
    def middle(self) -> time:
        return (datetime.combine(date.min, self.start) + self.length / 2).time()


class QuietWindow(BaseModel):
    """A time without nudges. One that crosses midnight belongs to the day on which it starts."""

    model_config = ConfigDict(frozen=True)

    start: time | None = None  # Without one, it starts at midnight.
    end: time | None = None  # Without one, it ends at dawn. Without either, it is the whole day.
    days: tuple[int, ...] = WEEK
    since: date | None = None  # The first and the last day on which it holds.
    until: date | None = None

    @property
    def hours(self) -> QuietHours:
        return QuietHours(start=self.start or time(), end=self.end or (DAWN if self.start else time()))

    @property
    def is_daily(self) -> bool:
        return self.days == WEEK and not (self.since or self.until)

    @property
    def is_whole_day(self) -> bool:
        return self.hours.length == DAY

    @property
    def is_nightly(self) -> bool:
        """Whether it lasts through the small hours, and is more than a wish for one day or one bound."""
        return bool(self.start and self.end and not self.until and DEAD_OF_NIGHT in self.hours)

    def holds_on(self, day: date) -> bool:
        return day.weekday() in self.days and (self.since or day) <= day <= (self.until or day)

    def left(self, local: datetime) -> timedelta:
        """Return how long it still lasts on the clock, which is zero outside it."""
        passed = _forward(self.hours.start, local.time())
        left = max(self.hours.length - passed, timedelta())
        return left if self.holds_on((local - passed).date()) else timedelta()


USUAL_NIGHT = QuietWindow(start=time(22), end=time(8))


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True)

    timezone: str
    routine: str = ""
    quiet: tuple[QuietWindow, ...] = (USUAL_NIGHT,)
    interests: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    per_day: int = Field(default=MAX_PER_DAY, ge=1, le=MAX_PER_DAY)
    tone: str = ""
    language: str = ""
    avoid: tuple[str, ...] = ()  # Words that no nudge may hold.
    traits: dict[str, bool] = {}  # The Big Five: True is high, False is low.
    units: Literal["Celsius", "Fahrenheit"] = "Celsius"  # With Fahrenheit, wind is in mph.
    brief: bool = False  # They want short messages.
    voice: dict[str, str] = {}  # What they have asked for, by attribute, as in {"emoji": "no"}.
    brief_at: time | None = None  # The time of the daily brief.
    brief_days: tuple[int, ...] = WEEK
    brief_skipped: tuple[date, ...] = ()
    muted: tuple[str, ...] = ()  # The reasons that they want no nudges for.
    to_ask: tuple[str, ...] = ()  # The interview's questions that are left for later days.
    last_asked: date | None = None
    calendar: str = ""  # The origin of the one that they chose for new events.
    mail_may_go_to: str = ""  # The host of a hosted model that they have allowed to see their mail.
    mail_asked_for: str = ""  # The one that they were last asked about.

    @property
    def night(self) -> QuietWindow | None:
        """The window in which the user sleeps: the first that is nightly, or daily and long enough."""
        for window in self.quiet:
            is_long = window.start and window.end and window.hours.length >= SHORTEST_SLEEP
            if window.is_nightly or (window.is_daily and is_long):
                return window
        return None

    def quiet_at(self, local: datetime) -> QuietWindow | None:
        """Return the first window that holds at this moment."""
        return next((window for window in self.quiet if window.left(local)), None)

    def hushed(self, local: datetime) -> bool:
        return self.quiet_at(local) is not None

    def after_quiet(self, local: datetime) -> datetime:
        """Return the first moment from this one on that no window holds, looking a week ahead."""
        horizon = local + len(WEEK) * DAY
        while local < horizon and (window := self.quiet_at(local)):
            local += window.left(local)
        return local

    def has_brief_on(self, day: date) -> bool:
        """Return whether the daily brief comes on this day. A wholly quiet day has none."""
        is_off = any(window.is_whole_day and window.holds_on(day) for window in self.quiet)
        is_wanted = day.weekday() in self.brief_days and day not in self.brief_skipped
        return self.brief_at is not None and is_wanted and not is_off

    def grants(self, field: str, wished: str) -> bool:
        """Return whether a wish still holds. `wished` is its value as text, and a window's is JSON."""
        if field == "quiet":
            return QuietWindow.model_validate_json(wished) in self.quiet
        return wished == str(getattr(self, field))

    def without_wish(self, field: str, wished: str) -> dict[str, object]:
        """Return the changes that end a wish."""
        if field == "quiet":
            ended = QuietWindow.model_validate_json(wished)
            return {field: [window for window in self.quiet if window != ended]}
        return {field: Profile.model_fields[field].default}

    @property
    def manner(self) -> str:
        """The tone for a reply's prompt, with those wishes about the voice that hold for chat too."""
        wished = (_MANNERS.get(wish) for wish in self.voice.items())
        return ", ".join(filter(None, [self.tone, *wished]))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def _forward(start: time, end: time) -> timedelta:
    return (datetime.combine(date.min, end) - datetime.combine(date.min, start)) % DAY
