"""An account's calendars and address books. The `caldav` library speaks the protocol over our fetcher."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, tzinfo
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

import httpx
import icalendar

from bot.connectors import ical, ical_edits
from bot.connectors.fetching import REDIRECTS, Answer, Budget, Fetcher, parsing
from core.errors import SourceError
from core.features.agenda.publishing import EventChange, Resource, Written
from core.features.sources.setups import CalDavSetup, address
from core.language.i18n import tr
from core.language.text import clip, digest
from core.profile import DAY

if TYPE_CHECKING:
    from caldav.davclient import DAVClient

_DAV, _CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"
_NAME, _TYPE = f"{_DAV}displayname", f"{_DAV}resourcetype"
_PRINCIPAL, _PRIVILEGES = f"{_DAV}current-user-principal", f"{_DAV}current-user-privilege-set"
_HOME, _COMPONENTS = f"{_CALDAV}calendar-home-set", f"{_CALDAV}supported-calendar-component-set"
_OWNER, _ADDRESSES = f"{_DAV}owner", f"{_CALDAV}calendar-user-address-set"
_INBOX, _DEFAULT = f"{_CALDAV}schedule-inbox-URL", f"{_CALDAV}schedule-default-calendar-URL"
_SHARED = {f"{{http://calendarserver.org/ns/}}{kind}" for kind in ("shared", "shared-owner")}
_MAY_ADD = {f"{_DAV}all", f"{_DAV}write", f"{_DAV}bind"}
_CARDDAV = "{urn:ietf:params:xml:ns:carddav}"
_WITH_A_BIRTHDAY = (
    '<addressbook-query xmlns="urn:ietf:params:xml:ns:carddav" xmlns:d="DAV:"><d:prop><address-data>'
    '<prop name="FN"/><prop name="N"/><prop name="BDAY"/></address-data></d:prop>'
    '<filter><prop-filter name="BDAY"/></filter></addressbook-query>'
)
_ICALENDAR = {"Content-Type": "text/calendar; charset=utf-8"}
_GONE = (404, 410)
_SPREAD_OUT = (".icloud.com", ".icloud.com.cn")  # These keep an account on one of many hosts.

logging.getLogger("caldav").propagate = False  # It logs addresses, and whole answers.


class _Calendar(NamedTuple):
    url: httpx.URL
    name: str
    writable: bool
    shared: bool  # It is someone else's, or others see it.

    @property
    def id(self) -> str:
        return digest(self.url.path)


class _Account(NamedTuple):
    calendars: list[_Calendar]
    principal: httpx.URL | None = None  # None if the address names one calendar.


class Download(NamedTuple):
    """One calendar of an account."""

    id: str
    name: str
    content: bytes | SourceError  # An iCalendar document, or why there is none.
    addresses: tuple[str, ...]  # By which invitations name the user.
    writable: bool
    places: Mapping[str, tuple[str, str]]  # Each event's address and ETag, by its UID.


class CalDav:
    def __init__(self, setup: CalDavSetup, fetcher: Fetcher) -> None:
        self._setup, self._fetcher = setup, fetcher

    def read(self, start: datetime, end: datetime) -> list[Download]:
        """Fetch from each calendar the events and whole series that touch this time."""
        with self._session() as session:
            account = _account(session)
            addresses = (self._setup.user, *_addresses(session, account.principal))
            return [_download(session, calendar, start, end, addresses) for calendar in account.calendars]

    def cards(self) -> bytes:
        """Fetch the vCards that have a birthday, from the address book named or from all of the account's."""
        with self._session() as session:
            return "\n".join(
                card for book in _address_books(session) for card in session.cards(book)
            ).encode()

    def add(
        self,
        uid: str,
        subject: str,
        starts: datetime | date,
        ends: datetime | date,
        place: str = "",
        chosen: str = "",
    ) -> Written:
        """Write an event. An all-day event ends before `ends`, and takes a day at least.

        `chosen` is the id of a calendar.
        """
        with self._session() as session:
            if calendar := _to_write_to(session, chosen):
                # The same uid gives the same name, so a second attempt replaces the first.
                url = calendar.url.join(f"{sha256(uid.encode()).hexdigest()[:32]}.ics")
                answer = session.send("PUT", url, _ICALENDAR, _event(uid, subject, starts, ends, place))
                if answer.status != 403:
                    answer.content()
                    return Written(calendar.id, calendar.name, str(answer.url), _etag(session, answer), uid)
        raise SourceError(tr("The calendar is read-only. Give the address of one that you can write to."))

    def remove(self, url: str, etag: str) -> None:
        """Delete an event that `add` wrote, unless it has changed since."""
        if not etag:
            raise SourceError(tr("Its server does not tell me whether it has changed since."))
        with self._session() as session:
            answer = session.send("DELETE", address(url), {"If-Match": etag}, b"")
            # A server may also answer 412 for an event that is gone.
            if answer.status == 412 and session.send("GET", address(url), {}, b"").status in _GONE:
                return
        if answer.status == 412:
            raise _changed_since()
        if answer.status not in _GONE:
            answer.content()

    def edit(self, url: str, etag: str, change: EventChange, zone: tzinfo) -> tuple[str, str]:
        """Change an event unless it has changed since. Return its earlier document, and its new ETag."""
        with self._session() as session:
            answer = session.send("GET", address(url), {}, b"")
            if answer.status in _GONE:
                raise _changed_since()
            before = answer.content().decode()
            return before, _replace(session, url, etag, ical_edits.edited(before, change, zone))

    def restore(self, resource: Resource) -> str:
        """Put an earlier document back unless the event has changed since. Return its new ETag."""
        with self._session() as session:
            return _replace(session, *resource)

    @contextmanager
    def _session(self) -> Iterator["_Session"]:
        with parsing(), self._fetcher.keeping_connections() as fetcher:
            yield _Session(self._setup, fetcher)


