"""Forgetting a thing in past decisions, and in the pairs that were made of them. The marks stay."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sqlalchemy import Row
from sqlmodel import col, delete, select, update

from core.language.i18n import tr
from core.memory import messages
from core.memory.target import Item, Role, Target
from core.nudging.scorer.labels import TOLD
from core.store import Turn
from core.store.tables import Adapter, Decision, Feedback, Kind, Mention, Message, Opinion, Pair


def holding(turn: Turn, target: Target) -> list[Item]:
    """Return the user's rewrites of nudges that hold the target."""
    rewritten = (
        select(Feedback).join(Message).where(Message.user_id == turn.user.id, col(Feedback.rewrite) != "")
    )
    return [
        Item(
            f"feedback#{feedback.nudge_id}",
            Role.RECORD,
            feedback.rewrite,
            tr("Your rewrite: {text}", text=feedback.rewrite),
            partial(setattr, feedback, "rewrite", None),
        )
        for feedback in turn.db.exec(rewritten)
        if feedback.rewrite and target.found_in(feedback.rewrite)
    ]


def scrub(turn: Turn, target: Target) -> None:
    if target.found_in(turn.user.doubt):
        turn.user.doubt = None
    _decisions(turn, target)
    _mentions(turn, target)
    _opinions(turn, target)
    _pairs(turn, target)
    _drafts(turn, target)


def _decisions(turn: Turn, target: Target) -> None:
    """A nudge that has lost its prompt makes no pair about wording."""
    nudges = select(Message.id).where(Message.user_id == turn.user.id, Message.kind == Kind.NUDGE)
    blank = set(turn.db.exec(nudges.where(Message.text == "")))
    changed = []
    for row in _rows(turn, Decision):
        changes: dict[str, Any] = {
            "reason": target.scrub(row.reason),
            "candidates": [one for one in row.candidates if not target.found_in(one)],
            "verdict_prompt": target.scrub_chat(row.verdict_prompt),
            "nudge_prompt": [] if row.nudge_id in blank else target.scrub_chat(row.nudge_prompt),
        }
        if target.found_in(row.situation):
            changes |= {"situation": "", "activity": None}
            if row.nudge_id:
                turn.db.get_one(Message, row.nudge_id).set_vector(None)
        if target.found_in(row.topic):
            changes |= {"topic": None, "topic_kind": None, "nudge_prompt": []}
            if row.nudge_id:
                messages.blank(turn.db.get_one(Message, row.nudge_id))
        if any(value != getattr(row, name) for name, value in changes.items()):
            changed.append({"id": row.id, **changes})
    if changed:
        turn.db.exec(update(Decision), params=changed)


def _mentions(turn: Turn, target: Target) -> None:
    """The key stays, so that the matter is not raised again."""
    for row in _rows(turn, Mention):
        if target.found_in([row.subject, row.fact, row.source, row.passed_over]):
            mention = turn.db.get_one(Mention, row.id)
            mention.passed_over = [one for one in row.passed_over if not target.found_in(one)]
            if target.found_in([row.subject, row.fact, row.source]):
                mention.subject = mention.fact = mention.source = ""


def _opinions(turn: Turn, target: Target) -> None:
    """An answer on a moment stays, as one on its time. A correction was about the status alone."""
    for opinion in turn.all(Opinion):
        if target.found_in(opinion.situation):
            opinion.situation, opinion.activity = "", None
            if opinion.source == TOLD:
                turn.db.delete(opinion)


def _pairs(turn: Turn, target: Target) -> None:
    """What is left of a deleted one is made again at the next refresh."""
    gone, changed = [], []
    for row in _rows(turn, Pair):
        if target.found_in([row.chosen, row.rejected]):
            gone.append(row.id)
        elif (prompt := target.scrub_chat(row.prompt)) != row.prompt:
            changed.append({"id": row.id, "prompt": prompt})
    turn.db.exec(delete(Pair).where(col(Pair.id).in_(gone)))
    if changed:
        turn.db.exec(update(Pair), params=changed)


def _drafts(turn: Turn, target: Target) -> None:
    """These are the drafts that /stats shows of an adapter."""
    for adapter in turn.all(Adapter):
        if target.found_in([text for both in adapter.check.get("drafts", []) for text in both]):
            adapter.check = adapter.check | {"drafts": []}


def _rows(turn: Turn, table: type[Decision | Mention | Pair]) -> Sequence[Row[Any]]:
    """Plain rows, since thousands of objects are slow to make and to write back."""
    return turn.db.connection().execute(select(table).where(table.user_id == turn.user.id)).all()
