"""Preference pairs, made from a user's feedback.

The assistant asks the model two things: whether to speak, and what to say. Timing and frequency make
pairs for the first and the other criteria for the second, so a good nudge at a bad moment loses nothing.
"""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import col, select

from core.events import CRITERIA, MOMENT, WORDING, Criterion
from core.memory.index import unpack
from core.models import Chat
from core.prompts import SILENCE, SPEAK
from core.store import Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Adapter, Decision, Pair

SIMILAR = 0.75  # The cosine from which two situations count as alike.
HOLD_OUT_EVERY = 5
PROBES = 4


class TrainingData(NamedTuple):
    """What a training run needs."""

    pairs: list[Pair]
    probes: list[Decision]  # The no-harm check runs the prompts of these recent decisions again.

    @classmethod
    def of(cls, turn: Turn) -> "TrainingData":
        written = [
            nudge.decision for nudge in nudges.latest(turn, 50 * PROBES) if nudge.decision.nudge_prompt
        ]
        return cls(refresh(turn), written[:PROBES])


def refresh(turn: Turn) -> list[Pair]:
    """Bring the replay buffer in line with the feedback, which can change, and return it."""
    query = select(Pair).where(Pair.user_id == turn.user.id).order_by(col(Pair.id))
    stored = {(pair.source, pair.nudge_id): pair for pair in turn.db.exec(query)}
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
    turn.user.model = model


def draw(pairs: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    """Draw up to `count` at random, the new ones first, since a night may run out of time."""
    return sorted(rng.sample(pairs, len(pairs)), key=lambda pair: not pair.new)[:count]


def as_example(pair: Pair) -> dict[str, Any]:
    """Return the pair in TRL's conversational preference format."""
    return {
        "prompt": pair.prompt,
        "chosen": [{"role": "assistant", "content": pair.chosen}],
        "rejected": [{"role": "assistant", "content": pair.rejected}],
    }


def _derive(history: list[Nudge]) -> Iterator[Pair]:
    for nudge in history:
        if nudge.decision.verdict_prompt:
            yield from _moment_pairs(nudge)
    # Code words the brief, and a forgotten nudge has no prompt either.
    history = [nudge for nudge in history if nudge.decision.nudge_prompt]
    # Two nudges on different facts are no two answers to one prompt, so only ideas are compared.
    ideas = {nudge.message.id: nudge for nudge in history if nudge.message.reason == "idea"}
    liked = [
        nudge for nudge in ideas.values() if nudge.message.vector and any(_marks(nudge, WORDING).values())
    ]
    vectors = np.array([unpack(nudge.message.vector) for nudge in liked if nudge.message.vector])
    replacements = {nudge.decision.instead_of: nudge for nudge in history}

    for nudge in history:
        message, decision, feedback = nudge
        if feedback and feedback.rewrite and feedback.rewrite != nudge.wording:
            yield _pair("rewrite", nudge, decision.nudge_prompt, feedback.rewrite, nudge.wording)
        if message.id not in ideas:
            continue
        first = ideas.get(decision.instead_of or 0)
        lead = _lead(nudge, first) if first else 0
        if first and lead:
            better, worse = (nudge, first) if lead > 0 else (first, nudge)
            yield _pair(
                "another", nudge, better.decision.nudge_prompt, better.message.text, worse.message.text
            )
        # A disliked nudge makes one pair only, with the closest liked nudge that is worded better.
        if liked and message.vector and not all(_marks(nudge, WORDING).values()):
            cosines = vectors @ unpack(message.vector)
            alike = [liked[i] for i in np.argsort(-cosines, kind="stable") if cosines[i] >= SIMILAR]
            already_paired = (first, replacements.get(message.id))
            for rival in alike:
                if rival not in already_paired and _lead(rival, nudge) > 0:
                    prompt = rival.decision.nudge_prompt
                    yield _pair("similar", nudge, prompt, rival.message.text, message.text)
                    break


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


def _lead(one: Nudge, other: Nudge) -> int:
    """Count by how many marks `one` is better worded, on the criteria for which both were rated."""
    if one.message.text == other.message.text:
        return 0
    ours, theirs = _marks(one, WORDING), _marks(other, WORDING)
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
