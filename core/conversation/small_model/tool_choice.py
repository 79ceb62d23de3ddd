"""Which tool a message calls for. The model sees the user's own words, and never what a tool has returned."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from core import prompts
from core.errors import InputError, first_line
from core.features.tools.toolbox import Tool
from core.language import words
from core.language.i18n import tr
from core.language.meanings import Closeness
from core.language.text import clip
from core.models import LanguageModel

CLOSE = 0.3  # The cosine from which a tool is shown to the model. Most messages cost no call.
NAMED = 0.15  # It is added if the message has a word of the tool's name, or its server's.
SHOWN = 3
MAX_TOKENS = 120


class Call(NamedTuple):
    tool: Tool
    arguments: dict[str, Any]


def nearest(text: str, tools: Sequence[Tool], closeness: Closeness) -> list[Tool]:
    def fit(tool: Tool) -> float:
        name = re.sub(r"[_.-]", " ", tool.name)
        named = not set(words.distinctive(f"{tool.server} {name}")).isdisjoint(words.stems(text))
        return closeness(text, f"{name}: {clip(tool.description, 200)}") + NAMED * named

    ranked = sorted(tools, key=fit, reverse=True)
    return [one for one in ranked[:SHOWN] if fit(one) >= CLOSE]


def choose(model: LanguageModel, text: str, tools: Sequence[Tool], now: datetime, budget: int) -> Call | None:
    """None unless the model names one of these tools."""
    given = {"tools": list(map(signature, tools)), "text": text, "now": now}
    prompt = prompts.build("tool", model, budget, given, {})
    (answer,) = model.write(prompt, count=1, max_tokens=MAX_TOKENS, seed=0, adapter=None)
    with suppress(ValueError, TypeError, KeyError, StopIteration):
        call = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
        tool = next(one for one in tools if one.name == call["tool"])
        known = tool.parameters.get("properties", {})
        arguments = dict(call.get("arguments") or {})
        return Call(
            tool, {name: value for name, value in arguments.items() if name in known and value is not None}
        )
    return None


def checked(call: Call) -> Call:
    """With each argument in the type that the tool wants."""
    from jsonschema.exceptions import best_match

    properties = call.tool.parameters.get("properties", {})
    arguments = {name: _typed(value, properties.get(name, {})) for name, value in call.arguments.items()}
    validator = _validator(call.tool.parameters)
    problem = next((f"{name}?" for name in arguments if name not in properties), None)
    if error := problem or best_match(validator.iter_errors(arguments)):
        text = tr("Those arguments do not fit ({problem}). The tool is: {tool}")
        raise InputError(text.format(problem=first_line(Exception(error)), tool=signature(call.tool)))
    return Call(call.tool, arguments)


def signature(tool: Tool) -> str:
    required = tool.parameters.get("required", [])
    names = [name if name in required else f"{name}?" for name in tool.parameters.get("properties", {})]
    return f"{tool.name}({', '.join(names)}): {clip(tool.description, 160)}"


def _typed(value: Any, schema: Any) -> Any:
    if isinstance(value, str) and not _validator(schema).is_valid(value):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _validator(schema: Any) -> Any:
    """With an empty registry, a schema cannot have another one fetched."""
    from jsonschema import Draft202012Validator  # Few users have tools.
    from referencing import Registry

    return Draft202012Validator(schema, registry=Registry())
