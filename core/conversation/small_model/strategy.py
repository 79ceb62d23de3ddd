"""How a reply treats what is believed. Code picks the strategy, since a model picks badly."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import TASTE
from core.features.beliefs.tables import Belief, State
from core.language import words
from core.memory import domains
from core.profile import DAY

ASK_AGAIN_AFTER = 14 * DAY
SAME_SUBJECT = 0.55  # The cosine from which a request is about a taste, whatever their domains.


class Strategy(StrEnum):
    ACT = "act"
    ASK = "ask"
    REVERIFY = "re-verify"
    OPTIONS = "options"
    UPDATE = "update"


@dataclass(frozen=True)
class Plan:
    strategy: Strategy = Strategy.ACT
    belief: Belief | None = None  # That the reply uses, or asks about.
    avoids: list[Belief] = field(default_factory=list)  # The dislikes that bear on the request.


def plan(
    text: str, held: list[Belief], now: datetime, closeness: domains.Closeness, *, may_ask: bool
) -> Plan:
    """For a request for advice. Only then does a taste matter. `held` is newest first."""
    bearing = [one for one in held if one.kind == TASTE and bears_on(one, text, closeness)]
    avoids = [one for one in bearing if not one.liked and one.confidence >= beliefs.DOUBTFUL]
    # A change comes first, and then the taste that fits the request best.
    liked = sorted(
        (one for one in bearing if one.liked),
        key=lambda one: (one.news or _unclear(one), beliefs.trusted(one, now), closeness(one.subject, text)),
    )
    best = liked[-1] if liked else None
    if best and beliefs.trusted(best, now):
        changed = best.news or any(one.news for one in avoids)
        return Plan(Strategy.UPDATE if changed else Strategy.ACT, best, avoids)
    if any(one.news for one in avoids):
        return Plan(Strategy.UPDATE, None, avoids)
    if best and may_ask and (best.asked_at is None or now - best.asked_at > ASK_AGAIN_AFTER):
        once_held = best.confidence >= beliefs.DOUBTFUL or _unclear(best)
        return Plan(Strategy.REVERIFY if once_held else Strategy.ASK, best, avoids)
    unknown = bool(domains.of_request(text)) and not avoids and may_ask
    return Plan(Strategy.OPTIONS if unknown else Strategy.ACT, None, avoids)


def bears_on(taste: Belief, text: str, closeness: domains.Closeness) -> bool:
    if words.names(text, taste.subject) or closeness(taste.subject, text) >= SAME_SUBJECT:
        return True
    wanted, quote = domains.of_request(text), " ".join(text for _, text in taste.evidence)
    return bool(wanted) and not wanted.isdisjoint(domains.of_taste(taste.subject, quote, closeness))


def _unclear(belief: Belief) -> bool:
    return belief.state == State.REVISED and belief.confidence < beliefs.DOUBTFUL
