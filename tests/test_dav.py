import logging
import time
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime, timedelta
from hashlib import md5
from urllib.request import parse_http_list, parse_keqv_list
from zoneinfo import ZoneInfo

import httpx
import pytest

from bot.connectors import dav, fetching, ical
from bot.connectors.dav import CalDav
from bot.connectors.fetching import Fetcher
from core.errors import SourceError
from core.features.sources.setups import CalDavSetup
from tests.doubles.http import Server
from tests.doubles.radicale import radicale

TRUSTED = Fetcher(trusted=True)
HOUR, WEEK = timedelta(hours=1), timedelta(weeks=1)
NOON = datetime(2026, 3, 2, 12, tzinfo=ZoneInfo("Europe/Berlin"))
CALENDAR = "<resourcetype><collection/><C:calendar/></resourcetype>"
READ_ONLY = "<current-user-privilege-set><privilege><read/></privilege></current-user-privilege-set>"


class Scripted(Server):
    """For what Radicale would never say. `script` is given the method, the path and the headers."""

    def __init__(self, script):
        self.script, self.requests = script, []
        super().__init__()
        handler = self._server.RequestHandlerClass
        handler.do_PROPFIND = handler.do_REPORT = handler.do_POST

    def answer(self, method, path, headers, body):
        self.requests.append((method, path))
        return self.script(method, path, headers)

    def account(self, path="/dav/", fetcher=TRUSTED):
        return CalDav(CalDavSetup(httpx.URL(self.url + path), "ada", "secret"), fetcher)


def multistatus(resources):
    responses = "".join(
        f"<response><href>{href}</href><propstat><prop>{properties}</prop>"
        "<status>HTTP/1.1 200 OK</status></propstat></response>"
        for href, properties in resources.items()
    )
    xml = f'<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">{responses}</multistatus>'
    return 207, xml.encode()


def pointing_to(home):
    principal = "<current-user-principal><href>/dav/</href></current-user-principal>"
    return multistatus(
        {"/dav/": f"{principal}<C:calendar-home-set><href>{home}</href></C:calendar-home-set>"}
    )


@pytest.fixture
def account(tmp_path):
    with radicale(tmp_path) as account:
        yield account


@pytest.fixture
def scripted():
    with ExitStack() as stack:
        yield lambda script: stack.enter_context(closing(Scripted(script)))


def subjects(source):
    documents = [ical.parse(calendar.content) for calendar in source.read(NOON, NOON + WEEK)]
    return sorted(sorted(ical.title_of(e) for its in one.series for e in its.events) for one in documents)


def test_an_account_gives_each_calendar_and_a_calendars_address_only_itself(account, caplog):
    home, work = account.calendar("Home"), account.calendar("Work")
    account.calendar("Empty")
    account.calendar("Tasks", holds="VTODO")
    account.put(home, "Зубной врач", NOON, NOON + HOUR)
    account.put(home, "Long ago", NOON - WEEK, NOON - WEEK + HOUR)
    account.put(work, "Budget", NOON, NOON + HOUR)
    caplog.set_level(logging.DEBUG)
    for url in (account.url, f"{account.url}/ada/"):
        assert subjects(CalDav(account.setup(url), TRUSTED)) == [[], ["Budget"], ["Зубной врач"]]
    for url in (work, work.rstrip("/")):
        assert subjects(CalDav(account.setup(url), TRUSTED)) == [["Budget"]]
    assert [record for record in caplog.records if not record.name.startswith(("http", "asyncio"))] == []
    assert account.password not in caplog.text


def test_a_series_comes_whole_and_in_its_zone(account):
    work = account.calendar("Work")
    account.put(work, "Stand-up", NOON - WEEK, NOON - WEEK + HOUR, rrule={"freq": "daily"})
    account.put(work, "Budget", NOON, NOON + HOUR)
    [calendar] = CalDav(account.setup(), TRUSTED).read(NOON, NOON + WEEK)
    events = [event for one in ical.parse(calendar.content).series for event in one.events]
    assert len(events) == 2
    assert [event.start for event in events if "RRULE" in event] == [NOON - WEEK]


def test_an_event_is_added_once_and_its_text_stays_text(account):
    account.calendar("Tasks", holds="VTODO")
    home = account.calendar("Home & Garden")
    subject = "Grüße; tea, cake\nEND:VEVENT\nBEGIN:VEVENT"
    source = CalDav(account.setup(), TRUSTED)
    assert [source.add("../a@tact", subject, NOON, NOON + HOUR).name for _ in range(2)] == 2 * [
        "Home & Garden"
    ]
    [event] = account.events(home)
    assert (event["UID"], event["SUMMARY"], event.start, event.end) == (
        "../a@tact",
        subject,
        NOON,
        NOON + HOUR,
    )
    assert event.start.utcoffset() == UTC.utcoffset(None)


