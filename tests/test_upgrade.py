"""A home that format 0005 left in the middle of things. Its users are 11 to 17, on Telegram, at 09:45."""

from datetime import timedelta
from pathlib import Path

import pytest
from sqlmodel import select

from bot.service.settings import Settings
from core.store.tables import Message
from tests.drivers import MONDAY, running_bot, unpack_home

STORED = Path(__file__).with_name("homes") / "mid-conversation/0005.zip"


@pytest.fixture
def bot(database, api, model, home, monkeypatch):
    monkeypatch.setenv("TELEGRAM_ALLOWED_USERS", "11,12,13,14,15,16,17")
    unpack_home(STORED, "0005", home, database)
    model.willing = 0
    with running_bot(api, Settings(), model, at=MONDAY + timedelta(minutes=45)) as bot:
        yield bot


def old_message(bot, start):
    """As Telegram still shows it."""
    with bot.runtime.store.session() as db:
        message = next(
            one for one in db.exec(select(Message).order_by(Message.id)) if one.text.startswith(start)
        )
    rows = [
        [{"text": label, "callback_data": data} for label, data in row]
        for row in bot.runtime.keyboard(message)
    ]
    shown = {"message_id": 10_000 + message.id, "date": 1, "reply_markup": {"inline_keyboard": rows}}
    shown["chat"] = {"id": 11, "type": "private"}
    bot.api.sent[11].append(shown)
    return shown


def test_reminders_plans_goals_and_projects_are_all_there(bot):
    assert bot.say(11, "/reminders")["text"].splitlines()[:4] == [
        "#6 every 5 hr, next today (Mon 02 Mar) at 14:00: drink water",
        "#4 every weekday, next tomorrow (Tue 03 Mar) at 08:30: check the post",
        "#3 Fri 06 Mar at 15:00: send the invoice",
        "#5 on the last day of every month, next Tue 31 Mar at 09:00: read the meter",
    ]
    week = bot.say(11, "/week")["text"]
    assert week.count("08:30 ⏰ check the post") == 4
    assert "19:00–21:00 📅 recital" in week
    assert "Thu 05 Mar\n📅 interview" in week
    assert bot.say(11, "/list todo")["text"] == "• send the report (due Fri 06 Mar)"
    assert bot.say(11, "/list goals")["text"] == "• run a 10k\n• learn Spanish"
    assert "waiting for data" in bot.say(11, "/project thesis")["text"]


def test_what_was_finished_or_forgotten_stays_out_of_nudges(bot, model):
    stale = (
        "Pour yourself some wine.",
        "Get on with your tax return.",
        "Go and pay the fine.",
        "Ring the garage now.",
    )
    model.outputs = list(stale)
    for reason in ("tasks", "events", "goals", "follow-ups"):
        bot.say(11, f"/mute {reason}")
    assert bot.say(11, "/nudge")["text"].startswith("Try")


def test_each_open_question_takes_its_answer(bot):
    for user, answer, expected in (
        (11, "pm", "I'll remind you tomorrow (Tue 03 Mar) at 18:00: pack"),
        (12, "11pm to 7am", "Quiet hours: 23:00–07:00. Before: 22:00–08:00.\n\n4/7"),
        (13, "chess", "Interests: chess."),
        (14, "Stand up?", "Thank you. I'll learn from your wording."),
        (15, "built the roof", "Logged for shed: built the roof"),
        (16, "Nora", "Corrected: “Nora”."),
    ):
        assert bot.say(user, answer)["text"].startswith(expected)
    bot.say(17, "yes", 2)
    assert "You like opera (established" in bot.say(17, "/memory")["text"]


def test_the_buttons_on_old_messages_work(bot):
    for start, label, expected in (
        ("Do you mean", "18:00", "I'll remind you tomorrow (Tue 03 Mar) at 18:00: pack"),
        ("I'll remind you Fri", "Cancel", "Cancelled the reminder: send the invoice"),
        ("⏰ take the bread", "1 h", "Snoozed until 10:45: take the bread out"),
        ("#6 every", "#6", "Cancelled the reminder: drink water"),
        ("I don't know what", "Working", "Your status: working"),
        ("thesis\n", "Close it", "Closed: thesis"),
        ("What I believe", "1", "“I love poker”"),
        ("Shall I forget", "Forget it", "Shall I forget this for good?\n1. "),
    ):
        assert bot.press(11, old_message(bot, start), label)["text"].startswith(expected)
    assert bot.tap(11, old_message(bot, "⏰ take the bread"), "Done") == "Done: take the bread out"
    assert bot.tap(11, old_message(bot, "How did it go"), "All good").startswith("Noted: alignment 👍")
    nudge = old_message(bot, "Try stretch")
    as_it_was = {"text": "👎 Timing", "callback_data": f"/rate #{nudge['message_id'] - 10_000} timing 0"}
    nudge["reply_markup"]["inline_keyboard"] = [[as_it_was]]
    assert bot.tap(11, nudge, "👎 Timing") == "Noted: timing 👎"
