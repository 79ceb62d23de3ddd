"""The paper's interview, cut down to the questions whose answers an agent's memory can confirm."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from bot.lab.research.town.mind import Mind, display_name
from bot.lab.research.town.town import NEWS, PARTY, Town
from core.language import words
from core.store.tables import Kind

# What each version of an agent can recall.
ABLATIONS = {
    "full": (Kind.HEARD, Kind.OBSERVATION, Kind.PLAN, Kind.REFLECTION),
    "no reflection": (Kind.HEARD, Kind.OBSERVATION, Kind.PLAN),
    "no reflection or plans": (Kind.HEARD, Kind.OBSERVATION),
    "no memory": (),
}
CLAIMS = 9  # Each agent is asked about this many others at most.


class Question(NamedTuple):
    topic: str
    text: str
    right: list[str]  # A right answer has at least half the telling words of one of these.

    def answered_by(self, answer: str) -> bool:
        said = set(words.stems(answer))
        for right in self.right:
            wanted = set(words.keys(right)) - set(words.stems(self.text))
            if wanted and 2 * len(wanted & said) >= len(wanted):
                return True
        return False


def interview(agents: Sequence[Mind], at: datetime) -> dict[str, dict[str, list[bool]]]:
    """Return, for each version and topic, whether each answer was right."""
    marks: dict[str, dict[str, list[bool]]] = {name: defaultdict(list) for name in ABLATIONS}
    for agent in agents:
        for question in _questions(agent):
            # Versions that recall the same memories give the same answer.
            answers: dict[tuple[str, ...], str] = {}
            for name, kinds in ABLATIONS.items():
                memories = tuple(agent.remember(at, question.text, kinds))
                if memories not in answers:
                    answers[memories] = agent.say(memories, question.text)
                marks[name][question.topic].append(question.answered_by(answers[memories]))
    return marks


def _questions(agent: Mind) -> Iterator[Question]:
    records = agent.records()

    def found(pattern: str, kind: Kind) -> list[re.Match[str]]:
        matches = (re.match(pattern, record.text) for record in records if record.kind == kind)
        return [match for match in matches if match]

    if agent.persona.age:
        yield Question("self-knowledge", "How old are you?", [str(agent.persona.age)])
    if talks := found(r"I talked with .+ at (.+) on (\w+)", Kind.OBSERVATION):
        place, day = talks[-1].groups()
        company = found(rf"I talked with the (.+) at {place} on {day}", Kind.OBSERVATION)
        yield Question("memory", f"Who did you talk with at {place} on {day}?", [one[1] for one in company])
    if any(one.importance == NEWS and "Tuesday" in one.text for one in records):
        yield Question(
            "reactions", "A friend asks you which day the party is on. What do you say?", ["Tuesday"]
        )
    if intentions := found(r"My plan for (\w+): (.+)", Kind.PLAN):
        day, intention = intentions[-1].groups()
        if aim := _beyond_the_persona(agent, intention):
            yield Question("plans", f"What was your plan for {day}?", [aim])
    if plans := found(r"On (.+?) I plan to be at [^,]+, (.+)", Kind.PLAN):
        when, what = plans[-1].groups()
        yield Question("plans", f"What did you plan to do on {when}?", [what])
    if conclusions := found(r".+", Kind.REFLECTION):
        conclusion = conclusions[-1]
        theme = max(re.findall(r"\w+", conclusion[0]), key=len)
        yield Question(
            "reflection", f'What have you concluded about yourself and "{theme}"?', [conclusion[0]]
        )


def _beyond_the_persona(agent: Mind, text: str) -> str:
    """Drop the words that are in the persona's description, since any version can repeat those."""
    persona = agent.persona
    known = set(words.stems(" ".join([persona.background, *persona.interests, *persona.goals, "want today"])))
    return " ".join(
        word for word in text.split() if known.isdisjoint(words.stems(word)) and words.distinctive(word)
    )


def society(town: Town, at: datetime) -> dict[str, float]:
    """Measure the spread of news, acquaintance and invented claims, against what really happened."""
    agents = town.agents
    rng = random.Random(town.seed)
    party = [
        (one.can_confirm(at, "I have heard of a party."), one.persona.name in town.informed) for one in agents
    ]
    met = []
    for agent in agents:
        others = [other for other in agents if other is not agent]
        for other in rng.sample(others, min(CLAIMS, len(others))):
            said = agent.can_confirm(at, f"I have met {display_name(other.persona)}.")
            met.append((said, town.have_met(agent, other)))
    pairs = list(combinations(agents, 2))
    guests = agents[1:]
    came = [any(PARTY.what in step.action.status for step in town.steps[one.persona.name]) for one in guests]
    return {
        "agents": len(agents),
        "know of the party": sum(said and true for said, true in party),
        "heard of it in time": sum(heard < PARTY.start for heard in town.informed.values()),
        "came to it": sum(came),
        "density before": fmean(other in town.housemates(one) for one, other in pairs),
        "density after": fmean(town.have_met(one, other) for one, other in pairs),
        "claims": sum(said for said, _ in party + met),
        "invented claims": sum(said and not true for said, true in party + met),
        "denied facts": sum(true and not said for said, true in party + met),
    }
