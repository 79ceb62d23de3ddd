"""A message as Discord wants it."""

import asyncio
import io
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import discord

from bot.channels.discord.markdown import escape as escape
from bot.channels.splitting import pieces
from bot.service import charts
from bot.service.delivery import Document, UndeliveredError
from core.conversation.drafts import Draft
from core.store.tables import Keyboard, Message, in_rows

MAX_TEXT = 2000
MAX_ROWS = MAX_IN_A_ROW = 5
MAX_LABEL = 80
CURSOR = " _…_"  # It ends a draft. No other message of ours has markup that is not escaped.

FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)


@dataclass(frozen=True)
class DiscordSender:
    """A draft is a message that is edited as it grows, and deleted once the reply is there."""

    client: discord.Client
    _drafts: dict[int, discord.Message] = field(default_factory=dict)

    async def send(self, message: Message, address: int, document: Document | None = None) -> None:
        try:
            await self._send(message, await self.client.create_dm(discord.Object(address)), document)
        except discord.Forbidden as error:
            raise UndeliveredError("blocked", error.text) from None
        except discord.HTTPException as error:
            cause = f"error {error.status}"
            if error.status >= 500:
                raise UndeliveredError("perhaps sent", cause) from None
            raise UndeliveredError("not sent" if error.status in (401, 429) else "refused", cause) from None
        except FAILURES as error:
            unsent = isinstance(error, aiohttp.ClientConnectorError)
            raise UndeliveredError("not sent" if unsent else "perhaps sent", type(error).__name__) from None

    async def show_typing(self, address: int) -> None:
        with suppress(*FAILURES):
            await (await self.client.create_dm(discord.Object(address))).typing()

    async def show_draft(self, draft: Draft, address: int) -> None:
        text = next(pieces(draft.text, MAX_TEXT - len(CURSOR), escape)) + CURSOR
        try:
            if shown := self._drafts.get(address):
                await shown.edit(content=text, suppress=True)
            else:
                chat = await self.client.create_dm(discord.Object(address))
                self._drafts[address] = await chat.send(text, suppress_embeds=True, silent=True)
        except FAILURES as error:
            raise UndeliveredError("not sent", type(error).__name__) from None

    async def drop_draft(self, address: int) -> None:
        """They are looked for, since one may have arrived without our hearing of it."""
        self._drafts.pop(address, None)
        with suppress(*FAILURES):
            chat = await self.client.create_dm(discord.Object(address))
            await self.delete_old_drafts([message async for message in chat.history(limit=10)])

    async def delete_old_drafts(self, messages: list[discord.Message]) -> None:
        for message in messages:
            is_draft = message.author.bot and message.content.endswith(CURSOR)
            if is_draft and message not in self._drafts.values():
                with suppress(*FAILURES):
                    await message.delete()

    async def _send(self, message: Message, chat: discord.DMChannel, document: Document | None) -> None:
        texts = list(pieces(message.text, MAX_TEXT, escape))
        last: dict[str, Any] = {"view": view(message.buttons)}
        if message.chart:
            picture = await asyncio.to_thread(charts.draw, message.chart)
            last["file"] = discord.File(io.BytesIO(picture), "stats.png")
        if document:
            last["file"] = discord.File(io.BytesIO(document.data), document.name)
        for number, text in enumerate(texts, start=1):
            # Discord drops a second message with the same nonce, so a retry doubles nothing.
            nonce = f"{message.id}/{number}/{message.at:%H%M%S}"
            extras = last if number == len(texts) else {}
            await chat.send(text, nonce=nonce, suppress_embeds=True, silent=message.silent, **extras)


def view(buttons: Keyboard) -> discord.ui.View | None:
    """Each button's id is its command, so it works after any restart."""
    if not buttons:
        return None
    if len(buttons) > MAX_ROWS:
        buttons = in_rows([button for row in buttons for button in row], MAX_IN_A_ROW)
    made = discord.ui.View(timeout=None)
    for number, row in enumerate(buttons):
        for label, command in row:
            made.add_item(discord.ui.Button(label=label[:MAX_LABEL], custom_id=command, row=number))
    made.stop()  # Or discord.py would keep it in memory, to call it back.
    return made
