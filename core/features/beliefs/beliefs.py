"""What the assistant believes about the user, on what evidence, and how surely."""

from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import col, select

from core.features.beliefs.tables import Belief, State
from core.language import words
from core.language.i18n import mark, tr
from core.profile import DAY
from core.store import Turn
from core.store.outbox import withdraw_nudges

TASTE, FACT, CONSTRAINT, WISH, INSIGHT = "taste", "fact", "constraint", "wish", "insight"
CHECKSUM = "shunned"  # No belief, but all that is left of a forgotten taste: see `exclude_forgotten`.
INTERVIEW, CHAT, RATINGS, REFLECTION = mark("interview"), mark("chat"), mark("ratings"), mark("reflection")

SURE, UNSURE = 0.9, 0.5
DOUBTFUL = 0.55  # Below this, a belief is checked before it is acted on. A taste gets there in 170 days.
HALF_LIFE = {TASTE: 240 * DAY, INSIGHT: 240 * DAY, FACT: 1000 * DAY}  # Constraints and wishes never fade.
CHECKSUM_LASTS = 180 * DAY
EVIDENCE = 5  # The latest pieces are kept.


class Taste(NamedTuple):
    subject: str
    liked: bool
    sure: bool = True
    change: bool = False  # Said as one: "I've gone off", "these days".


class Fact(NamedTuple):
    subject: str
    value: str
    text: str


def held(turn: Turn, kind: str | None = None) -> list[Belief]:
    """Newest first."""
    query = select(Belief).where(
        Belief.user_id == turn.user.id, Belief.kind == kind if kind else Belief.kind != CHECKSUM
    )
    return list(turn.db.exec(query.order_by(col(Belief.at).desc(), col(Belief.id).desc())))


def confidence(belief: Belief, now: datetime) -> float:
    if belief.kind not in HALF_LIFE:
        return belief.confidence
    halvings = max((now - belief.at) / HALF_LIFE[belief.kind], 0)
    return float(belief.confidence * 0.5**halvings)


def state(belief: Belief, now: datetime) -> State:
    faded = belief.confidence >= DOUBTFUL > confidence(belief, now)
    return State.UNCERTAIN if faded else State(belief.state)


def trusted(belief: Belief, now: datetime) -> bool:
    return confidence(belief, now) >= DOUBTFUL


def likes(turn: Turn) -> list[str]:
    return [one.subject for one in held(turn, TASTE) if one.liked and trusted(one, turn.at)]


def describe(belief: Belief) -> str:
    if belief.kind == TASTE:
        text = tr("You like {subject}") if belief.liked else tr("Not for you: {subject}")
        return text.format(subject=belief.subject)
    return belief.text if belief.kind in (CONSTRAINT, INSIGHT) else f"“{belief.text}”"


def note_taste(turn: Turn, taste: Taste, source: str, quote: str) -> list[Belief]:
    """Returns the beliefs that it bears on. To dislike a thing is to dislike its kinds too."""
    tastes = held(turn, TASTE)
    same = [one for one in tastes if set(words.keys(one.subject)) == set(words.keys(taste.subject))]
    kinds = [one for one in tastes if one.liked and one not in same and _is_a(one.subject, taste.subject)]
    affected = [*same] if taste.liked else [*same, *kinds]
    if not same and (taste.sure or not affected):
        belief = add(turn, TASTE, taste.subject, source, liked=taste.liked)
        affected.insert(0, belief)
    for belief in affected:
        turned = belief.liked != taste.liked
        if taste.sure:
            belief.liked = taste.liked
            settle(turn, belief, source, quote, revised=turned or (taste.change and belief not in same))
        elif turned:
            doubt(turn, belief, quote)
        else:
            cite(turn, belief, quote)
    return affected


def note_fact(turn: Turn, fact: Fact, quote: str) -> Belief:
    same = (
        one for one in held(turn, FACT) if set(words.stems(one.subject)) == set(words.stems(fact.subject))
    )
    belief = next(same, None) or add(turn, FACT, fact.subject, CHAT, value=fact.value)
    restate(turn, belief, fact.value, fact.text, quote)
    return belief


