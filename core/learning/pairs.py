"""Preference pairs, made from a user's feedback.

The assistant asks the model two things: whether to speak, and what to say. Timing and frequency make
pairs for the first and the other criteria for the second, so a good nudge at a bad moment loses nothing.
Both sides of a pair answer the same prompt. A rating of wording that has no such partner is kept alone.
"""

import random
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlmodel import col, select

from core.events import CRITERIA, MOMENT, WORDING, Criterion
from core.models import Chat
from core.prompts import SILENCE, SPEAK
from core.store import Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Adapter, Mention, Pair

HOLD_OUT_EVERY = 5
PROBES = 4
DISTILLED = "distilled"  # The source of the pairs that a night makes itself.
OWN_WEIGHT = 3  # Beside those, each of the user's own pairs on wording is seen so many times.


class Probe(BaseModel):
    """A recent nudge, whose prompts the no-harm check runs again."""

    verdict_prompt: Chat  # A made-up one has none.
    nudge_prompt: Chat
    subject: str
    fact: str  # An idea has none.

    @classmethod
    def of(cls, turn: Turn, nudge: Nudge) -> "Probe":
        query = select(Mention).filter_by(user_id=turn.user.id, message_id=nudge.message.id)
        mention = turn.db.exec(query.order_by(col(Mention.id))).first()
        return cls(
            verdict_prompt=nudge.decision.verdict_prompt,
            nudge_prompt=nudge.decision.nudge_prompt,
            subject=mention.subject if mention else "",
            fact=mention.fact if mention else "",
        )


class TrainingData(NamedTuple):
    """What a training run needs."""

    pairs: list[Pair]
    probes: list[Probe]

    @classmethod
    def of(cls, turn: Turn) -> "TrainingData":
        written = [nudge for nudge in nudges.latest(turn, 50 * PROBES) if nudge.decision.nudge_prompt]
        return cls(refresh(turn), [Probe.of(turn, nudge) for nudge in written[:PROBES]])


def refresh(turn: Turn) -> list[Pair]:
    """Bring the replay buffer in line with the feedback, which can change, and return it."""
    query = select(Pair).where(Pair.user_id == turn.user.id).order_by(col(Pair.id))
    stored = {(pair.source, pair.nudge_id): pair for pair in turn.db.exec(query) if not pair.voice}
    count = len(stored)
    for pair in _derive(nudges.latest(turn, None)[::-1]):
        old = stored.pop((pair.source, pair.nudge_id), None)
        if old is None:
            count += 1
            pair.held_out = count % HOLD_OUT_EVERY == 0
            turn.db.add(pair)
        elif (old.chosen, old.rejected) != (pair.chosen, pair.rejected):
            old.prompt = pair.prompt
            old.chosen = pair.chosen
            old.rejected = pair.rejected
            old.new = True
    for withdrawn in stored.values():
        turn.db.delete(withdrawn)
    return list(turn.db.exec(query))


def offer_to(turn: Turn, model: str) -> None:
    """A model that has taken another's place has learned none of the pairs, so all are new again."""
    newest = max(turn.all(Adapter), key=lambda one: one.version, default=None)
    if model != (turn.user.model or (newest and newest.model)):
        for pair in turn.all(Pair):
            pair.new = True
        turn.user.taught = ""
    turn.user.model = model


