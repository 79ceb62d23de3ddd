"""What the user has said about themselves."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field

MAX_PER_DAY = 8
DAY = timedelta(days=1)
FOREVER = datetime(9000, 1, 1, tzinfo=UTC)  # The end of a pause that has none.
DAWN = time(5)  # Where "nothing after nine" ends.
TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")


class QuietHours(BaseModel):
    """A stretch of the local clock, which may cross midnight."""

    model_config = ConfigDict(frozen=True)

    start: time
    end: time

    def __contains__(self, moment: time) -> bool:
        return _forward(self.start, moment) < self.length

    def __str__(self) -> str:
        return f"{self.start:%H:%M}–{self.end:%H:%M}"

    @property
    def length(self) -> timedelta:
        return _forward(self.start, self.end)

    def left(self, moment: time) -> timedelta:
        return _forward(moment, self.end)

    @property
    def middle(self) -> time:
        return (datetime.combine(date.min, self.start) + self.length / 2).time()


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True)

    timezone: str
    routine: str = ""
    quiet: QuietHours | None = QuietHours(start=time(22), end=time(8))
    interests: tuple[str, ...] = ()
    goals: tuple[str, ...] = ()
    per_day: int = Field(default=MAX_PER_DAY, ge=1, le=MAX_PER_DAY)
    tone: str = ""
    language: str = ""
    avoid: tuple[str, ...] = ()  # Words that no nudge may hold.
    traits: dict[str, bool] = {}  # The Big Five: True is high, False is low.
    not_before: time | None = None
    not_after: time | None = None
    days_off: tuple[int, ...] = ()  # Weekdays, from Monday as 0.
    brief: bool = False  # They want short messages.
    brief_at: time | None = None  # The time of the daily brief.
    muted: tuple[str, ...] = ()  # The reasons that they want no nudges for.
    to_ask: tuple[str, ...] = ()  # The interview's questions that are left for later days.
    last_asked: date | None = None

    def unwanted(self, local: datetime) -> bool:
        """Whether a stated wish, other than the quiet hours, rules this moment out."""
        clock = local.time()
        early = self.not_before is not None and clock < self.not_before
        late = self.not_after is not None and clock in QuietHours(start=self.not_after, end=DAWN)
        return early or late or local.weekday() in self.days_off

    def hushed(self, local: datetime) -> bool:
        return self.unwanted(local) or (self.quiet is not None and local.time() in self.quiet)

    def after_quiet(self, local: datetime) -> datetime:
        """Return this moment, or the end of the quiet hours if it lies in them."""
        return local + self.quiet.left(local.time()) if self.quiet and local.time() in self.quiet else local

    def grants(self, field: str, wished: str) -> bool:
        """Return whether a wish still holds. `wished` is its value as text."""
        return wished == str(self.model_dump(mode="json")[field])

    def without_wish(self, field: str, wished: str) -> dict[str, object]:
        """Return the changes that end a wish."""
        return {field: Profile.model_fields[field].default}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def _forward(start: time, end: time) -> timedelta:
    return (datetime.combine(date.min, end) - datetime.combine(date.min, start)) % DAY
