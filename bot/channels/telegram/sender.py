"""A message as Telegram wants it: plain text, so that no character can be taken for markup."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import httpx
from telegram import Bot, LinkPreviewOptions
from telegram.constants import ChatAction, MessageLimit
from telegram.error import BadRequest, Forbidden, InvalidToken, RetryAfter, TelegramError

from bot.channels.splitting import pieces
from bot.channels.telegram import api
from bot.service import charts
from bot.service.delivery import Document, UndeliveredError
from core.conversation.drafts import Draft
from core.store.tables import Message

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class TelegramSender:
    bot: Bot

    async def send(self, message: Message, address: int, document: Document | None = None) -> None:
        try:
            await self._send(message, address, document)
        except Forbidden as error:
            raise UndeliveredError("blocked", str(error)) from None
        except BadRequest as error:
            raise UndeliveredError("refused", str(error)) from None
        except TelegramError as error:
            unsent = isinstance(error, RetryAfter | InvalidToken) or isinstance(error.__cause__, _NEVER_LEFT)
            raise UndeliveredError(
                "not sent" if unsent else "perhaps sent", str(error), api.asked_wait(error)
            ) from None

    async def show_typing(self, address: int) -> None:
        with suppress(TelegramError):
            await self.bot.send_chat_action(address, ChatAction.TYPING, read_timeout=2)

    async def show_draft(self, draft: Draft, address: int) -> None:
        try:
            text = next(pieces(draft.text, MessageLimit.MAX_TEXT_LENGTH.value))
            await self.bot.send_message_draft(address, draft.id, text)
        except TelegramError as error:
            raise UndeliveredError("not sent", str(error), api.asked_wait(error)) from None

    async def drop_draft(self, address: int) -> None:
        """Telegram does so itself, at our next message or after 30 seconds."""

    async def _send(self, message: Message, chat: int, document: Document | None) -> None:
        if document:
            await self.bot.send_document(
                chat, document.data, message.text, filename=document.name, write_timeout=120
            )
            return
        buttons = api.markup(message.buttons)
        if message.chart:
            picture = await asyncio.to_thread(charts.draw, message.chart)
            if len(list(pieces(message.text, MessageLimit.CAPTION_LENGTH.value))) == 1:
                await self.bot.send_photo(chat, picture, caption=message.text, reply_markup=buttons)
                return
            await self.bot.send_photo(chat, picture)
        *leading, last = pieces(message.text, MessageLimit.MAX_TEXT_LENGTH.value)
        send = partial(
            self.bot.send_message,
            chat,
            link_preview_options=LinkPreviewOptions(is_disabled=True),
            disable_notification=message.silent or None,
        )
        for piece in leading:
            await send(piece)
        await send(last, reply_markup=buttons)
