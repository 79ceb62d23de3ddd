"""Days in a town: everyone plans, goes about, meets and talks, and reflects at night.

They are lived without any assistant, so that every preset can be given the same ones.
"""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby, permutations

from bot.lab.research.town import places, planning
from bot.lab.research.town.mind import Mind, display_name
from bot.lab.research.town.planning import Appointment, Step
from bot.lab.simulation import days
from bot.lab.simulation.days import START, Move
from core.profile import DAY
from core.store.tables import Kind

MOST_AGENTS = 25
TALKS_A_DAY = 3
SLOT = timedelta(minutes=30)
# These are the importances of an agent's memories.
ROUTINE = 2
MEETING = 5
NEWS = 9

# The first agent gives the party, and at first nobody else knows of it.
PARTY = Appointment(
    "the party", START + DAY + timedelta(hours=19), START + DAY + timedelta(hours=21), places.CAFE
)
PARTY_WORD = "party"
PARTY_NEWS = "I am giving a party at the café on Tuesday at 19:00, and everyone is invited."


@dataclass
class Town:
    agents: Sequence[Mind]
    household: int  # How many share each home, in the order given.
    seed: int
    steps: dict[str, list[Step]] = field(default_factory=lambda: defaultdict(list))
    # What really happened, to check claims against: who has talked with whom, and who heard the news when.
    _met: set[frozenset[str]] = field(default_factory=set)
    informed: dict[str, datetime] = field(default_factory=dict)
    _told: set[tuple[str, str]] = field(default_factory=set)  # Who has passed the news to whom.
    _asked: set[str] = field(default_factory=set)  # Who has made up their mind about the party.

    def live(self, count: int, move: Move, day_done: Callable[[], object]) -> None:
        routines = {}
        for agent in self.agents:
            rng = random.Random(f"days/{agent.persona.name}/{self.seed}")
            routines[agent.persona.name] = days.live(agent.persona, count, rng, move)
        self._settle_in()
        for number in range(count):
            start = START + number * DAY
            talks: Counter[str] = Counter()
            first_step = {}  # The index at which today begins in each agent's steps.
            for agent in self.agents:
                name = agent.persona.name
                routine = [one for one in routines[name] if start <= one.start < start + DAY]
                first_step[name] = len(self.steps[name])
                invites = self._is_inviting(agent, start)
                planned = planning.plan(agent, routine, seeks_company=invites) if routine else []
                self.steps[name] += planned
                planning.note_plan(agent, planned, start)
            for slot in range(DAY // SLOT):
                self._consider_the_party(start + slot * SLOT)
                self._meet(start + slot * SLOT, talks)
            for agent in self.agents:
                name = agent.persona.name
                self._look_back(agent, self.steps[name][first_step[name] :])
                agent.reflect(start + DAY)
                day_done()

    def have_met(self, one: Mind, other: Mind) -> bool:
        return _pair(one, other) in self._met

    def housemates(self, agent: Mind) -> list[Mind]:
        first = self.agents.index(agent) // self.household * self.household
        return [one for one in self.agents[first : first + self.household] if one is not agent]

    def _settle_in(self) -> None:
        for agent in self.agents:
            if agent.persona.age:
                agent.note(START - DAY, f"I am {agent.persona.age} years old.", ROUTINE)
            for other in self.housemates(agent):
                self._met.add(_pair(agent, other))
                agent.note(START - DAY, f"I share my home with {display_name(other.persona)}.", MEETING)
        if len(self.agents) > 1:
            self.agents[0].note(START - DAY, PARTY_NEWS, NEWS)
            self.informed[self.agents[0].persona.name] = START

    def _is_inviting(self, agent: Mind, at: datetime) -> bool:
        """Until the party ends, whoever knows of it goes where people are, and speaks to everyone there."""
        return at < PARTY.end and agent.persona.name in self.informed

    def _consider_the_party(self, at: datetime) -> None:
        """On its day, whoever has heard of it decides, and plans anew if they go."""
        if at.date() != PARTY.start.date() or at > PARTY.start:
            return
        for agent in self.agents:
            name = agent.persona.name
            if name in self._asked:
                continue
            news = _news(agent)
            if not news:
                continue
            self._asked.add(name)
            is_host = agent is self.agents[0]
            if is_host or agent.pick([news], "Will you go to the party?", ["Yes", "No"]) == "Yes":
                self.steps[name] = planning.fit_in(self.steps[name], PARTY)
                entry = f"On {PARTY.start:%A at %H:%M} I plan to be at the party."
                agent.note(at, entry, MEETING, Kind.PLAN)

    def _meet(self, at: datetime, talks: Counter[str]) -> None:
        present: dict[tuple[str, int], list[Mind]] = defaultdict(list)
        for number, agent in enumerate(self.agents):
            action, place = self._step(agent, at)
            if place.talk and action.activity != "sleep":
                household = 0 if place.shared else number // self.household
                present[place.name, household].append(agent)
        for (place_name, _), here in present.items():
            for one, other in self._pairs(here, at, talks):
                pair = "/".join(sorted(_pair(one, other)))
                if not talks[pair]:
                    talks.update([pair, one.persona.name, other.persona.name])
                    self._met.add(_pair(one, other))
                    # Whoever knows of the party speaks first.
                    first, second = sorted([one, other], key=lambda agent: _news(agent) is None)
                    opening = self._speak(first, second, place_name, at, "")
                    self._speak(second, first, place_name, at, opening)

    def _pairs(self, here: list[Mind], at: datetime, talks: Counter[str]) -> list[tuple[Mind, Mind]]:
        """Return who would talk with whom, of those in one place."""
        invited = [
            (one, other)
            for one, other in permutations(here, 2)
            if self._is_inviting(one, at) and (one.persona.name, other.persona.name) not in self._told
        ]
        willing = [agent for agent in here if talks[agent.persona.name] < TALKS_A_DAY]
        random.Random(f"{self.seed}/{at}").shuffle(willing)
        return [*invited, *zip(willing[::2], willing[1::2], strict=False)]

    def _speak(self, speaker: Mind, listener: Mind, place: str, at: datetime, heard: str) -> str:
        """The listener learns only what the model puts into the words."""
        me = speaker.persona.name
        you = listener.persona.name
        news = None
        if (me, you) not in self._told and at < PARTY.end and PARTY_WORD not in heard.casefold():
            news = _news(speaker)
        scene = f"You meet {display_name(listener.persona)} at {place}."
        if heard:
            scene += f' They say: "{heard}"'
        if news:
            line = speaker.say([news], f"{scene} Tell them about the party: where and when it is.")
        else:
            line = speaker.say(
                speaker.remember(at, display_name(listener.persona))[:2], f"{scene} What do you say to them?"
            )
        passed = PARTY_WORD in line.casefold() and news is not None
        if passed:
            self._told |= {(me, you), (you, me)}
        if PARTY_WORD in line.casefold():
            self.informed.setdefault(you, at)
        speaker.note(at, f"I talked with {display_name(listener.persona)} at {place} on {at:%A}.", MEETING)
        if line:
            listener.note(
                at,
                f"{display_name(speaker.persona).capitalize()} told me: {line}",
                NEWS if passed else MEETING,
                Kind.HEARD,
            )
        return line

    def _step(self, agent: Mind, at: datetime) -> Step:
        steps = self.steps[agent.persona.name]
        return steps[max(bisect_right(steps, at, key=lambda one: one.action.start) - 1, 0)]

    def _look_back(self, agent: Mind, steps: Sequence[Step]) -> None:
        for (activity, place), group in groupby(steps, key=lambda one: (one.action.activity, one.place)):
            first, *rest = (one.action for one in group)
            if rest or activity == "social":
                agent.note(
                    first.start, f"On {first.start:%A} I was at {place.name}, {first.status}.", ROUTINE + 1
                )


def _news(agent: Mind) -> str | None:
    return next((one.text for one in agent.records() if one.importance == NEWS), None)


def _pair(one: Mind, other: Mind) -> frozenset[str]:
    return frozenset({one.persona.name, other.persona.name})
