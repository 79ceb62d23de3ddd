"""Who gets the model next. One user's long list of messages must not keep the others waiting."""

import threading
from collections.abc import Callable, Sequence
from itertools import count

from core.events import Brief, Publish, Slow

NUDGE_EVERY = 4  # An answer goes before an unasked nudge, but not more than three times in a row.


class WorkQueue:
    """A user is served by one worker at a time, so their events keep their order."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns = count(1)
        self._served: dict[int, int] = {}  # The turn at which each user was last served.
        self._busy: set[int] = set()
        self._nudges: dict[int, None] = {}  # The users whose moment is worth a model call.

    def propose(self, user: int) -> None:
        with self._lock:
            self._nudges[user] = None

    def take(
        self, backlog: Callable[[], Sequence[Slow]], *, has_model: bool = True
    ) -> tuple[int, Slow | None] | None:
        """Return the user who was served longest ago, with their oldest event, or with None for a nudge."""
        with self._lock:
            events = {event.user: event for event in reversed(backlog()) if event.user not in self._busy}
            nudges = [user for user in self._nudges if user not in self._busy and user not in events]
            if not has_model:
                events = {user: event for user, event in events.items() if isinstance(event, Brief | Publish)}
                nudges = []
            if not events and not nudges:
                return None
            turn = next(self._turns)
            nudge_is_next = nudges and (not events or turn % NUDGE_EVERY == 0)
            among = nudges if nudge_is_next else reversed(events)
            user = min(among, key=lambda one: self._served.get(one, 0))
            self._served[user] = turn
            self._busy.add(user)
            self._nudges.pop(user, None)
            return user, events.get(user)

    def release(self, user: int) -> None:
        with self._lock:
            self._busy.discard(user)
