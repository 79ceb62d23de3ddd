"""Running the actions of one message: they are stored, confirmed and undone together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from core.actions import changes, undo, waiting
from core.actions.base import Ack, Action, Ask, Done, Finished, Offer, Outcome, Show, listed
from core.actions.undo import UndoStep
from core.i18n import tr
from core.store import Turn
from core.store.tables import Message

# Closes a feature's records of something that the user is done with, and returns their names.
Finisher = Callable[[Turn, Finished], list[str]]

MOST_NAMED = 20


class Result(NamedTuple):
    ack: Ack | None  # For a tap.
    step: UndoStep | None


def run(
    turn: Turn, actions: Sequence[Action], finishers: Sequence[Finisher] = (), *, tapped: bool = False
) -> Result:
    with changes.recording(turn) as changed:
        outcomes = [outcome for action in actions for outcome in listed(action.run(turn))]
        done = [one for one in outcomes if isinstance(one, Done)]
        named = _rows(turn, changed)
        finished = [one.finished for one in done if one.finished]
        also = [name for subject in finished for finish in finishers for name in finish(turn, subject)]
    closed_too = [tr("Closed too: {names}", names="; ".join(also))] if also else []
    step = _keep(turn, done, closed_too, changed)

    acks = [one for one in outcomes if isinstance(one, Ack)]
    on_tap = next((one.on_tap for one in done if one.on_tap and tapped), None)
    confirmed = [one for one in done if not one.silent]
    sent = []
    if on_tap and on_tap.notice and not closed_too:  # What else was closed deserves a message that stays.
        acks.append(_with_undo(on_tap, step))
    elif confirmed:
        if on_tap:
            acks.append(Ack(buttons=on_tap.buttons))
        text = "\n".join([*(one.text for one in confirmed), *closed_too])
        sent.append(turn.say(text, [row for one in confirmed for row in one.buttons]))
        sent[0].named = named
    sent += filter(None, (_send(turn, outcome) for outcome in outcomes))
    if step and sent:
        sent[0].buttons = [*sent[0].buttons, [undo.button(step, named=not confirmed)]]
    return Result(acks[-1] if acks else None, step)


def _rows(turn: Turn, changed: list[changes.Change]) -> list[str]:
    """Those that a confirmation is about, so that "it" in the next message can point to them."""
    turn.db.flush()
    rows = (f"{change.table}#{key[0]}" for change in changed for key in change.keys[:MOST_NAMED])
    return list(dict.fromkeys(rows))[:MOST_NAMED]


def _keep(turn: Turn, done: list[Done], notes: list[str], changed: list[changes.Change]) -> UndoStep | None:
    """The step that an Undo button takes back, if there is one."""
    if any(one.final for one in done):
        undo.keep(turn, "", [], [])
        return None
    if not (done and changed):
        return None
    summary = "; ".join([*(one.summary or one.text for one in done), *notes])
    earlier = next((one.on_tap.earlier_buttons for one in done if one.on_tap), None)
    return undo.keep(turn, summary, changed, earlier or [])


def _with_undo(ack: Ack, step: UndoStep | None) -> Ack:
    if step is None or ack.earlier_buttons is None:
        return ack
    return Ack(ack.notice, [*(ack.buttons or []), [undo.button(step, named=True)]])


def _send(turn: Turn, outcome: Outcome) -> Message | None:
    match outcome:
        case Ask():
            return waiting.ask(turn, outcome)
        case Offer():
            return waiting.offer(turn, outcome)
        case Show():
            message = turn.say(outcome.text, outcome.buttons)
            message.chart, message.export = outcome.chart, outcome.export
            message.named = list(outcome.named)
            return message
    return None
