"""/undo and /redo."""

from core.actions import Ack, Action, Outcomes, Show, limits, undo
from core.actions.changes import ChangedSinceError
from core.actions.undo import BY_UNDO, KEPT_FOR, UndoStep
from core.errors import InputError
from core.language.i18n import tr
from core.store import Turn
from core.userdata.parts import LIMITS


class Undo(Action):
    """Take a step back. That makes a step too, so nothing is lost by it."""

    step: str | None = None  # Its id. The latest, if there is none.

    def run(self, turn: Turn) -> Outcomes:
        step = undo.latest(turn, undone=False) if self.step is None else turn.owned(UndoStep, self.step)
        if step is None and self.step is None:
            raise InputError(tr("There is nothing to undo."))
        if step is None or step.at < turn.at - KEPT_FOR:
            raise InputError(tr("That is undone already, or too old to undo."))
        summary, buttons, is_redo = step.summary, step.buttons, step.origin == BY_UNDO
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
            return Show(tr("I can't undo this, because it has changed since: “{what}”", what=summary))
        opposite = undo.keep(turn, summary, made, [])
        if is_redo:
            return [Show(tr("Redone: “{what}”", what=summary), [[undo.button(opposite)]]), Ack(buttons=[])]
        opposite.origin = BY_UNDO
        redo = tr("↪ Redo"), f"/undo #{opposite.id}"
        return [Show(tr("Undone: “{what}”", what=summary), [[redo]]), Ack(buttons=buttons)]


class Redo(Action):
    """Take back the latest undo."""

    def run(self, turn: Turn) -> Outcomes:
        step = undo.latest(turn, undone=True)
        if step is None:
            raise InputError(tr("There is nothing to redo."))
        return Undo(step=str(step.id)).run(turn)
