"""Actions that wait for a server or a model, and so cannot run inside a turn."""

from abc import abstractmethod
from typing import Any

from core.actions import runner
from core.actions.base import Action, Effect, Offer, Outcomes, Show
from core.errors import TactError
from core.events import Event, Fetch
from core.store import Store, Turn
from core.store.tables import Message


class SlowAction(Action):
    """The agent loop calls `fetch` itself. A command or a tap leaves that to the backlog."""

    @abstractmethod
    def fetch(self, event: Event, services: Any) -> Show | Offer | Action:
        """Return the result or the action that stores it, or raise a `TactError`.

        Each action types `services` by what it needs of `core.conversation.services`.
        """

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
        result = action.fetch(event, services)
    except TactError as error:
        result = Show(str(error))
    with store.turn(event.user, event.at) as turn:
        if not turn.claim(event) and only_reads:
            return []
        if isinstance(result, Action):
            runner.run(turn, [result])
        else:
            runner.send(turn, result)
        return turn.outgoing
