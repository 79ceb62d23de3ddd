"""Taking messages from the outbox to a chat service."""

import asyncio
import gzip
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from bot.service.runtime import Runtime
from core.conversation.drafts import Draft
from core.store.tables import Delivery, Message
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

ROUND_SECONDS = 4  # Telegram shows "typing…" for five.
DRAFT_SECONDS = 1  # Between updates. Telegram and Discord each allow about one a second in a chat.
DRAFT_TIMEOUT = 3
SEND_TIMEOUT = 60  # Seconds for the whole of a message.
UPLOAD_TIMEOUT = 300  # The same for an export.
CHATS_AT_ONCE = 8
LONGEST_WAIT = 60
PLAIN_EXPORT = 8_000_000  # Bytes. Discord takes files of 10 MB.


@dataclass
class UndeliveredError(Exception):
    outcome: Literal["blocked", "refused", "not sent", "perhaps sent"]
    cause: str
    wait: float | None = None  # The seconds that the service asks for.


class Document(NamedTuple):
    name: str
    data: bytes


def document(export: bytes) -> Document:
    if len(export) <= PLAIN_EXPORT:
        return Document("tact-export.json", export)
    return Document("tact-export.json.gz", gzip.compress(export))


class Sender(Protocol):
    async def send(self, message: Message, address: int, document: Document | None = None) -> None:
        """Any failure is an `UndeliveredError`."""

    async def show_typing(self, address: int) -> None: ...

    async def show_draft(self, draft: Draft, address: int) -> None:
        """Show the reply so far, in place of the last draft. Any failure is an `UndeliveredError`."""

    async def drop_draft(self, address: int) -> None:
        """The reply has been sent, or will not come."""


