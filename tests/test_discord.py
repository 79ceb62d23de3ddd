"""The real discord.py, against SimCord's model of Discord."""

import asyncio
import re
from contextlib import asynccontextmanager, closing
from datetime import datetime, timedelta
from functools import wraps

import pytest
import simcord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bot.channels.discord.channel import DiscordChannel
from bot.channels.discord.sender import CURSOR
from bot.service import delivery
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.conversation.registry import MENU
from core.errors import TactError
from core.events import Input
from core.features.agenda import Task
from core.store.tables import Feedback, Message, User
from scheduler.clocks import VirtualClock
from tests.doubles.gates import Eager
from tests.doubles.models import ScriptedAgent, WordEmbedder
from tests.doubles.sources import Site, calendar
from tests.drivers import rows, until

START = datetime.fromisoformat("2025-12-31T09:00+01:00")  # SimCord's own clock starts the night after.


def in_a_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class Chat:
    """The owner's direct messages with the bot."""

    def __init__(self, env, runtime, clock):
        self.env, self.runtime, self.clock = env, runtime, clock
        self.user = env.create_user("owner")

    @property
    def received(self):
        return [message for message in self.user.dm_channel.history() if message.author.bot]

    async def answer(self):
        self.runtime.work_off()
        await self.env.bot.outbox_worker.deliver()
        await self.env.settle()
        return self.received[-1]

    async def say(self, text, **options):
        await self.user.send_dm(text, **options)
        return await self.answer()

    async def slash(self, name, **options):
        assert (await self.user.slash(name, **options)).acknowledged
        return await self.answer()

    async def wait(self, **duration):
        self.clock.move_to(self.clock.now() + timedelta(**duration))
        return await self.answer()


@pytest.fixture
def discord(model, monkeypatch):
    monkeypatch.setenv("DISCORD_BOT_TOKEN", "not-a-real-token")
    monkeypatch.setenv("DISCORD_PRESENCE", "true")

    @asynccontextmanager
    async def discord():
        with open_runtime(Settings(), model, WordEmbedder(), gate=Eager()) as runtime:
            clock = VirtualClock(START)
            async with simcord.run(DiscordChannel(runtime, clock), settle_timeout=60) as env:
                chat = Chat(env, runtime, clock)
                assert "time zone" in (await chat.say(env.bot._access.pairing_code)).content
                await chat.say("/skip all")
                yield chat

    return discord


def labels(message):
    return [button.label for row in message.components for button in row.children]


@in_a_loop
async def test_every_command_is_a_slash_command_and_every_button_works(discord):
    async with discord() as chat:
        for name in MENU:
            before = len(chat.received)
            message = await chat.slash(name)
            assert len(chat.received) == before + 1
            for label in labels(message) if name in ("status", "quiet", "profile") else []:
                assert (await chat.user.click(message, label=label)).acknowledged
            await chat.answer()
        assert (await chat.slash("stats")).attachments[0].filename == "stats.png"
        assert "gardening" in (await chat.slash("status", text="gardening")).content


@in_a_loop
async def test_a_nudges_buttons_survive_a_restart_and_what_was_written_meanwhile_is_answered(discord, model):
    async with discord() as chat:
        nudge = await chat.wait(minutes=12)
        assert labels(nudge)[-2:] == ["👍 All good", "Rate…"]
        chat.env.bot.on_message = lambda message: asyncio.sleep(0)
        await chat.user.send_dm("are you there")
        await chat.env.restart_bot(DiscordChannel(chat.runtime, chat.clock))
        await chat.user.click(nudge, label="Rate…")
        await chat.user.click(chat.received[-1], label="👎 Timing")
        assert rows(chat.runtime, Feedback)[0].marks == {"timing": False}
        assert "✓ 👎 Timing" in labels(chat.received[-1])
        model.outputs = ["I am here."]
        assert (await chat.answer()).content == "I am here."
        assert [one.text for one in rows(chat.runtime, Message) if one.kind == "heard"] == ["are you there"]


@pytest.mark.parametrize("crash", [False, True])
@in_a_loop
async def test_a_reply_grows_by_edits_and_one_message_is_left(discord, model, monkeypatch, crash):
    monkeypatch.setattr(delivery, "DRAFT_SECONDS", 0)
    async with discord() as chat:
        before = len(chat.received)
        await chat.user.send_dm("why is the sea salty?")
        (event,) = chat.runtime.waiting()
        with chat.runtime.drafts.answering(event) as show:
            for text in ("Rivers carry salt.", "Rivers carry salt. It stays."):
                show(text)
                await chat.env.bot.outbox_worker.deliver()
                assert [one.content for one in chat.received[before:]] == [text + CURSOR]
        if crash:
            await chat.env.restart_bot(DiscordChannel(chat.runtime, chat.clock))
        model.outputs = [reply := "Rivers carry salt into it."]
        await chat.answer()
        assert [one.content for one in chat.received[before:]] == [reply]


