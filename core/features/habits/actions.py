"""Starting, changing, logging and showing habits. Each class is a tool, and a part of /habit."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, JsonValue
from sqlmodel import select

from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.fields import Ref, TimePhrase
from core.errors import InputError
from core.features import agenda
from core.features.habits import streaks
from core.features.habits.streaks import Streak
from core.features.habits.tables import Habit, HabitDay
from core.language import words
from core.language.i18n import tr
from core.language.text import check_length, clip_label, flatten
from core.language.times import finding, vocabulary, wording
from core.language.times.repeats import EVERY_DAY
from core.profile import DAY
from core.store import Turn

MOST = 20
MAX_NAME = 60  # Characters
LONGEST_AGO = 366 * DAY  # Of a day that can be logged.
RECENT = 14  # Logged days that a model is shown.

_ID = re.compile(r"(?:habit)?#(\d+)|(\d+)")
_PER_WEEK = re.compile(r"([1-7])(?: times| day)?(?: a| per| every| in| at)* week")


class SetHabit(Action):
    """Start tracking a habit and its streak, or change, pause or drop one."""

    effect = Effect.UNDOABLE

    name: Ref
    how_often: Annotated[str, Field(description="Such as daily, 3 times a week, or Mon and Thu")] = ""
    new_name: str = ""
    state: Literal["active", "paused", "dropped"] | None = None
    paused_until: TimePhrase = ""

    def run(self, turn: Turn) -> Outcomes:
        changes_one = self.new_name or self.state in ("paused", "dropped") or self.paused_until
        if changes_one or _ID.fullmatch(self.name) or (self.state and not self.how_often):
            habit = find(turn, self.name)
        elif same := _same(turn, self.name):
            habit = same
        else:
            return self._start(turn)
        if self.state == "dropped":
            delete(turn, habit)
            return Done(tr("Dropped the habit “{name}”, with its log.", name=habit.name))
        if self.new_name:
            habit.name = _checked_name(turn, self.new_name, habit)
        if self.how_often:
            habit.weekdays, habit.per_week = _schedule(turn, self.how_often)
        if self.state or self.paused_until:
            self._pause_or_resume(turn, habit)
        return Done(tr("Habit: {habit}.", habit=Streak.of(turn, habit).line()))

    def _start(self, turn: Turn) -> Done:
        if len(streaks.habits(turn)) >= MOST:
            raise InputError(tr("You have {n} habits, the most I keep. Drop one first.", n=MOST))
        weekdays, per_week = _schedule(turn, self.how_often) if self.how_often else (list(EVERY_DAY), None)
        name = _checked_name(turn, self.name)
        habit = Habit(
            user_id=turn.user.id, name=name, started=turn.today, weekdays=weekdays, per_week=per_week
        )
        turn.db.add(habit)
        turn.db.flush()
        text = tr("New habit: {name}, {often}.", name=name, often=streaks.how_often(habit))
        return Done(text, [[_done_button(habit)]])

    def _pause_or_resume(self, turn: Turn, habit: Habit) -> None:
        today = turn.today.isoformat()
        pauses = [[start, min(end, today)] for start, end in habit.pauses if start < today]
        if self.state == "paused" or self.paused_until:
            pauses.append([today, _end_of_pause(turn, self.paused_until).isoformat()])
        habit.pauses = pauses


class LogHabit(Action):
    """Note that the user did a habit today, or on an earlier day."""

    effect = Effect.UNDOABLE

    which: Ref
    day: TimePhrase = ""
    done: Annotated[bool, Field(description="False takes it off the log")] = True

    def run(self, turn: Turn) -> Outcomes:
        habit, day = find(turn, self.which), past_day(turn, self.day)
        if day is None:
            raise InputError(tr("Give one day of the past year, such as: yesterday."))
        if self.done:
            is_new = log(turn, habit, day)
            text = tr("Logged for {day}: {habit}.") if is_new else tr("Already logged for {day}: {habit}.")
        else:
            if entry := _entry(turn, habit, day):
                turn.db.delete(entry)
            text = tr("Marked as not done for {day}: {habit}.")
        progress = f"{habit.name} – {Streak.of(turn, habit).progress()}"
        return Done(text.format(day=wording.day(day, turn.today), habit=progress))


class ShowHabits(Action):
    """Show the user's habits with their streaks."""

    effect = Effect.READ

    which: Ref = ""

    def run(self, turn: Turn) -> Outcomes:
        shown = [Streak.of(turn, find(turn, self.which))] if self.which else streaks.of_all(turn)
        if not shown:
            return Show(tr("You have no habits yet. Start one like this: /habit stretch: every day"))
        to_do = [streak for streak in shown if turn.today not in streak.done and not streak.paused_until]
        return Show(
            "\n".join(f"#{streak.habit.id} {streak.line()}" for streak in shown),
            [[_done_button(streak.habit)] for streak in to_do],
            named=[f"habit#{streak.habit.id}" for streak in shown],
            data=[_data(streak) for streak in shown],
        )


