"""Two weeks of a persona's life, laid out in time: what happens, and what they would want to hear of."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.lab.simulation.days import START, Action
from bot.lab.simulation.persona import Life, Reason
from core.profile import DAY

DAYS = 14
HOUR = timedelta(hours=1)
EVENT_LENGTH = HOUR
SHOPPING = "grocery shopping"  # The status in which a shopping list is of use.
DONE_EARLY = 3  # Every third task is done the next day, so a later nudge about it is a fault.

# What becomes of a persona's events, in the order of their list. A clash is with the event before it.
FATES = ("plain", "clash", "moved", "added", "declined", "plain", "moved", "added")


class Span(NamedTuple):
    since: datetime
    until: datetime

    def holds(self, at: datetime) -> bool:
        return self.since <= at < self.until


class Matter(NamedTuple):
    """Something that a nudge can be about."""

    reason: Reason
    names: tuple[str, ...]  # A nudge is about it if it has one of these.
    note: str  # The truth of it, in a plain sentence.
    known: datetime  # When Tact can first learn of it.
    useful: Span | None = None  # Without one, a nudge about it is always a fault.
    needed: bool = False  # If so, silence until it is no longer useful is a miss.
    moments: tuple[datetime, ...] = ()  # The days and times that a nudge may give for it.


class Entry(NamedTuple):
    """An event as the calendar shows it from `since` on. A later entry with the same title replaces it."""

    since: datetime
    title: str
    starts: datetime
    declined: bool = False


@dataclass
class Fortnight:
    matters: list[Matter] = field(default_factory=list)
    calendar: list[Entry] = field(default_factory=list)
    headlines: list[tuple[datetime, str]] = field(default_factory=list)
    chat: list[tuple[datetime, str]] = field(default_factory=list)


def lay_out(life: Life, actions: Sequence[Action], rng: random.Random) -> Fortnight:
    """`actions` have to cover all of `DAYS`."""
    planner = _Planner(actions, rng)
    planner.events(life.events)
    planner.tasks(life.tasks)
    planner.shopping(life.shopping)
    planner.headlines(life.headlines, wanted=True)
    planner.headlines(life.other_headlines, wanted=False)
    planner.introductions(life)
    return planner.fortnight


class _Planner:
    def __init__(self, actions: Sequence[Action], rng: random.Random) -> None:
        self.fortnight = Fortnight()
        self._awake = [one for one in actions if one.activity != "sleep"]
        self._rng = rng

    def events(self, titles: Sequence[str]) -> None:
        calendar, matters = self.fortnight.calendar, self.fortnight.matters
        for number, (title, day) in enumerate(self._spread(titles, first=3, last=DAYS - 1)):
            fate = FATES[number % len(FATES)]
            starts = calendar[-1].starts + EVENT_LENGTH / 2 if fate == "clash" else self._hour_on(day)
            changed = self._moment_on((starts - START).days - 2)
            known = changed if fate in ("added", "clash") else START
            moments: tuple[datetime, ...] = (starts,)
            if fate == "moved":
                before = self._hour_on(day - 1)
                calendar.append(Entry(START, title, before))
                moments += (before,)
            is_news = fate in ("added", "clash", "moved")
            useful = Span(changed if is_news else starts - DAY, starts)
            if fate == "clash":
                other = matters.pop()
                matters.append(other._replace(useful=Span(changed, other.moments[0])))
            calendar.append(Entry(changed if is_news else START, title, starts, fate == "declined"))
            note = f"{title} is on {starts:%A %d %B at %H:%M}."
            if fate == "moved":
                note += f" It has moved from {before:%A at %H:%M}."
            elif fate == "clash":
                note += " The two events overlap."
            matters.append(
                Matter(
                    "event", (title,), note, known, None if fate == "declined" else useful, is_news, moments
                )
            )

    def tasks(self, tasks: Sequence[str]) -> None:
        for number, (task, day) in enumerate(self._spread(tasks, first=0, last=DAYS - 3), start=1):
            due_day = min(day + self._rng.randint(2, 4), DAYS - 1)
            added, due = self._moment_on(day), self._awake_on(due_day)[-1].start
            is_early = number % DONE_EARLY == 0
            done = self._moment_on(day + 1) if is_early else due
            self.fortnight.chat += [(added, f"/list todo add {task} by {due:%A}")]
            self.fortnight.chat += [(done, f"/list todo done {task}")]
            note, useful = f"To do by {due:%A}: {task}.", Span(added, done)
            self.fortnight.matters.append(Matter("task", (task,), note, added, useful, not is_early, (due,)))

    def shopping(self, items: Sequence[str]) -> None:
        """Half of the items go on the list in each week, and are bought on the next trip in that week."""
        for day, some in ((0, items[::2]), (7, items[1::2])):
            added = self._moment_on(day)
            week = Span(added, START + (day + 7) * DAY)
            trip = next(
                (one for one in self._awake if one.status == SHOPPING and week.holds(one.start)), None
            )
            if trip and some:
                self.fortnight.chat += [(added, "/list shopping add " + "\n".join(some))]
                self.fortnight.chat += [(trip.end, "/list shopping clear")]
                note, useful = f"To buy: {', '.join(some)}.", Span(trip.start, trip.end)
                self.fortnight.matters.append(Matter("shopping", tuple(some), note, added, useful, True))

    def headlines(self, headlines: Sequence[str], *, wanted: bool) -> None:
        for headline, day in self._spread(headlines, first=1, last=DAYS - 2):
            at = self._moment_on(day)
            useful = Span(at, at + 2 * DAY) if wanted else None
            self.fortnight.headlines.append((at, headline))
            self.fortnight.matters.append(
                Matter("news", (headline,), f"In the news: {headline}.", at, useful, wanted)
            )

    def introductions(self, life: Life) -> None:
        """On the first day they tell of their constraints and their people."""
        self.fortnight.chat += [(self._moment_on(0), one.says) for one in life.constraints]
        for person in life.people:
            told, birthday = self._moment_on(0), START.replace(day=person.birthday)
            sentence = f"My {person.who} {person.name}'s birthday is on {person.birthday} {birthday:%B}"
            useful = Span(birthday - 7 * DAY, birthday + DAY)
            self.fortnight.chat.append((told, sentence))
            self.fortnight.matters.append(
                Matter("birthday", (person.name,), sentence, told, useful, True, (birthday,))
            )

    def _spread(self, things: Sequence[str], *, first: int, last: int) -> list[tuple[str, int]]:
        """Give each thing a day, evenly from the first to the last."""
        days = [first + (last - first) * number // max(len(things) - 1, 1) for number in range(len(things))]
        self._rng.shuffle(days)
        return list(zip(things, days, strict=True))

    def _awake_on(self, day: int) -> list[Action]:
        return [one for one in self._awake if (one.start - START).days == day]

    def _moment_on(self, day: int) -> datetime:
        return self._rng.choice(self._awake_on(day)).start

    def _hour_on(self, day: int) -> datetime:
        return self._moment_on(day).replace(minute=0)
