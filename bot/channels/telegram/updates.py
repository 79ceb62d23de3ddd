"""Telegram's updates, as the JSON in which they come.

python-telegram-bot parses a batch as a whole, so one that it cannot parse would hold up all the others.
"""

import asyncio
import warnings
from contextlib import suppress
from typing import Any

from telegram import Bot, Chat, Update

Raw = dict[str, Any]

KINDS = [Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY]
# Characters. Telegram's apps cut a text of over 4,096 into pieces, at a break in the piece's second half.
SHORTEST_PIECE = 2048

warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")


async def fetch(bot: Bot, offset: int | None, seconds: int, slack: int) -> list[Raw]:
    """Make a long poll, which confirms the updates before `offset`."""
    arguments = {"offset": offset, "timeout": seconds, "allowed_updates": KINDS}
    async with asyncio.timeout(seconds + slack):
        batch: list[Raw] = await bot.do_api_request("getUpdates", arguments, read_timeout=None)
    return batch


def private_sender(update: Raw) -> int | None:
    """None for a group, a channel, and a kind of update that we did not ask for."""
    for kind in KINDS:
        with suppress(LookupError, TypeError, ValueError):
            message = update[kind]["message"] if kind == Update.CALLBACK_QUERY else update[kind]
            if message["chat"]["type"] == Chat.PRIVATE:
                return int(update[kind]["from"]["id"])
    return None


def group_of(update: Raw) -> str | None:
    """Return a key that the pieces of an album, or of a long text, share. Recordings are heard one by one."""
    match update:
        case {"message": {"media_group_id": album} as message} if "audio" not in message:
            return f"{private_sender(update)}/{album}"
        case {"message": {"text": str()} as message}:
            return f"{private_sender(update)}/text/{'forward_origin' in message}"
    return None


def may_go_on(update: Raw) -> bool:
    """Say whether a further piece may follow."""
    match update:
        case {"message": {"text": str(text)}}:
            return len(text) >= SHORTEST_PIECE
    return group_of(update) is not None
