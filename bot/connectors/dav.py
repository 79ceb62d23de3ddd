"""The calendars of a CalDAV account. The `caldav` library speaks the protocol, and our fetcher carries it."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

import httpx
import icalendar

from bot.connectors.fetching import REDIRECTS, Answer, Budget, Fetcher, parsing
from core.features.sources.setups import CalDavSetup, SourceError, address
from core.i18n import tr
from core.profile import DAY
from core.text import clip

if TYPE_CHECKING:
    from caldav.davclient import DAVClient

_DAV, _CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_NAME, _TYPE = f"{_DAV}displayname", f"{_DAV}resourcetype"
_PRINCIPAL, _PRIVILEGES = f"{_DAV}current-user-principal", f"{_DAV}current-user-privilege-set"
_HOME, _COMPONENTS = f"{_CALDAV}calendar-home-set", f"{_CALDAV}supported-calendar-component-set"
_MAY_ADD = {f"{_DAV}all", f"{_DAV}write", f"{_DAV}bind"}
_SPREAD_OUT = (".icloud.com", ".icloud.com.cn")  # These keep an account on one of many hosts.

logging.getLogger("caldav").propagate = False  # It logs addresses, and whole answers.


class _Calendar(NamedTuple):
    url: httpx.URL
    name: str
    writable: bool


class CalDav:
    def __init__(self, setup: CalDavSetup, fetcher: Fetcher) -> None:
        self._setup, self._fetcher = setup, fetcher

    def read(self, start: datetime, end: datetime) -> list[bytes]:
        """An iCalendar document for each calendar, with the events and whole series that touch this time."""
        with parsing():
            session = _Session(self._setup, self._fetcher)
            return [_merged(session.events(one.url, start, end)) for one in _calendars(session)]

    def add(self, uid: str, subject: str, starts: datetime | date, ends: datetime | date) -> str:
        """Gives the calendar's name. An all-day event ends before `ends`, and takes a day at least."""
        with parsing():
            session = _Session(self._setup, self._fetcher)
            if calendar := next((one for one in _calendars(session) if one.writable), None):
                # The same uid gives the same name, so a second attempt replaces the first.
                url = calendar.url.join(f"{sha256(uid.encode()).hexdigest()[:32]}.ics")
                headers = {"Content-Type": "text/calendar; charset=utf-8"}
                answer = session.send("PUT", url, headers, _event(uid, subject, starts, ends))
                if answer.status != 403:
                    answer.content()
                    return calendar.name
        raise SourceError(tr("The calendar is read-only. Give the address of one that you can write to."))


class _Session:
    """The requests of one reading or writing, which share their limits."""

    def __init__(self, setup: CalDavSetup, fetcher: Fetcher) -> None:
        self.url = setup.url.copy_with(userinfo=b"")
        self._setup, self._fetcher = setup, fetcher
        self._client = _client(self)
        self._budget = Budget()
        self._answered = self.url  # Where the last answer came from.

    def properties(self, url: httpx.URL, names: list[str], depth: int = 0) -> dict[httpx.URL, dict[str, Any]]:
        """Those of a resource, and at depth 1 of its children. Empty if there is no such resource."""
        query = ElementTree.Element(f"{_DAV}propfind")
        ElementTree.SubElement(query, f"{_DAV}prop").extend(map(ElementTree.Element, names))
        response = self._client.propfind(str(url), ElementTree.tostring(query).decode(), depth)
        found: list[Any] = response.results or []
        # The library gives each address as a path without its escapes.
        return {self._answered.join(quote(one.href, safe="/@")): one.properties for one in found}

    def link(self, url: httpx.URL, name: str) -> httpx.URL | None:
        """The address that a property holds."""
        for found, properties in self.properties(url, [name]).items():
            if href := properties.get(name):
                return address(str(found.join((href if isinstance(href, str) else href[0]).strip())))
        return None

    def events(self, url: httpx.URL, start: datetime, end: datetime) -> list[str]:
        from caldav.elements import cdav, dav

        events = cdav.CompFilter("VEVENT") + cdav.TimeRange(start, end)
        wanted = dav.Prop() + [dav.GetEtag(), cdav.CalendarData()]  # noqa: RUF005
        query = cdav.CalendarQuery() + wanted + (cdav.Filter() + (cdav.CompFilter("VCALENDAR") + events))
        found = self._client.report(str(url), str(query), depth=1).expand_simple_props([cdav.CalendarData()])
        return [text for href in sorted(found) if (text := found[href][f"{_CALDAV}calendar-data"])]

    def send(self, method: str, url: httpx.URL, headers: Mapping[str, str], body: bytes) -> Answer:
        """Follows redirects, and hands the password only to the account's own server."""
        for _ in range(REDIRECTS + 1):
            if not _related(self.url, url):
                raise SourceError(
                    tr("It points to another server, which gets no password. Give that server's address.")
                )
            answer = self._signed_in(method, url.copy_with(userinfo=b""), headers, body)
            if not (target := answer.redirect()):
                break
            url = target
        if answer.status == 401:
            raise SourceError(
                tr("It refuses the user name or password. Check both; some services want an app password.")
            )
        self._answered = answer.url
        return answer

    def _signed_in(self, method: str, url: httpx.URL, headers: Mapping[str, str], body: bytes) -> Answer:
        """With Basic authentication, or with Digest if the server asks for it, as Baikal does."""
        login = self._setup.user, self._setup.password
        request = next(httpx.BasicAuth(*login).auth_flow(httpx.Request(method, url, headers=headers)))
        signed = {**headers, "Authorization": request.headers["Authorization"]}
        answer = self._fetcher.send(method, url, signed, self._budget, body)
        digest = httpx.DigestAuth(*login).auth_flow(request)
        challenge = httpx.Response(answer.status, headers=answer.headers, request=next(digest))
        with suppress(StopIteration):  # There is no challenge.
            signed["Authorization"] = digest.send(challenge).headers["Authorization"]
            answer = self._fetcher.send(method, url, signed, self._budget, body)
        return answer


