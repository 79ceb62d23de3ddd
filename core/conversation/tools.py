"""The actions of the registry and the operator's MCP tools, as a model calls them."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema

from core.actions import Action, Effect
from core.actions.requests import Request
from core.actions.scene import Scene
from core.conversation.registry import ACTIONS
from core.errors import InputError
from core.features.tools import toolbox
from core.features.tools.actions import AgreedCall, CallTool, ListTools
from core.features.tools.watches import ShowWatches, StartWatch, StopWatching
from core.language.meanings import Closeness
from core.language.text import clip, flatten
from core.models.calling import Schema
from core.models.output import estimate_tokens

LONGEST_NAME = 64  # Characters. OpenAI takes no more.
LONGEST_DESCRIPTION = 1000


class Tool(NamedTuple):
    schema: Schema
    effect: Effect
    make: Callable[[dict[str, Any]], Action]

    @property
    def tokens(self) -> int:
        return estimate_tokens(json.dumps(self.schema))

    def actions(self, arguments: str, scene: Scene) -> list[Action]:
        """Turn a call's JSON into the steps to run. An `InputError` tells the model what to mend."""
        try:
            action = self.make(self._arguments(arguments))
        except ValidationError as error:
            problems = (
                f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()
            )
            raise InputError("; ".join(problems)) from None
        if steps := action.actions(scene) if isinstance(action, Request) else [action]:
            return steps
        raise InputError("Nothing that is stored fits these arguments. Look it up first.")

    def _arguments(self, text: str) -> dict[str, Any]:
        try:
            given = json.loads(text or "{}").items()
        except (ValueError, AttributeError, RecursionError):
            raise InputError("The arguments are not a JSON object.") from None
        known = self.schema.parameters.get("properties", {})
        if unknown := [name for name, _ in given if name not in known]:
            raise InputError(f"Unknown arguments: {', '.join(unknown)}. It takes: {', '.join(known)}.")
        typed = {name: _typed(value, known[name]) for name, value in given}
        return {name: value for name, value in typed.items() if value is not None}


@cache
def own() -> list[Tool]:
    """Return a tool for each action that has an effect."""
    return [_of(action) for action in ACTIONS if action.effect]


def connected(services: toolbox.Connections, user: int) -> list[Tool]:
    """Return the tools of the MCP servers that this user may call, and those for watching them."""
    if services.toolbox is None:
        return []
    theirs = {
        re.sub(r"[^\w-]", "_", f"{tool.server}__{tool.name}", flags=re.ASCII)[-LONGEST_NAME:]: tool
        for tool in toolbox.usable(services, user)
    }
    readers = {name: tool for name, tool in theirs.items() if tool.read_only}
    return [
        *(_calling(name, tool) for name, tool in theirs.items()),
        *([_watching(readers)] if readers else []),
        _of(ListTools),
        _of(ShowWatches),
        _of(StopWatching),
    ]


def _of(action: type[Action]) -> Tool:
    assert action.effect
    return Tool(_schema(action), action.effect, action.model_validate)


def _calling(name: str, tool: toolbox.Tool) -> Tool:
    action = CallTool if tool.read_only else AgreedCall
    return _of(action)._replace(
        schema=Schema(name, clip(tool.description, LONGEST_DESCRIPTION), tool.parameters),
        make=lambda arguments: action(tool=tool.full_name, arguments=tool.checked(arguments)),
    )


def _watching(readers: dict[str, toolbox.Tool]) -> Tool:
    """Offer a watch on these tools, by the names that a model knows. A mistake is found at once."""

    def make(given: dict[str, Any]) -> Action:
        watch = StartWatch.model_validate(given)
        watch = watch.with_(tool=readers[watch.tool].full_name) if watch.tool in readers else watch
        tool, arguments = watch.resolved(list(readers.values()))
        return watch.with_(tool=tool.full_name, arguments=arguments)

    tool = _of(StartWatch)
    tool.schema.parameters["properties"]["tool"]["enum"] = list(readers)
    return tool._replace(make=make)


def fitting(tools: Sequence[Tool], text: str, closeness: Closeness, tokens: int) -> list[Tool]:
    """Return all the tools if they fit into so many tokens, or else those nearest to the text."""
    if sum(tool.tokens for tool in tools) <= tokens:
        return list(tools)

    def fit(tool: Tool) -> float:
        return closeness(text, f"{tool.schema.name.replace('_', ' ')}: {clip(tool.schema.description, 200)}")

    kept = []
    for tool in sorted(tools, key=fit, reverse=True):
        if tool.tokens <= tokens:
            kept.append(tool)
            tokens -= tool.tokens
    return kept


def _typed(value: Any, schema: Any) -> Any:
    """Give a value the type that its schema names. Llama 3 puts any value in a string, and numbers bare."""
    wanted = schema.get("type") if isinstance(schema, dict) else None
    if wanted == "string" and isinstance(value, int | float):
        return str(value)
    if wanted not in (None, "string") and isinstance(value, str):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                parsed = parse(value or "null")
                return [value] if wanted == "array" and not isinstance(parsed, list | None) else parsed
    return value


def without_ids(text: str) -> str:
    """Drop the ids in brackets, which only a tool call needs."""
    return re.sub(r"\s*\((?:[a-z]+#\d+,? ?)+\)", "", text)


class _Terse(GenerateJsonSchema):
    """Leaves out titles and defaults, which cost tokens and tell a model little."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])


def _schema(action: type[Action]) -> Schema:
    whole = action.model_json_schema(schema_generator=_Terse)
    parameters = {key: value for key, value in whole.items() if key not in ("title", "description")}
    return Schema(action.tool_name(), flatten(action.__doc__ or ""), parameters)
