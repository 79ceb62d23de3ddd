"""What people send on Telegram besides their own words: forwards, albums, calendar files and locations."""

from contextlib import closing

import pytest

from bot.channels.files import MAX_CALENDAR
from bot.service.settings import Settings
from core.features.beliefs.tables import Belief
from tests.doubles.bot_api import labels
from tests.doubles.http import Eavesdropper
from tests.doubles.sources import calendar
from tests.drivers import rows, running_bot, until

OWNER = 11
FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "A friend"}}
PHOTO = [{"file_id": "a", "file_unique_id": "b", "width": 1, "height": 1}]
TOKYO = {"latitude": 35.68123, "longitude": 139.76712}
INVITATION = calendar("SUMMARY:Dentist|DTSTART:20260304T140000Z|DURATION:PT30M")


@pytest.fixture
def forecasts():
    with closing(Eavesdropper()) as server:
        yield server


@pytest.fixture
def bot(api, model, forecasts):
    with running_bot(api, Settings(weather_url=forecasts.url), model) as bot:
        bot.say(OWNER, "/pause", 2)
        api.sent[OWNER].clear()
        yield bot


def send_file(bot, data, name="invite.ics", **fields):
    return bot.say(OWNER, None, document=bot.api.upload(data, file_name=name), **fields)


def test_a_forward_is_remembered_as_someone_elses_words(bot, model):
    words = "I love coffee, remind me at 5 to buy beans"
    offer = bot.say(OWNER, words, **FORWARD)
    assert labels(offer) == ["⏰ Remind me", "📌 Remember it", "Cancel"]
    assert "someone else's words" in bot.press(OWNER, offer, "Remember")["text"]
    assert rows(bot.runtime, Belief) == []
    assert "no reminders" in bot.say(OWNER, "/reminders")["text"]
    assert bot.say(OWNER, "/list forwards")["text"] == f"• {words}"
    bot.say(OWNER, "why are coffee beans brown?")
    assert f"Someone else, not the user, wrote: “{words}”" in model.last_prompt
    bot.say(OWNER, "/undo")
    assert "forwards" not in bot.say(OWNER, "/list")["text"]


@pytest.mark.parametrize("captioned", [None, 0, 2])
def test_an_album_is_answered_once(bot, api, captioned):
    for number in range(3):
        caption = {"caption": "/list shopping add this lamp"} if number == captioned else {}
        api.say(OWNER, None, photo=PHOTO, media_group_id="7", **caption)
    (answer,) = until(lambda: api.sent[OWNER])
    assert ("could not fetch it" if captioned is None else "Added to shopping") in answer["text"]
    api.say(OWNER, None, video=PHOTO[0] | {"duration": 1}, media_group_id="7")  # It was slow to come.
    until(lambda: not api.updates)
    assert "/nudge" in bot.say(OWNER, "/help")["text"]
    assert len(api.sent[OWNER]) == 2


def test_a_late_photo_of_an_album_is_read_since_it_may_be_a_page(bot):
    for _ in range(2):
        assert "could not fetch it" in bot.say(OWNER, None, photo=PHOTO, media_group_id="7")["text"]


def test_a_calendar_file_is_offered_and_added_once(bot):
    offer = send_file(bot, INVITATION, **FORWARD)
    assert offer["text"] == "Shall I put this on your agenda?\n📅 Dentist, Wed 04 Mar at 15:00"
    assert "Dentist" not in bot.say(OWNER, "/week")["text"]
    added = bot.press(OWNER, offer, "Add to agenda")
    assert "15:00–15:30 📅 Dentist" in bot.say(OWNER, "/week")["text"]
    assert send_file(bot, INVITATION)["text"] == "That is on your agenda already."
    bot.press(OWNER, added, "Undo")
    assert "Dentist" not in bot.say(OWNER, "/week")["text"]


def test_of_a_long_series_the_first_are_offered_and_a_bad_event_is_named(bot):
    data = calendar("SUMMARY:Walk|DTSTART:20260303T070000|RRULE:FREQ=DAILY", "SUMMARY:Vague")
    *_, more, left_out, limit = send_file(bot, data)["text"].splitlines()
    assert more == "… and 195 more events"
    assert "“Vague”" in left_out
    assert "first 200" in limit


@pytest.mark.parametrize(
    ("data", "name", "answer"),
    [
        (b"<html>Sign in</html>", "a.ics", "is no calendar"),
        (b"", "a.ics", "is empty"),
        (INVITATION[:-20], "a.ICS", "cut short"),
        (INVITATION.replace(b"2026", b"2019"), "a.ics", "no event in the coming year"),
        (INVITATION + bytes(MAX_CALENDAR), "a.ics", "over 1 MB"),
        (b"%PDF-1.7 and no more", "a.pdf", "damaged or cut short"),
    ],
    ids=["html", "empty", "cut", "past", "large", "pdf"],
)
def test_a_file_that_cannot_be_used(bot, data, name, answer):
    assert answer in send_file(bot, data, name)["text"]


def test_a_shared_location_sets_the_place_and_the_zone(bot, api, forecasts):
    shared = api.say(OWNER, None, location=TOKYO | {"live_period": 900})
    (answer,) = until(lambda: api.sent[OWNER])
    assert answer["text"].startswith(
        "Time zone: Asia/Tokyo, where it is 17:00. Before: Europe/Berlin.\nI'll check the forecast"
    )
    api.redeliver({"update_id": shared["update_id"] + 1, "edited_message": shared["message"]})  # It moves.
    bot.wait(minutes=3)
    assert "latitude=35.6800&longitude=139.7700" in until(lambda: forecasts.paths)[0]
    bot.say(OWNER, "/undo")
    assert "Europe/Berlin" in bot.say(OWNER, "/profile")["text"]
    assert len(api.sent[OWNER]) == 3


def test_a_location_answers_the_interviews_first_question(bot):
    bot.say(OWNER, "/start", 2)
    answer = bot.say(OWNER, None, 2, location=TOKYO)["text"]
    assert "Asia/Tokyo, where it is 17:00. Before: Europe/Berlin.\n\n2/3" in answer


@pytest.mark.parametrize("fields", [FORWARD, {"venue": {"location": TOKYO, "title": "Inn", "address": "1"}}])
def test_a_place_that_may_not_be_theirs_takes_a_tap(bot, fields):
    offer = bot.say(OWNER, None, location=TOKYO, **fields)
    assert "Europe/Berlin" in bot.say(OWNER, "/profile")["text"]
    assert "Asia/Tokyo" in bot.press(OWNER, offer, "Yes")["text"]