@in_a_loop
async def test_a_forward_is_no_order_and_a_reply_to_it_keeps_its_text(discord):
    async with discord() as chat:
        original = await chat.user.send_dm("/pause")
        await chat.say("/resume")
        reference = {"type": 1, "channel_id": str(original.channel.id), "message_id": str(original.id)}
        forward = await chat.user.send_dm("", reference=reference)
        assert "your own words" in (await chat.answer()).content
        assert "your own words" in (await chat.say("> remind me at 5pm to fold")).content
        assert rows(chat.runtime, User)[0].paused_until is None
        assert (await chat.say("> Room 4\nremind me about this at 5pm")).content.endswith("17:00: Room 4")
        await chat.say("/today")
        reply = {"channel_id": str(forward.channel.id), "message_id": str(forward.id)}
        answer = await chat.say("remind me about this tomorrow", reference=reply)
        assert answer.content == "I'll remind you tomorrow (Thu 01 Jan 2026) at 09:00: /pause"


async def while_down(chat, *texts):
    chat.env.bot.on_message = lambda message: asyncio.sleep(0)
    return [await chat.user.send_dm(text) for text in texts]


async def come_back(chat):
    await chat.env.restart_bot(DiscordChannel(chat.runtime, chat.clock))
    return await chat.answer()


@in_a_loop
async def test_all_that_was_written_meanwhile_is_done_once_and_in_order(discord):
    async with discord() as chat:
        await chat.say("/list todo add sand")
        edited = await chat.user.send_dm("/list todo add pain")
        await while_down(chat, *(f"/list shopping add thing {number}" for number in range(120)))
        await chat.user.edit(edited, "/list todo add paint")
        await come_back(chat)
        await come_back(chat)
        added = [f"thing {number}" for number in range(120)]
        assert [one.text for one in rows(chat.runtime, Task)] == ["sand", "paint", *added]


@in_a_loop
async def test_messages_that_are_too_old_to_act_on_are_counted_once(discord):
    async with discord() as chat:
        await while_down(chat, "/list todo add stale", "/pause")
        await chat.env.advance_time(timedelta(days=8).total_seconds())
        await while_down(chat, "/list todo add fresh")
        await come_back(chat)
        await come_back(chat)
        notice, added = (one.content for one in chat.received[-2:])
        assert "messages over a week old (2)" in notice
        assert added == "Added to todo: fresh"


@in_a_loop
async def test_an_edit_redoes_the_message(discord):
    async with discord() as chat:
        message = await chat.user.send_dm("remind me tomorrow at 9am to call the bank")
        await chat.user.edit(message, "remind me tomorrow at 11am to call the bank")
        assert (await chat.answer()).content.startswith("You edited that")
        listed = (await chat.say("/reminders")).content
        assert re.findall(r"\d\d:\d\d: .*", listed) == ["11:00: call the bank"]


@in_a_loop
async def test_a_paste_that_became_a_file_is_read(discord):
    async with discord() as chat:
        paste = "Die Hügel waren grün. " * 100
        file = chat.env.backend.cdn.store_attachment(1, 1, "message.txt", paste.encode(), None)
        await chat.say("sum this up", attachments=[file])
        assert f"sum this up\n{paste.strip()}" in [message.text for message in rows(chat.runtime, Message)]


@in_a_loop
async def test_a_calendar_file_is_offered_and_a_broken_message_set_aside(discord):
    async with discord() as chat:
        data = calendar("SUMMARY:Dentist|DTSTART:20260102T140000")
        offer = await chat.say(
            "", attachments=[chat.env.backend.cdn.store_attachment(1, 1, "a.ics", data, None)]
        )
        await chat.user.click(offer, label="📅 Add to agenda")
        assert "Dentist" in (await chat.say("/week")).content
        assert "could not read one of your messages" in (await chat.say("half an emoji \ud83d")).content
        assert "Nudges are on" in (await chat.say("/resume")).content


@in_a_loop
async def test_a_week_of_lists_and_reminders(discord):
    async with discord() as chat:
        await chat.slash("pause")
        await chat.slash("list", text="shopping add " + "\n".join(f"thing {number}!" for number in range(45)))
        await chat.say("remind me every other day at 6pm to water the fern")
        await chat.say("I need to renew the pass by Monday")
        for day in range(7):
            shown = await chat.slash("list", text="shopping page 2")
            await chat.user.click(shown, label=f"☐ thing {20 + day}!")
            await chat.wait(days=1)
        assert sum(one.content == "⏰ water the fern" for one in chat.received) == 4
        await chat.user.click(chat.received[-1], label="✅ Done")
        assert "was due Mon 05 Jan" in (await chat.slash("today")).content
        cleared = await chat.slash("list", text="shopping clear")
        assert cleared.content == "Cleared shopping: 38 items."
        await chat.user.click(cleared, label="↩ Undo")
        assert "shopping: 38 items" in (await chat.slash("list")).content


