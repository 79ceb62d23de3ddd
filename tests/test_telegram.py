"""The real python-telegram-bot, over HTTP, against a strict Bot API."""

import re
import threading
from datetime import timedelta

import pytest

from bot.channels.telegram import channel
from bot.service.settings import Settings
from core.models import tagger
from core.nudging.nudger import STALE_AFTER
from core.store.tables import Decision, Feedback, Message, User
from tests.doubles.bot_api import labels
from tests.doubles.gates import Eager
from tests.drivers import MONDAY, Person, rows, running_bot, until

OWNER, OTHER, STRANGER = 11, 22, 99


@pytest.fixture
def bot(api, model):
    with running_bot(api, Settings(), model, gate=Eager()) as bot:
        for user in (OWNER, OTHER):
            bot.press(user, bot.say(user, "/start", 2), "Skip the rest")
            api.sent[user].clear()
        bot.say(OTHER, "/pause")
        yield bot


def texts(api, user=OWNER):
    return [message["text"] for message in api.sent[user]]


def test_the_menu_is_set(bot, api):
    assert {"status", "nudge", "pause", "resume", "quiet", "why", "help", "profile"} <= set(
        until(lambda: api.menus.get(None))
    )


def test_strangers_and_groups_get_nothing_and_cost_nothing(bot, api, model):
    for text in ("/start", "/nudge", "hello"):
        api.say(STRANGER, text)
        api.say(OWNER, text, chat=-5)
    query = api.tap(STRANGER, bot.say(OWNER, "/status"), "Working")
    bot.say(OWNER, "/help")
    assert api.sent[STRANGER] == api.sent[-5] == model.prompts == []
    assert query not in api.answers
    assert len(rows(bot.runtime, User)) == 2


def test_the_pairing_code_works_once_and_the_owner_stays(api, model, monkeypatch, capsys):
    monkeypatch.delenv("TELEGRAM_ALLOWED_USERS")
    with running_bot(api, Settings(), model) as bot:
        code = re.search(r"Pairing code: (\w+)", capsys.readouterr().out)[1]
        api.say(STRANGER, "/start WRONGCODE2")
        assert "time zone" in bot.say(OWNER, f"/start {code}", 2)["text"]
        api.say(STRANGER, code)
        bot.say(OWNER, "/help")
    with running_bot(api, Settings(), model) as bot:
        bot.say(OWNER, "/help")
    assert "Pairing" not in capsys.readouterr().out
    assert api.sent[STRANGER] == []


def test_a_user_taken_off_the_list_gets_no_more(api, model, monkeypatch):
    with running_bot(api, Settings(), model) as bot:
        bot.say(OTHER, "/start", 2)
    monkeypatch.setenv("TELEGRAM_ALLOWED_USERS", str(OWNER))
    with running_bot(api, Settings(), model) as bot:
        api.say(OTHER, "/nudge")
        bot.say(OWNER, "/pause", 2)
        bot.wait(hours=1)
    assert len(api.sent[OTHER]) == 2
    assert model.prompts == []


def test_users_never_see_each_others_data(bot, api, model):
    for text in ("/status learning the oboe", "/profile interests oboe", "my oboe is blue"):
        bot.say(OWNER, text)
    model.outputs = ["Soak a fresh reed before you play."] * 2
    nudge = bot.say(OWNER, "/nudge")
    model.prompts.clear()
    for text in ("/nudge", "what colour is my instrument, is it blue", "/memory", "/why", "/status"):
        bot.say(OTHER, text)
    assert "No nudge has" in bot.tap(OTHER, nudge, "All good")
    seen = repr([model.prompts, api.sent[OTHER]])
    assert "oboe" not in seen
    assert nudge["text"] not in seen
    assert rows(bot.runtime, Feedback) == []


def test_a_fault_and_the_rest_are_rated_apart_and_can_be_taken_back(bot):
    nudge = bot.criteria(OWNER, bot.say(OWNER, "/nudge"))
    assert bot.tap(OWNER, nudge, "👎 Timing") == "Noted: timing 👎"
    until(lambda: "✓ 👎 Timing" in labels(nudge))
    bot.tap(OWNER, nudge, "Rest is good")
    assert sum(rows(bot.runtime, Feedback)[0].marks.values()) == 3
    until(lambda: "👍 All good" in labels(nudge))
    for _ in range(2):
        bot.tap(OWNER, nudge, "All good")
    assert [sum(feedback.marks.values()) for feedback in rows(bot.runtime, Feedback)] == [4]


def test_every_button_does_something(bot, api):
    for command in ("/status", "/quiet", "/pause", "/profile"):
        message = bot.say(OWNER, command)
        for label in labels(message):
            assert bot.tap(OWNER, message, label) == ""  # An error would be the notice.
            bot.settle()


