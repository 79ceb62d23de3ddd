"""Mail, from a real IMAP server to a nudge."""

import json
import logging
import socket
import ssl
from contextlib import ExitStack, closing
from datetime import timedelta

import pytest
import trustme

from bot.connectors.fetching import Fetcher
from bot.connectors.mail import Mailbox
from bot.service.settings import Settings
from core.errors import SourceError
from core.features.mail.tables import Mail
from core.features.sources import mailboxes
from tests.doubles import pdf
from tests.doubles.gates import WithAReason
from tests.doubles.http import Server
from tests.doubles.imap import ME, PASSWORD, ImapServer, letter
from tests.doubles.models import call
from tests.drivers import MONDAY, Person, holding, rows

SCHOOL, ANA = "Oakfield School <office@oakfield.example>", "Ana Reyes <ana@work.example>"
FORM = "Dear parents,\n\nPlease return the signed consent form by Friday 6 March.\n\nThe office"
REVIEW = "Hi Sam,\n\nCould you send me the budget figures?\n\nAna"
LIST = {"List_Unsubscribe": "<https://shop.example/out>"}


@pytest.fixture
def box():
    with closing(ImapServer()) as server:
        yield server


@pytest.fixture
def connect(box, model):
    """Give a person whose mailbox has had its first fetch."""
    with ExitStack() as stack:

        def connected(its_model=model, embedder=None, **settings):
            given = Settings(mail=box.url).model_copy(update=settings)
            person = stack.enter_context(closing(Person(given, its_model, embedder, gate=WithAReason())))
            person.runtime.watcher.patience = 30
            person.first = person.send()
            return person

        yield connected


def raised(person, **duration):
    return [message for message in person.wait(**duration or {"hours": 2}) if message.get("reason") == "mail"]


def invitation(sequence, start, method="REQUEST", organizer="ana@work.example"):
    message = letter(ANA, "Invitation: Roadmap review", "You have been invited.")
    lines = [
        *(
            "BEGIN:VCALENDAR",
            "VERSION:2.0",
            f"METHOD:{method}",
            "BEGIN:VEVENT",
            "UID:r1",
            f"SEQUENCE:{sequence}",
        ),
        *(f"DTSTART;TZID=America/New_York:{start}", "DURATION:PT1H", "SUMMARY:Roadmap review"),
        *(f"ORGANIZER:mailto:{organizer}", "END:VEVENT", "END:VCALENDAR"),
    ]
    message.add_alternative("\r\n".join(lines), subtype="calendar")
    return message


def flight(departs, status="ReservationConfirmed", sender="Norvia Air <no-reply@mail.norvia.example>"):
    leg = {"@type": "Flight", "flightNumber": "412", "airline": {"name": "Norvia"}, "departureTime": departs}
    leg |= {"departureAirport": {"name": "Lisbon"}, "arrivalAirport": {"name": "Berlin"}}
    data = {"@context": "http://schema.org", "@type": "FlightReservation", "reservationNumber": "QX7T2M"}
    data |= {"reservationStatus": f"http://schema.org/{status}", "reservationFor": leg}
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return letter(sender, "Your trip", html=f"{script}<p>Booking reference: QX7T2M</p>", **LIST)


def test_a_request_is_raised_once_and_bulk_never_and_no_mail_is_marked(box, connect, model):
    box.deliver(letter(ANA, "Old matter", REVIEW))
    person = connect()
    assert raised(person) == []
    assert model.prompts == []
    box.deliver(
        letter("Shop <news@shop.example>", "Sale", "Order by Sunday and get 20% off everything!", **LIST),
        letter("Cafe <till@cafe.example>", "Receipt", "Thank you for your payment of £4.20."),
    )
    assert raised(person) == []
    assert model.prompts == []
    box.deliver(letter(SCHOOL, "Museum trip", FORM))
    (nudge,) = raised(person)
    assert (
        "Oakfield School, “Museum trip”: “Please return the signed consent form by Friday 6 March.”"
        in nudge["text"]
    )
    assert "due Fri 06 Mar" in person.say("yes")
    first, second, _ = person.say("/mail").splitlines()
    assert ("Oakfield School: Museum trip" in first, "Ana Reyes: Old matter" in second) == (True, True)
    assert holding(person.runtime, "20% off") == set()
    person.come_back(hours=1)
    assert raised(person, days=2) == []
    with box.client() as client:
        client.select_folder("INBOX", readonly=True)
        assert client.search("SEEN") == []