def _client(session: _Session) -> "DAVClient":
    """It is never told the password, and makes no request of its own."""
    from caldav.davclient import DAVClient
    from caldav.response import DAVResponse

    class Client(DAVClient):
        def request(
            self, url: str, method: str = "GET", body: str = "", headers: Any = None, *_: Any, **__: Any
        ) -> DAVResponse:
            xml = {"Content-Type": "application/xml; charset=utf-8"}
            answer = session.send(method, address(url), xml | dict(headers or {}), body.encode())
            if method == "PROPFIND" and answer.status in (200, 404, 405, 501):
                answer = answer._replace(status=404, body=b"")  # No WebDAV is spoken at this address.
            else:
                answer.content()
            response: Any = httpx.Response(answer.status, headers=xml, content=answer.body)
            return DAVResponse(response, self)

    client = Client(str(session.url), enable_rfc6764=False)
    client.close()  # Its own HTTP session is not needed.
    return client


def _related(home: httpx.URL, url: httpx.URL) -> bool:
    """The same server, or over HTTPS the same host or one below it."""
    if (url.scheme, url.netloc) == (home.scheme, home.netloc):
        return True
    domain = next((one for one in _SPREAD_OUT if home.host.endswith(one)), f".{home.host}")
    return url.scheme == "https" and f".{url.host}".endswith(domain)


def _calendars(session: _Session) -> list[_Calendar]:
    """The one that the address names, or else those of the account."""
    url = session.url
    if url.path == "/":  # The server's name is enough.
        principal = session.link(url.join("/.well-known/caldav"), _PRINCIPAL) or session.link(url, _PRINCIPAL)
    elif named := _listed(session, url, depth=0):
        return named
    else:
        principal = session.link(url, _PRINCIPAL)
    if principal and (found := _listed(session, session.link(principal, _HOME) or principal, depth=1)):
        return found
    raise _no_calendar()


def _listed(session: _Session, url: httpx.URL, depth: int) -> list[_Calendar]:
    """The calendars that hold events. A server that names no components or privileges allows them all."""
    found = []
    for place, properties in session.properties(url, [_NAME, _TYPE, _COMPONENTS, _PRIVILEGES], depth).items():
        if f"{_CALDAV}calendar" not in (properties.get(_TYPE) or []):
            continue
        if "VEVENT" in (properties.get(_COMPONENTS) or ["VEVENT"]):
            name = properties.get(_NAME) or place.path.rstrip("/").rpartition("/")[2]
            writable = not _MAY_ADD.isdisjoint(properties.get(_PRIVILEGES) or _MAY_ADD)
            found.append(_Calendar(httpx.URL(str(place).rstrip("/") + "/"), clip(name, 100), writable))
        elif depth == 0:  # The address names a list of tasks.
            raise _no_calendar()
    return found


def _no_calendar() -> SourceError:
    return SourceError(
        tr("No calendar was found there. Give the CalDAV address of an account or a calendar.")
    )


def _merged(texts: list[str]) -> bytes:
    """A server keeps each event in a document of its own. An empty one ends them, as there may be none."""
    return "\n".join(texts).encode() + b"\n" + _document([])


def _event(uid: str, subject: str, starts: datetime | date, ends: datetime | date) -> bytes:
    if isinstance(starts, datetime) and isinstance(ends, datetime):
        starts, ends = starts.astimezone(UTC), ends.astimezone(UTC)  # So that no zone has to be described.
    else:
        ends = max(ends, starts + DAY)
    event = icalendar.Event()
    fields = {"UID": uid, "DTSTAMP": datetime.now(UTC), "SUMMARY": subject, "DTSTART": starts, "DTEND": ends}
    for name, value in fields.items():
        event.add(name, value)
    return _document([event])


def _document(components: list[icalendar.Component]) -> bytes:
    calendar = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//Tact//EN"})
    calendar.subcomponents = components
    return bytes(calendar.to_ical())
