"""A week of lists and reminders, in the terminal and on Telegram. Discord's is with its other tests."""

import io
import sys
from datetime import timedelta
from types import SimpleNamespace

from bot.channels.terminal import Terminal
from bot.service.settings import Settings
from bot.wiring import open_runtime
from scheduler.clocks import VirtualClock
from tests.doubles.models import WordEmbedder
from tests.drivers import MONDAY, running_bot

MONDAY_MORNING = (
    "/pause",
    "add milk and eggs to my shopping list",
    "todo: tax return by Friday",
    "remind me every weekday at 6pm to lock the shed",
    "remind me a day before the party on Saturday",
    "remind me on Wednesday at noon to buy eggs",
    "move the eggs reminder to Thursday",
)
REMINDED = ["lock the shed"] * 3 + ["buy eggs", "lock the shed", "the party", "lock the shed"]


def test_in_the_terminal(model, monkeypatch, capsys):
    clock = VirtualClock(MONDAY)

    def typed():
        yield from ("/skip all", *MONDAY_MORNING, "/list shopping", "/a")
        clock.move_to(MONDAY + timedelta(days=3, hours=4))
        yield "/a"  # Done, under "buy eggs".
        clock.move_to(MONDAY + timedelta(days=7))
        yield from ("/today", "/list shopping", "/undo", "/list shopping")

    lines = (line.encode() for line in typed())
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=lines, isatty=io.StringIO().isatty))
    with open_runtime(Settings(), model, WordEmbedder()) as runtime:
        Terminal(runtime, clock).serve()
    shown = capsys.readouterr().out
    assert [
        line.partition("⏰ ")[2] for line in shown.splitlines() if line.startswith("Tact: ⏰")
    ] == REMINDED
    assert "Ticked off on shopping: milk" in shown
    assert "Done: buy eggs\nClosed too: eggs (shopping)" in shown
    today, empty, undone, restored = shown.split("Tact: ")[-4:]
    assert "☐ tax return (was due Fri 06 Mar)" in today
    assert (empty[:16], undone[:7], restored[:7]) == ("There is nothing", "Undone:", "• eggs\n")


def test_on_telegram_with_a_restart(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/help", 2)
        for line in MONDAY_MORNING:
            bot.say(11, line)
        assert bot.tap(11, bot.say(11, "/list shopping"), "milk") == "Ticked off on shopping: milk"
        bot.clock.move_to(MONDAY + timedelta(days=3, hours=4))
        bot.delivered()
    with running_bot(api, Settings(), model, at=bot.clock.now()) as bot:
        assert (
            bot.press(11, api.sent[11][-1], "Done")["text"] == "Done: buy eggs\nClosed too: eggs (shopping)"
        )
        bot.clock.move_to(MONDAY + timedelta(days=7))
        bot.delivered()
        assert "☐ tax return (was due Fri 06 Mar)" in bot.say(11, "/today")["text"]
        assert "nothing on shopping" in bot.say(11, "/list shopping")["text"]
    texts = [message["text"].splitlines()[0] for message in api.sent[11]]
    assert [text.removeprefix("⏰ ") for text in texts if text.startswith("⏰")] == REMINDED