def find(turn: Turn, which: str) -> Habit:
    """Return the one habit with this id or these words, or raise an `InputError` that lists the choices."""
    habits, wanted = streaks.habits(turn), words.stems(which)
    if number := _ID.fullmatch(which.strip()):
        found = [habit for habit in habits if str(habit.id) == (number[1] or number[2])]
    elif same := _same(turn, which):
        found = [same]
    else:
        found = [habit for habit in habits if wanted and words.has_all(habit.name, wanted)]
    if len(found) == 1:
        return found[0]
    if not habits:
        raise InputError(tr("You have no habits yet. Start one like this: /habit stretch: every day"))
    choices = ", ".join(f"#{habit.id} {habit.name}" for habit in found or habits)
    raise InputError(tr("Say which habit you mean: {habits}", habits=choices))


def past_day(turn: Turn, phrase: str) -> date | None:
    """Return the day that a phrase names, if it is today or in the past year. A weekday is the latest one."""
    if not phrase:
        return turn.today
    if len(weekdays := finding.weekdays(phrase)) == 1:
        return turn.today - (turn.today.weekday() - weekdays[0]) % 7 * DAY
    stretch = finding.stretch(phrase, turn.local)
    if stretch is None or stretch[1] - stretch[0] > DAY:
        return None
    day = stretch[0].date()
    return day if turn.today - LONGEST_AGO <= day <= turn.today else None


def log(turn: Turn, habit: Habit, day: date) -> bool:
    """Note the habit as done on a day. Return whether that is news."""
    if _entry(turn, habit, day):
        return False
    turn.db.add(HabitDay(user_id=turn.user.id, habit_id=habit.id, day=day))
    return True


def delete(turn: Turn, habit: Habit) -> None:
    for entry in turn.db.exec(select(HabitDay).where(HabitDay.habit_id == habit.id)).all():
        turn.db.delete(entry)
    turn.db.flush()  # So that an undo brings the habit back before its days.
    turn.db.delete(habit)


def _entry(turn: Turn, habit: Habit, day: date) -> HabitDay | None:
    return turn.db.exec(select(HabitDay).where(HabitDay.habit_id == habit.id, HabitDay.day == day)).first()


def _same(turn: Turn, name: str) -> Habit | None:
    habits = {habit.id: habit for habit in streaks.habits(turn)}
    names = {number: habit.name for number, habit in habits.items()}
    equal = [number for number in names if words.fold(names[number]) == words.fold(flatten(name))]
    return next((habits[number] for number in equal or agenda.same_matter(names, name)), None)


def _checked_name(turn: Turn, name: str, renamed: Habit | None = None) -> str:
    name = flatten(name)
    check_length(name, MAX_NAME)
    if not name or _ID.fullmatch(name) or _same(turn, name) not in (None, renamed):
        raise InputError(tr("Give the habit a name of its own, as in: /habit stretch: every day"))
    return name


def _schedule(turn: Turn, phrase: str) -> tuple[list[int], int | None]:
    if found := schedule_in(turn, phrase):
        return found
    raise InputError(
        tr(
            "Say how often: every day, 3 times a week, or on Monday and Thursday. "
            "For a time of day, set a reminder."
        )
    )


def schedule_in(turn: Turn, phrase: str) -> tuple[list[int], int | None] | None:
    """Read how often a habit is due: its weekdays, or else its number for each week."""
    for text, _ in vocabulary.translations(re.sub(r"(?<=\d) ?[x×]\b|/", " ", phrase), None):
        if count := _PER_WEEK.fullmatch(text):
            return (list(EVERY_DAY), None) if count[1] == "7" else ([], int(count[1]))
    if weekdays := finding.weekdays(phrase):
        return list(weekdays), None
    said = finding.read(phrase, turn.local)
    rule = said.repeat if said and said.given.keys() <= {"repeat", "part"} else None
    if rule and rule.frequency == "week" and rule.interval == 1 and not rule.minutes:
        return list(rule.weekdays), None if rule.weekdays else 1
    return None


def _end_of_pause(turn: Turn, phrase: str) -> date:
    if not phrase:
        return date.max
    left = finding.time_until(phrase, turn.local) or finding.time_until(f"until {phrase}", turn.local)
    if left is None:
        raise InputError(tr("Say how long to pause it, such as: for a week, or until Monday."))
    return max((turn.at + left).astimezone(turn.profile.zone).date(), turn.today + DAY)


def _done_button(habit: Habit) -> tuple[str, str]:
    return f"✓ {clip_label(habit.name, 40)}", f"/habit done #{habit.id}"


def _data(streak: Streak) -> JsonValue:
    latest: list[JsonValue] = [day.isoformat() for day in sorted(streak.done)[-RECENT:]]
    return {
        "id": f"habit#{streak.habit.id}",
        "habit": streak.line(),
        "started": streak.habit.started.isoformat(),
        "days_done": len(streak.done),
        "latest": latest,
    }
