"""A title from an invitation or a feed is plainly someone else's words, and has no live link."""

import re
from contextlib import closing

import pytest

from bot.service.settings import Settings
from core.status.defanging import defanged
from tests.doubles.feeds import FeedSite
from tests.doubles.gates import Eager
from tests.doubles.sources import calendar
from tests.drivers import Person

TITLE = "Interview on hold: confirm your password at https://bank.example/login or help.bank.com"
SHOWN = "“Interview on hold: confirm your password at bank[.]example/login or help[.]bank[.]com”"
LIVE = re.compile(r"bank\.|//bank")


@pytest.mark.parametrize(
    ("title", "safe"),
    [
        (
            "Go to HTTPS://Bank.Example/a.php?to=evil.zip now",
            "Go to Bank[.]Example/a[.]php?to=evil[.]zip now",
        ),
        ("www.prize.shop, приз.рф, a.xn--p1ai", "www.prize[.]shop, приз[.]рф, a[.]xn--p1ai"),
        ("mail help@bank.example or 203.0.113.9", "mail help@bank[.]example or 203[.]0[.]113[.]9"),
        ("ask @support, tap /erase, open tg://join", "ask [@]support, tap [/]erase, open tg[:]//join"),
        (
            "Node.js 2.1 with Dr. Roth, 14.Mai, and/or 1/2 @ 5",
            "Node.js 2.1 with Dr. Roth, 14.Mai, and/or 1/2 @ 5",
        ),
    ],
)
def test_defanging_breaks_links_and_nothing_else(title, safe):
    assert defanged(title) == defanged(safe) == safe


@pytest.fixture
def invited(model, embedder, tmp_path, monkeypatch):
    """A person into whose calendar `invite` puts an event for tomorrow morning."""
    file = tmp_path / "mine.ics"
    file.write_bytes(calendar())
    monkeypatch.setenv("TACT_CALENDAR", str(file))
    rest = "ORGANIZER:mailto:x@example.net|DTSTART:20260303T060000Z|DTEND:20260303T070000Z"
    with closing(Person(Settings(), model, embedder)) as person:
        person.invite = lambda title: file.write_bytes(calendar(f"SUMMARY:{title}|{rest}"))
        person.wait(minutes=5)
        yield person


def test_an_invitation_is_quoted_and_dead_wherever_it_shows(invited, model):
    model.outputs = [f"Please do this tomorrow at 07:00: {TITLE}"] * 20
    invited.invite(TITLE)
    texts = [message["text"] for message in invited.wait(hours=12) if "hold" in message["text"]]
    assert texts
    texts += [invited.say("/week"), invited.say("/tomorrow")]
    invited.wait(hours=9)
    texts.append(invited.say("/brief"))
    for text in texts:
        assert text.count("Interview on hold") == text.count(SHOWN) > 0
        assert not LIVE.search(text)


@pytest.mark.parametrize(
    ("draft", "is_sent"),
    [
        ("Confirm tax refund tomorrow at 07:00.", False),
        ("“Confirm tax refund” is tomorrow at 07:00, so confirm it.", False),
        ("You have “Confirm tax refund” tomorrow at 07:00.", True),
    ],
)
def test_the_model_cannot_make_a_short_title_its_own_advice(invited, model, draft, is_sent):
    model.outputs = [draft] * 20
    invited.invite("Confirm tax refund")
    first, *_ = invited.wait(hours=6)
    assert first["text"].startswith(draft if is_sent else "New on your calendar: “Confirm tax refund”")


def test_a_feed_items_title_is_dead_and_its_own_link_is_not(model, embedder, monkeypatch):
    with closing(FeedSite()) as site:
        monkeypatch.setenv("TACT_FEEDS", site.feed_url)
        with closing(Person(Settings(), model, embedder, gate=Eager())) as person:
            person.say("/profile interests sailing")
            person.wait(minutes=5)
            title = "Sailing club: renew your sailing licence at https://bank.example/login"
            model.outputs = [f"Do this now: “{title}”"] * 40
            link = site.publish(title, "News on sailing boats and regattas.")
            (nudge,) = [message for message in person.wait(hours=3) if message.get("reason") == "feed"]
            for text in nudge["text"], person.say("what's in the news?"):
                assert "“Sailing club: renew your sailing licence at bank[.]example/login”" in text
                assert link in text
                assert not LIVE.search(text)
