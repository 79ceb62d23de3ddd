"""Running the actions of one message: they are stored, confirmed and undone together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from core.actions import changes, undo, waiting
from core.actions.base import Ack, Action, Ask, Done, Finished, Offer, Outcome, Show, listed
from core.actions.undo import UndoStep
from core.language.i18n import tr
from core.store import Turn
from core.store.tables import Message, in_rows

# Closes a feature's records of something that the user is done with, and returns their names.
Finisher = Callable[[Turn, Finished], list[str]]

MOST_NAMED = 20


class Result(NamedTuple):
    ack: Ack | None  # For a tap.
    step: UndoStep | None


class Performed(NamedTuple):
    """What came of some actions. Nothing has been sent yet."""

    outcomes: list[Outcome]
    changed: list[changes.Change]
    named: list[str]  # The rows that a confirmation is about.
    closed_too: list[str]  # A line on what other features have closed, if anything.

    @property
    def done(self) -> list[Done]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, Done)]


def perform(turn: Turn, actions: Sequence[Action], finishers: Sequence[Finisher]) -> Performed:
    """Run the actions, and note what they change."""
    with changes.recording(turn) as changed:
        outcomes = [outcome for action in actions for outcome in listed(action.run(turn))]
        named = rows(turn, changed)
        finished = [
            outcome.finished for outcome in outcomes if isinstance(outcome, Done) and outcome.finished
        ]
        also = [name for subject in finished for finish in finishers for name in finish(turn, subject)]
    closed_too = [tr("Closed too: {names}", names="; ".join(also))] if also else []
    return Performed(outcomes, changed, named, closed_too)


def tried(turn: Turn, actions: Sequence[Action], finishers: Sequence[Finisher]) -> list[Outcome]:
    """Return what would come of the actions, and change nothing."""
    with rolled_back(turn):
        return perform(turn, actions, finishers).outcomes


@contextmanager
def rolled_back(turn: Turn) -> Iterator[None]:
    said, deferred, savepoint = len(turn.outgoing), len(turn.deferred), turn.db.begin_nested()
    try:
        yield
    finally:
        savepoint.rollback()
        del turn.outgoing[said:], turn.deferred[deferred:]


def run(
    turn: Turn,
    actions: Sequence[Action],
    finishers: Sequence[Finisher] = (),
    *,
    tapped: bool = False,
) -> Result:
    """Perform the actions as one undo step, and send what they have to say."""
    performed = perform(turn, actions, finishers)
    outcomes, _, named, closed_too = performed
    done, step = performed.done, keep(turn, performed)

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
        sent[0].named, sent[0].outside = named, any(outcome.outside for outcome in confirmed)
    sent += filter(None, (send(turn, outcome) for outcome in outcomes))
    if step and sent:
        sent[0].buttons = [*sent[0].buttons, [undo.button(step, named=not confirmed)]]
    return Result(acks[-1] if acks else None, step)


def rows(turn: Turn, changed: list[changes.Change]) -> list[str]:
    """Those that a confirmation is about, so that "it" in the next message can point to them."""
    turn.db.flush()
    rows = (f"{change.table}#{key[0]}" for change in changed for key in change.keys[:MOST_NAMED])
    return list(dict.fromkeys(rows))[:MOST_NAMED]


def keep(turn: Turn, performed: Performed, earlier: UndoStep | None = None) -> UndoStep | None:
    """Store the step that an Undo button takes back, or add to an earlier one of the same message."""
    done = performed.done
    if any(outcome.final for outcome in done):
        undo.keep(turn, "", [], [])
        return None
    if not (done and performed.changed):
        return earlier
    summary = "; ".join([*(outcome.summary or outcome.text for outcome in done), *performed.closed_too])
    if earlier:
        return undo.extend(earlier, summary, performed.changed)
    buttons = next((outcome.on_tap.earlier_buttons for outcome in done if outcome.on_tap), None)
    return undo.keep(turn, summary, performed.changed, buttons or [])


def _with_undo(ack: Ack, step: UndoStep | None) -> Ack:
    if step is None or ack.earlier_buttons is None:
        return ack
    return Ack(ack.notice, [*(ack.buttons or []), [undo.button(step, named=True)]])


def send(turn: Turn, outcome: Outcome) -> Message | None:
    """Send a question, an offer or something to look at."""
    match outcome:
        case Ask():
            return waiting.ask(turn, outcome)
        case Offer():
            return waiting.offer(turn, outcome)
        case Show():
            message = turn.say(outcome.text, outcome.buttons)
            message.chart, message.export = outcome.chart, outcome.export
            message.named, message.outside = list(outcome.named), outcome.outside
            message.buttons = [*message.buttons, *in_rows(waiting.attach(message, outcome.offers), 1)]
            return message
    return None
