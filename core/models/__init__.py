"""What the assistant needs of a model. The back ends beside this file import their libraries when used."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Chat = list[dict[str, str]]  # Each message has a "role" and a "content".
Quantize = Literal["auto", "int8", "nf4", "none"]
Vector = NDArray[np.float32]
# It is given the whole words of an answer so far, and says whether it wants more.
Listener = Callable[[str], bool]

# Without a `date_string`, Llama 3's template says that today is a day in 2024. A prompt that needs the date
# gives the user's own, and one that changed here would spoil the prefix cache.
TEMPLATE_OPTIONS = {
    "enable_thinking": False,
    "date_string": "unknown, unless it is stated below",
    "tools_in_user_message": False,  # Or Llama 3 is ordered to answer every message by a call.
}


def log_softmax(logits: Vector) -> Vector:
    shifted: Vector = logits - logits.max(-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(-1, keepdims=True))
    return shifted


def with_system_in_user(chat: Chat) -> Chat:
    """For a model without a system role: its first user message starts with the system's."""
    match chat:
        case [{"role": "system", "content": system}, {"role": "user", "content": user}, *rest]:
            return [{"role": "user", "content": f"{system}\n\n{user}"}, *rest]
        case [{"role": "system", "content": system}, *rest]:
            return [{"role": "user", "content": system}, *rest]
    return chat


class Counter(Protocol):
    def count_tokens(self, chat: Chat) -> int: ...


class LanguageModel(Counter, Protocol):
    """Every failure is a `ModelError`. An adapter is the folder of a LoRA adapter for this model."""

    @property
    def name(self) -> str: ...

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        """Return how likely each option is as the answer, or all zeros if the model gave none of them."""

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        """Return `count` answers, free of reasoning and of cut-off sentences. Some may be empty."""

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        """Return one answer as `write` does. If it can, the model tells the listener as the answer grows."""


@runtime_checkable
class Warmable(Protocol):
    """A model that answers sooner if it has read the start of the prompt before."""

    @property
    def is_loaded(self) -> bool: ...

    def warm(self, chat: Chat, *, adapter: Path | None) -> None: ...


@runtime_checkable
class Offloadable(Protocol):
    """A model whose memory can be freed for a while, so that training has room."""

    def offloaded(self, on_waiting: Callable[[], None]) -> AbstractContextManager[None]:
        """Free the model's memory during this block. A call to the model runs `on_waiting`, then waits."""

    def sweep(self) -> None:
        """Drop the cached prompts, and the adapters whose files have been deleted."""


class Meter(Protocol):
    """It is told of each call to a model server."""

    def before_call(self) -> None:
        """It raises a `ModelError` if no call may be made."""

    def after_call(self, tokens: int) -> None: ...

    def after_failure(self, error: Exception) -> None: ...


class Transcriber(Protocol):
    def transcribe(self, audio: bytes, language: str | None) -> str:
        """Without a language, it is detected."""


class Embedder(Protocol):
    def embed(self, text: str) -> Vector:
        """Return a vector of length 1."""
