"""What the agent loop needs of a model: to be given tools, and to call them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, runtime_checkable

from core.errors import SetUpError
from core.models import LanguageModel, Listener

# In OpenAI's form. An assistant's message may have "tool_calls", and each is answered by one of role "tool".
Transcript = list[dict[str, Any]]


class TooLongError(SetUpError):
    """The prompt was refused for its length. If `context_length` has fallen since, a shorter one may pass."""

    def __init__(self, text: str, limit: int | None = None) -> None:
        super().__init__(text, comes_and_goes=True)
        self.limit = limit  # In tokens, if the server names it.


class Schema(NamedTuple):
    """A tool, as a model is shown it."""

    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.


class Call(NamedTuple):
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it.


class Step(NamedTuple):
    """One answer of a model."""

    # It goes back to the model unchanged, since some servers sign their calls. Its "content" is the text
    # for the user, free of reasoning.
    message: dict[str, Any]
    cut_off: bool = False

    @property
    def text(self) -> str:
        return self.message.get("content") or ""

    @property
    def calls(self) -> list[Call]:
        calls = self.message.get("tool_calls") or []
        return [Call(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in calls]


@runtime_checkable
class ToolCaller(LanguageModel, Protocol):
    def is_small(self) -> bool:
        """Say whether it is too small to be trusted with many tools, or with changes."""

    def context_length(self) -> int:
        """Return the most tokens that a prompt and its answer may have."""

    def act(
        self,
        chat: Transcript,
        tools: Sequence[Schema],
        listener: Listener,
        *,
        max_tokens: int,
        seed: int,
        adapter: Path | None,
    ) -> Step:
        """Return calls, or words. The listener is told of the words as they grow."""


def is_capable(model: LanguageModel) -> bool:
    return isinstance(model, ToolCaller) and not model.is_small()
