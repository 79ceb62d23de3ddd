"""The latest actions of each user, and taking one back."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, col, delete, or_, select

from core.actions.changes import Change, ChangedSinceError, revert
from core.language.i18n import tr
from core.language.text import clip, clip_label
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn
from core.store.tables import NOT_EXPORTED, Keyboard, UserRow

KEPT = 200  # For each user.
KEPT_FOR = 30 * DAY
LONGEST_SUMMARY = 600  # Characters
BY_UNDO = "/undo"  # The origin of a step that an undo made. To take that back is to redo.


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


def take_back(turn: Turn, step: UndoStep) -> list[Change]:
    """Revert a step and delete it. Return the changes that this makes.

    To remove a row that it added would take later changes to that row along, so that is refused.
    """
    added = {row for change in step.changes if change["before"] is None for row in _rows([change])}
    later = select(UndoStep.changes).where(
        UndoStep.user_id == turn.user.id, UndoStep.id > step.id, UndoStep.origin != BY_UNDO
    )
    if added and any(not added.isdisjoint(_rows(changes)) for changes in turn.db.exec(later)):
        raise ChangedSinceError
    made = revert(turn, [Change(**change) for change in step.changes])
    turn.db.delete(step)
    return made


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
    newest = select(UndoStep.id).where(mine).order_by(col(UndoStep.id).desc()).limit(KEPT)
    stale = or_(col(UndoStep.id).not_in(newest), col(UndoStep.at) < turn.at - KEPT_FOR)
    turn.db.exec(delete(UndoStep).where(mine, stale).execution_options(synchronize_session=False))
    return step


def extend(step: UndoStep, summary: str, changes: Sequence[Change]) -> UndoStep:
    """Add later changes to a step."""
    step.summary = clip(f"{step.summary}; {summary}", LONGEST_SUMMARY)
    step.changes = [*step.changes, *(change.model_dump() for change in changes)]
    return step


def button(step: UndoStep, *, named: bool = False) -> tuple[str, str]:
    """It is `named` under a message that does not say what was done."""
    label = tr("↩ Undo: {what}", what=clip_label(step.summary, 40)) if named else tr("↩ Undo")
    return label, f"/undo #{step.id}"


def forget(turn: Turn, target: Target, gone: Collection[str], kept: Collection[str]) -> None:
    """Delete the steps that would bring the thing back. `gone` and `kept` are rows, such as "task#7"."""
    for step in turn.all(UndoStep):
        rows = _rows(step.changes)
        values = [[change["before"], change["after"]] for change in step.changes]
        holds_it = not rows.issubset(kept) and target.found_in([step.summary, values, step.buttons])
        if holds_it or not rows.isdisjoint(gone):
            turn.db.delete(step)


def latest(turn: Turn, *, undone: bool) -> UndoStep | None:
    """Return the last step that an undo made, or the last other one."""
    mine = select(UndoStep).where(UndoStep.user_id == turn.user.id, UndoStep.at >= turn.at - KEPT_FOR)
    wanted = mine.where(UndoStep.origin == BY_UNDO if undone else UndoStep.origin != BY_UNDO)
    return turn.db.exec(wanted.order_by(col(UndoStep.id).desc()).limit(1)).first()


def _rows(changes: Sequence[dict[str, Any]]) -> set[str]:
    return {f"{change['table']}#{'/'.join(map(str, key))}" for change in changes for key in change["keys"]}
