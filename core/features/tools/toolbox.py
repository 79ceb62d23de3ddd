"""The operator's tools: finding one, and checking a call. The connector in `bot` speaks to their servers."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from core.actions.paging import first_lines
from core.errors import InputError, first_line
from core.language.i18n import tr
from core.language.text import clip
from core.store import Store

LISTED = 40  # Tools

Arguments = dict[str, Any]


class ToolError(InputError):
    """A tool could not be reached, or it failed. Its text holds no secret."""


class Tool(NamedTuple):
    server: str
    name: str
    description: str
    parameters: dict[str, Any]  # A JSON schema.
    read_only: bool  # The operator says so. The server's own claim does not count.
    shared: bool  # Every user may use it, and not only the owner.

    @property
    def full_name(self) -> str:
        return f"{self.server}.{self.name}"

    @property
    def signature(self) -> str:
        required = self.parameters.get("required", [])
        names = [name if name in required else f"{name}?" for name in self.parameters.get("properties", {})]
        return f"{self.name}({', '.join(names)}): {clip(self.description, 160)}"

    def checked(self, given: Arguments) -> Arguments:
        """Return each argument in the type that the tool wants, or raise an `InputError`."""
        from jsonschema.exceptions import best_match

        properties = self.parameters.get("properties", {})
        validator = _validator(self.parameters)
        arguments = {
            name: _typed(value, validator.evolve(schema=properties.get(name, {})))
            for name, value in given.items()
        }
        unknown = next((f"{name}?" for name in arguments if name not in properties), None)
        if error := unknown or best_match(validator.iter_errors(arguments)):
            text = tr("Those arguments do not fit ({problem}). The tool is: {tool}")
            raise InputError(text.format(problem=first_line(Exception(error)), tool=self.signature))
        return arguments


class Toolbox(Protocol):
    def tools(self) -> list[Tool]:
        """Return those of the servers that answer. It may be slow."""

    def call(self, tool: Tool, arguments: Arguments) -> str:
        """Return the result as text. It may be slow, and every failure is a `ToolError`."""


class Connections(Protocol):
    """What this feature needs of a conversation's services."""

    @property
    def store(self) -> Store: ...

    @property
    def toolbox(self) -> Toolbox | None: ...

    @property
    def is_owner(self) -> Callable[[int], bool]: ...


def usable(services: Connections, user: int) -> list[Tool]:
    """Return the tools that this user may call."""
    tools = services.toolbox.tools() if services.toolbox else []
    return [tool for tool in tools if tool.shared or services.is_owner(user)]


def find(tools: Sequence[Tool], name: str) -> Tool:
    """Return the tool of this name, with or without its server's. The error lists the others."""
    found = [tool for tool in tools if tool.full_name == name] or [
        tool for tool in tools if tool.name == name
    ]
    if not found:
        raise InputError(listing(tools, tr("I found no such tool. These I have:")))
    return found[0]


def listing(tools: Sequence[Tool], heading: str) -> str:
    if not tools:
        return tr("No tool is connected for you. The operator can add some with TACT_MCP.")
    lines = [f"{'•' if tool.read_only else '✋'} {tool.signature}" for tool in tools]
    how = tr("Ask in your own words, or send /tool NAME key=value. One with ✋ runs only after your tap.")
    return "\n".join([heading, first_lines(lines, LISTED), how])


def spelled(tool: str, arguments: Arguments) -> str:
    """Write a call in full, and as /tool takes it, since the user agrees to what they see."""
    pairs = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return " ".join([tool, *pairs])


def _typed(value: Any, validator: Any) -> Any:
    if isinstance(value, str) and not validator.is_valid(value):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _validator(schema: Any) -> Any:
    """Give it an empty registry, so that a schema cannot have another one fetched."""
    from jsonschema import Draft202012Validator  # Few users have tools.
    from referencing import Registry

    return Draft202012Validator(schema, registry=Registry())
