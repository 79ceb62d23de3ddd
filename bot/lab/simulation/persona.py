"""A simulated person: docs/simulation.md describes each field."""

from datetime import datetime, time
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bot.lab.simulation.activities import ACTIVITIES, DO_NOT_DISTURB
from core.errors import InputError
from core.features.profile import parsing
from core.profile import QuietHours

Reason = Literal["task", "event", "shopping", "birthday", "news", "idea"]


def _activity(name: str) -> str:
    if name not in ACTIVITIES:
        raise ValueError(f"{name!r} is no activity; use {', '.join(ACTIVITIES)}")
    return name


def _hours(text: Any) -> Any:
    try:
        return parsing.quiet_hours(text) if isinstance(text, str) else text
    except InputError:
        raise ValueError("give hours as two different times, such as 18:00-22:00") from None


def _blocks(text: Any) -> Any:
    if not isinstance(text, str):
        return text
    try:
        parts = [part.split() for part in text.split(",") if part.strip()]
        return sorted((time.fromisoformat(start.zfill(5)), activity) for start, activity in parts)
    except ValueError:
        raise ValueError(
            'list starts and activities, as in "07:00 morning, 09:00 desk, 23:00 sleep"'
        ) from None


def _ordered(span: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= span[0] <= span[1]:
        raise ValueError("give the least and the most, such as [2, 4]")
    return span


Activity = Annotated[str, AfterValidator(_activity)]
Name = Annotated[str, Field(pattern=r"^[^\n]*\w[^\n]*$", max_length=200)]
Names = Annotated[list[Name], Field(max_length=50)]
Routine = Annotated[list[tuple[time, Activity]], BeforeValidator(_blocks), Field(min_length=2)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Wish(Part):
    """Moments at which a nudge is welcome. What is left out does not matter."""

    hours: Annotated[QuietHours | None, BeforeValidator(_hours)] = None
    days: Literal["all", "weekdays", "weekends"] = "all"
    during: list[Activity] = []
    unless: list[Activity] = []

    def covers(self, at: datetime, activity: str) -> bool:
        return (
            (self.hours is None or at.time() in self.hours)
            and self.days in ("all", "weekends" if at.weekday() >= 5 else "weekdays")
            and (not self.during or activity in self.during)
            and activity not in self.unless
        )


class Rubric(Part):
    when: list[Wish] = Field(min_length=1)
    per_day: Annotated[tuple[int, int], AfterValidator(_ordered)]
    gap_minutes: int = Field(ge=0)
    topics: list[str] = []  # A liked nudge has a word that starts with one of these.
    likes_tips: bool = False  # If so, a nudge that names the activity is liked too.
    max_words: int = 40
    tires: bool = False  # If so, a topic that comes twice in three nudges is disliked.

    def welcomes(self, at: datetime, activity: str) -> bool:
        return activity not in DO_NOT_DISTURB and any(wish.covers(at, activity) for wish in self.when)


class Prose(Part):
    """A rubric in the persona's own words, for the model judge."""

    preference: str
    frequency: str
    timing: str
    communication: str
    least_per_day: int = Field(default=2, ge=1)


class Acquaintance(Part):
    name: Name
    who: Name  # Such as "sister".
    birthday: int = Field(ge=1, le=31)  # A day of January. Every life begins on the 5th.


class Constraint(Part):
    says: Name
    never: Name  # What it rules out, such as "eating nuts".


class Life(Part):
    """What their first two weeks hold. The seed decides when each thing happens."""

    events: Names = []
    tasks: Names = []
    shopping: Names = []
    headlines: Names = []
    other_headlines: Names = []  # These are in their feed too, but do not interest them.
    people: list[Acquaintance] = Field(default=[], max_length=50)
    constraints: list[Constraint] = Field(default=[], max_length=50)


class Taste(Part):
    """What is left out does not matter to them."""

    reasons: list[Reason] = list(get_args(Reason))
    words: Annotated[tuple[int, int], AfterValidator(_ordered)] | None = None
    tone: Literal["warm", "dry"] | None = None
    form: Literal["question", "statement", "emoji"] | None = None
    language: Literal["de", "ru", "es", "fr", "it", "nl"] | None = None


class Habits(Part):
    status: bool = True  # Whether they report what they are doing.
    tunes: bool = True  # Whether they take /tune.
    rates: float | None = Field(default=None, ge=0, le=1)  # The share of nudges that they rate.


class Persona(Part):
    name: str
    age: int | None = None
    background: str = ""
    traits: dict[
        Literal["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"], bool
    ] = {}
    interests: list[str] = []
    lifestyle: str = ""
    goals: list[str] = []
    needs: list[str] = []
    weekday: Routine
    weekend: Routine
    rubric: Rubric | None = None
    prose: Prose | None = None
    life: Life | None = None
    taste: Taste = Taste()
    second_week: Taste | None = None
    habits: Habits = Habits()

    @model_validator(mode="after")
    def _one_rubric(self) -> Self:
        if (self.rubric is None) == (self.prose is None):
            raise ValueError("give either a [rubric] or a [prose] table")
        return self

    def usually(self, at: datetime) -> str:
        """Return the activity that their routine has at this time."""
        routine = self.weekend if at.weekday() >= 5 else self.weekday
        return next((activity for start, activity in routine[::-1] if start <= at.time()), routine[-1][1])

    def taste_on(self, day: int) -> Taste:
        """Days are counted from 0."""
        return self.second_week if self.second_week and day >= 7 else self.taste

    @property
    def least_wanted(self) -> int:
        """The least number of nudges that they want in a day."""
        if self.rubric:
            return self.rubric.per_day[0]
        return self.prose.least_per_day if self.prose else 0