def test_a_moved_mail_and_a_new_uidvalidity_raise_nothing_twice(box, connect):
    with box.client() as client:
        client.create_folder("School")
    person = connect(mail=Settings(mail=f"{box.url}/School").mail)
    form = box.deliver(letter(SCHOOL, "Museum trip", FORM), folder="School")
    assert len(raised(person)) == 1
    with box.client() as client:
        client.delete_folder("School")
        client.create_folder("School")
    ancient = letter(ANA, "From the archive", REVIEW, at=MONDAY - timedelta(days=20))
    box.deliver(form, ancient, letter(ANA, "Budget", REVIEW), folder="School")
    assert ["Budget" in nudge["text"] for nudge in raised(person, hours=6)] == [True]


@pytest.mark.parametrize("how", ["reply", "flag", "archive", "tap"])
def test_a_mail_that_is_dealt_with_needs_nothing(box, connect, how):
    person = connect()
    person.say("/pause")
    asked = box.deliver(letter(ANA, "Budget", REVIEW))
    person.wait(minutes=5)
    assert "Ana Reyes: Budget" in person.say("/mail")
    with box.client() as client:
        client.select_folder("INBOX")
        if how == "reply":
            box.deliver(
                letter(ME, "Re: Budget", "Here they are.", to=ANA, In_Reply_To=asked["Message-ID"]),
                folder="Sent",
            )
        elif how == "tap":
            person.say("/mail done #1")
        else:
            client.add_flags(client.search(), ["\\Answered" if how == "flag" else "\\Deleted"])
            client.expunge()
    person.say("/resume")
    assert raised(person) == []
    assert person.say("/mail") == "No mail needs you now."


def test_what_a_reply_quotes_asks_nothing(box, connect):
    person = connect()
    quoted = (
        "Thanks, all sorted.\n\nOn Mon, 2 Mar 2026 at 08:00, Sam <sam@home.example> wrote:\n> "
        + FORM.replace("\n", "\n> ")
    )
    box.deliver(letter(ANA, "Re: form", quoted))
    assert raised(person) == []


def test_the_users_own_question_and_promise_are_raised_when_they_are_due(box, connect):
    person = connect()
    asked = letter(ME, "Roof", "Could you send me the quote for the roof?", to=ANA)
    promise = letter(ME, "Slides", "I'll send you the slides on Wednesday.", to="Bo <bo@work.example>")
    answered = letter(ME, "Keys", "Could you send me the spare keys?", to="Cy <cy@work.example>")
    box.deliver(asked, promise, answered, folder="Sent")
    assert raised(person, days=1) == []
    box.deliver(letter("Cy <cy@work.example>", "Re: Keys", "They are in the post.", at=person.now))
    first, second = raised(person, days=3)
    assert first["text"].startswith("You promised Bo")
    assert first["at"].startswith("2026-03-04")
    assert second["text"].startswith("Ana Reyes has not answered your mail “Roof”")


def test_what_can_wait_goes_into_the_brief(box, connect):
    person = connect()
    person.say("/brief 07:30")
    box.deliver(letter(ANA, "Budget", REVIEW))
    (brief,) = person.wait(days=1, hours=6)
    assert (brief["reason"], "✉️ Mail from Ana Reyes, “Budget”" in brief["text"]) == ("brief", True)


def test_ratings_silence_a_sender_and_no_other(box, connect):
    person = connect()
    for number in range(2):
        box.deliver(letter(ANA, f"Budget {number}", REVIEW))
        person.rate(*raised(person), preference=0)
    box.deliver(letter(ANA, "Budget again", REVIEW), letter(SCHOOL, "Museum trip", FORM))
    assert ["Oakfield" in nudge["text"] for nudge in raised(person, hours=5)] == [True]


def test_an_invitation_is_offered_in_the_users_zone_and_its_changes_follow_through(box, connect):
    person = connect()
    box.deliver(invitation(0, "20260305T100000"))
    assert "Roadmap review, Thu 05 Mar at 16:00" in raised(person)[0]["text"]
    assert "Roadmap" not in person.say("/week")
    assert "Roadmap review" in person.say("/mail #1")
    person.say("yes")
    box.deliver(invitation(2, "20260306T090000"), invitation(1, "20260305T120000"))
    (moved,) = raised(person)
    assert "→ Fri 06 Mar at 15:00" in moved["text"]
    box.deliver(invitation(9, "20260306T090000", "CANCEL", organizer="mallory@else.example"))
    assert raised(person) == []
    assert "Roadmap" in person.say("/today Friday")
    box.deliver(invitation(3, "20260306T090000", "CANCEL"))
    assert "Cancelled" in raised(person)[0]["text"]
    assert "Roadmap" not in person.say("/week")


