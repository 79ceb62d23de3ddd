"""What the assistant needs of a model. The back ends beside this file import their libraries when used."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Chat = list[dict[str, str]]  # Each message has a "role" and a "content".
Vector = NDArray[np.float32]


class Counter(Protocol):
    def count_tokens(self, chat: Chat) -> int: ...


class LanguageModel(Counter, Protocol):
    """Every failure is a `ModelError`. An adapter is the folder of a LoRA adapter for this model."""

    @property
    def name(self) -> str: ...

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        """How likely each option is as the answer. All zeros if the model gave none of them."""

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        """`count` answers, free of reasoning and of cut-off sentences. Some may be empty."""


@runtime_checkable
class Resident(Protocol):
    """A model whose weights and adapters take up memory that we have a say over."""

    def lent(self, wanted: Callable[[], None]) -> AbstractContextManager[None]:
        """Its memory is free while this lasts. Calls wait, and each calls `wanted`."""

    def sweep(self) -> None:
        """Let go of adapters that have been deleted, and of what it keeps of prompts."""


class Embedder(Protocol):
    def embed(self, text: str) -> Vector:
        """A vector of length 1."""
