"""An RSS or Atom feed, from its address, its site's address or a file."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

import feedparser
import httpx
from bs4 import BeautifulSoup
from feedparser.encodings import convert_to_utf8

from bot.connectors.fetching import Answer, Budget, Fetcher, parsing
from core.errors import SourceError
from core.features.news.items import Feed, Item
from core.features.sources.setups import address
from core.language.i18n import tr
from core.language.text import clip

MAX_BYTES = 30_000_000  # A daily podcast's feed can have 20 MB. feedparser takes about a second for each.
MAX_ITEMS = 200
MAX_TITLE, MAX_SUMMARY, MAX_LINK = 200, 500, 2000  # Characters

_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_HEADERS = {"User-Agent": "Tact (feed reader)", "Accept": ", ".join(_TYPES) + ", */*;q=0.8"}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_BLOCK = re.compile(r"(?=</?(?:p|br|hr|div|li|dd|dt|td|th|h[1-6]|pre|blockquote|figcaption)\b)", re.I)
# Control characters, marks that turn the writing direction, and halves of a surrogate pair.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Some sites write an emoji as two references to surrogates, on which feedparser gives up the whole feed.
_SURROGATE = re.compile(rb"&#(?:x0*d[89a-f][0-9a-f]{2}|0*(5[5-7][0-9]{3}));", re.I)
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class NoFeedError(SourceError):
    """The address or the file holds something else."""


class FeedReader:
    def __init__(self, setup: str, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._place = Path(setup).expanduser() if fetcher.trusted and "://" not in setup else address(setup)
        self._found: httpx.URL | None = None  # The feed that the site's page links to.
        self._conditions: dict[str, str] = {}
        self._last: Feed | None = None

    def read(self) -> Feed:
        with parsing():
            feed = _read_file(self._place) if isinstance(self._place, Path) else self._download(self._place)
        if feed is None:
            raise NoFeedError(tr("There is no feed there. Give the address of an RSS or Atom feed."))
        return feed

    def _download(self, url: httpx.URL) -> Feed | None:
        budget = Budget(MAX_BYTES)
        answer = self._fetcher.follow(self._found or url, _HEADERS | self._conditions, budget)
        if answer.status == 304 and self._last:
            return self._last
        if answer.status in (404, 410):  # The site may link to a new address next time.
            self._found, self._conditions = None, {}
        feed = _read_answer(answer)
        if feed is None and (linked := _linked_feed(answer)):
            answer = self._fetcher.follow(linked, _HEADERS, budget)
            feed = _read_answer(answer)
            self._found = linked if feed else None
        self._last = feed
        self._conditions = {
            condition: value
            for name, condition in _CONDITIONS.items()
            if feed and (value := answer.headers.get(name)) and value.isascii()
        }
        return feed


def _read_file(path: Path) -> Feed | None:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError:
        raise SourceError(tr("The file cannot be read. Check its path and permissions.")) from None
    Budget(MAX_BYTES).spend(len(data))
    return _parse(data, {}, httpx.URL())


def _read_answer(answer: Answer) -> Feed | None:
    headers = {"content-type": answer.headers.get("Content-Type", "application/xml")}
    # A relative link must not inherit the feed's password.
    return _parse(answer.content(), headers, answer.url.copy_with(userinfo=b"", query=None))


def _linked_feed(page: Answer) -> httpx.URL | None:
    """The first, since a site lists its articles before their comments."""
    if b"<link" not in page.body.lower():
        return None
    soup = BeautifulSoup(page.body, "html.parser")
    base = page.url.join(str(tag["href"])) if (tag := soup.select_one("base[href]")) else page.url
    for tag in soup.select("link[rel~=alternate i][type][href]"):
        if str(tag["type"]).lower().startswith(_TYPES) and (link := _absolute(str(tag["href"]), base)):
            return address(link)
    return None


def _parse(data: bytes, headers: dict[str, str], base: httpx.URL) -> Feed | None:
    data = _SURROGATE.sub(_unless_surrogate, convert_to_utf8(headers, data, {}))
    data = data.replace(b"<!ENTITY", b"&lt;!ENTITY")  # Its own entities could make a small feed huge.
    parsed = feedparser.parse(
        BytesIO(data),  # It would take plain bytes for the name of a file.
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,  # We keep no HTML.
        resolve_relative_uris=False,
    )
    if not parsed.get("version"):
        return None
    items: dict[tuple[str, str], Item] = {}
    for entry in sorted(parsed.entries, key=lambda entry: _published(entry) or _LONG_AGO, reverse=True):
        if (item := _item(entry, base)).title:
            items.setdefault((item.id, item.title), item)
        if len(items) == MAX_ITEMS:
            break
    return Feed(_text(parsed.feed.get("title_detail"), MAX_TITLE), _with_own_ids(list(items.values())))


def _with_own_ids(items: list[Item]) -> list[Item]:
    """Tell items apart by their titles where they share an id, as those with one link and no guid do."""
    uses = Counter(item.id for item in items)
    return [item._replace(id=f"{item.id} {item.title}") if uses[item.id] > 1 else item for item in items]


def _unless_surrogate(reference: re.Match[bytes]) -> bytes:
    decimal = reference[1]
    return reference[0] if decimal and not 0xD800 <= int(decimal) <= 0xDFFF else b""


def _item(entry: Any, base: httpx.URL) -> Item:
    """An item without a title goes by its summary, or else by its link."""
    own_id = _line(entry.get("id", ""), MAX_LINK)
    link = _link(entry, base)
    summary = _text(entry.get("summary_detail") or next(iter(entry.get("content", [])), None), MAX_SUMMARY)
    title = _text(entry.get("title_detail"), MAX_TITLE) or clip(summary or link, MAX_TITLE)
    return Item(own_id or link or title, title, "" if summary == title else summary, link, _published(entry))


def _link(entry: Any, base: httpx.URL) -> str:
    """Give the item's page, or else its enclosure, such as a podcast's episode."""
    for relation in ("alternate", "enclosure"):
        hrefs = [link.get("href", "") for link in entry.get("links", []) if link.get("rel") == relation]
        if found := next(filter(None, (_absolute(href, base) for href in hrefs)), ""):
            return found
    # Without a link, feedparser offers the id, which is one only if it is a whole address.
    return _absolute(entry.get("link", ""), httpx.URL())


def _published(entry: Any) -> datetime | None:
    for key in ("published_parsed", "updated_parsed"):
        if found := dict.get(entry, key):  # The entry's own `get` warns about a missing key.
            with suppress(ValueError):
                year, month, day, hour, minute, second = found[:6]
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return None


def _text(detail: Any, length: int) -> str:
    """From feedparser's pair of a value and its type."""
    if not detail:
        return ""
    text: str = detail.get("value", "")
    if "html" in detail.get("type", ""):
        text = BeautifulSoup("<p>" + _BLOCK.sub(" ", text), "html.parser").get_text()
    return _line(text, length)


def _line(text: str, length: int) -> str:
    return clip(_UNPRINTABLE.sub(" ", text), length)


def _absolute(link: str, base: httpx.URL) -> str:
    """An http or https address with any spaces escaped, or empty."""
    with suppress(httpx.InvalidURL, ValueError):
        url = base.join(link.strip())
        if link.strip() and url.scheme in ("http", "https") and url.host and len(str(url)) <= MAX_LINK:
            return str(url)
    return ""
