"""The replies that are being written. They are not stored: only the finished one goes to the outbox."""

import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from core.events import Event

log = logging.getLogger(__name__)


class Draft(NamedTuple):
    id: int  # Positive, and the same for every draft of one reply, also after a restart.
    text: str  # It has passed the guards.


class Drafts:
    def __init__(self) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._by_user: dict[int, Draft] = {}

    def of(self, user: int) -> Draft | None:
        return self._by_user.get(user)

    @contextmanager
    def answering(self, event: Event) -> Iterator[Callable[[str], None]]:
        """Yields the function that shows a draft. End it before the reply is stored, so none comes after."""

        def show(text: str) -> None:
            self._by_user[event.user] = Draft(zlib.crc32(event.id.encode()) % 2**30 + 1, text)
            try:
                self.on_change()
            except Exception:
                log.exception("Could not show a draft.")

        try:
            yield show
        finally:
            self._by_user.pop(event.user, None)
