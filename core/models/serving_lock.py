"""A lock that lets serving and training take turns, where there is memory for only one of them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ServingLock:
    """A readers-writer lock: any number of model calls may run at once, but none during a pause."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._on_waiting: Callable[[], None] | None = None  # This is set only during a pause.
        self._calls = 0

    @contextmanager
    def call(self) -> Iterator[None]:
        """Hold this for one model call. It first waits for any pause to end."""
        with self._changed:
            if self._on_waiting:
                self._on_waiting()
            self._changed.wait_for(lambda: not self._on_waiting)
            self._calls += 1
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    @contextmanager
    def paused(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        """Wait for the running calls to end, and hold up new ones. Each of those runs `on_waiting`."""
        with self._changed:
            self._on_waiting = on_waiting
            self._changed.wait_for(lambda: not self._calls)
        try:
            yield
        finally:
            with self._changed:
                self._on_waiting = None
                self._changed.notify_all()