def test_an_all_day_event_goes_to_the_calendar_that_is_named(account):
    for name, url in {name: account.calendar(name) for name in ("Home", "Work")}.items():
        assert (
            CalDav(account.setup(url), TRUSTED).add(name, "Off", date(2026, 3, 2), date(2026, 3, 2)).name
            == name
        )
        assert [(one.start, one.end) for one in account.events(url)] == [(date(2026, 3, 2), date(2026, 3, 3))]


def test_a_wrong_password(account):
    with pytest.raises(SourceError, match="user name or password"):
        subjects(CalDav(account.setup()._replace(password="falsch-ß"), TRUSTED))


def test_an_address_without_a_calendar_does_not_stand_for_another(account):
    with pytest.raises(SourceError, match="No calendar"):
        subjects(CalDav(account.setup(), TRUSTED))
    account.calendar("Home")
    for url in (f"{account.url}/ada/mistyped/", account.calendar("Tasks", holds="VTODO")):
        with pytest.raises(SourceError, match="No calendar"):
            CalDav(account.setup(url), TRUSTED).add("a", "Tea", NOON, NOON + HOUR)


def test_a_read_only_calendar_is_passed_over(scripted):
    def script(method, path, headers):
        if path == "/home/":
            return multistatus({"/home/birthdays/": CALENDAR + READ_ONLY, "/home/my%20own/": CALENDAR})
        return (201, b"", ("ETag", '"1"')) if method == "PUT" else pointing_to("/home/")

    server = scripted(script)
    assert server.account().add("a", "Tea", NOON, NOON + HOUR).name == "my own"
    assert server.requests[-1][1].startswith("/home/my%20own/")
    server.script = lambda method, *_: (403, b"") if method == "PUT" else multistatus({"/dav/": CALENDAR})
    with pytest.raises(SourceError, match="read-only"):
        server.account().add("a", "Tea", NOON, NOON + HOUR)


def test_a_broken_event_spoils_no_other(scripted):
    good = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:Tea\nDTSTART:20260302T100000\nEND:VEVENT\nEND:VCALENDAR"
    texts = {
        "/dav/a": "nonsense",
        "/dav/b": good,
        "/dav/c": good.replace("Tea", "Odd").replace("20260302T100000", "x"),
    }
    events = multistatus({href: f"<C:calendar-data>{text}</C:calendar-data>" for href, text in texts.items()})
    server = scripted(lambda method, *_: events if method == "REPORT" else multistatus({"/dav/": CALENDAR}))
    assert subjects(server.account()) == [["Tea"]]
    assert ical.parse(server.account().read(NOON, NOON + WEEK)[0].content).bad_events == ["Odd"]


def test_digest_authentication(scripted):
    def hashed(*parts):
        return md5(":".join(parts).encode()).hexdigest()

    def script(method, path, headers):
        scheme, _, rest = headers["Authorization"].partition(" ")
        proof = hashed(hashed("ada", "dav", "secret"), "1", hashed(method, path))
        if scheme != "Digest" or parse_keqv_list(parse_http_list(rest))["response"] != proof:
            return 401, b"", ("WWW-Authenticate", 'Digest realm="dav", nonce="1"')
        return multistatus({"/dav/": CALENDAR} if method == "PROPFIND" else {})

    assert subjects(scripted(script).account()) == [[]]


def test_an_address_from_chat_does_not_reach_this_machine(scripted):
    server = scripted(lambda *_: (404, b""))
    with pytest.raises(SourceError, match="TACT_PRIVATE_HOSTS"):
        subjects(server.account(fetcher=Fetcher()))
    assert server.requests == []


@pytest.mark.parametrize("pointer", [pointing_to, lambda url: (307, b"", ("Location", url))])
def test_another_server_gets_no_request(scripted, monkeypatch, pointer):
    other = scripted(lambda method, *_: multistatus({"/home/": CALENDAR} if method == "PROPFIND" else {}))
    server = scripted(lambda *_: pointer(f"{other.url}/home/"))
    with pytest.raises(SourceError, match="another server"):
        subjects(server.account())
    monkeypatch.setattr(dav, "_related", lambda home, url: True)
    with pytest.raises(SourceError, match="TACT_PRIVATE_HOSTS"):
        subjects(server.account(fetcher=Fetcher(private_hosts=[f"127.0.0.1:{server.port}"])))
    assert other.requests == []
    assert subjects(server.account()) == [[]]
    assert other.requests[-1] == ("REPORT", "/home/")


