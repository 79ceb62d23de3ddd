"""What the assistant believes about the user, on what evidence, and how surely."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlmodel import col, select

from core.i18n import mark, tr
from core.memory import words
from core.profile import DAY
from core.store import Turn
from core.store.outbox import withdraw_nudges
from core.store.tables import Belief, State

TASTE, FACT, WISH, INSIGHT = "taste", "fact", "wish", "insight"
SHUNNED = "shunned"  # No belief, but what is left of a forgotten taste: see `shun`.
INTERVIEW, CHAT, RATINGS, REFLECTION = mark("interview"), mark("chat"), mark("ratings"), mark("reflection")

SURE, UNSURE = 0.9, 0.5
DOUBTFUL = 0.55  # Below this, a belief is checked before it is acted on. A taste gets there in 170 days.
HALF_LIFE = {TASTE: 240 * DAY, INSIGHT: 240 * DAY, FACT: 1000 * DAY}  # A wish holds until it is withdrawn.
SHUNNED_FOR, CHECKSUMS = 180 * DAY, 8192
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
        Belief.user_id == turn.user.id, Belief.kind == kind if kind else Belief.kind != SHUNNED
    )
    return list(turn.db.exec(query.order_by(col(Belief.at).desc(), col(Belief.id).desc())))


def confidence(belief: Belief, now: datetime) -> float:
    half_life = HALF_LIFE.get(belief.kind)
    return float(belief.confidence * 0.5 ** (max((now - belief.at) / half_life, 0) if half_life else 0))


def state(belief: Belief, now: datetime) -> State:
    faded = belief.confidence >= DOUBTFUL > confidence(belief, now)
    return State.UNCERTAIN if faded else State(belief.state)


def trusted(belief: Belief, now: datetime) -> bool:
    return confidence(belief, now) >= DOUBTFUL


def describe(belief: Belief) -> str:
    if belief.kind != TASTE:
        return belief.text if belief.kind == INSIGHT else f"“{belief.text}”"
    return (tr("You like {subject}") if belief.liked else tr("Not for you: {subject}")).format(
        subject=belief.subject
    )


def confirmation(turn: Turn, tastes: list[Belief]) -> list[str]:
    """The sentences that confirm a change in these. A new liking needs none."""
    dropped = {
        one.subject: set(words.keys(one.subject))
        for one in tastes
        if not one.liked and one.confidence == SURE
    }
    if widest := [
        name for name, keys in dropped.items() if not any(other < keys for other in dropped.values())
    ]:
        instead = [tr("It's {thing} now.", thing=one.subject) for one in tastes if one.liked and one.news]
        return [tr("Got it: I won't suggest {things}.", things=", ".join(widest)), *instead[:1]]
    doubted = [one.subject for one in tastes if one.state == State.REVISED and not trusted(one, turn.at)]
    return [tr("Noted. I'll check with you before I suggest {thing}.", thing=one) for one in doubted[:1]]


def note_taste(turn: Turn, taste: Taste, source: str, quote: str) -> list[Belief]:
    """Returns the beliefs that it bears on. To dislike a thing is to dislike its kinds too."""
    tastes = held(turn, TASTE)
    same = [one for one in tastes if set(words.keys(one.subject)) == set(words.keys(taste.subject))]
    kinds = [one for one in tastes if one.liked and one not in same and _is_a(one.subject, taste.subject)]
    affected = same + kinds * (not taste.liked)
    if not same and (taste.sure or not affected):
        belief = _new(turn, TASTE, taste.subject, source, liked=taste.liked)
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
    belief = next(same, None) or _new(turn, FACT, fact.subject, CHAT, value=fact.value)
    changed = belief.value.casefold() != fact.value.casefold()
    if changed:
        former = [*belief.former, belief.value]
        belief.former = [one for one in former if not words.names(fact.value, one)]
    belief.value, belief.text = fact.value, fact.text
    settle(turn, belief, CHAT, quote, revised=changed)
    return belief


def note_wish(turn: Turn, field: str, value: object, quote: str) -> None:
    """The profile enforces it. The belief says where it came from."""
    turn.edit_profile(**{field: value})
    belief = next((one for one in held(turn, WISH) if one.subject == field), None)
    belief = belief or _new(turn, WISH, field, CHAT)
    belief.text, belief.value = quote, str(turn.user.profile[field])
    settle(turn, belief, CHAT, quote)
    withdraw_nudges(turn)


def note_insight(turn: Turn, text: str, evidence: list[tuple[str, str]]) -> None:
    _new(turn, INSIGHT, text, REFLECTION, text=text).evidence = evidence[-EVIDENCE:]


def shun(turn: Turn, subject: str) -> None:
    """A model asked for a city break says Paris, which looks as if it had not forgotten. So a checksum of the
    word stays for a while. It is short enough to fit many words, and so does not give the word away.
    """
    _new(turn, SHUNNED, " ".join(_checksums(words.keys(subject)[-1:])), CHAT)


def settle(turn: Turn, belief: Belief, source: str, quote: str, *, revised: bool = False) -> None:
    """The user has said so plainly."""
    revised = revised or (belief.news and belief.at == turn.at)  # One line can say it twice.
    belief.state, belief.news = State.REVISED if revised else State.ESTABLISHED, revised
    belief.confidence, belief.at, belief.source, belief.asked_at = SURE, turn.at, source, None
    cite(turn, belief, quote)
    if belief.kind == TASTE and not belief.liked:
        kept = [one for one in turn.profile.interests if not _is_a(one, belief.subject)]
        turn.edit_profile(interests=kept)
        withdraw_nudges(turn)


def doubt(turn: Turn, belief: Belief, quote: str) -> None:
    """Something has changed, and it is not clear how far."""
    belief.state, belief.confidence, belief.at, belief.asked_at = State.REVISED, UNSURE, turn.at, None
    cite(turn, belief, quote)


def cite(turn: Turn, belief: Belief, quote: str) -> None:
    earlier = [(day, text) for day, text in belief.evidence if text != quote]
    belief.evidence = [*earlier, (turn.local.date().isoformat(), quote)][-EVIDENCE:]


def follow_profile(turn: Turn) -> None:
    """Interests are beliefs too, and /profile overrules a wish."""
    interests, known = turn.profile.interests, held(turn)
    for belief in known + held(turn, SHUNNED):
        dropped = belief.source == INTERVIEW and belief.liked and belief.subject not in interests
        overruled = belief.kind == WISH and belief.value != str(turn.user.profile.get(belief.subject))
        if dropped or overruled or (belief.kind == SHUNNED and turn.at - belief.at >= SHUNNED_FOR):
            turn.db.delete(belief)
    liked = [set(words.keys(one.subject)) for one in held(turn, TASTE) if one.liked]
    for interest in interests:
        if set(words.keys(interest)) not in liked:
            note_taste(turn, Taste(interest, liked=True), INTERVIEW, interest)


@dataclass(frozen=True)
class Exclusions:
    """What is no longer true or wanted, and must not come up."""

    disliked: tuple[str, ...] = ()
    former: tuple[str, ...] = ()  # Values of facts.
    allowed: tuple[str, ...] = ()  # "Mint tea" is, for someone who likes it and has gone off black tea.
    shunned: frozenset[str] = frozenset()

    @classmethod
    def of(cls, turn: Turn) -> "Exclusions":
        """A dislike loses confidence with age, but only the user can lift it. A taste in question rests."""
        beliefs = held(turn)
        tastes = [one for one in beliefs if one.kind == TASTE and one.confidence >= DOUBTFUL]
        facts = [one for one in beliefs if one.kind == FACT]
        unsure = [one for one in beliefs if one.kind == TASTE and one.confidence < DOUBTFUL]
        resting = [one.subject for one in unsure if one.asked_at or one.state == State.REVISED]
        return cls(
            (*(one.subject for one in tastes if not one.liked), *resting),
            tuple(value for one in facts for value in one.former),
            (*(one.subject for one in tastes if one.liked), *(one.value for one in facts)),
            frozenset(one.subject for one in held(turn, SHUNNED) if turn.at - one.at < SHUNNED_FOR),
        )

    def apart_from(self, text: str) -> "Exclusions":
        """What the user brings up can be spoken of."""
        return Exclusions(
            tuple(one for one in self.disliked if not words.touches(text, one)),
            tuple(one for one in self.former if not words.names(text, one)),
            self.allowed,
            self.shunned - _checksums_in(text),
        )

    def broken_by(self, text: str) -> bool:
        if not (self.disliked or self.former or self.shunned):
            return False
        rest = words.without(text, self.allowed)
        outdated = any(words.names(rest, one) for one in self.former) or bool(
            self.shunned & _checksums_in(rest)
        )
        return outdated or any(words.touches(rest, one) for one in self.disliked)


def _checksums(stems: Iterable[str]) -> set[str]:
    return {str(zlib.crc32(stem.encode()) % CHECKSUMS) for stem in stems}


def _checksums_in(text: str) -> set[str]:
    """Format 0005 took a checksum of the word without its last "e", and such checksums are still stored."""
    return _checksums([*words.stems(text), *(word.removesuffix("e") for word in words.split(text))])


def _is_a(subject: str, wider: str) -> bool:
    return words.names(subject, wider) or (len(words.keys(wider)) == 1 and words.touches(subject, wider))


def _new(turn: Turn, kind: str, subject: str, source: str, **fields: Any) -> Belief:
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