class _Session:
    """The requests of one reading or writing."""

    def __init__(self, setup: CalDavSetup, fetcher: Fetcher) -> None:
        self.url = setup.url.copy_with(userinfo=b"")
        self._setup, self._fetcher = setup, fetcher
        self._client = _client(self)
        self._budget = Budget()
        self._answered = self.url  # Where the last answer came from.

    def renew_limits(self) -> None:
        """Start the time and the bytes afresh, so that one slow step does not fail the next."""
        self._budget = Budget()

    def properties(self, url: httpx.URL, names: list[str], depth: int = 0) -> dict[httpx.URL, dict[str, Any]]:
        """Those of a resource, and at depth 1 of its children. Empty if there is no such resource."""
        query = ElementTree.Element(f"{_DAV}propfind")
        ElementTree.SubElement(query, f"{_DAV}prop").extend(map(ElementTree.Element, names))
        response = self._client.propfind(str(url), ElementTree.tostring(query).decode(), depth)
        found: list[Any] = response.results or []
        return {self._resolved(one.href): one.properties for one in found}

    def link(self, url: httpx.URL, name: str) -> httpx.URL | None:
        """The address that a property holds."""
        for found, properties in self.properties(url, [name]).items():
            if hrefs := _hrefs(properties.get(name)):
                return address(str(found.join(hrefs[0])))
        return None

    def events(self, url: httpx.URL, start: datetime, end: datetime) -> list[Resource]:
        from caldav.elements import cdav, dav

        events = cdav.CompFilter("VEVENT") + cdav.TimeRange(start, end)
        wanted = dav.Prop() + [dav.GetEtag(), cdav.CalendarData()]  # noqa: RUF005
        query = cdav.CalendarQuery() + wanted + (cdav.Filter() + (cdav.CompFilter("VCALENDAR") + events))
        report = self._client.report(str(url), str(query), depth=1)
        found = report.expand_simple_props([dav.GetEtag(), cdav.CalendarData()])
        return [
            Resource(str(self._resolved(href)), found[href].get(f"{_DAV}getetag") or "", text)
            for href in sorted(found)
            if (text := found[href][f"{_CALDAV}calendar-data"])
        ]

    def cards(self, url: httpx.URL) -> list[str]:
        report: Any = self._client.report(str(url), _WITH_A_BIRTHDAY, depth=1)
        return [card.text or "" for card in report.tree.iter(f"{_CARDDAV}address-data")]

    def _resolved(self, href: str) -> httpx.URL:
        """The library gives each address as a path without its escapes."""
        return self._answered.join(quote(href, safe="/@"))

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
        flow = httpx.DigestAuth(*login).auth_flow(request)
        challenge = httpx.Response(answer.status, headers=answer.headers, request=next(flow))
        with suppress(StopIteration):  # There is no challenge.
            signed["Authorization"] = flow.send(challenge).headers["Authorization"]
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


