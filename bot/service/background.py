"""Slow work that recurs, done in a thread so that it delays no tick."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta

log = logging.getLogger(__name__)

# It asks the outside world, and returns what is left to do with the answer.
Fetch = Callable[[], Callable[[], None] | None]


class Recurring:
    def __init__(self, every: timedelta, prompt: float = 1, last: datetime | None = None) -> None:
        """A fetch that took over `prompt` seconds last time is not waited for."""
        self._every = every
        self._prompt = prompt
        self._last = last
        self._was_prompt = True
        self._thread = threading.Thread()

    def start_if_due(self, fetch: Fetch, now: datetime, patience: float) -> None:
        """With `patience`, in multiples of the prompt time, a virtual clock does not outrun it."""
        if (self._last and self._last <= now < self._last + self._every) or self._thread.is_alive():
            return
        wait, fetched = patience * self._prompt * self._was_prompt, threading.Event()
        self._last, self._was_prompt = now, False
        self._thread = threading.Thread(target=self._run, args=[fetch, fetched], name="source", daemon=True)
        self._thread.start()
        if wait and fetched.wait(wait):
            self._thread.join()

    def _run(self, fetch: Fetch, fetched: threading.Event) -> None:
        started = time.monotonic()
        try:
            rest = fetch()
            self._was_prompt = time.monotonic() - started < self._prompt
            fetched.set()
            if rest:
                rest()
        except Exception:
            log.exception("Could not take in what a source says.")
        finally:
            fetched.set()
