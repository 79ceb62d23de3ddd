"""What the assistant needs of the operator's tools. The connector in `bot` speaks to their servers."""

from typing import Any, NamedTuple, Protocol

from core.errors import InputError


class ToolError(InputError):
    """A tool could not be reached, or it failed. Its text holds no secret."""


class Tool(NamedTuple):
    server: str
    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.
    read_only: bool  # The operator says so. The server's own claim does not count.
    shared: bool  # Every user may use it, and not only the owner.


class Toolbox(Protocol):
    def tools(self) -> list[Tool]:
        """Those of the servers that answer. It may be slow."""

    def call(self, tool: Tool, arguments: dict[str, Any]) -> str:
        """Return the result as text. It may be slow, and every failure is a `ToolError`."""