def test_taps_are_acknowledged_while_the_model_writes(bot, api, model):
    nudge = bot.say(OWNER, "/nudge")
    model.free.clear()
    for _ in range(2):
        assert "on its way" in bot.tap(OWNER, nudge, "Another")
    until(lambda: len(model.prompts) == 2)
    assert "Noted" in bot.tap(OWNER, nudge, "All good")
    assert "status" in bot.say(OWNER, "/status reading")["text"]
    assert "👍 All good" in labels(bot.exchange(OWNER, model.free.set))
    assert bot.runtime.waiting() == []
    assert len(rows(bot.runtime, Decision)) == 2


def test_a_rating_is_kept_when_its_acknowledgement_fails(bot, api):
    nudge = bot.say(OWNER, "/nudge")
    api.faults["answerCallbackQuery"] = [400]
    api.tap(OWNER, nudge, "All good")
    assert until(lambda: rows(bot.runtime, Feedback))[0].timing


def test_a_reply_to_an_old_nudge_quotes_it(bot, model):
    nudge = bot.say(OWNER, "/nudge")
    bot.say(OWNER, "yes", reply_to_message=nudge)
    assert nudge["text"] in model.prompts[-1][-1]["content"]


def test_long_input_a_lost_photo_and_a_dice_get_an_explanation(bot, model):
    assert "limit is 20,000" in bot.say(OWNER, "x" * 20_001)["text"]
    photo = [{"file_id": "a", "file_unique_id": "b", "width": 1, "height": 1}]
    assert "could not fetch it" in bot.say(OWNER, None, photo=photo)["text"]
    assert "only read text" in bot.say(OWNER, None, dice={"emoji": "🎲", "value": 3})["text"]
    assert model.prompts == []


def test_stats_come_as_a_picture(bot):
    bot.tap(OWNER, bot.say(OWNER, "/nudge"), "All good")
    stats = bot.say(OWNER, "/stats")
    assert stats["caption"].startswith("You have rated 1 of 1 nudges.")
    assert stats["photo"][0]["width"] > 600


def test_a_long_answer_arrives_whole(bot, api, model):
    model.outputs = ["😀" * 3000]
    bot.say(OWNER, "smile", 2)
    assert "".join(texts(api)) == "😀" * 3000


def test_scenario_14_markup_characters_arrive_whole_with_the_buttons(bot, model):
    model.outputs = [text := "Check that a < b & <i>c</i> > 2 * d_e, `now."] * 2
    nudge = bot.say(OWNER, "/nudge")
    assert nudge["text"] == text
    assert "Rate…" in labels(nudge)


@pytest.mark.parametrize("fault", ["lose", 502])
def test_scenario_9_a_nudge_whose_response_is_lost_is_not_sent_again(api, model, fault):
    with running_bot(api, Settings(), model) as bot:
        bot.say(OWNER, "/start", 2)
        api.faults["sendMessage"] = [fault]
        bot.wait(minutes=15)
        bot.say(OWNER, "/status", 1)
    with running_bot(api, Settings(), model, at=bot.clock.now()) as bot:
        bot.wait(minutes=15)
        bot.say(OWNER, "/status")
        nudges = [message for message in api.sent[OWNER] if "👍 All good" in labels(message)]
        assert len(nudges) == (fault == "lose")
        assert all("Noted" in bot.tap(OWNER, nudge, "All good") for nudge in nudges)


def test_scenario_10_a_hung_poll_is_replaced_and_the_backlog_answered_once(api, model, monkeypatch):
    monkeypatch.setattr(channel, "POLL_SECONDS", 1)
    monkeypatch.setattr(channel, "POLL_SLACK", 1)
    api.faults["getUpdates"] = ["hang", "lose"]
    model.outputs = ["First.", "Second."]
    with running_bot(api, Settings(), model) as bot:
        updates = [api.say(OWNER, text) for text in ("why is the sky blue?", "why is grass green?")]
        until(lambda: "Second." in texts(api) and not api.updates)
        for update in updates:
            api.redeliver(update)
        bot.say(OWNER, "/help")
    assert texts(api)[1:-1] == ["First.", "Second."]
    assert len(model.prompts) == 2


def test_a_429_delays_a_nudge(bot, api):
    api.faults["sendMessage"] = [429]
    assert "👍 All good" in labels(bot.say(OWNER, "/nudge"))
    assert len(api.sent[OWNER]) == 1


def test_a_nudge_waits_out_a_lost_network_unless_it_goes_stale(bot, api, caplog):
    api.down()
    bot.clock.move_to(bot.clock.now().replace(minute=11))
    until(lambda: "Could not send" in caplog.text)
    bot.exchange(OWNER, api.up)

    api.down()
    bot.clock.move_to(bot.clock.now().replace(hour=9, minute=5))
    until(lambda: rows(bot.runtime, Message)[-1].delivery == "dropped")
    api.up()
    assert [m.delivery for m in rows(bot.runtime, Message) if m.kind == "nudge"] == ["done", "dropped"]


