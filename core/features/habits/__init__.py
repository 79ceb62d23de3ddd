"""Habits: what a person means to do regularly, their streaks, and a word before one breaks."""

from datetime import datetime, time, timedelta
from functools import partial

from core.actions import Action, Finished
from core.actions.limits import Limit
from core.features import agenda
from core.features.base import Command, CommandLine, Feature
from core.features.habits import actions, sentences, streaks
from core.features.habits.actions import LogHabit, SetHabit, ShowHabits
from core.features.habits.tables import Habit
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import first_word, split
from core.memory.target import Item, Role, Target
from core.openings import PRESSING, Opening
from core.profile import DAY
from core.store import Turn

EVENING = timedelta(hours=3)  # The last of the user's waking day.
STEP = timedelta(minutes=15)


def _habit(line: CommandLine) -> Action:
    """Read /habit [VERB] NAME[: DETAIL]."""
    head, *rest = split(":", line.argument, 1)
    (verb, name), detail = first_word(head), "".join(rest).strip()
    match verb:
        case "done" | "missed":
            return LogHabit(which=name, day=detail, done=verb == "done")
        case "pause":
            return SetHabit(name=name, state="paused", paused_until=detail)
        case "resume" | "drop":
            return SetHabit(name=name, state="active" if verb == "resume" else "dropped")
        case "rename":
            return SetHabit(name=name, new_name=detail or " ")
        case "new" if name:
            return SetHabit(name=name, how_often=detail)
    return SetHabit(name=head.strip(), how_often=detail) if rest else ShowHabits(which=head.strip())


def _openings(turn: Turn) -> list[Opening]:
    ending = [streak for streak in streaks.of_all(turn) if streak.ends_today]
    if not ending or (bedtime := _end_of_waking_day(turn)) is None:
        return []
    return [
        Opening(
            reason="habit",
            key=f"habit#{streak.habit.id}/{turn.today}",
            subject=streak.habit.name,
            fact=tr(
                "“{name}”: {streak} so far. Do it today, and the streak goes on.",
                name=streak.habit.name,
                streak=streak.in_a_row(),
            ),
            source=tr("your habits"),
            worth=PRESSING,
            since=bedtime - EVENING,
            until=bedtime,
            answers={"done": LogHabit(which=f"#{streak.habit.id}", day=str(turn.today)), "later": None},
            named=[f"habit#{streak.habit.id}"],
        )
        for streak in ending
    ]


def _end_of_waking_day(turn: Turn) -> datetime | None:
    """Return the last time before midnight that is not quiet."""
    midnight = datetime.combine(turn.today + DAY, time(), turn.profile.zone)
    ends = (midnight - steps * STEP for steps in range(DAY // STEP))
    return next((end for end in ends if not turn.profile.hushed(end - STEP)), None)


def _today(turn: Turn) -> list[str]:
    return [f"habit#{streak.habit.id} {streak.line()}" for streak in streaks.of_all(turn)]


def _context(turn: Turn, text: str) -> list[str]:
    about_all = sentences.is_about_streaks(text)
    named = [habit for habit in streaks.habits(turn) if about_all or words.names(text, habit.name)]
    return [f"The user's habit: {streaks.Streak.of(turn, habit).line()}" for habit in named]


def _summary(turn: Turn) -> str:
    names = ", ".join(habit.name for habit in streaks.habits(turn))
    return names and f"{tr('Habits')}: {names}"


def _finish(turn: Turn, finished: Finished) -> list[str]:
    """Log the habit "stretch" when a task or a reminder of that name is done."""
    habits = {habit.id: habit for habit in streaks.habits(turn) if finished.kind in ("task", "reminder")}
    same = agenda.same_matter({number: habit.name for number, habit in habits.items()}, finished.text)
    return [
        f"/habit {habits[number].name}" for number in same if actions.log(turn, habits[number], turn.today)
    ]


def _holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(
            f"habit#{habit.id}",
            Role.IN_USE,
            habit.name,
            f"/habit {habit.name}",
            partial(actions.delete, turn, habit),
        )
        for habit in streaks.habits(turn)
        if target.found_in(habit.name)
    ]


FEATURE = Feature(
    actions=[SetHabit, LogHabit, ShowHabits],
    commands=[Command("habit", _habit, mark("Habits and streaks"))],
    claim=sentences.claim,
    openings=_openings,
    reasons={"habit": mark("habits, streaks")},
    context=_context,
    today=_today,
    summary=_summary,
    finish=_finish,
    holding=_holding,
    counted={mark("Habits"): Habit},
    limits=[Limit(actions.MOST, lambda turn: len(streaks.habits(turn)), mark("{n} habits"))],
)