def _account(session: _Session) -> _Account:
    """Find the calendar that the address names, or else those of the account."""
    url = session.url
    if url.path == "/":  # The server's name is enough.
        principal = session.link(url.join("/.well-known/caldav"), _PRINCIPAL) or session.link(url, _PRINCIPAL)
    elif named := _listed(session, url):
        return _Account(named)
    else:
        principal = session.link(url, _PRINCIPAL)
    if principal and (found := _listed(session, session.link(principal, _HOME) or principal, principal)):
        return _Account(found, principal)
    raise _no_calendar()


def _listed(session: _Session, url: httpx.URL, principal: httpx.URL | None = None) -> list[_Calendar]:
    """List the calendars that hold events: the one at the address or, for a principal, those below it.

    A server that names no components or privileges allows them all.
    """
    found = []
    wanted = [_NAME, _TYPE, _COMPONENTS, _PRIVILEGES, _OWNER]
    for place, properties in session.properties(url, wanted, depth=1 if principal else 0).items():
        if f"{_CALDAV}calendar" not in (types := properties.get(_TYPE) or []):
            continue
        if "VEVENT" in (properties.get(_COMPONENTS) or ["VEVENT"]):
            name = properties.get(_NAME) or place.path.rstrip("/").rpartition("/")[2]
            writable = not _MAY_ADD.isdisjoint(properties.get(_PRIVILEGES) or _MAY_ADD)
            owners = [place.join(href) for href in _hrefs(properties.get(_OWNER))]
            foreign = principal is not None and not all(_same_path(owner, principal) for owner in owners)
            shared = foreign or not _SHARED.isdisjoint(types)
            found.append(
                _Calendar(httpx.URL(str(place).rstrip("/") + "/"), clip(name, 100), writable, shared)
            )
        elif principal is None:  # The address names a list of tasks.
            raise _no_calendar()
    return found


def _download(
    session: _Session, calendar: _Calendar, start: datetime, end: datetime, addresses: tuple[str, ...]
) -> Download:
    session.renew_limits()
    try:
        with parsing():
            events = session.events(calendar.url, start, end)
    except SourceError as error:
        return Download(calendar.id, calendar.name, error, addresses, calendar.writable, {})
    # Without an ETag, a change could overwrite someone else's.
    places = {
        ical.uid_in(event.content): (event.address, event.etag)
        for event in events
        if calendar.writable and event.etag
    }
    content = _merged([event.content for event in events])
    return Download(calendar.id, calendar.name, content, addresses, calendar.writable, places)


def _address_books(session: _Session) -> list[httpx.URL]:
    def books(url: httpx.URL, depth: int) -> list[httpx.URL]:
        found = session.properties(url, [_TYPE], depth).items()
        return [place for place, its in found if f"{_CARDDAV}addressbook" in (its.get(_TYPE) or [])]

    url = session.url
    if named := books(url, 0):
        return named
    principal = session.link(url, _PRINCIPAL) or session.link(url.join("/.well-known/carddav"), _PRINCIPAL)
    home = principal and session.link(principal, f"{_CARDDAV}addressbook-home-set")
    return books(home, 1) if home else []