def test_a_user_who_blocks_the_bot_is_left_alone_until_they_write(bot, api, model):
    api.blocked.add(OWNER)
    bot.wait(minutes=15)
    until(lambda: rows(bot.runtime, User)[0].unreachable)
    calls = len(model.prompts)
    bot.wait(hours=4)
    assert len(model.prompts) == calls
    api.blocked.clear()
    bot.say(OWNER, "/status")
    assert "👍 All good" in labels(bot.exchange(OWNER, lambda: bot.wait(minutes=3)))


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "half an emoji \ud83d"},
        {"text": "/list todo add \udc00", "entities": [{"type": "blockquote", "offset": 0, "length": 2}]},
        {"text": "hello", "date": "yesterday"},
        {"voice": {"no": "file"}},
    ],
    ids=["surrogate", "with entities", "date", "voice"],
)
def test_an_update_that_cannot_be_read_is_set_aside_and_holds_up_nobody(bot, api, fields):
    bad = api.say(OWNER, fields.pop("text", None), **fields)
    api.say(STRANGER, "\ud83d")
    assert bot.say(OTHER, "/resume")["text"].startswith("Nudges are on.")
    until(lambda: not api.updates and texts(api))
    api.redeliver(bad)
    until(lambda: not api.updates)
    bot.say(OWNER, "/status")
    assert [text[:32] for text in texts(api)] == [
        "I could not read one of your mes",
        "I don't know what you are doing ",
    ]
    assert api.sent[STRANGER] == []


def test_taps_are_answered_while_the_models_load_and_messages_keep_their_order(api, model, monkeypatch):
    with running_bot(api, Settings(), model) as bot:
        buttons = bot.say(OWNER, "/status", 2)
    loaded, tag = threading.Event(), tagger.tag
    monkeypatch.setattr(tagger, "tag", lambda text: loaded.wait(120) and tag(text))
    with running_bot(api, Settings(), model, loads=True) as bot:
        api.say(OWNER, "add milk to my shopping list")
        api.say(OWNER, "/list shopping")
        assert "Your status: working" in bot.press(OWNER, buttons, "Working")["text"]
        assert bot.exchange(OWNER, loaded.set, 2)["text"] == "• milk"


def test_a_webhook_is_named_in_the_log_until_it_goes(api, model, caplog):
    api.webhook = "https://old.example.org/hook"
    with running_bot(api, Settings(), model) as bot:
        until(lambda: "`tact setup` can remove it" in caplog.text)
        api.webhook = ""
        bot.say(OWNER, "/help", 2)


def test_the_interview_has_three_questions_and_the_others_come_one_a_day(api, model):
    def questions():
        return [one for one in api.sent[OWNER] if one["text"].startswith("A question")]

    def live_until(moment):
        """In short steps, since a question that the clock jumps past is dropped as stale."""
        while bot.clock.now() < moment:
            bot.clock.move_to(bot.clock.now() + STALE_AFTER / 2)
            bot.delivered()

    with running_bot(api, Settings(), model, gate=Eager()) as bot:
        assert bot.say(OWNER, "/start", 2)["text"].startswith("1/3")
        *_, last = (bot.say(OWNER, answer) for answer in ("Berlin", "chess", "run a 10k"))
        assert "All good" in "".join(labels(bot.press(OWNER, last, "Give me a nudge now")))
        bot.say(OWNER, "/profile frequency 2")
        for asked in range(3):
            live_until(MONDAY + timedelta(days=asked, hours=22))
            assert len(questions()) == asked
        live_until(MONDAY + timedelta(days=5))
        routine, quiet, tone = questions()
        assert bot.press(OWNER, tone, "playful")["text"] == "Tone: playful."
        assert "never nudge you" in quiet["text"]
        bot.press(OWNER, routine, "Type an answer")
        assert bot.say(OWNER, "early shifts")["text"] == "Routine: early shifts."


def test_it_starts_while_telegram_is_down(api, model):
    api.faults["getMe"] = [502]
    with running_bot(api, Settings(), model) as bot:
        assert "time zone" in bot.say(OWNER, "/start", 2)["text"]


DAY = [
    (0, "/profile interests jazz, chess"),
    (5, "/status sketching a logo"),
    (60, "/status in a meeting for 2h"),
    (150, "what should I have for lunch"),
    (45, "/nudge"),
    (1, "/rate timing 0"),
    (30, "/pause 3h"),
    (240, "/status cooking dinner"),
    (300, "/why"),
]


def test_one_day_through_the_pipe_and_through_telegram_stores_the_same_decisions(api, model, tmp_path):
    model.willing = 0.05
    person = Person(Settings(home=tmp_path / "piped"), model)
    for minutes, text in DAY:
        person.wait(minutes=minutes)
        person.send(say=text)
    person.close()
    with running_bot(api, Settings(), model) as bot:
        for minutes, text in DAY:
            bot.wait(minutes=minutes)
            bot.delivered()
            bot.say(OWNER, text, 1 if minutes else 2)
            bot.delivered()

    piped, chatted = (
        [decision.model_dump(exclude={"nudge_id"}) for decision in rows(runtime, Decision)]
        for runtime in (person.runtime, bot.runtime)
    )
    assert piped == chatted
    assert {bool(decision["candidates"]) for decision in piped} == {True, False}