@pytest.mark.parametrize(
    ("home", "url", "related"),
    [
        ("https://caldav.icloud.com", "https://p42-caldav.icloud.com:443/1/calendars/", True),
        ("https://caldav.icloud.com", "http://p42-caldav.icloud.com", False),
        ("https://caldav.icloud.com", "https://noticloud.com", False),
        ("http://example.org", "https://example.org:8443", True),
        ("https://example.org", "https://dav.example.org", True),
        ("https://example.org", "http://example.org", False),
        ("https://ada.example.org", "https://bob.example.org", False),
    ],
)
def test_which_hosts_get_the_password(home, url, related):
    assert dav._related(httpx.URL(home), httpx.URL(url)) == related


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((200, b"<html>Welcome"), "No calendar"),
        ((207, b"<multistatus"), "expected format"),
        ((500, b""), "error 500"),
        ((302, b"", ("Location", "/dav/")), "error 302"),
        ((207, b" " * 2001), "smaller"),
    ],
)
def test_a_failure_names_its_cause(scripted, monkeypatch, response, cause):
    monkeypatch.setattr(fetching, "MAX_BYTES", 2000)
    with pytest.raises(SourceError, match=cause):
        subjects(scripted(lambda *_: response).account())


def test_the_requests_share_one_deadline(scripted, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT", 0.5)
    server = scripted(lambda *_: time.sleep(0.2) or pointing_to("/dav/"))
    with pytest.raises(SourceError, match="did not answer"):
        subjects(server.account())


def test_a_slow_calendar_leaves_the_next_its_own_time(scripted, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT", 2)

    def script(method, path, headers):
        if path == "/home/slow/":
            server.closing.wait(60)
        if path == "/home/":
            return multistatus({"/home/slow/": CALENDAR, "/home/quick/": CALENDAR})
        return multistatus({}) if method == "REPORT" else pointing_to("/home/")

    server = scripted(script)
    slow, quick = server.account().read(NOON, NOON + WEEK)
    assert "did not answer" in str(slow.content)
    assert ical.parse(quick.content).series == []


def test_the_requests_share_a_connection(scripted, monkeypatch):
    server = scripted(lambda method, *_: multistatus({"/dav/": CALENDAR} if method == "PROPFIND" else {}))
    handler, peers = server._server.RequestHandlerClass, []
    monkeypatch.setattr(handler, "protocol_version", "HTTP/1.1")
    monkeypatch.setattr(server._server, "verify_request", lambda _, peer: peers.append(peer) or True)
    assert subjects(server.account()) == [[]]
    assert (len(server.requests), len(peers)) == (2, 1)


DEFAULT = "<C:schedule-default-calendar-URL><href>/home/work</href></C:schedule-default-calendar-URL>"
SHARED = CALENDAR.replace(
    "<collection/>", '<collection/><shared-owner xmlns="http://calendarserver.org/ns/"/>'
)


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({}, "family"),
        ({"/inbox/": DEFAULT}, "work"),
        ({"/dav/": DEFAULT}, "work"),
        ({"/home/family/": SHARED}, "own"),
        ({"/home/family/": f"{CALENDAR}<owner><href>/bob/</href></owner>"}, "own"),
    ],
)
def test_an_event_goes_to_the_default_calendar_or_else_to_one_that_is_not_shared(
    scripted, properties, expected
):
    links = {
        "current-user-principal": "/dav/",
        "C:calendar-home-set": "/home/",
        "C:schedule-inbox-URL": "/inbox/",
    }
    principal = "".join(f"<{name}><href>{href}</href></{name}>" for name, href in links.items())

    def script(method, path, headers):
        if method == "PUT":
            return 201, b"", ("ETag", '"1"')
        if path == "/home/":
            places = [f"/home/{name}/" for name in ("family", "own", "work")]
            mine = f"{CALENDAR}<owner><href>/dav</href></owner>"
            return multistatus({place: properties.get(place, mine) for place in places})
        return multistatus({path: principal * (path == "/dav/") + properties.get(path, "<displayname/>")})

    assert scripted(script).account().add("a", "Tea", NOON, NOON + HOUR).name == expected


def test_the_account_says_by_which_addresses_its_user_is_invited(scripted):
    addresses = "<href>mailto:ada@example.org</href><href>mailto:a@example.org</href>"

    def script(method, path, headers):
        if path != "/dav/":
            return multistatus({"/home/own/": CALENDAR} if method == "PROPFIND" else {})
        status, body = pointing_to("/home/")
        more = f"<C:calendar-user-address-set>{addresses}</C:calendar-user-address-set></prop>"
        return status, body.replace(b"</prop>", more.encode())

    [calendar] = scripted(script).account().read(NOON, NOON + WEEK)
    assert calendar.addresses == ("ada", "mailto:ada@example.org", "mailto:a@example.org")


def test_an_etag_that_the_answer_lacks_is_fetched_and_without_one_nothing_is_deleted(scripted):
    answers = {"PUT": (201, b""), "GET": (200, b"", ("ETag", '"7"'))}
    server = scripted(lambda method, *_: answers.get(method) or multistatus({"/dav/": CALENDAR}))
    written = server.account().add("a", "Tea", NOON, NOON + HOUR)
    assert written.etag == '"7"'
    with pytest.raises(SourceError, match="whether it has changed"):
        server.account().remove(written.url, "")
    assert "DELETE" not in dict(server.requests)
