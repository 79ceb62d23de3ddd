"""A habit, and the days on which it was done. Every day is one on the user's own calendar."""

from datetime import date

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlmodel import Field

from core.store.tables import UserRow


class Habit(UserRow, table=True):
    __table_args__ = (Index("ix_habit_user", "user_id"), {"sqlite_autoincrement": True})

    name: str
    started: date
    weekdays: list[int] = Field(sa_type=JSON)  # On which it is due, from Monday as 0.
    per_week: int | None = None  # With this, any so many days of a week will do.
    # Of each pause, its first day and the first day after it, in ISO.
    pauses: list[list[str]] = Field(default_factory=list, sa_type=JSON)


class HabitDay(UserRow, table=True):
    __table_args__ = (UniqueConstraint("habit_id", "day"), {"sqlite_autoincrement": True})

    habit_id: int = Field(foreign_key="habit.id")
    day: date
