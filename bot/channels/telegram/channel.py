"""Polling Telegram for the users' messages and taps.

python-telegram-bot's own Updater confirms updates to Telegram while they still sit in a queue in
memory, where a crash would lose them. This loop confirms an update only once it is in the database.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from telegram import CallbackQuery, Chat, Message, MessageEntity, Update
from telegram.constants import CallbackQueryLimit
from telegram.error import Conflict, InvalidToken, TelegramError

from bot.channels.access import Access, sent_at
from bot.channels.telegram import api
from bot.channels.telegram.sender import TelegramSender
from bot.service.delivery import OutboxWorker, back_off, cancelled
from bot.service.health import POLLING_LIMIT
from bot.service.runtime import Runtime
from core import i18n
from core.actions import Ack
from core.errors import TactError, first_line
from core.events import MAX_AUDIO, Input
from core.understanding.commands import MENU
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

CHANNEL = "telegram"
POLLING = "polling of Telegram"
POLL_SECONDS = 25
POLL_SLACK = 10  # A poll that is this many seconds overdue has hung, and is made anew.


class TelegramChannel:
    def __init__(self, runtime: Runtime, clock: Clock) -> None:
        self._runtime = runtime
        self._clock = clock
        settings = runtime.settings
        self._bot = api.connect(settings)
        self._access = Access(runtime.store, CHANNEL, settings.telegram_allowed_users, settings.timezone)
        self._editing = asyncio.Lock()

    async def serve(self) -> None:
        """Until cancelled. Only a token that is refused at start-up ends it."""
        self._runtime.health.expect(POLLING, POLLING_LIMIT)
        try:
            await _persist(self._bot.initialize, fatal=InvalidToken)
        except InvalidToken:
            raise TactError(api.TOKEN_REFUSED) from None
        self._announce()
        outbox_worker = OutboxWorker(CHANNEL, TelegramSender(self._bot), self._runtime, self._clock)
        self._runtime.start(self._clock, self._access.allows, outbox_worker.wake)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(outbox_worker.run())
                tasks.create_task(self._prepare())
                await self._poll(tasks)
        finally:
            await self._bot.shutdown()

    def _announce(self) -> None:
        log.info("Tact is running as @%s.", self._bot.username)
        if code := self._access.pairing_code:  # For the owner's eyes, so not through the log.
            link = f"https://t.me/{self._bot.username}?start={code}"
            print(f"Pairing code: {code}\nSend it to the bot, or open {link}", flush=True)

    async def _prepare(self) -> None:
        try:
            for language in i18n.LANGUAGES:
                menu = [(name, i18n.catalogue(language).get(text, text)) for name, text in MENU.items()]
                await self._bot.set_my_commands(menu, language_code=None if language == "en" else language)
        except TelegramError as error:
            log.warning("Could not set the command menu (%s). Commands work without it.", error)

    async def _poll(self, tasks: asyncio.TaskGroup) -> None:
        offset: int | None = None

        async def fetch_and_store() -> None:
            nonlocal offset
            async with asyncio.timeout(POLL_SECONDS + POLL_SLACK):
                updates = await self._bot.get_updates(
                    offset, timeout=POLL_SECONDS, allowed_updates=[Update.MESSAGE, Update.CALLBACK_QUERY]
                )
            offset = None  # That call confirmed all before it, and after an idle week ids start anywhere.
            for update in updates:
                event = await asyncio.to_thread(self._read, update)
                if event and update.message:
                    event = event.model_copy(update={"audio": await _audio(update.message)})
                ack = await asyncio.to_thread(self._runtime.receive, event) if event else None
                if event and update.callback_query:
                    tasks.create_task(self._acknowledge(update.callback_query, ack))
                offset = update.update_id + 1
            self._runtime.health.beat(POLLING)

        while not cancelled():
            await _persist(fetch_and_store)
        raise asyncio.CancelledError

    def _read(self, update: Update) -> Input | None:
        """None for anything but an allowed user in their private chat."""
        sender, chat = update.effective_user, update.effective_chat
        message, tap = update.message, update.callback_query
        if sender is None or chat is None or chat.type != Chat.PRIVATE or not (message or tap):
            return None
        now = self._clock.now()
        text, quoted = _words(message) if message else ("", None)
        if tap:
            text = tap.data or ""
        if message and not text and not message.effective_attachment:
            return None  # A notice, such as "message pinned".
        entered = self._access.enter(sender.id, text, now, sender.language_code)
        if entered is None:
            return None
        user, text = entered
        return Input(
            user=user.id,
            id=f"{CHANNEL}/{self._bot.id}/{sender.id}/{update.update_id}",
            at=sent_at(message.date, now) if message else now,
            text=text,
            tapped=tap is not None,
            forwarded=bool(message and (message.forward_origin or _is_all_quotation(message))),
            quoted=quoted,
            locale=sender.language_code,
        )

    async def _acknowledge(self, tap: CallbackQuery, ack: Ack | None) -> None:
        """The tap is stored by now, so it is no matter if Telegram refuses a late answer or an idle edit."""

        async def answer() -> None:
            with suppress(TelegramError):
                await tap.answer(
                    ack.notice[: CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH] if ack else None
                )

        async def redraw() -> None:
            if ack and ack.buttons is not None and tap.message:
                async with self._editing:  # In the order of the taps.
                    with suppress(TelegramError):
                        await self._bot.edit_message_reply_markup(
                            tap.message.chat.id, tap.message.message_id, reply_markup=api.markup(ack.buttons)
                        )

        await asyncio.gather(answer(), redraw())


def _words(message: Message) -> tuple[str, str | None]:
    """The sender's own text, and what they quote or reply to."""
    text, quotations = message.text or message.caption or "", _quotations(message)
    if quotations and not message.forward_origin and not _is_all_quotation(message):
        for quotation in quotations:
            text = text.replace(quotation, " ", 1)
        return text.strip(), "\n".join(quotations)
    if message.quote:  # They replied to a part of a message.
        return text, message.quote.text
    replied = message.reply_to_message
    return text, (replied.text or replied.caption) if replied else None


