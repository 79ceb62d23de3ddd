"""/undo and /redo."""

from typing import ClassVar

from sqlmodel import col, select

from core.actions import Ack, Action, Effect, Outcomes, Show, limits, runner, undo
from core.actions.changes import ChangedSinceError
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.undo import BY_UNDO, KEPT_FOR, UndoStep
from core.errors import InputError
from core.language.i18n import mark, tr
from core.store import Turn
from core.store.tables import Message
from core.userdata.parts import LIMITS


class Undo(Request):
    """Take back the last change. With redo, take back the last undo."""

    effect = Effect.UNDOABLE  # It makes a step too, so nothing is lost by it.
    label: ClassVar[str] = "undo"
    title: ClassVar[str] = mark("Take back the last action")

    redo: bool = False
    step: Hidden[str | None] = None  # Its id. The latest, if there is none.

    def actions(self, scene: Scene) -> list[Action]:
        # A model's call may wait for a tap, and by then another step may be the latest.
        latest = undo.latest(scene.turn, undone=self.redo) if scene.by_model else None
        return [self.with_(step=str(latest.id)) if latest else self]

    def run(self, turn: Turn) -> Outcomes:
        step = undo.latest(turn, undone=self.redo) if self.step is None else turn.owned(UndoStep, self.step)
        if step is None and self.step is None:
            raise InputError(
                tr("There is nothing to redo.") if self.redo else tr("There is nothing to undo.")
            )
        if step is None or step.at < turn.at - KEPT_FOR:
            raise InputError(tr("That is undone already, or too old to undo."))
        summary, buttons, is_redo = step.summary, step.buttons, step.origin == BY_UNDO
        quoting = select(Message).where(
            Message.user_id == turn.user.id, Message.at == step.at, col(Message.outside)
        )
        outside = turn.db.exec(quoting).first() is not None  # Then the summary may hold outside text.
        if not step.changes:
            turn.db.delete(step)
            return Show(
                tr("What you had me forget is gone for good. Another /undo takes back the step before.")
            )
        try:
            with limits.within(turn, LIMITS):
                made = undo.take_back(turn, step)
        except ChangedSinceError:
            turn.db.delete(step)
            return Show(
                tr("I can't undo this, because it has changed since: “{what}”", what=summary), outside=outside
            )
        opposite = undo.keep(turn, summary, made, [])
        named = runner.rows(turn, made)
        if is_redo:
            shown = Show(
                tr("Redone: “{what}”", what=summary), [[undo.button(opposite)]], named=named, outside=outside
            )
            return [shown, Ack(buttons=[])]
        opposite.origin = BY_UNDO
        redo = tr("↪ Redo"), f"/undo #{opposite.id}"
        return [
            Show(tr("Undone: “{what}”", what=summary), [[redo]], named=named, outside=outside),
            Ack(buttons=buttons),
        ]
