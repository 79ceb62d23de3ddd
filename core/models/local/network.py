"""What the engine needs of a network, whether torch runs it or ONNX Runtime does."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# Tokens of context. On a CPU, reading the shortest takes half a minute or more.
SHORTEST_CONTEXT, LONGEST_CONTEXT = 4096, 32768
READ_AT_ONCE = 128  # Tokens, on a CPU. More are read no faster, and add 0.3 GB or more to the peak.

Logits = NDArray[np.float32]


class Cache(Protocol):
    """The attention's keys and values for the tokens that have been read."""

    @property
    def nbytes(self) -> int: ...

    @property
    def can_rewind(self) -> bool:
        """A sliding window or a recurrent state cannot be wound back."""

    def rewind(self, count: int) -> None:
        """Drop the last tokens."""

    def fork(self, length: int, rows: int = 1) -> "Cache":
        """Return a cache of the first tokens, which can grow without changing this one."""


class Network(Protocol):
    context_length: int
    read_at_once: int  # Tokens
    holds_memory: bool  # Whether its weights take main memory that the system cannot take back.

    def load_adapter(self, folder: Path) -> None:
        """Replace the adapter. One is in memory at a time: reading one costs far less than a nudge does."""

    def running(self, *, adapted: bool) -> AbstractContextManager[None]:
        """Every read is inside this."""

    def read(self, rows: list[list[int]], cache: Cache | None, wanted: int = 1) -> tuple[Logits, Cache]:
        """Add tokens to the cache. Return it, and for each row the logits after its last `wanted` tokens."""