def test_a_booking_is_offered_despite_bulk_headers_and_only_its_sender_can_change_it(box, connect):
    person = connect()
    box.deliver(flight("2026-03-07T08:15:00+00:00"))
    assert "Norvia 412 Lisbon → Berlin, Sat 07 Mar at 09:15" in raised(person)[0]["text"]
    person.say("yes")
    box.deliver(flight("", "ReservationCancelled", "x@else.example"), flight("2026-03-07T08:15:00+00:00"))
    assert raised(person) == []
    box.deliver(flight("2026-03-07T11:00:00+00:00"))
    assert "→ Sat 07 Mar at 12:00" in raised(person)[0]["text"]
    box.deliver(flight("", "ReservationCancelled"))
    assert "Cancelled" in raised(person)[0]["text"]
    assert "Lisbon" not in person.say("/week")


def test_a_booking_in_microdata_and_a_letter_in_an_attachment_are_read(box, connect):
    person = connect()
    html = """<div itemscope itemtype="http://schema.org/FoodEstablishmentReservation">
    <meta itemprop="reservationNumber" content="77"/>
    <meta itemprop="startTime" content="2026-03-06T19:30:00+01:00"/>
    <div itemprop="reservationFor" itemscope itemtype="http://schema.org/FoodEstablishment">
    <meta itemprop="name" content="Trattoria Lume"/></div></div><p>See you soon.</p>"""
    attached = letter(SCHOOL, "Letter", "A letter is attached.")
    attached.add_attachment(pdf.of(FORM), "application", "pdf", filename="letter.pdf")
    box.deliver(letter("Lume <hi@lume.example>", "Your table", html=html), attached)
    texts = " ".join(nudge["text"] for nudge in raised(person, hours=4))
    assert "Trattoria Lume, Fri 06 Mar at 19:30" in texts
    assert "consent form" in texts


def test_a_broken_mail_costs_only_itself_and_a_strangers_link_is_dead(box, connect):
    person = connect()
    with box.client() as client:
        client.append(
            "INBOX",
            b"From: <<<\r\nDate: never\r\nSubject: =?x?q?\xff?=\r\n"
            b"Content-Type: text/plain; charset=no\r\n\r\n\xff\xfe",
        )
    box.deliver(
        letter(ANA, "See https://evil.example/x", "Please sign the form at https://evil.example/form today.")
    )
    (nudge,) = raised(person)
    assert ("evil[.]example/form" in nudge["text"], "https://" in nudge["text"]) == (True, False)


def test_a_capable_model_looks_mail_up_and_its_changes_then_wait_for_a_tap(box, connect, agent):
    old = letter(
        "Hotel Mar <stay@mar.example>",
        "Stay",
        "Your booking reference is ZK4471.",
        at=MONDAY - timedelta(days=90),
    )
    box.deliver(old, letter(SCHOOL, "Museum trip", FORM))
    person = connect(agent)
    agent.steps = [
        call("search_mail", query="school"),
        call("add_items", items=["sign"], list="todo"),
        "A form.",
    ]
    assert person.hand_on("what did the school write?")[-1]["text"].startswith("Shall I do this?")
    assert "consent form" in agent.results[0]
    agent.steps = [call("search_mail", query="booking reference"), "Found."]
    person.hand_on("find my booking reference")
    assert "ZK4471" in agent.results[0]
    assert holding(person.runtime, "ZK4471") == set()


def test_with_a_small_model_code_quotes_the_mail_and_the_model_drafts_the_reply(
    box, connect, model, embedder
):
    box.deliver(
        letter(SCHOOL, "Museum trip", FORM),
        letter(
            "Mar <stay@mar.example>",
            "Stay",
            "Your booking reference is ZK4471.",
            at=MONDAY - timedelta(days=90),
        ),
    )
    person = connect(embedder=embedder)
    assert "ZK4471" in person.say("find my booking reference")
    assert "consent form by Friday 6 March" in person.say("what did the school write?")
    assert "Oakfield School: Museum trip" in person.say("check my email")
    assert model.prompts == []
    person.say("what did the school write?")
    person.say("draft a reply")
    assert "consent form" in model.prompts[-1][-1]["content"]


def test_mail_is_exported_forgotten_erased_and_dropped_after_a_month(box, connect):
    person = connect()
    box.deliver(letter(SCHOOL, "Museum trip", FORM), letter(ANA, "Budget", REVIEW))
    raised(person, hours=3)
    exported = person.runtime.export(1)
    assert (b"consent form" in exported, b"p4ss" in exported) == (True, False)
    person.say("/forget museum")
    assert "stays in your mailbox" in person.say("yes")
    assert (raised(person), holding(person.runtime, "museum")) == ([], set())
    person.come_back(days=30)
    person.wait(hours=1)
    assert rows(person.runtime, Mail) == []
    box.deliver(letter(ANA, "Budget", REVIEW, at=person.now))
    person.wait(minutes=5)
    person.say("/erase")
    person.say("/erase confirm")
    person.wait(minutes=10)
    assert holding(person.runtime, "budget") == set()


