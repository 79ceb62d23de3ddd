"""Serving and training in turns, where there is memory for only one of them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Loan:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._wanted: Callable[[], None] | None = None  # Set while the memory is lent.
        self._calls = 0

    @contextmanager
    def call(self) -> Iterator[None]:
        with self._changed:
            if self._wanted:
                self._wanted()
            self._changed.wait_for(lambda: not self._wanted)
            self._calls += 1
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    @contextmanager
    def out(self, wanted: Callable[[], None]) -> Iterator[None]:
        """It begins when the calls that are under way have ended."""
        with self._changed:
            self._wanted = wanted
            self._changed.wait_for(lambda: not self._calls)
        try:
            yield
        finally:
            with self._changed:
                self._wanted = None
                self._changed.notify_all()