def _quotations(message: Message) -> list[str]:
    kinds: list[str | None] = [MessageEntity.BLOCKQUOTE, MessageEntity.EXPANDABLE_BLOCKQUOTE]
    return [*message.parse_entities(kinds).values(), *message.parse_caption_entities(kinds).values()]


def _is_all_quotation(message: Message) -> bool:
    quoted = "".join(_quotations(message))
    return bool(quoted) and quoted.split() == (message.text or message.caption or "").split()


async def _audio(message: Message) -> bytes | None:
    recording = message.voice or message.audio
    if recording is None:
        return None
    with suppress(TelegramError, TimeoutError):
        async with asyncio.timeout(POLL_SLACK):
            if (recording.file_size or 0) <= MAX_AUDIO:
                return bytes(await (await recording.get_file()).download_as_bytearray())
    return b""


async def _persist(call: Callable[[], Awaitable[None]], fatal: type[Exception] | None = None) -> None:
    for failures in count(1):
        try:
            await call()
            return
        except Exception as error:
            if fatal and isinstance(error, fatal):
                raise
            wait = api.asked_wait(error) or back_off(failures)
            log.warning("%s Trying again in %.0f s.", _explain(error), wait)
            await asyncio.sleep(wait)


def _explain(error: Exception) -> str:
    match error:
        case InvalidToken():
            return api.TOKEN_REFUSED
        case Conflict():
            return "Another program is using this bot's token, by polling or by webhook. Stop it."
        case TelegramError() | TimeoutError():
            return f"No answer from Telegram ({str(error) or 'timed out'})."
        case _:
            return f"Could not take in a message ({first_line(error)}). Check the disk."