def _replace(session: _Session, url: str, etag: str, content: str | None) -> str:
    """Write over a document that has this ETag, or where there is none. Without content, delete it."""
    condition = {"If-Match": etag} if etag else {"If-None-Match": "*"}
    method, body = ("PUT", content.encode()) if content else ("DELETE", b"")
    answer = session.send(method, address(url), _ICALENDAR | condition, body)
    if answer.status == 412:
        raise _changed_since()
    if answer.status == 403:
        raise SourceError(tr("Its server does not let you change that event."))
    answer.content()
    return _etag(session, answer) if content else ""


def _changed_since() -> SourceError:
    return SourceError(tr("It has been changed there since."))


def _addresses(session: _Session, principal: httpx.URL | None) -> list[str]:
    """Ask for the user's e-mail addresses. Not every server knows them."""
    with suppress(SourceError), parsing():
        found = session.properties(principal, [_ADDRESSES]) if principal else {}
        return [href for properties in found.values() for href in _hrefs(properties.get(_ADDRESSES))]
    return []


def _to_write_to(session: _Session, chosen: str) -> _Calendar | None:
    """Pick the chosen calendar, or else the account's default, or else the first that is not shared."""
    account = _account(session)
    writable = [calendar for calendar in account.calendars if calendar.writable]
    writable = [calendar for calendar in writable if calendar.id == chosen] or writable
    default = None
    if account.principal and len(writable) > 1:
        with suppress(SourceError), parsing():  # Not every server has one.
            # RFC 6638 keeps it on the inbox, and Nextcloud on the principal.
            inbox = session.link(account.principal, _INBOX)
            default = (inbox and session.link(inbox, _DEFAULT)) or session.link(account.principal, _DEFAULT)
    session.renew_limits()
    defaults = [calendar for calendar in writable if default and _same_path(calendar.url, default)]
    return min(defaults or writable, key=lambda calendar: calendar.shared, default=None)


def _etag(session: _Session, written: Answer) -> str:
    """Give the ETag of what was just written. A server that rewrites an event sends none with its answer."""
    with suppress(SourceError):
        answer = written if "ETag" in written.headers else session.send("GET", written.url, {}, b"")
        return str(answer.headers.get("ETag", ""))
    return ""


def _hrefs(value: Any) -> list[str]:
    return [href.strip() for href in ([value] if isinstance(value, str) else value or []) if href]


def _same_path(one: httpx.URL, other: httpx.URL) -> bool:
    return one.path.rstrip("/") == other.path.rstrip("/")


def _no_calendar() -> SourceError:
    return SourceError(
        tr("No calendar was found there. Give the CalDAV address of an account or a calendar.")
    )


def _merged(texts: list[str]) -> bytes:
    """A server keeps each event in a document of its own. An empty one ends them, as there may be none."""
    return "\n".join(texts).encode() + b"\n" + _document([])


def _event(uid: str, subject: str, starts: datetime | date, ends: datetime | date, place: str) -> bytes:
    if isinstance(starts, datetime) and isinstance(ends, datetime):
        starts, ends = starts.astimezone(UTC), ends.astimezone(UTC)  # So that no zone has to be described.
    else:
        ends = max(ends, starts + DAY)
    event = icalendar.Event()
    fields = {"UID": uid, "DTSTAMP": datetime.now(UTC), "SUMMARY": subject, "DTSTART": starts, "DTEND": ends}
    for name, value in fields.items():
        event.add(name, value)
    if place:
        event.add("LOCATION", place)
    return _document([event])


def _document(components: list[icalendar.Component]) -> bytes:
    calendar = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//Tact//EN"})
    calendar.subcomponents = components
    return bytes(calendar.to_ical())
