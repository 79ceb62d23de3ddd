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


def album_of(update: Raw) -> str | None:
    """Return the album that the update is part of. Recordings are heard one by one, even in an album."""
    match update:
        case {"message": {"media_group_id": album} as message} if "audio" not in message:
            return f"{private_sender(update)}/{album}"
    return None
