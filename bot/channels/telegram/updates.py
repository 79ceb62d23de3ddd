"""Telegram's updates, as the JSON in which they come.

python-telegram-bot parses a batch as a whole, so one that it cannot parse would hold up all the others.
"""

import asyncio
import warnings
from collections import defaultdict
from contextlib import suppress
from typing import Any

from telegram import Bot, Chat, Update

Raw = dict[str, Any]

KINDS = [Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY]
ALBUM_SECONDS = 1  # An album's messages come one by one, within about this time of each other.

warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")


async def fetch(bot: Bot, offset: int | None, seconds: int, slack: int) -> list[Raw]:
    """A long poll, which confirms the updates before `offset`. It waits for the rest of an album."""

    async def poll() -> list[Raw]:
        arguments = {"offset": offset, "timeout": seconds, "allowed_updates": KINDS}
        async with asyncio.timeout(seconds + slack):
            found: list[Raw] = await bot.do_api_request("getUpdates", arguments, read_timeout=None)
        return found

    batch, size = await poll(), 0
    while len(batch) > size and any(map(_album, batch[size:])):
        await asyncio.sleep(ALBUM_SECONDS)
        size, batch = len(batch), await poll()
    return batch


def grouped(batch: list[Raw]) -> list[list[Raw]]:
    """An album's updates together, and each other one by itself."""
    groups = defaultdict(list)
    for update in batch:
        groups[_album(update) or update["update_id"]].append(update)
    return list(groups.values())


def private_sender(update: Raw) -> int | None:
    """None for a group, a channel, and a kind of update that we did not ask for."""
    for kind in KINDS:
        with suppress(LookupError, TypeError, ValueError):
            message = update[kind]["message"] if kind == Update.CALLBACK_QUERY else update[kind]
            if message["chat"]["type"] == Chat.PRIVATE:
                return int(update[kind]["from"]["id"])
    return None


def _album(update: Raw) -> str | None:
    """Recordings are heard one by one, even in an album."""
    match update:
        case {"message": {"media_group_id": album} as message} if "audio" not in message:
            return f"{private_sender(update)}/{album}"
    return None
