"""The words of a Telegram message as plain text, with the address of each link written out."""

from collections.abc import Sequence
from typing import Any

from telegram import Checklist, Message, MessageEntity

from core.language.text import with_address

_QUOTATIONS = (MessageEntity.BLOCKQUOTE, MessageEntity.EXPANDABLE_BLOCKQUOTE, "pullquote")
# The fields of a rich message's parts that hold words, in the order in which they are shown.
_FIELDS = (
    "summary",
    "text",
    "alternative_text",
    "expression",
    "blocks",
    "items",
    "cells",
    "buttons",
    "caption",
    "credit",
)


def of(message: Message) -> str:
    """Return its text, its caption, its checklist or its rich content. Empty if it has no words."""
    if message.checklist:
        return _checklist(message.checklist)
    return _lines(_blocks(message)) or _with_addresses(*_body(message))


def quotations(message: Message) -> list[str]:
    """Return the parts of `of(message)` that are set as quotations."""
    if blocks := _blocks(message):
        return [_rich(block) for block in blocks if block.get("type") in _QUOTATIONS]
    text, entities = _body(message)
    quoting = (entity for entity in entities if entity.type in _QUOTATIONS)
    return [_with_addresses(text, entities, entity.offset, entity.length) for entity in quoting]


def replied_to(message: Message) -> str:
    """Return the message that it replies to, or the part of it that was picked."""
    replied, part = message.reply_to_message, message.quote
    if part is None:
        return of(replied) if replied else ""
    # Telegram strips the links from the part, so they are taken from the whole.
    text, entities = _body(replied) if replied else ("", ())
    length = len(_units(part.text)) // 2
    if _with_addresses(text, (), part.position, length) == part.text:
        return _with_addresses(text, entities, part.position, length)
    return _with_addresses(part.text, part.entities or ())


def _body(message: Message) -> tuple[str, Sequence[MessageEntity]]:
    return message.text or message.caption or "", message.entities or message.caption_entities


def _with_addresses(
    text: str, entities: Sequence[MessageEntity], start: int = 0, length: int | None = None
) -> str:
    """Write out the links in a stretch of the text. Telegram counts in UTF-16 units."""
    units = _units(text)
    end = len(units) // 2 if length is None else start + length

    def between(first: int, last: int) -> str:
        return units[2 * first : 2 * last].decode("utf-16-le", errors="replace")

    written = ""
    for entity in sorted(entities, key=lambda entity: entity.offset):
        first, last = max(entity.offset, start), min(entity.offset + entity.length, end)
        if entity.url and first < last:
            written += between(start, first) + with_address(between(first, last), entity.url)
            start = last
    return written + between(start, end)


def _units(text: str) -> bytes:
    return text.encode("utf-16-le")


def _checklist(checklist: Checklist) -> str:
    lines = [_with_addresses(checklist.title, checklist.title_entities)]
    for task in checklist.tasks:
        is_done = task.completion_date and task.completion_date.timestamp()  # An open one may have date 0.
        lines.append(f"{'✓' if is_done else '-'} {_with_addresses(task.text, task.text_entities)}")
    return "\n".join(lines)


def _blocks(message: Message) -> list[dict[str, Any]]:
    """Return the blocks of a rich message, which python-telegram-bot does not know and leaves as JSON."""
    return list(message.api_kwargs.get("rich_message", {}).get("blocks", []))


def _lines(parts: list[Any]) -> str:
    return "\n".join(filter(str.strip, map(_rich, parts)))


def _rich(part: Any) -> str:
    """Flatten a block or a piece of rich text. It goes by the fields, so a new type keeps its words."""
    if isinstance(part, list):
        return "".join(map(_rich, part))
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    text = _lines([_field(name, part[name]) for name in _FIELDS if name in part])
    if address := part.get("url") or part.get("email_address"):
        return with_address(text, address)
    label = "✓" if part.get("is_checked") else part.get("label")
    return f"{label} {text}" if label else text


def _field(name: str, value: Any) -> str:
    if name == "cells":
        return _lines([" | ".join(map(_rich, row)) for row in value])
    return _lines(value) if name in ("blocks", "items", "buttons") else _rich(value)
