"""A time limit for a whole network call.

An HTTP client's own timeout is for each read, so a server that sends a byte now and then never meets it.
"""

import asyncio
import threading
from collections.abc import Coroutine
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

_starting = threading.Lock()


class Deadline:
    """It runs an asynchronous client's calls for synchronous code, since only those can be cancelled."""

    def __init__(self, seconds: float) -> None:
        with _starting:
            self._loop = _shared_loop()
        self._end = self._loop.time() + seconds

    @property
    def has_passed(self) -> bool:
        return self._loop.time() >= self._end

    def wait(self, call: Coroutine[Any, Any, T]) -> T:
        """Return the call's result. At the deadline, cancel the call and raise `TimeoutError`."""
        if (left := self._end - self._loop.time()) <= 0:
            call.close()
            raise TimeoutError
        result = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return result.result(left)
        finally:
            result.cancel()

    def clean_up(self, call: Coroutine[Any, Any, object]) -> None:
        """Start a call that closes something, even after the deadline, and do not wait for it."""
        asyncio.run_coroutine_threadsafe(call, self._loop)


@cache
def _shared_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="network", daemon=True).start()
    return loop
