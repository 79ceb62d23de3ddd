"""The latest actions of each user, and taking one back."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, col, delete, or_, select

from core.actions.base import Ack, Action, Outcomes, Show
from core.actions.changes import Change, ChangedSinceError, revert
from core.errors import InputError
from core.i18n import tr
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn
from core.store.tables import NOT_EXPORTED, Keyboard, UserRow
from core.text import clip, clip_label

KEPT = 200  # For each user.
KEPT_FOR = 30 * DAY
LONGEST_SUMMARY = 600  # Characters


class UndoStep(UserRow, table=True):
    """What one message changed. A step without changes stands for a deletion that cannot be undone."""

    # It is left out of an export because it can hold a source's secret.
    __table_args__ = (
        Index("ix_undostep_user", "user_id"),
        {"sqlite_autoincrement": True, "info": NOT_EXPORTED},
    )

    at: datetime
    summary: str
    changes: list[dict[str, Any]] = Field(sa_type=JSON)
    buttons: Keyboard = Field(sa_type=JSON)  # Those that the message with the Undo button had before.
    origin: str = ""  # See `Event`.


class Undo(Action):
    step: str | None = None  # Its id. The latest, if there is none.

    def run(self, turn: Turn) -> Outcomes:
        step = _latest(turn) if self.step is None else turn.owned(UndoStep, self.step)
        if step is None and self.step is None:
            raise InputError(tr("There is nothing to undo."))
        if step is None or step.at < turn.at - KEPT_FOR:
            raise InputError(tr("That is undone already, or too old to undo."))
        changes, summary, buttons = [Change(**one) for one in step.changes], step.summary, step.buttons
        turn.db.delete(step)
        if not changes:
            return Show(
                tr("What you had me forget is gone for good. Another /undo takes back the step before.")
            )
        try:
            revert(turn, changes)
        except ChangedSinceError:
            return Show(tr("I can't undo this, because it has changed since: “{what}”", what=summary))
        return [Show(tr("Undone: “{what}”", what=summary)), Ack(buttons=buttons)]


def keep(turn: Turn, summary: str, changes: Sequence[Change], buttons: Keyboard) -> UndoStep:
    step = UndoStep(
        user_id=turn.user.id,
        at=turn.at,
        summary=clip(summary, LONGEST_SUMMARY),
        changes=[one.model_dump() for one in changes],
        buttons=buttons,
        origin=turn.origin,
    )
    turn.db.add(step)
    turn.db.flush()
    mine = col(UndoStep.user_id) == turn.user.id
    latest = select(UndoStep.id).where(mine).order_by(col(UndoStep.id).desc()).limit(KEPT)
    stale = or_(col(UndoStep.id).not_in(latest), col(UndoStep.at) < turn.at - KEPT_FOR)
    turn.db.exec(delete(UndoStep).where(mine, stale).execution_options(synchronize_session=False))
    return step


def button(step: UndoStep, *, named: bool = False) -> tuple[str, str]:
    """It is `named` under a message that does not say what was done."""
    label = tr("↩ Undo: {what}", what=clip_label(step.summary, 40)) if named else tr("↩ Undo")
    return label, f"/undo #{step.id}"


def forget(turn: Turn, target: Target) -> None:
    """Otherwise an undo would bring the thing back."""
    for step in turn.all(UndoStep):
        values = [[one["before"], one["after"]] for one in step.changes]
        if target.found_in([step.summary, values, step.buttons]):
            turn.db.delete(step)


def _latest(turn: Turn) -> UndoStep | None:
    mine = select(UndoStep).where(UndoStep.user_id == turn.user.id, UndoStep.at >= turn.at - KEPT_FOR)
    return turn.db.exec(mine.order_by(col(UndoStep.id).desc()).limit(1)).first()
