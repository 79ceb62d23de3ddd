"""Which sources a user has: their own, and the operator's if they are the owner."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bot.connectors import CONNECTORS
from bot.connectors.base import Source
from bot.connectors.fetching import Fetcher
from bot.connectors.weather import OpenMeteo, UnknownPlaceError
from bot.service.settings import Settings
from core.features.agenda.publishing import Written
from core.features.sources import setups
from core.features.sources.setups import CALDAV, POLLED, SEVERAL, WEATHER, SourceError
from core.features.weather import Forecast
from core.language.i18n import tr
from core.store import Store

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
    """Writes to a user's first CalDAV account."""

    store: Store
    settings: Settings

    def add(
        self, user: int, uid: str, subject: str, starts: date, ends: date, place: str
    ) -> tuple[str, Written]:
        key, server = self._account(user)
        return key, server.add(uid, subject, starts, ends, place)

    def remove(self, user: int, source: str, url: str, etag: str) -> None:
        _, server = self._account(user, source)
        server.remove(url, etag)

    def _account(self, user: int, key: str | None = None) -> tuple[str, "CalDav"]:
        from bot.connectors.dav import CalDav

        is_owner = owns(self.store, self.settings, user)
        for source in subscriptions(self.store.user(user).sources, self.settings, is_owner):
            if source.kind == CALDAV and key in (None, source.key):
                return source.key, CalDav(setups.caldav(source.setup), source.fetcher)
        raise SourceError(tr("You have no CalDAV calendar. /source shows how to connect one."))


def _weather_server(settings: Settings) -> str | None:
    return str(settings.weather_url) if settings.weather_url else None
