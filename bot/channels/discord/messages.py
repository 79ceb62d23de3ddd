"""What a Discord message holds, in the terms of an `Input`."""

import asyncio
import re
from contextlib import suppress
from functools import partial

import discord

from bot.channels.discord import markdown, sender
from bot.channels.files import Attachment
from core.events import MAX_AUDIO

DOWNLOAD_SECONDS = 20
MAX_PASTE = 1_000_000  # Bytes

_QUOTATION = re.compile(r"^>>> (?P<rest>(?s:.+))|^> (?P<line>.+)", re.MULTILINE)


def words(message: discord.Message, typed: str) -> tuple[str, str | None, bool]:
    """The text, what it quotes or replies to, and whether all of it is someone else's."""
    if message.message_snapshots:
        return _text(message), None, True
    typed = markdown.with_plain_links(typed)
    if quotation := "\n".join(match["rest"] or match["line"] for match in _QUOTATION.finditer(typed)):
        own = _QUOTATION.sub("", typed).strip()
        return (own, quotation, False) if own else (quotation, None, True)
    replied = message.reference and message.reference.resolved
    return typed, _text(replied) if isinstance(replied, discord.Message) else None, False


def _text(message: discord.Message) -> str:
    """A forward has its text in a snapshot, and a message of ours has its markup escaped."""
    if message.message_snapshots:
        return markdown.with_plain_links(message.message_snapshots[0].content)
    return (markdown.unescape if message.author.bot else markdown.with_plain_links)(message.content)


def attachments(message: discord.Message) -> list[Attachment]:
    """A forward has them in a snapshot."""
    files = [one for part in message.message_snapshots for one in part.attachments] or message.attachments
    return [Attachment(one.filename, one.content_type, one.size, partial(_download, one)) for one in files]


async def audio(files: list[Attachment]) -> bytes | None:
    """Empty if it is too large, or cannot be fetched."""
    for file in files:
        if (file.media_type or "").startswith("audio/"):
            return await file.download() if (file.size or 0) <= MAX_AUDIO else b""
    return None


def documents(files: list[Attachment]) -> list[Attachment]:
    return [
        file
        for file in files
        if not (_is_paste(file) or (file.media_type or "").startswith(("audio/", "video/")))
    ]


async def pasted(files: list[Attachment]) -> str:
    """Return the text that Discord has made a file of, since it was too long for a message."""
    return "\n".join([(await file.download()).decode(errors="replace") for file in files if _is_paste(file)])


def _is_paste(file: Attachment) -> bool:
    return file.name == "message.txt" and (file.size or 0) <= MAX_PASTE


async def _download(file: discord.Attachment) -> bytes:
    with suppress(*sender.FAILURES):
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            return await file.read()
    return b""
