"""A persona's days: their routine, never quite the same twice, in actions of 10 to 30 minutes."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from bot.lab.simulation.activities import ACTIVITIES, INTERRUPTIONS
from bot.lab.simulation.persona import Persona
from core.profile import DAY

START = datetime(2026, 1, 5, tzinfo=UTC)  # A Monday. Personas live in UTC.
JITTER_MINUTES = 15
TIRED_DAYS = 0.25  # The share of days.


class Move(NamedTuple):
    """After `day` days, the whole routine and the wishes that go with it come `hours` later."""

    day: int
    hours: float

    def by(self, at: datetime) -> timedelta:
        return timedelta(hours=self.hours) if at >= START + self.day * DAY else timedelta()


NO_MOVE = Move(0, 0)


class Action(NamedTuple):
    start: datetime
    end: datetime
    activity: str
    status: str


def live(persona: Persona, days: int, rng: random.Random, move: Move = NO_MOVE) -> list[Action]:
    """Return actions that run without a gap from the start of the first day to the end of the last."""
    actions = []
    for (start, block), (end, _) in pairwise(_blocks(persona, days, rng, move)):
        start = max(start, START)
        end = min(end, START + days * DAY)
        while start < end:
            length = timedelta(minutes=rng.randint(10, 30))
            whole = block == "sleep" or end - start <= timedelta(minutes=30)
            stop = end if whole else min(start + length, end - timedelta(minutes=10))
            shares = INTERRUPTIONS.get(block, {})
            (activity,) = rng.choices([*shares, block], [*shares.values(), 1 - sum(shares.values())])
            actions.append(Action(start, stop, activity, rng.choice(ACTIVITIES[activity])))
            start = stop
    return actions


def _blocks(persona: Persona, days: int, rng: random.Random, move: Move) -> Iterator[tuple[datetime, str]]:
    earliest = START - 2 * DAY
    for number in range(-1, days + 2):
        day = START + number * DAY
        tired = rng.random() < TIRED_DAYS
        routine = persona.weekend if day.weekday() >= 5 else persona.weekday
        for clock, activity in routine:
            planned = datetime.combine(day, clock, UTC) + move.by(day)
            jitter = timedelta(minutes=round(rng.gauss(0, JITTER_MINUTES)))
            start = max(planned + jitter, earliest)
            earliest = start + timedelta(minutes=10)
            if tired and activity == "leisure" and clock.hour >= 17:
                yield start, "tired"
            else:
                yield start, activity
