"""/tools, /tool and /watch: the operator's MCP servers."""

import json
import re
import shlex
from contextlib import suppress
from datetime import timedelta
from typing import Any

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.tools.actions import CallTool, ListTools
from core.features.tools.toolbox import Arguments
from core.features.tools.watches import ALL, ShowWatches, StartWatch, StopWatching, WishToWatch
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.language.times.durations import duration


def _call(line: CommandLine) -> Action:
    return CallTool(**_parsed(line.argument)) if line.argument else ListTools()


def _parsed(call: str) -> dict[str, Any]:
    name, *rest = call.split(maxsplit=1) or [""]
    return {"tool": name, "arguments": _arguments("".join(rest))}


def _arguments(text: str) -> Arguments:
    """Read a JSON object, or pairs such as query="tax return" limit=3. The schema gives their types later."""
    with suppress(ValueError, RecursionError):
        if text.startswith("{"):
            return dict(json.loads(text))
        return dict(word.split("=", 1) for word in shlex.split(re.sub("[“”„]", '"', text)))
    raise InputError(tr('Give its arguments as in: /tool search query="tax return" limit=3'))


def _watch(line: CommandLine) -> Action:
    verb, rest = first_word(line.argument)
    if verb in ("", "off"):
        return StopWatching(which=rest or ALL) if verb else ShowWatches()
    call, every, often = line.argument.rpartition(" every ")
    span = duration(often) or duration(f"1 {often}") if every else None
    if span is None:
        return StartWatch(**_parsed(line.argument))
    return StartWatch(**_parsed(call), minutes=span // timedelta(minutes=1))


FEATURE = Feature(
    # A model is offered the others only where tools are connected: see `conversation.tools.connected`.
    actions=[WishToWatch],
    reasons={"tool": mark("watched tools, watches")},
    commands=(
        Command("tools", lambda line: ListTools()),
        Command("tool", _call),
        Command("watch", _watch, mark("Have a connected tool watched")),
    ),
)
