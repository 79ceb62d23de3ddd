"""Discord's direct messages, slash commands and buttons."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from itertools import count

import discord

from bot.channels import files
from bot.channels.access import Access, sent_at
from bot.channels.discord import messages, presence, sender, slash
from bot.channels.lanes import Lanes
from bot.channels.setting_aside import STORAGE_FAULTS, setting_aside
from bot.service.delivery import OutboxWorker, back_off
from bot.service.health import POLLING_LIMIT
from bot.service.runtime import Runtime
from core.actions import Ack
from core.actions.edits import EDITABLE_FOR
from core.errors import TactError, first_line
from core.events import Input, SetAside
from core.features.sources.actions import SourceReport
from core.features.sources.setups import DISCORD
from core.store.tables import Receipt, User
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

TOKEN_REFUSED = "Discord refused DISCORD_BOT_TOKEN. Reset the token in the developer portal, and copy it."
INTENT_REFUSED = (
    "DISCORD_PRESENCE needs the Presence Intent. Switch it on in the developer portal, under Bot."
)
GATEWAY = "connection to Discord"
CATCH_UP = timedelta(days=7)  # An older message is not acted on, and its sender is told.


class DiscordChannel(discord.Client):
    def __init__(self, runtime: Runtime, clock: Clock) -> None:
        settings = runtime.settings
        super().__init__(
            intents=discord.Intents(dm_messages=True, guilds=True, presences=settings.discord_presence),
            enable_raw_presences=settings.discord_presence,
            allowed_mentions=discord.AllowedMentions.none(),
            enable_debug_events=True,
        )
        self._runtime, self._clock = runtime, clock
        self._access = Access(runtime.store, DISCORD, settings.discord_allowed_users, settings.timezone)
        self._lanes = Lanes()  # discord.py gives each event a task, and their order matters.
        self._sender = sender.DiscordSender(self)
        self.outbox_worker = OutboxWorker(DISCORD, self._sender, runtime, clock)
        runtime.start(clock, self._access.allows, self.outbox_worker.wake)

    async def serve(self, token: str) -> None:
        """Until cancelled. Only a refused token or intent ends it."""
        self._runtime.health.expect(GATEWAY, POLLING_LIMIT)
        async with self:
            await self._log_in(token)
            delivering = asyncio.create_task(self.outbox_worker.run())
            connected = asyncio.create_task(self._stay_connected())
            try:
                await asyncio.shield(connected)  # discord.py can swallow a cancellation while it connects.
            except discord.PrivilegedIntentsRequired:
                raise TactError(INTENT_REFUSED) from None
            except discord.ConnectionClosed as error:
                raise TactError(f"Discord closed the connection ({error.code}). Run `tact doctor`.") from None
            finally:
                delivering.cancel()
                connected.cancel()

    async def _log_in(self, token: str) -> None:
        for failures in count(1):
            try:
                await self.login(token)
                return
            except discord.LoginFailure:
                raise TactError(TOKEN_REFUSED) from None
            except sender.FAILURES:
                log.warning("No answer from Discord. Trying again in %.0f s.", back_off(failures))
                await self.http.close()
                self.http.connector = discord.utils.MISSING
                await asyncio.sleep(back_off(failures))

    async def _stay_connected(self) -> None:
        """discord.py reconnects by itself, but raises if its very first try has failed."""
        while not self.is_closed():
            try:
                await self.connect()
            except AttributeError:
                if self.ws is not None:
                    raise
                log.warning("No answer from Discord's gateway. Trying again.")
                await asyncio.sleep(back_off(3))

    async def setup_hook(self) -> None:
        log.info("Tact is running on Discord as %s.", self.user)
        if code := self._access.pairing_code:  # For the owner's eyes, so not through the log.
            invite = discord.utils.oauth_url(self.application_id or 0)
            print(f"Discord pairing code: {code}\nAdd the bot to a server of yours: {invite}")
            print("Then send it the code in a direct message.", flush=True)
        try:
            await slash.register(self, self._on_command)
        except sender.FAILURES:
            log.warning("Could not set Discord's slash commands. Typed commands work without them.")

    async def on_socket_raw_receive(self, _payload: object) -> None:
        """Discord answers a heartbeat about every 40 seconds."""
        self._runtime.health.beat(GATEWAY)

    async def on_ready(self) -> None:
        """Discord does not keep events for a bot that is down, so we read what was written meanwhile."""

        async def catch_up(account: User) -> None:
            try:
                async with self._lanes.of(int(account.address)):
                    await self._catch_up(account)
            except sender.FAILURES:
                log.warning("Could not read what %s wrote meanwhile. A restart tries again.", account.name)

        await asyncio.gather(*map(catch_up, filter(self._access.allows, self._runtime.store.users())))

    async def _catch_up(self, account: User) -> None:
        now, missed = discord.utils.utcnow(), []
        chat = await self.create_dm(discord.Object(int(account.address)))
        async for message in chat.history(limit=None):  # Newest first.
            is_final = message.created_at < now - EDITABLE_FOR
            if message.author.bot:
                await self._sender.delete_old_drafts([message])  # A crash leaves one behind.
            elif message.created_at <= account.created_at or (is_final and self._is_handled(_key(message))):
                break
            elif not message.is_system():
                missed.append(message)
        if old := [one for one in missed if one.created_at < now - CATCH_UP]:
            event = SetAside(user=account.person, id=_key(old[0]), at=self._clock.now(), too_old=len(old))
            await asyncio.to_thread(self._runtime.set_aside, event)
        for message in reversed(missed[: len(missed) - len(old)]):
            await self._receive(message, CATCH_UP)

    async def on_message(self, message: discord.Message) -> None:
        if not (message.guild or message.author.bot or message.is_system()):
            async with self._lanes.of(message.author.id):
                await self._receive(message, timedelta(days=1))

    async def on_raw_message_edit(self, update: discord.RawMessageUpdateEvent) -> None:
        if update.message.edited_at:  # A link's preview and a pin come as updates too.
            await self.on_message(update.message)

    async def _receive(self, message: discord.Message, oldest: timedelta) -> None:
        """Discord does not send a message again, so it is kept here for as long as it cannot be stored."""
        for failures in count(1):
            try:
                await self._store(message, oldest)
                return
            except STORAGE_FAULTS as error:
                log.warning("Could not take in a message. %s", first_line(error))
                await asyncio.sleep(back_off(failures))

    async def _store(self, message: discord.Message, oldest: timedelta) -> None:
        key, now, author = _key(message), self._clock.now(), message.author.id
        edited_at = message.edited_at if message.edited_at and self._is_handled(key) else None
        event_id = f"{key}/{edited_at.isoformat()}" if edited_at else key
        if await asyncio.to_thread(
            self._is_handled, event_id
        ):  # Met again while catching up. Its files are not fetched twice.
            return
        async with setting_aside(self._runtime, self._access, author, event_id, now):
            entered = self._access.enter(author, message.content, now, None)
            if entered is None:
                return
            attached, person = messages.attachments(message), self._runtime.store.user(entered[0].person)
            audio, contents = (
                await messages.audio(attached),
                await files.contents(messages.documents(attached), person, now),
            )
            if edited_at and (audio is not None or contents):
                return
            text, quoted, forwarded = messages.words(message, entered[1])
            if pasted := await messages.pasted(attached):  # A short one is a file that someone else made.
                text, forwarded = f"{text}\n{pasted}".strip(), forwarded or len(pasted) <= sender.MAX_TEXT
            event = Input(
                user=entered[0].id,
                id=event_id,
                at=sent_at(edited_at or message.created_at, now, oldest),
                key=key,
                edited=edited_at is not None,
                text=text,
                forwarded=forwarded,
                quoted=quoted,
                audio=audio,
                **contents,
            )
            await asyncio.to_thread(self._runtime.receive, event)

    def _is_handled(self, event_id: str) -> bool:
        with self._runtime.store.session() as db:
            return db.get(Receipt, event_id) is not None

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is not discord.InteractionType.component or not interaction.data:
            return
        taken, ack = await self._take(interaction, str(interaction.data.get("custom_id")), tapped=True)
        with suppress(*sender.FAILURES):  # The tap is stored, so it is no matter if the answer is late.
            if ack and ack.buttons is not None:
                await interaction.response.edit_message(view=sender.view(ack.buttons))
            elif ack:
                await interaction.response.send_message(sender.escape(ack.notice), ephemeral=True)
            elif taken:
                await interaction.response.defer()

    async def on_raw_presence_update(self, update: discord.RawPresenceUpdateEvent) -> None:
        account, now = self._access.known(update.user_id), self._clock.now()
        if account and DISCORD in self._runtime.store.user(account.person).sources:
            event_id, reading = f"{DISCORD}/{account.person}/{now.isoformat()}", presence.reading(update, now)
            report = SourceReport(user=account.person, id=event_id, at=now, source=DISCORD, reading=reading)
            async with self._lanes.of(update.user_id):
                await asyncio.to_thread(self._runtime.assistant.handle, report)

    async def _on_command(self, interaction: discord.Interaction, text: str) -> None:
        """Discord wants an answer at once. The real one comes from the outbox, like any other."""
        taken, _ = await self._take(interaction, text, tapped=False)
        if taken:
            with suppress(*sender.FAILURES):
                await interaction.response.send_message("👌", ephemeral=True)

    async def _take(
        self, interaction: discord.Interaction, text: str, *, tapped: bool
    ) -> tuple[bool, Ack | None]:
        now, locale = self._clock.now(), interaction.locale.value
        entered = None if interaction.guild_id else self._access.enter(interaction.user.id, text, now, locale)
        if entered is None:
            return False, None
        event_id, ack = f"{DISCORD}/{interaction.id}", None
        async with setting_aside(self._runtime, self._access, interaction.user.id, event_id, now):
            event = Input(
                user=entered[0].id, id=event_id, at=now, text=entered[1], tapped=tapped, locale=locale
            )
            ack = await asyncio.to_thread(self._runtime.receive, event)
        return True, ack


def _key(message: discord.Message) -> str:
    return f"{DISCORD}/{message.id}"
