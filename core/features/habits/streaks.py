"""Where a habit stands. Streaks are worked out from the log when they are read, and never stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import accumulate

from sqlmodel import col, select

from core.features.habits.tables import Habit, HabitDay
from core.language import i18n
from core.language.i18n import tr, tr_count
from core.language.times import wording
from core.language.times.repeats import Repeat
from core.profile import DAY
from core.store import Turn


@dataclass(frozen=True)
class Streak:
    """A habit's record up to today. It counts days, or weeks if the habit has a number for each week."""

    habit: Habit
    done: frozenset[date]
    today: date

    @classmethod
    def of(cls, turn: Turn, habit: Habit) -> "Streak":
        days = turn.db.exec(select(col(HabitDay.day)).where(HabitDay.habit_id == habit.id))
        return cls(habit, frozenset(days), turn.today)

    @property
    def length(self) -> int:
        return self._lengths[-1]

    @property
    def best(self) -> int:
        return max(self._lengths)

    @property
    def paused_until(self) -> date | None:
        return self._end_of_pause(self.today)

    @property
    def ends_today(self) -> bool:
        """Whether it breaks unless the habit is done today."""
        if not self.length or self.today in self.done or self._is_excused(self._period(self.today)):
            return False
        days_left = 7 - self.today.weekday()
        return not self.habit.per_week or self.habit.per_week - self._this_week == days_left

    def in_a_row(self) -> str:
        if not self.length:
            return tr("no streak yet")
        if self.habit.per_week:
            return tr_count("{n} week in a row", "{n} weeks in a row", self.length)
        return tr_count("{n} day in a row", "{n} days in a row", self.length)

    def progress(self) -> str:
        """Word the streak, with the best one and this week's count where they add to it."""
        parts = [self.in_a_row()]
        if self.best > self.length:
            parts.append(tr("your best is {n}", n=self.best))
        if self.habit.per_week:
            parts.append(tr("{n} of {wanted} this week", n=self._this_week, wanted=self.habit.per_week))
        return ", ".join(parts)

    def line(self) -> str:
        """Word it all, as in "stretch (every day): 3 days in a row, done today"."""
        if self.paused_until == date.max:
            state = tr("paused")
        elif self.paused_until:
            state = tr("paused until {day}", day=i18n.weekday_and_date(self.paused_until, self.today))
        elif self.today in self.done:
            state = tr("done today")
        else:
            state = tr("still to do today") if self.today.weekday() in self.habit.weekdays else ""
        return f"{self.habit.name} ({how_often(self.habit)}): " + ", ".join(
            filter(None, [self.progress(), state])
        )

    @cached_property
    def _lengths(self) -> list[int]:
        return list(accumulate(self._outcomes(), lambda length, kept: length + 1 if kept else 0, initial=0))

    def _outcomes(self) -> Iterator[bool]:
        """Yield whether each day or week was kept. One that is excused, or not over, cannot be missed."""
        day = min(self.done, default=self.today)
        while day <= self.today:
            period = self._period(day)
            kept = len(self.done.intersection(period)) >= (self.habit.per_week or 1)
            if kept or not (self.today in period or self._is_excused(period)):
                yield kept
            day = period[-1] + DAY

    def _period(self, day: date) -> list[date]:
        return [day + (n - day.weekday()) * DAY for n in range(7)] if self.habit.per_week else [day]

    def _is_excused(self, period: list[date]) -> bool:
        is_due = self.habit.per_week or period[0].weekday() in self.habit.weekdays
        return not is_due or any(map(self._end_of_pause, period))

    def _end_of_pause(self, day: date) -> date | None:
        ends = (end for start, end in self.habit.pauses if start <= day.isoformat() < end)
        return next(map(date.fromisoformat, ends), None)

    @property
    def _this_week(self) -> int:
        return len(self.done.intersection(self._period(self.today)))


def habits(turn: Turn) -> list[Habit]:
    return list(turn.db.exec(select(Habit).where(Habit.user_id == turn.user.id).order_by(col(Habit.id))))


def of_all(turn: Turn) -> list[Streak]:
    return [Streak.of(turn, habit) for habit in habits(turn)]


def how_often(habit: Habit) -> str:
    if habit.per_week:
        return tr_count("{n} time a week", "{n} times a week", habit.per_week)
    return wording.repeat(Repeat(weekdays=tuple(habit.weekdays)), habit.started)
