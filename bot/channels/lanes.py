"""Keeping each sender's messages in order, while no sender waits for another."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Lanes:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def of(self, sender: Hashable) -> asyncio.Lock:
        """Return the sender's lock. Tasks get it in the order in which they ask for it."""
        return self._locks.setdefault(sender, asyncio.Lock())
