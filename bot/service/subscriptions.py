"""Which sources a user has: their own, and the operator's if they are the owner."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bot.connectors import CONNECTORS
from bot.connectors.base import Source, report
from bot.connectors.fetching import Fetcher
from bot.connectors.weather import OpenMeteo, UnknownPlaceError
from bot.service.settings import Settings
from core.errors import SourceError
from core.features.agenda.calendars import Calendars
from core.features.agenda.publishing import EventChange, Resource, Written
from core.features.mail import MAIL, Incoming
from core.features.sources import setups
from core.features.sources.setups import CALDAV, POLLED, SEVERAL, WEATHER
from core.features.weather import Forecast
from core.language.i18n import tr
from core.store import Store
from core.store.tables import User

if TYPE_CHECKING:
    from bot.connectors.dav import CalDav


@dataclass(frozen=True)
class Subscription:
    kind: str
    setup: str = field(repr=False)
    fetcher: Fetcher
    weather_server: str | None = None

    @property
    def key(self) -> str:
        return setups.key(self.kind, self.setup)

    @property
    def host(self) -> str:
        """The part of its set-up that is safe to show."""
        if self.kind == WEATHER:
            return "Open-Meteo"
        return setups.host(self.setup) if "://" in self.setup else Path(self.setup).name

    def connect(self) -> Source:
        if self.kind == WEATHER:  # A user gives only the place. The server is the operator's choice.
            return OpenMeteo(self.setup, Fetcher(trusted=True), self.weather_server)
        source: Source = resolve_name(CONNECTORS[self.kind])(self.setup, self.fetcher)
        return source


def subscriptions(own: Mapping[str, str], settings: Settings, owner: bool) -> list[Subscription]:
    """Of a kind that a user has only one of, their own stands in place of the operator's."""
    found = []
    server = _weather_server(settings)
    for kind in POLLED:
        for setup in setups.each(own, kind):
            found.append(Subscription(kind, setup, Fetcher(private_hosts=settings.private_hosts), server))
        if owner and (kind in SEVERAL or kind not in own):
            found += [
                Subscription(kind, one, Fetcher(trusted=True), server)
                for one in settings.sources.get(kind, ())
            ]
    return list({one.key: one for one in found}.values())


def owns(store: Store, settings: Settings, user: int) -> bool:
    return any(settings.is_owner(account) for account in store.users() if account.person == user)


@dataclass(frozen=True)
class WeatherService:
    """Answers for any town that a user names."""

    settings: Settings

    def locate(self, place: str) -> str | None:
        with suppress(UnknownPlaceError):
            return self._connect(place).locate()
        return None

    def forecast(self, place: str) -> Forecast | None:
        with suppress(UnknownPlaceError):
            return self._connect(place).read()
        return None

    def _connect(self, place: str) -> OpenMeteo:
        return OpenMeteo(place, Fetcher(trusted=True), _weather_server(self.settings))


@dataclass(frozen=True)
class CalDavWriter:
    """Writes to a user's CalDAV accounts."""

    store: Store
    settings: Settings

    def add(
        self, user: int, uid: str, subject: str, starts: date, ends: date, place: str
    ) -> tuple[str, Written]:
        chosen, _, calendar = self.store.user(user).profile.get("calendar", "").partition("#")
        accounts = _of_kind(self.store, self.settings, user, CALDAV)
        account = self._account(user, chosen if any(one.key == chosen for one in accounts) else None)
        return account.key, _server(account).add(uid, subject, starts, ends, place, calendar)

    def remove(self, user: int, source: str, url: str, etag: str) -> None:
        _server(self._account(user, source)).remove(url, etag)

    def edit(
        self, user: int, source: str, url: str, etag: str, change: EventChange, zone: tzinfo
    ) -> tuple[str, str]:
        return _server(self._account(user, source)).edit(url, etag, change, zone)

    def restore(self, user: int, source: str, resource: Resource) -> str:
        return _server(self._account(user, source)).restore(resource)

    def read(self, user: int, source: str, now: datetime) -> Calendars | None:
        with suppress(SourceError):
            return report(self._account(user, source).connect(), now).calendars
        return None

    def _account(self, user: int, key: str | None) -> Subscription:
        for account in _of_kind(self.store, self.settings, user, CALDAV):
            if key in (None, account.key):
                return account
        raise SourceError(tr("You have no CalDAV calendar. /source shows how to connect one."))


@dataclass(frozen=True)
class MailSearch:
    store: Store
    settings: Settings

    def search(self, user: int, words: Sequence[str], now: datetime) -> list[Incoming]:
        found = []
        for box in _of_kind(self.store, self.settings, user, MAIL):
            from bot.connectors.mail import Mailbox

            with suppress(SourceError):  # /mail names its trouble.
                found += Mailbox(box.setup, box.fetcher).search(words, now)
        return found


def in_use(user: User, settings: Settings, owner: bool) -> tuple[list[Subscription], str]:
    """Return the sources to read, and the hosted model's host if mail waits for the user's consent to it."""
    found, host = subscriptions(user.sources, settings, owner), settings.model_host
    others = [source for source in found if source.kind != MAIL]
    return (
        (found, "") if others == found or host in ("", user.profile.get("mail_may_go_to")) else (others, host)
    )


def _of_kind(store: Store, settings: Settings, user: int, kind: str) -> list[Subscription]:
    found, _ = in_use(store.user(user), settings, owns(store, settings, user))
    return [source for source in found if source.kind == kind]


def _server(account: Subscription) -> "CalDav":
    from bot.connectors.dav import CalDav

    return CalDav(setups.caldav(account.setup), account.fetcher)


def _weather_server(settings: Settings) -> str | None:
    return str(settings.weather_url) if settings.weather_url else None
