"""Which sources a user has: their own, and the operator's if they are the owner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pkgutil import resolve_name

from bot.connectors import CONNECTORS
from bot.connectors.base import Source
from bot.connectors.fetching import Fetcher
from bot.connectors.weather import OpenMeteo
from bot.service.settings import Settings
from core.features.sources import setups
from core.features.sources.setups import CALDAV, POLLED, SEVERAL, WEATHER, SourceError
from core.i18n import tr
from core.store import Store


@dataclass(frozen=True)
class Subscription:
    kind: str
    setup: str = field(repr=False)
    fetcher: Fetcher
    weather_server: str | None = None

    @property
    def key(self) -> str:
        return setups.key(self.kind, self.setup)

    def connect(self) -> Source:
        if self.kind == WEATHER:  # A user gives only the place. The server is the operator's choice.
            return OpenMeteo(self.setup, Fetcher(trusted=True), self.weather_server)
        source: Source = resolve_name(CONNECTORS[self.kind])(self.setup, self.fetcher)
        return source


def subscriptions(own: Mapping[str, str], settings: Settings, owner: bool) -> list[Subscription]:
    """Of a kind that a user has only one of, their own stands in place of the operator's."""
    found = []
    server = str(settings.weather_url) if settings.weather_url else None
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


def write_event(
    store: Store, settings: Settings, user: int, uid: str, subject: str, starts: date, ends: date
) -> str:
    """To the user's first CalDAV account."""
    from bot.connectors.dav import CalDav

    for one in subscriptions(store.user(user).sources, settings, owns(store, settings, user)):
        if one.kind == CALDAV:
            return CalDav(setups.caldav(one.setup), one.fetcher).add(uid, subject, starts, ends)
    raise SourceError(tr("You have no CalDAV calendar. /source shows how to connect one."))
