"""The attention caches of recent prompts. On a CPU, reading a prompt again is most of a call's work."""

import copy
from pathlib import Path
from typing import Any, NamedTuple

from transformers import DynamicLayer

from core.models import memory

# Bytes. The least holds about 2,700 tokens of SmolLM3-3B, or 1,000 of SmolLM2-1.7B.
BUDGET = min(max(400e6, memory.total() / 20), 800e6)


class _Entry(NamedTuple):
    adapter: Path | None
    tokens: list[int]
    cache: Any


class PrefixCache:
    def __init__(self) -> None:
        self._entries: list[_Entry] = []  # The least recently used comes first.

    def longest(self, adapter: Path | None, tokens: list[int]) -> tuple[int, Any]:
        """Return how many of the first tokens are cached, and a cache of those for the caller to extend."""
        known = [(_shared(one.tokens, tokens), one) for one in self._entries if one.adapter == adapter]
        length, entry = max(known, key=lambda pair: pair[0], default=(0, None))
        if entry is None or not length:
            return 0, None
        cache = _view(entry.cache)
        cache.crop(length - len(entry.tokens))
        return length, cache

    def keep(self, adapter: Path | None, tokens: list[int], cache: Any) -> None:
        """Store a cache. It replaces entries that start alike, so one kind of prompt evicts no other kind."""
        if any(type(layer) is not DynamicLayer for layer in cache.layers):
            return  # A sliding window or a recurrent state cannot be wound back.
        self._entries = [
            one
            for one in self._entries
            if one.adapter != adapter or 4 * _shared(one.tokens, tokens) < len(one.tokens)
        ]
        self._entries.append(_Entry(adapter, tokens, _view(cache)))
        while len(self._entries) > 1 and sum(_size(one.cache) for one in self._entries) > BUDGET:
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


def _view(cache: Any) -> Any:
    """A layer grows by making new tensors, so a copy can share the old ones."""
    view = copy.copy(cache)
    view.layers = [copy.copy(layer) for layer in cache.layers]
    return view


def _size(cache: Any) -> int:
    return sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)
