"""Actions that wait for a server or a model, and so cannot run inside a turn."""

from abc import abstractmethod
from typing import Any

from core.actions import runner
from core.actions.base import Action, Effect, Outcomes, Show
from core.errors import TactError
from core.events import Event, Fetch
from core.store import Store, Turn
from core.store.tables import Message


class SlowAction(Action):
    """The agent loop calls `fetch` itself. A command or a tap leaves that to the backlog."""

    @abstractmethod
    def fetch(self, event: Event, services: Any) -> Show:
        """Return the result, or raise a `TactError`. Each action types `services` by what it needs."""

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(Fetch, action=self.dump())
        return []


def answer(store: Store, event: Fetch, services: object) -> list[Message]:
    """Fetch and send. What changes something is marked as done beforehand, so no crash doubles it."""
    action = Action.load(event.action)
    assert isinstance(action, SlowAction)
    only_reads = action.effect == Effect.READ
    with store.turn(event.user, event.at) as turn:
        if turn.handled(event) if only_reads else not turn.claim(event):
            return []
    try:
        shown = action.fetch(event, services)
    except TactError as error:
        shown = Show(str(error))
    with store.turn(event.user, event.at) as turn:
        if turn.claim(event) or not only_reads:
            runner.send(turn, shown)
        return turn.outgoing