def draw(pairs: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    """Draw up to `count` at random, the new ones first, since a night may run out of time."""
    return sorted(rng.sample(pairs, len(pairs)), key=lambda pair: not pair.new)[:count]


def draw_balanced(pairs: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    """As `draw`, but each pair for silence comes next to one for speaking.

    From more of one kind, the model learns to give that answer always. How often to speak is for the scorer.
    """
    drawn = draw(pairs, len(pairs), rng)
    speaking, silent = ([one for one in drawn if one.chosen == answer] for answer in (SPEAK, SILENCE))
    couples = list(zip(speaking, silent, strict=False))
    wording = [one for one in drawn if one.chosen not in (SPEAK, SILENCE)][:count]
    return [*wording, *chain.from_iterable(couples[: (count - len(wording)) // 2])]


def with_distilled(own: list[Pair], distilled: list[Pair], rng: random.Random) -> list[Pair]:
    """Mix the two. Those on the moment come last, since a night may run out of time."""
    wording = [pair for pair in own if pair.chosen not in (SPEAK, SILENCE)]
    mixed = [*wording * OWN_WEIGHT, *distilled]
    return (
        [*rng.sample(mixed, len(mixed)), *(pair for pair in own if pair not in wording)] if distilled else own
    )


def latest(ratings: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    """Return up to `count` in a random order. Older ones may be from a taste that has changed."""
    newest = sorted(ratings, key=lambda one: (one.new, one.nudge_id or 0), reverse=True)[:count]
    return rng.sample(newest, len(newest))


def as_example(pair: Pair) -> dict[str, Any]:
    """Return it in TRL's conversational format, for a pair or for an unpaired rating."""
    chosen, rejected = ([{"role": "assistant", "content": text}] for text in (pair.chosen, pair.rejected))
    if pair.is_whole:
        return {"prompt": pair.prompt, "chosen": chosen, "rejected": rejected}
    return {
        "prompt": pair.prompt,
        "completion": chosen if pair.chosen else rejected,
        "label": bool(pair.chosen),
    }


def exported(turn: Turn, *, whole: bool = True) -> list[dict[str, Any]]:
    """Return the pairs, or else the unpaired ratings, each with its source."""
    return [as_example(pair) | {"source": pair.source} for pair in refresh(turn) if pair.is_whole == whole]


def _derive(history: list[Nudge]) -> Iterator[Pair]:
    for nudge in history:
        if nudge.decision.verdict_prompt:
            yield from _moment_pairs(nudge)
    # Code words the brief, and a forgotten nudge has no prompt either.
    written = {nudge.message.id: nudge for nudge in history if nudge.decision.nudge_prompt}
    paired = set()
    for number, nudge in written.items():
        prompt, feedback = nudge.decision.nudge_prompt, nudge.feedback
        if feedback and feedback.rewrite and feedback.rewrite != nudge.wording:
            paired.add(number)
            yield _pair("rewrite", nudge, prompt, feedback.rewrite, nudge.wording)
        first = written.get(nudge.decision.instead_of or 0)
        if first and first.decision.nudge_prompt == prompt and (lead := _lead(nudge, first)):
            better, worse = (nudge, first) if lead > 0 else (first, nudge)
            paired |= {number, first.message.id}
            yield _pair("another", nudge, prompt, better.wording, worse.wording)
    for number, nudge in written.items():
        if number not in paired:
            yield from _unpaired(nudge)


def _unpaired(nudge: Nudge) -> Iterator[Pair]:
    if marks := _wording_marks(nudge):
        prompt = nudge.decision.nudge_prompt
        if all(marks.values()):
            yield _pair("liked", nudge, prompt, nudge.wording, "")
        else:
            yield _pair("disliked", nudge, prompt, "", nudge.wording)


def _moment_pairs(nudge: Nudge) -> Iterator[Pair]:
    prompt = nudge.decision.verdict_prompt
    if not all(_marks(nudge, MOMENT).values()):
        yield _pair("unwelcome", nudge, prompt, SILENCE, SPEAK)
    elif nudge.decision.requested and nudge.decision.instead_of is None:
        yield _pair("requested", nudge, prompt, SPEAK, SILENCE)
    elif sum(_marks(nudge, CRITERIA).values()) == len(CRITERIA):
        yield _pair("welcome", nudge, prompt, SPEAK, SILENCE)


def _marks(nudge: Nudge, criteria: tuple[Criterion, ...]) -> dict[Criterion, bool]:
    return {criterion: mark for criterion, mark in nudge.marks.items() if criterion in criteria}


def _wording_marks(nudge: Nudge) -> dict[Criterion, bool]:
    """The model makes up an idea. Whether a fact was wanted is not its doing."""
    return _marks(nudge, WORDING if nudge.message.reason == "idea" else ("communication",))


def _lead(one: Nudge, other: Nudge) -> int:
    """Count by how many marks `one` is better worded, on the criteria for which both were rated."""
    if one.wording == other.wording:
        return 0
    ours, theirs = _wording_marks(one), _wording_marks(other)
    return sum(ours[criterion] - theirs[criterion] for criterion in ours.keys() & theirs.keys())


def _pair(source: str, nudge: Nudge, prompt: Chat, chosen: str, rejected: str) -> Pair:
    message = nudge.message
    return Pair(
        user_id=message.user_id,
        source=source,
        nudge_id=message.id,
        prompt=prompt,
        chosen=chosen,
        rejected=rejected,
    )