@in_a_loop
async def test_strangers_and_servers_get_nothing(discord, model):
    async with discord() as chat:
        stranger, guild = chat.env.create_user("stranger"), chat.env.create_guild()
        await stranger.send_dm("hello")
        await guild.add_member(chat.user).send(room := guild.create_text_channel("general"), "hello")
        await chat.answer()
        assert len(stranger.dm_channel.history()) == len(room.history()) == len(rows(chat.runtime, User)) == 1
        assert model.prompts == []


@pytest.mark.parametrize("model", [ScriptedAgent()])  # A small model would be stopped sooner.
@in_a_loop
async def test_text_stays_text_and_a_long_one_arrives_whole(discord, model):
    async with discord() as chat:
        before, model.steps = len(chat.received), [text := "# a *b* <@1> [c](d) _e_ \\ " * 120 + "end"]
        await chat.say("hello")
        sent = "".join(message.content for message in chat.received[before:])
        assert re.sub(r"\\(.)", r"\1", sent) == text
        assert not re.search(r"[*_<\[]", re.sub(r"\\.", "", sent))


@in_a_loop
async def test_a_user_who_takes_no_messages_is_left_alone(discord):
    async with discord() as chat:
        chat.env.inject_error("POST", "/channels/*/messages", status=403, code=50007)
        await chat.wait(minutes=12)
        assert rows(chat.runtime, User)[0].unreachable


@in_a_loop
async def test_presence_counts_once_it_is_switched_on(discord):
    async with discord() as chat:

        async def present(status, *activities):
            payload = {
                "user": {"id": str(chat.user.id)},
                "guild_id": "1",
                "status": status,
                "client_status": {},
            }
            chat.env.bot._connection.parse_presence_update(payload | {"activities": list(activities)})
            await chat.env.settle()
            return (await chat.say("/status")).content

        assert "don't know" in await present("dnd")
        await chat.slash("source", text="discord")
        assert "counts as busy" in await present("dnd")
        assert "playing: “Chess”" in await present("online", {"type": 0, "name": "Chess"})
        assert "don't know" in await present("offline")


@in_a_loop
async def test_a_linked_person_has_one_profile_and_gets_each_nudge_once(discord):
    async with discord() as chat:
        runtime, ids = chat.runtime, iter(range(99))
        runtime.start(chat.clock, lambda account: account.channel == "telegram", lambda: None)
        other = runtime.store.enrol("telegram", "11", START, "UTC")

        def on_telegram(text=None):
            if text:
                runtime.receive(Input(user=other.id, id=str(next(ids)), at=chat.clock.now(), text=text))
            take = lambda: runtime.outbox.take(runtime.addresses("telegram"), chat.clock.now())  # noqa: E731
            return [message.text for message in iter(take, None)]

        on_telegram("/profile interests oboe")
        code = re.search(r"/link (\w+)", on_telegram("/link")[0])[1]
        assert "wrong or has expired" in (await chat.say("/link ABCDEFGHJK")).content
        assert "Linked" in (await chat.say(f"/link {code}")).content
        assert "oboe" in (await chat.say("/profile")).content

        before = len(chat.received)
        await chat.wait(minutes=5)
        assert (len(chat.received) - before, on_telegram()) == (1, [])
        on_telegram("/resume")
        await chat.wait(minutes=30)
        assert (len(chat.received) - before, len(on_telegram())) == (1, 1)

        on_telegram("/link off")
        assert "oboe" not in (await chat.say("/profile")).content
        on_telegram("/undo")
        assert "oboe" in (await chat.say("/profile")).content


@in_a_loop
async def test_it_waits_for_discord_to_answer_and_a_refused_token_gets_one_line(model, monkeypatch, caplog):
    with closing(Site()) as site, open_runtime(Settings(), model, WordEmbedder()) as runtime:
        monkeypatch.setattr(Route, "BASE", site.url)
        site.response = 401, {"message": "401: Unauthorized", "code": 0}
        site.down()
        serving = asyncio.create_task(DiscordChannel(runtime, VirtualClock(START)).serve("not-a-real-token"))
        await asyncio.to_thread(until, lambda: "No answer from Discord" in caplog.text)
        site.up()
        with pytest.raises(TactError, match="Reset the token"):
            await serving
    assert "not-a-real-token" not in caplog.text


@in_a_loop
async def test_it_waits_for_the_gateway(model, monkeypatch):
    with closing(Site()) as site, open_runtime(Settings(), model, WordEmbedder()) as runtime:
        monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", URL(site.url))
        channel = DiscordChannel(runtime, VirtualClock(START))
        monkeypatch.setattr(Route, "BASE", site.url)
        site.response = 200, {"id": "1"}
        monkeypatch.setattr(channel, "login", channel.http.static_login)
        serving = asyncio.create_task(channel.serve("not-a-real-token"))
        await asyncio.to_thread(until, lambda: serving.done() or len(site.paths) > 2)
        assert not serving.done()
        serving.cancel()
        await asyncio.wait([serving])