def cancelled() -> bool:
    """An HTTP library can swallow a cancellation that comes just as a request ends."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0


def back_off(failures: int) -> float:
    """Return the seconds to wait, which double with each failure in a row."""
    return min(2.0 ** min(failures - 1, 10), LONGEST_WAIT)


async def _at_most(seconds: float, call: Callable[[int], Awaitable[None]], address: int) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await call(address)


class OutboxWorker:
    def __init__(self, channel: str, sender: Sender, runtime: Runtime, clock: Clock) -> None:
        self._channel = channel
        self._sender = sender
        self._runtime = runtime
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._due = asyncio.Event()
        # These are kept for each user, so that trouble in one chat holds up no other.
        self._calls: dict[int, asyncio.Task[None]] = {}
        self._next_typing: dict[int, float] = {}
        self._failures: dict[int, int] = {}
        self._not_before: dict[int, float] = {}
        self._next_draft: dict[int, float] = {}
        self._drafts: dict[int, Draft] = {}  # The last that was shown.

    def wake(self) -> None:
        """Any thread may call this."""
        with suppress(RuntimeError):  # The loop has closed. The outbox keeps the message.
            self._loop.call_soon_threadsafe(self._due.set)

    async def run(self) -> None:
        try:
            while not cancelled():
                self._due.clear()
                try:
                    await self._start_calls()
                except Exception:
                    log.exception("Could not deliver. Trying again shortly.")
                moments = [
                    *self._not_before.values(),
                    *self._next_draft.values(),
                    *self._next_typing.values(),
                ]
                waits = [moment - time.monotonic() for moment in moments]
                timeout = min([ROUND_SECONDS, *(wait for wait in waits if wait > 0)])
                with suppress(TimeoutError):
                    async with asyncio.timeout(timeout):
                        await self._due.wait()
        finally:
            for call in self._calls.values():
                call.cancel()

    async def deliver(self) -> None:
        """Deliver all that can go now, and wait until it has."""
        while await self._start_calls():
            await asyncio.wait(self._calls.values())

    async def _start_calls(self) -> bool:
        """Start the next call in each chat that has none under way. Return whether any is under way."""
        addresses = await asyncio.to_thread(self._runtime.addresses, self._channel)
        self._calls = {user: call for user, call in self._calls.items() if not call.done()}
        while len(self._calls) < CHATS_AT_ONCE:
            idle = addresses.keys() - self._calls.keys()
            ready = [user for user in idle if self._not_before.get(user, 0) <= time.monotonic()]
            message = await asyncio.to_thread(self._runtime.outbox.take, ready, self._clock.now())
            if message is None:
                await self._show_progress({user: int(addresses[user]) for user in idle})
                break
            self._next_typing.pop(message.user_id, None)  # A message ends "typing…".
            self._start(message.user_id, self._deliver(message, int(addresses[message.user_id])))
        return bool(self._calls)

    def _start(self, user: int, call: Coroutine[Any, Any, None]) -> None:
        def finished(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                log.error("Could not deliver.", exc_info=error)
            self._due.set()

        self._calls[user] = asyncio.create_task(call)
        self._calls[user].add_done_callback(finished)

    async def _show_progress(self, addresses: dict[int, int]) -> None:
        """Show "typing…" or a draft to those whose reply is being written, and drop a finished draft."""
        waiting = {event.user for event in await asyncio.to_thread(self._runtime.waiting)}
        for user in (waiting | self._drafts.keys()) & addresses.keys():
            address, draft, now = addresses[user], self._runtime.drafts.of(user), time.monotonic()
            if len(self._calls) >= CHATS_AT_ONCE:
                break
            if draft is None and user in self._drafts:
                del self._drafts[user]
                self._start(user, _at_most(SEND_TIMEOUT, self._sender.drop_draft, address))
            elif draft and draft != self._drafts.get(user):
                if now >= max(self._next_draft.get(user, 0), self._not_before.get(user, 0)):
                    self._start(user, self._show(draft, user, address))
            elif user in waiting and now >= self._next_typing.get(user, 0):
                self._next_typing[user] = now + ROUND_SECONDS
                self._start(user, _at_most(DRAFT_TIMEOUT, self._sender.show_typing, address))

    async def _show(self, draft: Draft, user: int, address: int) -> None:
        """A draft that fails is not tried again, and holds up no message."""
        self._drafts[user] = draft
        wait: float = DRAFT_SECONDS
        try:
            async with asyncio.timeout(DRAFT_TIMEOUT):
                await self._sender.show_draft(draft, address)
        except UndeliveredError as error:
            log.info("Could not show %s a draft (%s).", address, error.cause)
            wait = error.wait or wait
        except TimeoutError:
            log.info("Could not show %s a draft in time.", address)
        self._next_draft[user] = time.monotonic() + wait

    async def _deliver(self, message: Message, address: int) -> None:
        message.buttons = self._runtime.keyboard(message)
        attached = None
        if message.export:
            attached = await asyncio.to_thread(lambda: document(self._runtime.export(message.user_id)))
        try:
            async with asyncio.timeout(UPLOAD_TIMEOUT if attached else SEND_TIMEOUT):
                await self._sender.send(message, address, attached)
        except TimeoutError:
            await asyncio.to_thread(
                self._failed, message, address, UndeliveredError("perhaps sent", "timed out")
            )
        except UndeliveredError as error:
            await asyncio.to_thread(self._failed, message, address, error)
        else:
            self._failures.pop(message.user_id, None)
            await asyncio.to_thread(self._runtime.outbox.settle, message, Delivery.DONE)

    def _failed(self, message: Message, address: int, error: UndeliveredError) -> None:
        outbox = self._runtime.outbox
        user = message.user_id
        if error.outcome == "blocked":
            log.warning(
                "User %s takes no messages (%s). No nudges go to them until they write.", address, error.cause
            )
            outbox.refused(message)
        elif error.outcome == "refused":  # Sending it again would only fail again.
            log.warning("%s refused a message to %s: %s", self._channel.title(), address, error.cause)
            outbox.settle(message, Delivery.DROPPED)
        else:
            self._failures[user] = self._failures.get(user, 0) + 1
            wait = error.wait or back_off(self._failures[user])
            self._not_before[user] = time.monotonic() + wait
            log.warning("Could not send to %s (%s). Waiting %.0f s.", address, error.cause, wait)
            if error.outcome == "not sent":
                outbox.settle(message, Delivery.PENDING)
            else:
                outbox.unsure(message)
