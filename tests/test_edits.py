"""An edited message redoes what it did."""

import pytest

from bot.service.settings import Settings
from core.store.tables import Message
from tests.drivers import holding, rows, running_bot, until

OWNER = 11


@pytest.fixture
def bot(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(OWNER, "/pause", 2)
        yield bot


def send(bot, text):
    """The update, once it is answered."""
    sent = []
    bot.exchange(OWNER, lambda: sent.append(bot.api.say(OWNER, text)))
    return sent[0]


def edit(bot, update, text):
    return bot.exchange(OWNER, lambda: bot.api.edit(update, text))["text"]


def reminders(bot):
    lines = bot.say(OWNER, "/reminders")["text"].splitlines()
    return [line.partition(") at ")[2] for line in lines if line.startswith("#")]


def test_an_edit_takes_the_place_of_what_the_message_did(database, bot):
    message = send(bot, "remind me tomorrow at 9am to call the bank")
    bot.say(OWNER, "/list shopping add milk")
    assert edit(bot, message, "remind me tomorrow at 11am to call the bank") == (
        "You edited that, so I took back: “I'll remind you tomorrow (Tue 03 Mar) at 09:00: call the bank”\n"
        "I'll remind you tomorrow (Tue 03 Mar) at 11:00: call the bank"
    )
    assert reminders(bot) == ["11:00: call the bank"]
    edit(bot, message, "/list todo add call the bank")
    assert reminders(bot) == []
    assert bot.say(OWNER, "/list")["text"].startswith("todo: 1 item\nshopping: 1 item")


def test_an_edit_acts_once_and_not_at_all_if_the_text_is_the_same(bot, api):
    message = send(bot, "/list todo add paint")
    before = len(api.sent[OWNER])
    api.edit(message, "/list todo add paint")
    changed = api.edit(message, "/list todo add sand")
    until(lambda: not api.updates)
    api.redeliver(changed)
    until(lambda: not api.updates and len(api.sent[OWNER]) > before)  # Fetched is not yet answered.
    assert bot.say(OWNER, "/list todo")["text"] == "• sand"
    assert len(api.sent[OWNER]) == before + 2


@pytest.mark.parametrize("answer", ["typed", "tapped", "none"])
def test_the_answer_to_our_question_goes_with_the_message(bot, api, answer):
    message = send(bot, "remind me tomorrow at 6 to pack")
    if answer == "typed":
        bot.say(OWNER, "pm")
    elif answer == "tapped":
        bot.press(OWNER, api.sent[OWNER][-1], "18:00")
    edit(bot, message, "remind me tomorrow at 7pm to pack")
    assert reminders(bot) == ["19:00: pack"]


def test_an_edited_answer_answers_the_same_question(bot):
    first = send(bot, "remind me tomorrow at 6 to pack")
    edit(bot, send(bot, "pm"), "am")
    assert reminders(bot) == ["06:00: pack"]
    edit(bot, first, "remind me tomorrow at noon to pack")
    assert reminders(bot) == ["12:00: pack"]


def test_a_typo_in_the_interview_is_mended_without_losing_ones_place(bot):
    bot.say(OWNER, "/start all", 2)
    zone = send(bot, "Tokkyo")
    assert "2/7" in edit(bot, zone, "Tokyo")
    bot.say(OWNER, "office, nine to five")
    assert "Time zone: Europe/Paris" in edit(bot, zone, "Paris")
    assert "4/7" in bot.say(OWNER, "23:00-07:00")["text"]
    assert "Routine: office, nine to five" in bot.say(OWNER, "/profile")["text"]


def test_an_edit_is_no_answer_to_a_later_question(bot):
    chat = send(bot, "why is the sky blu?")
    bot.say(OWNER, "/profile tone")
    edit(bot, chat, "what a blue sky")
    assert bot.say(OWNER, "dry")["text"] == "Tone: dry."


def test_the_old_words_leave_the_memory(bot):
    message = send(bot, "I love opera")
    bot.exchange(OWNER, lambda: bot.api.edit(message, "I love jazz"))
    memory = bot.say(OWNER, "/memory")["text"]
    assert ("jazz" in memory, "opera" in memory) == (True, False)
    assert [one.text for one in rows(bot.runtime, Message) if one.kind == "heard"] == ["", "I love jazz"]


def test_a_reply_that_is_under_way_is_not_sent(bot, api, model):
    model.free.clear()
    model.outputs = ["Because of the salt.", "Because of the light."]
    message = api.say(OWNER, "why is the sea salty?")
    until(lambda: model.prompts)
    api.edit(message, "why is the sea blue?")
    until(lambda: not api.updates)
    assert bot.exchange(OWNER, model.free.set)["text"] == "Because of the light."


def test_an_edit_that_is_refused_leaves_things_as_they_were(bot):
    message = send(bot, "/profile tone dry")
    assert "has no “tune”" in edit(bot, message, "/profile tune warm")
    assert "Tone: dry" in bot.say(OWNER, "/profile")["text"]
    bot.say(OWNER, "/profile tone playful")
    assert "changed since" in edit(bot, message, "/profile tone warm")
    unknown = {"message": message["message"] | {"message_id": 9999}}
    assert "too old" in edit(bot, unknown, "/profile tone warm")
    assert "Tone: playful" in bot.say(OWNER, "/profile")["text"]


def test_forgetting_reaches_the_question_that_was_open(bot):
    bot.say(OWNER, "put the zither recital on my calendar")
    bot.say(OWNER, "/help")
    assert ("editable", "question") in holding(bot.runtime, "zither")
    bot.say(OWNER, "/forget zither")
    bot.say(OWNER, "yes")
    until(lambda: not bot.runtime.waiting())
    assert holding(bot.runtime, "zither") == set()
