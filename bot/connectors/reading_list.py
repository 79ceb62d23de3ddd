"""A feed, or all the feeds that an OPML file lists. The file is read anew each time, so it can be edited."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from bot.connectors import opml
from bot.connectors.base import Report
from bot.connectors.feeds import FeedReader, NoFeedError
from bot.connectors.fetching import Fetcher
from core.errors import SourceError
from core.features.news import Feed
from core.features.sources.setups import address, host
from core.language.i18n import tr
from core.language.text import digest

MOST = 5000  # Feeds in one list.
NAMED = 10  # Of those that fail.
AT_ONCE = 8


class ReadingList:
    every = timedelta(minutes=30)

    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._setup, self._fetcher = setup, fetcher
        self._is_list = setup.partition("?")[0].lower().endswith(("opml", ".opml.xml"))
        self._readers: dict[str, FeedReader] = {}

    def fetch(self, now: datetime) -> Report:
        if not self._is_list:
            try:
                return Report(feeds={"": _until(now, self._reader(self._setup).read())})
            except NoFeedError as no_feed:  # Some readers export their list as subscriptions.xml.
                try:
                    self._listed()
                except opml.NoListError:
                    raise no_feed from None
                self._is_list = True
        listed = self._listed()
        with ThreadPoolExecutor(AT_ONCE) as pool:
            found = dict(zip(listed, pool.map(self._read, listed), strict=True))
        failed = [host(one) for one, feed in found.items() if feed is None]
        hosts = list(dict.fromkeys(failed))
        text = tr(
            "{n} of its {total} feeds cannot be read: {hosts}.",
            n=len(failed),
            total=len(listed),
            hosts=", ".join([*hosts[:NAMED], *["…"] * (len(hosts) > NAMED)]),
        )
        return Report(
            feeds={digest(one): _until(now, feed) for one, feed in found.items() if feed},
            trouble=text if failed else "",
        )

    def _listed(self) -> list[str]:
        is_file = self._fetcher.trusted and "://" not in self._setup
        read = (
            Path(self._setup).expanduser().read_bytes
            if is_file
            else partial(self._fetcher.get, address(self._setup))
        )
        try:
            listed = opml.addresses(read())
        except OSError:
            raise SourceError(tr("The file cannot be read. Check its path and permissions.")) from None
        if len(listed) > MOST:
            raise SourceError(
                tr("It lists {n} feeds, and the limit is {limit}. Export fewer.", n=len(listed), limit=MOST)
            )
        return listed

    def _read(self, listed: str) -> Feed | None:
        """A list names addresses, and never a file."""
        try:
            return self._reader(str(address(listed))).read()
        except SourceError:
            return None

    def _reader(self, setup: str) -> FeedReader:
        """It is kept, since it knows what it last fetched."""
        return self._readers.setdefault(setup, FeedReader(setup, self._fetcher))


def _until(now: datetime, feed: Feed) -> Feed:
    """An item that is dated ahead becomes news at its date."""
    return feed._replace(items=[one for one in feed.items if (one.published or now) <= now])
