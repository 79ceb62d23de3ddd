"""A day's plan, from broad strokes to hours to actions of 10 to 30 minutes."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from bot.lab.research.town import places
from bot.lab.research.town.mind import Mind
from bot.lab.research.town.places import Place
from bot.lab.simulation.activities import ACTIVITIES
from bot.lab.simulation.days import Action
from core.status.busy import is_busy
from core.store.tables import Kind

# What spare time can be spent on, by the word that the model is offered.
SPARE_TIME = {"Rest": "leisure", "Hobby": "hobby", "Sport": "exercise", "Friends": "social"}
REFINED = ("hobby", "exercise", "leisure", "desk", "shift", "study")
REFINED_A_DAY = 2  # Only the longest stretches get detail. Routine ones, such as a meal, keep their statuses.
AN_HOUR = timedelta(hours=1)

_STEP = re.compile(r"\b[a-z]+ing\b[a-z' -]{3,50}(?=[,.;:\n]|$)")


class Step(NamedTuple):
    action: Action
    place: Place


class Appointment(NamedTuple):
    what: str
    start: datetime
    end: datetime
    place: Place


def plan(mind: Mind, routine: Sequence[Action], *, seeks_company: bool = False) -> list[Step]:
    """`routine` is the day that their work and sleep leave them. They decide the rest."""
    morning = routine[0].start
    memories = mind.remember(morning, "what I want to do, and what I have realised about myself")[:2]
    day = f"{routine[-1].start:%A}"
    intention = mind.say(memories, f"It is {day}. What do you most want to do today?")
    if intention:
        mind.note(morning, f"My plan for {day}: {intention}", 4, Kind.PLAN)
    stretches = [list(actions) for _, actions in groupby(routine, key=lambda one: one.activity)]
    stretches = [_spend_spare_time(mind, one, intention, seeks_company) for one in stretches]
    detailed = sorted((one for one in stretches if one[0].activity in REFINED), key=len)[-REFINED_A_DAY:]
    steps: list[Step] = []
    for stretch in stretches:
        first = stretch[0]
        suitable = places.for_activity(first.activity, first.start)
        open_throughout = [one for one in suitable if one.open(stretch[-1].end)]
        if first.activity != "leisure" and open_throughout:
            place = open_throughout[0]
        else:
            place = mind.rng.choice(open_throughout or [places.HOME])
        if first.activity == "break" and steps:
            place = steps[-1].place
        if stretch in detailed:
            stretch = list(_refined(mind, stretch, place, intention))
        steps += [Step(action, place) for action in stretch]
    return steps


def note_plan(mind: Mind, steps: Sequence[Step], at: datetime) -> None:
    """Note the hours away from routine, as they would write them in a diary."""
    for (activity, place), group in groupby(steps, key=lambda one: (one.action.activity, one.place)):
        first, *rest = (one.action for one in group)
        if activity in SPARE_TIME.values() and rest:
            entry = f"On {first.start:%A at %H:%M} I plan to be at {place.name}, {first.status}."
            mind.note(at, entry, 2, Kind.PLAN)


def fit_in(steps: Sequence[Step], appointment: Appointment) -> list[Step]:
    """Put the appointment into the plan. Work and sleep do not give way to it."""

    def moved(step: Step) -> Step:
        free = step.place not in (places.WORK, places.ON_THE_WAY) and step.action.activity != "sleep"
        if free and appointment.start <= step.action.start < appointment.end:
            return Step(
                step.action._replace(activity="social", status=f"at {appointment.what}"), appointment.place
            )
        return step

    return [moved(step) for step in steps]


def _spend_spare_time(mind: Mind, stretch: list[Action], intention: str, seeks_company: bool) -> list[Action]:
    first = stretch[0]
    if first.activity not in SPARE_TIME.values() or stretch[-1].end - first.start < AN_HOUR:
        return stretch
    question = f"You are free on {first.start:%A at %H:%M}. What do you spend the time on?"
    activity = "social" if seeks_company else SPARE_TIME[mind.pick([intention], question, list(SPARE_TIME))]
    return [one._replace(activity=activity, status=mind.rng.choice(ACTIVITIES[activity])) for one in stretch]


def _refined(mind: Mind, stretch: list[Action], place: Place, intention: str) -> Iterator[Action]:
    request = (
        f"You are at {place.name}, {stretch[0].status}. {place.norms} List three small things that you do "
        'there, each in a few words, like "sorting the post, oiling a hinge, sketching a plan."'
    )
    found = _STEP.findall(mind.write([intention], request).casefold())
    doings = [one.strip() for one in found if not is_busy(one) and one not in request][:3]
    for number, action in enumerate(stretch):
        if doings:
            yield action._replace(status=doings[number * len(doings) // len(stretch)])
        else:
            yield action
