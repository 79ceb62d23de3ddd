"""How a reply treats what is believed. Code picks the strategy, since a model picks badly."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import FACT, TASTE
from core.features.beliefs.tables import Belief, State
from core.memory import domains, words
from core.memory.stream import is_question
from core.profile import DAY

ASK_AGAIN_AFTER = 14 * DAY
SAME_SUBJECT = 0.55  # The cosine from which a request is about a taste, whatever their domains.

_CHOICE = re.compile(
    r"\b(wh(at|ich|ere|o|en)|how (?=\w+ (i|we) (get (from|to|there|home)|travel|spend|organi[sz]e|plan)\b)"
    r"|whats)[^.?!]*"
    r"\b((should|shall|could|might|would|can|do(?= (i|we) (get (from|to)|cook|watch|read|eat)\b)) (i|we)|(i"
    r"|we) (should|could|might))\b"
    r"|\b(suggest\w*|recommend\w*|pick|choose|find me|give me|make me|put together|plan (my|me|a)"
    r"|help me (decide|pick|choose))\b"
    r"|\b(any |some )(ideas?|thoughts|tips on what)\b|\b(ideas?|thoughts)\?|\bidea for\b|\bi'?d (like"
    r"|enjoy)\b[^.]*\?"
    r"|\b(what'?s|what is|what would be|need|want) (a (good|nice|fun)|something|the best (time|way to get))\b"
    r"|\b(best time|what would (fit|suit)|what to \w+)\b|\b(посоветуй|предложи|что (мне |бы )*\w+(ть|ти))\b",
    re.IGNORECASE,
)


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


def seeks_a_choice(text: str) -> bool:
    """Only then does a taste matter. To bring one up otherwise is to show off."""
    return bool(_CHOICE.search(text.replace("’", "'")))


def plan(
    text: str, held: list[Belief], now: datetime, closeness: domains.Closeness, *, may_ask: bool
) -> Plan:
    """`held` is newest first."""
    if fact := _asked_for(text, held):
        return Plan(Strategy.ACT if beliefs.trusted(fact, now) or not may_ask else Strategy.REVERIFY, fact)
    if not seeks_a_choice(text):
        return Plan()
    wanted = domains.of_request(text)
    bearing = [one for one in held if one.kind == TASTE and _bears(one, text, wanted, closeness)]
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
    unknown = bool(wanted) and not avoids and may_ask
    return Plan(Strategy.OPTIONS if unknown else Strategy.ACT, None, avoids)


def _unclear(belief: Belief) -> bool:
    return belief.state == State.REVISED and belief.confidence < beliefs.DOUBTFUL


def _bears(taste: Belief, text: str, wanted: set[str], closeness: domains.Closeness) -> bool:
    if words.names(text, taste.subject) or closeness(taste.subject, text) >= SAME_SUBJECT:
        return True
    quote = " ".join(text for _, text in taste.evidence)
    return bool(wanted) and not wanted.isdisjoint(domains.of_taste(taste.subject, quote, closeness))


def _asked_for(text: str, held: list[Belief]) -> Belief | None:
    """The fact that a question such as "Where does my sister live?" is after."""
    if not is_question(text) or seeks_a_choice(text):
        return None
    plain = re.sub(r"\b(called|named|who(?:'s| is))\b", "name", text, flags=re.IGNORECASE)
    plain = re.sub(r"\bmy name\b", "own name", plain, flags=re.IGNORECASE)
    plain = re.sub(r"\bwhere(?= do i work)", "place", plain, flags=re.IGNORECASE)
    asked = set(words.stems(plain))
    facts = [one for one in held if one.kind == FACT and set(words.stems(one.subject)) - {"as"} <= asked]
    others = set(words.distinctive(plain))
    return next((one for one in facts if others <= set(words.stems(f"{one.subject} {one.text}"))), None)
