"""python-telegram-bot's client, and what Telegram demands of a message."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.error import InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from bot.service.settings import Settings
from core.errors import TactError
from core.store.tables import Keyboard

T = TypeVar("T")

ASK_SECONDS = 30
TOKEN_REFUSED = "Telegram refused TELEGRAM_BOT_TOKEN. Copy the token again from @BotFather."
WEBHOOK_SET = "A webhook is set on this bot's token, so Tact gets no messages. `tact setup` can remove it."


def connect(settings: Settings) -> Bot:
    if settings.telegram_bot_token is None:
        raise TactError("TELEGRAM_BOT_TOKEN is not set. Run `tact setup`.")
    server = str(settings.telegram_api_url).rstrip("/")
    return Bot(
        settings.telegram_bot_token.get_secret_value(),
        base_url=f"{server}/bot",
        base_file_url=f"{server}/file/bot",
        request=HTTPXRequest(connection_pool_size=16, read_timeout=15, write_timeout=15, pool_timeout=15),
    )


async def ask(settings: Settings, call: Callable[[Bot], Awaitable[T]]) -> T:
    """One call, for the command line. Any failure is a `TactError`."""
    try:
        async with asyncio.timeout(ASK_SECONDS), connect(settings) as bot:
            return await call(bot)
    except InvalidToken:
        raise TactError(TOKEN_REFUSED) from None
    except (TelegramError, TimeoutError):
        raise TactError(
            f"No Bot API answers at {settings.telegram_api_url.host}. Check the network and TELEGRAM_API_URL."
        ) from None


def asked_wait(error: Exception) -> float | None:
    """The seconds that Telegram tells us to wait, if it does."""
    asked = error.retry_after if isinstance(error, RetryAfter) else None
    return asked.total_seconds() if isinstance(asked, timedelta) else asked


def markup(buttons: Keyboard) -> InlineKeyboardMarkup | None:
    rows = [[InlineKeyboardButton(label, callback_data=command) for label, command in row] for row in buttons]
    return InlineKeyboardMarkup(rows) if rows else None
