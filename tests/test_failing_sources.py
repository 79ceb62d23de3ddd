"""A source that fails, whole or in part, says so in the answers that rest on it. Undo reaches CalDAV."""

import re
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest

from bot.connectors import dav
from bot.service.settings import Settings
from core.errors import SourceError
from core.features.agenda.days import ShowDays
from tests.doubles.feeds import FeedSite
from tests.doubles.radicale import radicale
from tests.doubles.sources import Site, calendar
from tests.drivers import MONDAY, Person

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
EVENTS = calendar(
    "SUMMARY:Budget|DTSTART:20260303T100000|DURATION:PT1H",
    "SUMMARY:Choir|DTSTART:20260303T190000|DURATION:PT1H",
).replace(b"VERSION:2.0", b"X-WR-CALNAME:Work")
QUESTIONS = (
    *("/today", "/tomorrow", "/week", "/brief", "what's on on Thursday?", "am I free tomorrow?"),
    *("am I free on Friday afternoon?", "what do I have next month?", "when is my dentist appointment?"),
    "can I sleep in on Thursday?",
)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, model):
    def start(embedder=None, **settings):
        person = stack.enter_context(closing(Person(Settings(**settings), model, embedder)))
        person.runtime.watcher.patience = 60
        person.say("/pause")
        return person

    return start


@pytest.fixture
def site(stack):
    return stack.enter_context(closing(Site()))


@pytest.fixture
def account(stack, tmp_path):
    return stack.enter_context(radicale(tmp_path))


def with_caldav(start, account):
    return start(caldav=f"{account.url} {account.user} {account.password}")


def told(person, line):
    return "\n".join(message["text"] for message in person.send(say=line))


@pytest.mark.parametrize("worked_once", [False, True])
def test_no_answer_calls_a_day_free_while_a_calendar_fails(start, site, worked_once):
    site.response = (200, EVENTS) if worked_once else (500, b"")
    person = start(calendar=f"{site.url}/secret.ics")
    site.response = 500, b""
    person.wait(minutes=11)
    for question in QUESTIONS:
        answer = person.say(question)
        assert not re.search(r"nothing (is )?planned|nothing to brief|free", answer, re.IGNORECASE), question
        assert "“Work”, " * worked_once + "127.0.0.1) has a problem" in answer, question
        assert "error 500" in answer
        assert "secret" not in answer
    assert ("Budget" in person.say("/tomorrow")) == worked_once
    site.response = 200, EVENTS
    person.wait(minutes=11)
    assert person.say("/today").endswith("Nothing planned.")


def test_a_calendar_that_was_not_read_for_long_or_at_all_is_named(start, site):
    site.response = 200, EVENTS
    person = start(calendar=site.url, private_hosts="127.0.0.1")
    person.wait(hours=3)
    assert "⚠️" not in person.say("/week")
    person.now += 2 * HOUR
    with person.turn() as turn:
        assert (
            "I last read your calendar (“Work”, 127.0.0.1) at 1" in ShowDays(first=turn.today).run(turn).text
        )
    person.send()
    site.response, person.runtime.watcher.patience = None, 0
    person.say(f"/source calendar {site.url}/other")
    assert "I can't tell.\n\n⚠️ I have not read your calendar (127.0.0.1) yet" in person.say("/today")
    person.say("/source calendar off")
    assert person.say("/today").endswith("Nothing planned.")


def test_a_known_meeting_still_means_silence_and_hides_no_failure(start, site):
    site.response = 200, calendar("SUMMARY:Budget|DTSTART:20260302T093000|DURATION:PT1H")
    person = start(calendar=site.url)
    site.response = 500, b""
    person.wait(minutes=40)
    assert all(words in person.say("/status") for words in ("in an event: “Budget”", "error 500"))


def test_one_failing_calendar_of_an_account_costs_only_itself(start, account, monkeypatch):
    home, work = account.calendar("Home"), account.calendar("Work")
    account.put(work, "Budget", MONDAY + DAY, MONDAY + DAY + HOUR)
    account.put(home, "Choir", MONDAY + 2 * DAY, MONDAY + 2 * DAY + HOUR)
    person = with_caldav(start, account)
    events = dav._Session.events

    def failing(session, url, *times):
        if url == work:
            raise SourceError("It answers with error 404.")
        return events(session, url, *times)

    monkeypatch.setattr(dav._Session, "events", failing)
    account.client.put(home, content=calendar("SUMMARY:Tennis|DTSTART:20260305T080000Z")).raise_for_status()
    person.come_back(minutes=11)
    person.runtime.watcher.patience = 60
    week = person.say("/week")
    assert [words in week for words in ("Budget", "Tennis", "Choir", "Nothing")] == [True, True, False, False]
    assert "“Work”: It answers with error 404." in week


@pytest.mark.parametrize("minutes", [0, 30])
@pytest.mark.parametrize("order", ["put lunch with Ana on Friday at 1", "put lunch with Ana on Friday"])
def test_undo_deletes_the_event_from_the_calendar_too(database, start, account, order, minutes):
    url = account.calendar("Private")
    person = with_caldav(start, account)
    person.say(order)
    person.say("yes")
    person.wait(minutes=minutes)
    assert (len(account.events(url)), person.say("/week").count("lunch")) == (1, 1)
    assert told(person, "/undo").endswith("It is gone from your calendar too.")
    assert (account.events(url), person.say("/week").count("lunch")) == ([], 0)
    person.wait(minutes=11)
    assert "lunch" not in person.say("/week")


def test_undo_leaves_an_event_that_was_changed_there_and_says_so(start, account):
    url = account.calendar("Private")
    person = with_caldav(start, account)
    person.say("put lunch with Ana on Friday at 1")
    person.say("yes")
    listing = account.client.request("PROPFIND", url, headers={"Depth": "1"}).text
    event = url + re.search(r"\w+\.ics", listing)[0]
    account.client.put(event, content=account.client.get(event).text.replace("Ana", "Ana and Bo"))
    assert "It is still in your calendar. Please delete it there. It has been changed" in told(
        person, "/undo"
    )
    assert len(account.events(url)) == 1
    assert "lunch" in person.say("/week")


def test_undo_says_that_an_event_which_tact_did_not_write_stays(start, site):
    site.response = 200, calendar()
    person = start(calendar=site.url)
    person.say("put lunch with Ana on Friday at 1")
    site.response = 200, calendar("SUMMARY:lunch with Ana|DTSTART:20260306T130000")
    person.wait(minutes=11)
    assert "It is still in your calendar." in told(person, "/undo")


def test_the_news_has_both_items_with_one_link_and_names_a_feed_that_fails(start, stack, site, embedder):
    feed = stack.enter_context(closing(FeedSite()))
    person = start(embedder, feeds=f"{feed.url},{site.url}")
    person.say("/profile interests astronomy")
    assert "could not read every feed.\n⚠️ 127.0.0.1: It answers with error 404" in person.say(
        "what's in the news?"
    )
    titles = "Astronomy camp opens for children", "A new comet is bright enough to see with binoculars"
    for title in titles:
        feed.publish(title, at=MONDAY, link="https://example.org/")
    person.wait(minutes=31)
    assert all(words in person.say("what's in the news?") for words in (*titles, "error 404"))
