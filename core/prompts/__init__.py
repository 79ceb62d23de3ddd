"""Prompts: one Jinja template a file, each rendering a whole chat within a token cap."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from core import credentials
from core.models import Chat, Counter

SPEAK, SILENCE = "Yes", "No"  # The answers to verdict.jinja.

Memories = Mapping[str, Sequence[object]]

LONGEST_VALUE = 2048  # Characters
SHORTEST_VALUE = 16

_ROLE = re.compile(r"^<\|(system|user|assistant)\|>\n", re.MULTILINE)
_PARTS_OF_DAY = (
    (5, "night"),
    (12, "morning"),
    (14, "midday"),
    (18, "afternoon"),
    (22, "evening"),
    (24, "night"),
)


def part_of_day(local: datetime) -> str:
    return next(name for end, name in _PARTS_OF_DAY if local.hour < end)


def build(template: str, model: Counter, cap: int, facts: Mapping[str, Any], memories: Memories) -> Chat:
    """Each of `memories` has its most useful item first, and loses its last ones to fit `cap`.

    If the facts alone do not fit, the longest of them are cut short.
    """
    kept = {name: list(items) for name, items in memories.items()}
    clip = LONGEST_VALUE
    while True:
        chat = turns(template, {**facts, **kept, "clip": clip})
        if model.count_tokens(chat) <= cap or clip <= SHORTEST_VALUE:
            return chat
        if longest := max(kept.values(), key=lambda items: len(str(items)) if items else 0, default=None):
            longest.pop()
        else:
            clip = clip * 3 // 4


def turns(template: str, facts: Mapping[str, Any]) -> Chat:
    """Render a template that is a chat, however long that comes out."""
    _, *parts = _ROLE.split(text(template, facts))
    return alternate(list(zip(parts[::2], parts[1::2], strict=True)))


def text(template: str, facts: Mapping[str, Any]) -> str:
    """Render a template that is one message."""
    return _templates.get_template(f"{template}.jinja").render({"clip": LONGEST_VALUE, **facts})


def alternate(turns: list[tuple[str, str]]) -> Chat:
    """Join turns of one role. Many chat templates refuse two turns in a row from one side."""
    chat: Chat = []
    for role, content in turns:
        if chat and chat[-1]["role"] == role:
            chat[-1]["content"] += "\n" + content.strip()
        else:
            chat.append({"role": role, "content": content.strip()})
    return chat


@pass_context
def _as_text(context: Context, value: object) -> str:
    """Keep a value on its line and free of credentials. It opens no turn, in our markup or a model's."""
    text = " ".join(credentials.redact(str(value)).split()).replace("<|", "< |")
    return text if len(text) <= context["clip"] else text[: context["clip"]] + "…"


_templates = Environment(
    loader=PackageLoader("core", "prompts"),
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_templates.filters["part_of_day"] = part_of_day
