"""Discord's direct messages, slash commands and buttons."""

import asyncio
import logging
import re
from contextlib import suppress
from datetime import timedelta
from itertools import count

import discord

from bot.channels.access import Access, sent_at
from bot.channels.discord import presence, sender, slash
from bot.service.delivery import OutboxWorker, back_off
from bot.service.health import POLLING_LIMIT
from bot.service.runtime import Runtime
from core.actions import Ack
from core.errors import TactError
from core.events import MAX_AUDIO, Input
from core.features.sources.actions import SourceReport
from core.features.sources.setups import DISCORD
from scheduler.clocks import Clock

log = logging.getLogger(__name__)

TOKEN_REFUSED = "Discord refused DISCORD_BOT_TOKEN. Reset the token in the developer portal, and copy it."
INTENT_REFUSED = (
    "DISCORD_PRESENCE needs the Presence Intent. Switch it on in the developer portal, under Bot."
)
GATEWAY = "connection to Discord"
CATCH_UP = timedelta(days=1)

_QUOTATION = re.compile(r"^>>> (?P<rest>(?s:.+))|^> (?P<line>.+)", re.MULTILINE)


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
        self._receiving = asyncio.Lock()  # discord.py gives each event a task, and their order matters.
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
        since = discord.utils.utcnow() - CATCH_UP
        for account in filter(self._access.allows, self._runtime.store.users()):
            with suppress(*sender.FAILURES):
                chat = await self.create_dm(discord.Object(int(account.address)))
                recent = [message async for message in chat.history(limit=50)]
                await self._sender.delete_old_drafts(recent)  # A crash leaves one behind.
                for message in reversed(recent):
                    if message.created_at > max(since, account.created_at):
                        await self.on_message(message)

    async def on_message(self, message: discord.Message) -> None:
        if message.guild or message.author.bot or message.is_system():
            return
        async with self._receiving:
            entered = self._access.enter(message.author.id, message.content, self._clock.now(), None)
            if entered is None:
                return
            text, quoted, forwarded = _words(message, entered[1])
            event = Input(
                user=entered[0].id,
                id=f"{DISCORD}/{message.id}",
                at=sent_at(message.created_at, self._clock.now()),
                text=text,
                forwarded=forwarded,
                quoted=quoted,
            )
            with self._runtime.store.turn(entered[0].person, event.at) as turn:
                if turn.handled(event):  # Met again while catching up. Its audio is not fetched twice.
                    return
            event = event.model_copy(update={"audio": await _audio(message)})
            await asyncio.to_thread(self._runtime.receive, event)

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
            self._runtime.assistant.handle(report)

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
        event = Input(
            user=entered[0].id,
            id=f"{DISCORD}/{interaction.id}",
            at=now,
            text=entered[1],
            tapped=tapped,
            locale=locale,
        )
        return True, await asyncio.to_thread(self._runtime.receive, event)


def _words(message: discord.Message, typed: str) -> tuple[str, str | None, bool]:
    """The text, what it quotes or replies to, and whether all of it is someone else's."""
    if message.message_snapshots:
        return _text(message), None, True
    if quotation := "\n".join(match["rest"] or match["line"] for match in _QUOTATION.finditer(typed)):
        own = _QUOTATION.sub("", typed).strip()
        return (own, quotation, False) if own else (quotation, None, True)
    replied = message.reference and message.reference.resolved
    return typed, _text(replied) if isinstance(replied, discord.Message) else None, False


def _text(message: discord.Message) -> str:
    """A forward has its text in a snapshot, and a message of ours has its markup escaped."""
    if message.message_snapshots:
        return message.message_snapshots[0].content
    return sender.unescape(message.content) if message.author.bot else message.content


async def _audio(message: discord.Message) -> bytes | None:
    for attachment in message.attachments:
        if (attachment.content_type or "").startswith("audio/"):
            with suppress(*sender.FAILURES):
                return await attachment.read() if attachment.size <= MAX_AUDIO else b""
            return b""
    return None
