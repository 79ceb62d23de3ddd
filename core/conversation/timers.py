"""Starting the features' timed work, such as a routine, by way of the backlog."""

from datetime import datetime

from core.conversation.registry import PARTS
from core.conversation.services import Services
from core.events import Due
from core.models.calling import is_capable
from core.profile import FOREVER


class Timers:
    def __init__(self, services: Services) -> None:
        self._services = services
        # For each user, their version in the store and the stretch of time in which nothing is due.
        self._idle: dict[int, tuple[int, datetime, datetime]] = {}

    def start_due(self, event: Due) -> bool:
        """Return whether any work was started."""
        store = self._services.store
        version, since, until = self._idle.get(event.user, (-1, event.at, FOREVER))
        if version == store.versions[event.user] and since <= event.at < until:
            return False
        features = [
            part for part in PARTS if is_capable(self._services.model) or not part.needs_capable_model
        ]
        with store.turn(event.user, event.at) as turn:
            if turn.handled(event):
                return False
            turn.event_id = event.id
            until = min(filter(None, [feature.start_due(turn) for feature in features]), default=FOREVER)
            if turn.deferred:
                turn.claim(event)
        self._idle[event.user] = store.versions[event.user], event.at, until
        return bool(turn.deferred)
