"""No user waits for another: not for their message to be read, their reply to be written, or its delivery."""

import asyncio
import threading
from contextlib import closing
from unittest.mock import patch

import httpx
import pytest

from bot.channels.webhook import Webhook
from bot.service import delivery
from bot.service.settings import Settings
from core.language.times import prose
from core.models import encoder, tagger
from core.models.speech import Whisper
from core.store.tables import Message
from tests import test_discord
from tests.drivers import rows, running_bot, until

OWNER, OTHER = 11, 22
LONG = "remind me tomorrow at 9 to call the bank about the loan"

discord = test_discord.discord


class SlowReading:
    """The tagger takes as long over LONG as the test says."""

    def __init__(self, monkeypatch):
        self.started, self.may_end, tag = threading.Event(), threading.Event(), tagger.tag

        def slowly(text):
            if text == LONG:
                self.started.set()
                assert self.may_end.wait(120)
            return tag(text)

        monkeypatch.setattr(tagger, "tag", slowly)

    def close(self):
        self.may_end.set()


@pytest.fixture
def reading(monkeypatch):
    with closing(SlowReading(monkeypatch)) as reading:
        yield reading


@pytest.fixture
def bot(api, model):
    with running_bot(api, Settings(), model) as bot:
        for user in (OWNER, OTHER):
            bot.say(user, "/pause", 2)
            api.sent[user].clear()
        yield bot
        model.free.set()


def texts(api, user):
    return [message["text"] for message in api.sent[user]]


def test_on_telegram_others_are_answered_while_a_message_is_read(bot, api, reading):
    update = api.say(OWNER, LONG)
    api.say(OWNER, "/reminders")
    until(reading.started.is_set)
    assert "milk" in bot.say(OTHER, "add milk to my shopping list")["text"]
    assert "milk" in bot.say(OTHER, "/list shopping")["text"]
    assert update in api.updates  # Telegram would send it again after a crash.
    assert texts(api, OWNER) == []

    reading.close()
    until(lambda: not api.updates and len(api.sent[OWNER]) == 2)
    assert ["call the bank" in text for text in texts(api, OWNER)] == [True, True]
    assert len(api.sent[OTHER]) == 2


def test_the_webhook_answers_while_a_message_is_read(bot, api, reading):
    token = bot.say(OTHER, "/source webhook")["text"].split()[-1]
    api.say(OWNER, LONG)
    until(reading.started.is_set)
    with Webhook(bot.runtime, bot.clock).serving() as url:
        httpx.post(url, json={"status": "rowing"}, auth=("", token), timeout=60).raise_for_status()
    assert "rowing" in bot.say(OTHER, "/status")["text"]
    assert texts(api, OWNER) == []
    reading.close()


@test_discord.in_a_loop
async def test_on_discord_others_are_answered_while_a_message_is_read(discord, reading):
    async with discord() as chat:
        other = test_discord.Chat(chat.env, chat.runtime, chat.clock)
        chat.env.bot._access._listed = [chat.user.id, other.user.id]
        await other.say("/pause")
        bot, written = chat.env.bot, []

        async def hold_back(message):  # SimCord lets only one user act at a time.
            written.append(message)

        with patch.object(bot, "on_message", hold_back):
            await chat.user.send_dm(LONG)
            await other.user.send_dm("add milk to my shopping list")
        slow = asyncio.create_task(bot.on_message(written[0]))
        await asyncio.to_thread(reading.started.wait, 120)
        await bot.on_message(written[1])
        await bot.outbox_worker.deliver()
        assert "milk" in other.received[-1].content
        assert not slow.done()
        reading.close()
        await slow
        assert "call the bank" in (await chat.answer()).content


def test_a_send_that_hangs_holds_up_no_other_chat(bot, api):
    api.stall = lambda message: message["chat"]["id"] == OWNER
    bot.say(OWNER, "/help")
    bot.say(OTHER, "/list")
    assert [message.delivery for message in rows(bot.runtime, Message) if message.user_id == 1][
        -1
    ] == "sending"
    api.closing.set()


def test_a_send_has_a_deadline_and_is_then_made_again(bot, api, monkeypatch, caplog):
    monkeypatch.setattr(delivery, "SEND_TIMEOUT", 2)
    api.faults["sendMessage"] = ["hang"]
    assert "/remind" in bot.say(OWNER, "/help")["text"]
    assert "(timed out)" in caplog.text


def test_a_recording_and_a_brief_do_not_wait_for_the_model(bot, api, model, monkeypatch):
    monkeypatch.setattr(Whisper, "transcribe", lambda *_: "add milk to my shopping list")
    model.free.clear()
    api.say(OWNER, "why is the sea salty?")
    until(lambda: model.prompts)
    bot.say(OTHER, "/brief")
    for user in (OWNER, OTHER):
        assert "milk" in bot.exchange(user, lambda user=user: api.speak(user, b"sound"), 2)["text"]
    assert len(api.sent[OWNER]) == 2


@pytest.mark.parametrize(
    "sentence",
    ["remind me at {n}:15 and ", "I have the dentist on {n} May at 3pm. ", "why is the sea {n} deep? "],
)
def test_the_work_on_a_message_grows_no_faster_than_its_length(person, monkeypatch, sentence):
    work = []
    for owner, name in ((prose, "_run"), (encoder.Encoder, "layers")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, real=real: work.append(None) or real(*given))

    def cost(count):
        work.clear()
        person.send(say="".join(sentence.format(n=n) for n in range(1, count + 1)))
        return len(work)

    assert cost(20) < 6 * cost(5)
