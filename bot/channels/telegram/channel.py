"""Polling Telegram for the users' messages and taps.

python-telegram-bot's own Updater confirms updates to Telegram while they still sit in a queue in
memory, where a crash would lose them. This loop confirms an update only once it is in the database.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import count, takewhile
from typing import Any

from telegram import CallbackQuery, Update
from telegram.constants import CallbackQueryLimit
from telegram.error import Conflict, EndPointNotFound, InvalidToken, TelegramError

from bot.channels import files
from bot.channels.access import Access, sent_at
from bot.channels.lanes import Lanes
from bot.channels.setting_aside import setting_aside
from bot.channels.telegram import api, messages, updates
from bot.channels.telegram.sender import TelegramSender
from bot.service.delivery import OutboxWorker, back_off, cancelled
from bot.service.health import POLLING_LIMIT
from bot.service.runtime import Runtime
from core.actions import Ack
from core.conversation.registry import MENU
from core.errors import StorageError, TactError, first_line
from core.events import Input
from core.language import i18n
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

CHANNEL = "telegram"
POLLING = "polling of Telegram"
POLL_SECONDS = 25
POLL_SLACK = 10  # A poll that is this many seconds overdue has hung, and is made anew.
BUSY_POLL_SECONDS = 0.5  # While an update is unconfirmed, a poll returns at once, so polls are spaced.
CALL_SECONDS = 30  # For the whole of any other call.
ALBUM_SECONDS = 1  # An album's messages come one by one, within about this time of each other.


class TelegramChannel:
    def __init__(self, runtime: Runtime, clock: Clock) -> None:
        self._runtime = runtime
        self._clock = clock
        settings = runtime.settings
        self._bot = api.connect(settings)
        self._access = Access(runtime.store, CHANNEL, settings.telegram_allowed_users, settings.timezone)
        self._lanes, self._editing = Lanes(), Lanes()
        self._albums: dict[str | None, tuple[list[updates.Raw], asyncio.Task[None]]] = {}  # Still arriving.
        self._last_album: dict[int, str] = {}  # By sender.

    async def serve(self) -> None:
        """Until cancelled. Only a token that is refused at start-up ends it."""
        self._runtime.health.expect(POLLING, POLLING_LIMIT)
        try:
            await _persist(self._log_in, fatal=InvalidToken)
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

    async def _log_in(self) -> None:
        async with asyncio.timeout(CALL_SECONDS):
            await self._bot.initialize()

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
        """Take in each update in a task, and confirm it once it and all before it are stored."""
        offset: int | None = None
        unconfirmed: dict[int, asyncio.Task[None]] = {}  # By the update's id, oldest first.

        async def fetch() -> None:
            nonlocal offset
            batch = await updates.fetch(self._bot, offset, POLL_SECONDS, POLL_SLACK)
            offset = None  # That call confirmed all before it, and after an idle week ids start anywhere.
            for update in batch:
                if update["update_id"] not in unconfirmed:
                    unconfirmed[update["update_id"]] = self._start(update, tasks)
            self._runtime.health.beat(POLLING)

        while not cancelled():
            await _persist(fetch)
            if unconfirmed:
                await asyncio.wait(unconfirmed.values(), timeout=BUSY_POLL_SECONDS)
            for number in list(takewhile(lambda number: unconfirmed[number].done(), unconfirmed)):
                unconfirmed.pop(number).result()
                offset = number + 1
        raise asyncio.CancelledError

    def _start(self, update: updates.Raw, tasks: asyncio.TaskGroup) -> asyncio.Task[None]:
        """Return the task that takes in the update. Those of an album or a long text share one."""
        album = updates.group_of(update)
        if album in self._albums and updates.may_go_on(self._albums[album][0][-1]):
            group, task = self._albums[album]
            group.append(update)
            return task
        task = tasks.create_task(self._take_in_turn(group := [update], tasks))
        if updates.may_go_on(update):
            self._albums[album] = group, task
        return task

    async def _take_in_turn(self, group: list[updates.Raw], tasks: asyncio.TaskGroup) -> None:
        sender = updates.private_sender(group[0])
        if sender is None:
            return
        # While the reader loads, a sentence waits, and with it the messages after it. A tap cannot wait.
        overtakes = Update.CALLBACK_QUERY in group[0] and not self._runtime.ready.is_set()
        async with self._lanes.of((sender, overtakes)):
            if updates.may_go_on(group[0]):
                size = 0
                while size < (size := len(group)):
                    await asyncio.sleep(ALBUM_SECONDS + BUSY_POLL_SECONDS)
                if self._albums[album := updates.group_of(group[0])][0] is group:
                    del self._albums[album]
            await _persist(partial(self._take, sender, group, tasks))

    async def _take(self, sender: int, group: list[updates.Raw], tasks: asyncio.TaskGroup) -> None:
        """Store one update, or those of an album."""
        now, event_id = self._clock.now(), f"{CHANNEL}/{self._bot.id}/{sender}/{group[0]['update_id']}"
        async with setting_aside(self._runtime, self._access, sender, event_id, now):
            parsed = [Update.de_json(one, self._bot) for one in group]
            event = await self._read(parsed, event_id, now)
            if event is None:
                return
            while not self._runtime.can_read(event):
                await asyncio.to_thread(self._runtime.ready.wait, 1)
            ack = await asyncio.to_thread(self._runtime.receive, event)
            if tap := parsed[0].callback_query:
                tasks.create_task(self._acknowledge(tap, ack))
            elif (message := parsed[0].message) and message.media_group_id:
                self._last_album[sender] = message.media_group_id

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
                "place": messages.place(first),
                **await files.contents(messages.documents(album), person, now),
            }
        return Input(**fields)

    async def _acknowledge(self, tap: CallbackQuery, ack: Ack | None) -> None:
        """The tap is stored by now, so it is no matter if Telegram refuses a late answer or an idle edit."""

        async def answer() -> None:
            with suppress(TelegramError, TimeoutError):
                async with asyncio.timeout(CALL_SECONDS):
                    limit = CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH
                    await tap.answer(ack.notice[:limit] if ack else None)

        async def redraw() -> None:
            if ack and ack.buttons is not None and tap.message:
                chat, markup = tap.message.chat.id, api.markup(ack.buttons)
                with suppress(TelegramError, TimeoutError):
                    async with self._editing.of(chat), asyncio.timeout(CALL_SECONDS):  # In the taps' order.
                        await self._bot.edit_message_reply_markup(
                            chat, tap.message.message_id, reply_markup=markup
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