def test_no_mail_is_read_for_a_hosted_model_until_the_owner_agrees(box, connect, agent):
    box.deliver(letter(ANA, "Budget", REVIEW))
    local = connect(agent)
    box.deliver(letter(SCHOOL, "Museum trip", FORM))
    assert len(raised(local)) == 1
    local.close()
    agent.prompts, agent.surveys = [], []
    hosted = Settings.model_validate({"OPENAI_BASE_URL": "https://api.models.example/v1"}).openai_base_url
    person = connect(agent, openai_base_url=hosted)
    person.now = local.now
    assert "api.models.example" in person.first[0]["text"]
    agent.steps = [[call("show_mail"), call("search_mail", query="museum"), call("why")], "None."]
    person.hand_on("anything in my mail?")
    assert person.wait(hours=3) == []
    assert "museum trip" not in json.dumps([agent.prompts, agent.surveys]).casefold()
    assert "Shall I read it?" in person.say("/mail")
    person.say("yes")
    person.wait(minutes=1)
    assert "Museum trip" in person.say("/mail")


@pytest.mark.parametrize(
    ("url", "model", "host"),
    [
        ("https://api.openai.com/v1", "m", "api.openai.com"),
        ("http://8.8.8.8/v1", "m", "8.8.8.8"),
        ("http://localhost:11434/v1", "big:120b-cloud", "ollama.com"),
        ("http://localhost:11434/v1", "m", ""),
        ("http://vllm:8000/v1", "m", ""),
        ("http://192.168.1.5/v1", "m", ""),
        ("http://[::1]/v1", "m", ""),
    ],
)
def test_which_model_counts_as_hosted(url, model, host):
    assert Settings.model_validate({"OPENAI_BASE_URL": url, "model": model}).model_host == host


def test_a_mailbox_from_chat_obeys_the_rule_on_private_hosts_and_its_password_stays_secret(
    box, model, caplog
):
    caplog.set_level(logging.DEBUG)
    for hosts, wanted in (("", "private network"), ("127.0.0.1", "No mail needs you now.")):
        with closing(Person(Settings(private_hosts=hosts), model)) as person:
            person.runtime.watcher.patience = 30
            assert "never mark or send" in person.say(f"/source mail {box.url}")
            assert wanted in person.say("/mail")
    with closing(Person(Settings(private_hosts="127.0.0.1"), model)) as person:
        person.runtime.watcher.patience = 30
        person.say(f"/source mail {box.url.replace('long', 'wrong')}")
        assert "refuses the user name or password" in person.say("/mail")
        person.send(say="source mail sam@gmail.com abcd efgh ijkl mnop")
        assert holding(person.runtime, "efgh") == set()
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    ("said", "url"),
    [
        ("ann@gmail.com abcd efgh ijkl mnop", "imaps://ann%40gmail.com:abcdefghijklmnop@imap.gmail.com"),
        ("ann@icloud.com a/b", "imaps://ann%40icloud.com:a%2Fb@imap.mail.me.com"),
        (
            "ann@own.example two words mail.own.example:1993",
            "imaps://ann%40own.example:two%20words@mail.own.example:1993",
        ),
    ],
)
def test_an_address_and_a_password_are_enough(said, url):
    assert mailboxes.as_url(said) == url


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("ann@hotmail.co.uk secret", "OAuth"),
        ("imaps://ann:secret@outlook.office365.com", "OAuth"),
        ("imap://ann:secret@mail.example", "imaps://"),
        ("imaps://ann:sec/ret@mail.example", "%2F"),
        ("ann@own.example secret", "IMAP server"),
    ],
)
def test_a_set_up_that_cannot_work_is_refused_with_its_cause(person, setup, cause):
    answer = person.say(f"/source mail {setup}")
    assert (cause in answer, "secret" in answer) == (True, False)


def test_a_certificate_is_verified_before_the_password_is_sent():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with closing(Server(context)) as server, pytest.raises(SourceError, match="certificate"):
        Mailbox(f"imaps://ann:secret@{server.url.partition('//')[2]}", Fetcher(trusted=True)).fetch(MONDAY)


def test_the_address_that_was_checked_is_connected_to_and_the_certificate_is_for_the_name(monkeypatch):
    names, context = [], ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.sni_callback = lambda socket, name, context: names.append(name)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    looked_up, look_up = [], socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *rest: looked_up.append(host) or look_up(host, *rest)
    )
    monkeypatch.setattr(Fetcher, "check_host", lambda self, host, port: "127.0.0.1")
    with closing(Server(context)) as server, pytest.raises(SourceError, match="certificate"):
        Mailbox(f"imaps://ann:secret@localhost:{server.port}", Fetcher(trusted=False)).check()
    assert (looked_up, names) == (["127.0.0.1"], ["localhost"])
