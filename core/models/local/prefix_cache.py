"""The attention caches of recent prompts. On a CPU, reading a prompt again is most of a call's work."""

from pathlib import Path
from typing import NamedTuple

from core.models import memory
from core.models.local.network import Cache

# Bytes. The least holds about 2,500 tokens of SmolLM3-3B, or 1,000 of SmolLM2-1.7B.
BUDGET = min(max(400e6, memory.total() / 20), 800e6)


class _Entry(NamedTuple):
    adapter: Path | None
    tokens: list[int]
    cache: Cache


class PrefixCache:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []  # The least recently used comes first.

    def longest(self, adapter: Path | None, tokens: list[int]) -> tuple[int, Cache | None]:
        """Return how many of the first tokens are cached, and a cache that starts with them. Fork it."""
        known = [(_shared(one.tokens, tokens), one.cache) for one in self._entries if one.adapter == adapter]
        return max(known, key=lambda pair: pair[0], default=(0, None))

    def keep(self, adapter: Path | None, tokens: list[int], cache: Cache) -> None:
        """Store a cache. It replaces entries that start alike, so one kind of prompt evicts no other kind."""
        if not cache.can_rewind:
            return
        self._entries = [
            one
            for one in self._entries
            if one.adapter != adapter or 4 * _shared(one.tokens, tokens) < len(one.tokens)
        ]
        self._entries.append(_Entry(adapter, tokens, cache))
        while len(self._entries) > 1 and sum(one.cache.nbytes for one in self._entries) > BUDGET:
            del self._entries[0]

    def clear(self) -> None:
        self._entries = []

    def drop(self, adapter: Path | None) -> None:
        self._entries = [one for one in self._entries if one.adapter != adapter]


def _shared(one: list[int], other: list[int]) -> int:
    """Return the length of the common prefix."""
    for index, (first, second) in enumerate(zip(one, other, strict=False)):
        if first != second:
            return index
    return min(len(one), len(other))