def restate(turn: Turn, fact: Belief, value: str, text: str, quote: str) -> None:
    """If the value is another, the fact is revised."""
    changed = fact.value.casefold() != value.casefold()
    if changed:
        fact.former = [one for one in [*fact.former, fact.value] if not words.names(value, one)]
    fact.value, fact.text = value, text
    settle(turn, fact, CHAT, quote, revised=changed)


def note_wish(turn: Turn, field: str, wished: str, quote: str) -> None:
    """Record the words behind a setting of the profile, which has just been made."""
    follow_profile(turn)
    belief = next((wish for wish in held(turn, WISH) if (wish.subject, wish.value) == (field, wished)), None)
    belief = belief or add(turn, WISH, field, CHAT, value=wished)
    belief.text = quote
    settle(turn, belief, CHAT, quote)
    withdraw_nudges(turn)


def note_insight(turn: Turn, text: str, evidence: list[tuple[str, str]]) -> None:
    add(turn, INSIGHT, text, REFLECTION, text=text).evidence = evidence[-EVIDENCE:]


def settle(turn: Turn, belief: Belief, source: str, quote: str, *, revised: bool = False) -> None:
    """The user has said so plainly."""
    revised = revised or (belief.news and belief.at == turn.at)  # One line can say it twice.
    belief.state = State.REVISED if revised else State.ESTABLISHED
    belief.news = revised
    belief.confidence = SURE
    belief.source = source
    belief.at = turn.at
    belief.asked_at = None
    cite(turn, belief, quote)
    if belief.kind == TASTE and not belief.liked:
        kept = [one for one in turn.profile.interests if not _is_a(one, belief.subject)]
        turn.edit_profile(interests=kept)
        withdraw_nudges(turn)


def doubt(turn: Turn, belief: Belief, quote: str) -> None:
    """Something has changed, and it is not clear how far."""
    belief.state = State.REVISED
    belief.confidence = UNSURE
    belief.at = turn.at
    belief.asked_at = None
    cite(turn, belief, quote)


def cite(turn: Turn, belief: Belief, quote: str) -> None:
    earlier = [(day, text) for day, text in belief.evidence if text != quote]
    belief.evidence = [*earlier, (turn.local.date().isoformat(), quote)][-EVIDENCE:]


def just_noted(turn: Turn, belief: Belief, quote: str) -> bool:
    """Whether it was noted from this very message."""
    return belief.at == turn.at and any(text == quote for _, text in belief.evidence)


def follow_profile(turn: Turn) -> None:
    """Interests are beliefs too, and /profile overrules a wish."""
    interests, known = turn.profile.interests, held(turn)
    for belief in known + held(turn, CHECKSUM):
        dropped = belief.source == INTERVIEW and belief.liked and belief.subject not in interests
        overruled = belief.kind == WISH and not turn.profile.grants(belief.subject, belief.value)
        if dropped or overruled or (belief.kind == CHECKSUM and turn.at - belief.at >= CHECKSUM_LASTS):
            turn.db.delete(belief)
    liked = [set(words.keys(one.subject)) for one in held(turn, TASTE) if one.liked]
    for interest in interests:
        if set(words.keys(interest)) not in liked:
            note_taste(turn, Taste(interest, liked=True), INTERVIEW, interest)


def _is_a(subject: str, wider: str) -> bool:
    return words.names(subject, wider) or (len(words.keys(wider)) == 1 and words.touches(subject, wider))


def add(turn: Turn, kind: str, subject: str, source: str, **fields: Any) -> Belief:
    belief = Belief(
        user_id=turn.user.id,
        kind=kind,
        subject=subject,
        state=State.UNCERTAIN,
        confidence=UNSURE,
        at=turn.at,
        source=source,
        **fields,
    )
    turn.db.add(belief)
    return belief
