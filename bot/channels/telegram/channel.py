"""Polling Telegram for the users' messages and taps.

python-telegram-bot's own Updater confirms updates to Telegram while they still sit in a queue in
memory, where a crash would lose them. This loop confirms an update only once it is in the database.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from itertools import count
from typing import Any

from telegram import CallbackQuery, Update
from telegram.constants import CallbackQueryLimit
from telegram.error import Conflict, EndPointNotFound, InvalidToken, TelegramError

from bot.channels import files
from bot.channels.access import Access, sent_at
from bot.channels.setting_aside import setting_aside
from bot.channels.telegram import api, messages, updates
from bot.channels.telegram.sender import TelegramSender
from bot.service.delivery import OutboxWorker, back_off, cancelled
from bot.service.health import POLLING_LIMIT
from bot.service.runtime import Runtime
from core import i18n
from core.actions import Ack
from core.errors import StorageError, TactError, first_line
from core.events import Input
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
        self._last_album: dict[int, str] = {}  # By sender.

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
        stored: set[int] = set()  # The updates that are dealt with, and not yet confirmed.

        async def fetch_and_store() -> None:
            nonlocal offset
            batch = await updates.fetch(self._bot, offset, POLL_SECONDS, POLL_SLACK)
            offset = None  # That call confirmed all before it, and after an idle week ids start anywhere.
            # While the reader loads, a sentence waits, and with it the messages after it. A tap cannot wait.
            waiting = False
            for group in updates.grouped([one for one in batch if one["update_id"] not in stored]):
                if waiting and Update.CALLBACK_QUERY not in group[0]:
                    continue
                if await self._take(group, tasks):
                    stored.update(one["update_id"] for one in group)
                else:
                    waiting = True
            self._runtime.health.beat(POLLING)
            if waiting:
                await asyncio.to_thread(self._runtime.ready.wait, 1)
            elif batch:
                offset = batch[-1]["update_id"] + 1
                stored.clear()

        while not cancelled():
            await _persist(fetch_and_store)
        raise asyncio.CancelledError

    async def _take(self, group: list[updates.Raw], tasks: asyncio.TaskGroup) -> bool:
        """One update, or those of an album. False if it has to wait."""
        sender, now = updates.private_sender(group[0]), self._clock.now()
        if sender is None:
            return True
        event_id = f"{CHANNEL}/{self._bot.id}/{sender}/{group[0]['update_id']}"
        async with setting_aside(self._runtime, self._access, sender, event_id, now):
            parsed = [Update.de_json(one, self._bot) for one in group]
            event = await self._read(parsed, event_id, now)
            if event is None:
                return True
            if not self._runtime.can_read(event):
                return False
            ack = await asyncio.to_thread(self._runtime.receive, event)
            if tap := parsed[0].callback_query:
                tasks.create_task(self._acknowledge(tap, ack))
            elif (message := parsed[0].message) and message.media_group_id:
                self._last_album[sender] = message.media_group_id
        return True

    async def _read(self, group: list[Update], event_id: str, now: datetime) -> Input | None:
        """None for a stranger, and for what needs no answer."""
        sender, tap = group[0].effective_user, group[0].callback_query
        assert sender
        album = [message for one in group if (message := one.message or one.edited_message)]
        edited = group[0].edited_message is not None
        if edited and not messages.is_edit_of_words(album[0]):
            return None
        if album and not messages.needs_answer(album, self._last_album.get(sender.id)):
            return None
        fields: dict[str, Any] = {"text": tap.data or "", "tapped": True} if tap else messages.words(album)
        locale = sender.language_code
        entered = await asyncio.to_thread(self._access.enter, sender.id, fields["text"], now, locale)
        if entered is None:
            return None
        account, fields["text"] = entered
        fields |= {"user": account.id, "id": event_id, "at": now, "locale": locale, "edited": edited}
        if album:
            first = next((one for one in album if one.caption), album[0])
            person = self._runtime.store.user(account.person)
            fields |= {
                "at": sent_at(first.edit_date or first.date, now),
                "key": f"{CHANNEL}/{self._bot.id}/{sender.id}/{first.message_id}",
                "audio": await messages.audio(first),
                "calendar": await files.calendar_in(messages.documents(album), person, now),
                "place": messages.place(first),
            }
        return Input(**fields)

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
        case InvalidToken() | EndPointNotFound():  # The library calls a revoked token so in `updates.fetch`.
            return api.TOKEN_REFUSED
        case Conflict() if "webhook" in str(error):
            return api.WEBHOOK_SET
        case Conflict():
            return "Another program is polling with this bot's token. Stop it."
        case StorageError():
            return f"Could not take in a message. {error}"
        case TelegramError() | TimeoutError():
            return f"No answer from Telegram ({str(error) or 'timed out'})."
        case _:
            return f"Could not take in a message ({first_line(error)}). Check the database."
