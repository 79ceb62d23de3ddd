"""What the assistant believes about the user, on what evidence, and how surely."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import col, select

from core.errors import InputError
from core.features.beliefs.tables import Belief, State
from core.language import words
from core.language.i18n import mark, tr
from core.profile import DAY
from core.store import Turn
from core.store.outbox import withdraw_nudges

TASTE, FACT, CONSTRAINT, WISH, INSIGHT = "taste", "fact", "constraint", "wish", "insight"
NOTE = "note"  # A sentence that code can make no more of. A model is shown it where it bears.
RULE = "rule"  # One that a model is always shown.
CHECKSUM = "shunned"  # No belief, but all that is left of a forgotten taste: see `exclude_forgotten`.
INTERVIEW, CHAT, RATINGS, REFLECTION = mark("interview"), mark("chat"), mark("ratings"), mark("reflection")

SURE, UNSURE = 0.9, 0.5
DOUBTFUL = 0.55  # Below this, a belief is checked before it is acted on. A taste gets there in 170 days.
HALF_LIFE = {TASTE: 240 * DAY, INSIGHT: 240 * DAY, FACT: 1000 * DAY, NOTE: 1000 * DAY}  # No other fades.
CHECKSUM_LASTS = 180 * DAY
EVIDENCE = 5  # The latest pieces are kept.


class Taste(NamedTuple):
    subject: str
    liked: bool
    sure: bool = True
    change: bool = False  # Said as one: "I've gone off", "these days".
    sentence: str = ""  # The user's, if they said it.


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


def told(turn: Turn) -> list[tuple[str, str]]:
    """Return the id and the sentence of what is known of the user's life, the constraints first."""
    known = [
        belief for belief in held(turn) if belief.kind not in (TASTE, INSIGHT) and trusted(belief, turn.at)
    ]
    known.sort(key=lambda belief: belief.kind != CONSTRAINT)
    return [(f"belief#{belief.id}", belief.text) for belief in known if belief.text]


def allergens(turn: Turn) -> list[str]:
    return [belief.value for belief in held(turn, CONSTRAINT) if belief.subject == "allergy" and belief.value]


def describe(belief: Belief, others: Sequence[Belief] = ()) -> str:
    """Word a belief for the user. A taste that shares its sentence with one of `others` is named too."""
    if belief.kind == TASTE and not belief.text:
        text = tr("You like {subject}") if belief.liked else tr("Not for you: {subject}")
        return text.format(subject=belief.subject)
    if belief.kind in (CONSTRAINT, INSIGHT):
        return belief.text
    return f"“{belief.text}”" + (f": {belief.subject}" if _sharing(belief, others) else "")


def _sharing(belief: Belief, others: Sequence[Belief]) -> list[Belief]:
    """Return the other tastes that were told in the same sentence."""
    same = (other for other in others if other.text == belief.text and other is not belief)
    return [other for other in same if other.kind == belief.kind == TASTE and other.text]


def drop_sentence(turn: Turn, taste: Belief) -> None:
    """Take a sentence that no longer holds from a taste, and from all others that it told of."""
    for belief in (*_sharing(taste, held(turn, TASTE)), taste):
        belief.text = ""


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
        if turned and (taste.sure or taste.sentence) and belief.text != taste.sentence:
            drop_sentence(turn, belief)
        if taste.sentence and (taste.sure or turned or not trusted(belief, turn.at)):
            belief.text = taste.sentence
        if taste.sure:
            belief.liked = taste.liked
            settle(turn, belief, source, quote, revised=turned or (taste.change and belief not in same))
        elif turned:
            doubt(turn, belief, quote)
        else:
            cite(turn, belief, quote)
    return affected


def note_sentence(turn: Turn, kind: str, about: str, sentence: str, quote: str) -> Belief:
    """Keep a note or a rule as it was said."""
    same = (belief for belief in held(turn, kind) if words.every(belief.text) == words.every(sentence))
    belief = next((belief for belief in same if belief.about == about), None)
    belief = belief or add(turn, kind, sentence, CHAT, text=sentence, about=about)
    settle(turn, belief, CHAT, quote)
    return belief


def end(turn: Turn, belief: Belief) -> None:
    """Delete a belief, and the setting or the interest that stands for it in the profile."""
    if belief.kind == WISH:
        turn.edit_profile(**turn.profile.without_wish(belief.subject, belief.value))
    elif belief.kind == TASTE:
        keys = set(words.keys(belief.subject))
        turn.edit_profile(
            interests=[name for name in turn.profile.interests if set(words.keys(name)) != keys]
        )
        for other in _sharing(belief, held(turn, TASTE)):
            other.text = ""
    turn.db.delete(belief)


def outdate(turn: Turn, ended: Belief) -> None:
    """Restate what was told in one message with a belief that has ended, so that the message is not shown."""
    quotes = {text for _, text in ended.evidence}
    for belief in held(turn):
        if belief is not ended and belief.evidence and belief.evidence[-1][1] in quotes:
            cite(turn, belief, describe(belief))


def numbered(turn: Turn, number: str) -> Belief:
    """Return the belief with an id such as "3", "#3" or "belief#3"."""
    if (belief := turn.owned(Belief, number.strip().removeprefix("belief"))) and belief.kind != CHECKSUM:
        return belief
    raise InputError(tr("I hold no belief with that number. /memory lists them."))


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
