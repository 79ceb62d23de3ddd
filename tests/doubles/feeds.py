"""A site with an RSS feed."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from tests.doubles.http import Server

HOME = b"""<!doctype html><html><head><title>Home</title>
<link rel="stylesheet" href="site.css">
<link rel="alternate" hreflang="de" href="/de/">
<link rel="alternate" type="application/rss+xml" href="feed.xml">
</head><body><p>Welcome</p></body></html>"""


class FeedSite(Server):
    """Its home page links to `feed_url`. `pages` holds more answers by path, which go first."""

    def __init__(self, title="Town News"):
        self.title = title
        self.pages = {}
        self.validators = ["ETag", "Last-Modified"]  # Those that it sends.
        self.paths = []
        self.unchanged = 0  # How often it answered 304.
        self._items = []
        super().__init__()

    @property
    def feed_url(self):
        return f"{self.url}/feed.xml"

    @property
    def requests(self):
        return len(self.paths)

    def publish(self, title, summary="", link=..., at=None):
        """The summary is HTML. Gives the link, which is a page of this site unless it is given or None."""
        number = len(self._items) + 1
        link = f"{self.url}/articles/{number}" if link is ... else link
        fields = {"title": title, "description": summary, "link": link, "pubDate": at and format_datetime(at)}
        tags = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in fields.items() if value)
        self._items.insert(0, f'<item><guid isPermaLink="false">{self.port}-{number}</guid>{tags}</item>')
        return link

    def respond(self, path, headers, body):
        self.paths.append(path)
        if path in self.pages:
            return self.pages[path]
        if path == "/":
            return 200, HOME, ("Content-Type", "text/html")
        return self._feed(headers) if path == "/feed.xml" else (404, b"")

    def _feed(self, headers):
        items = list(self._items)
        changed = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=len(items))
        current = {"ETag": f'"{len(items)}"', "Last-Modified": format_datetime(changed, usegmt=True)}
        if (headers["If-None-Match"] or headers["If-Modified-Since"]) in current.values():
            self.unchanged += 1
            return 304, b""
        feed = (
            f'<rss version="2.0"><channel><title>{escape(self.title)}</title>{"".join(items)}</channel></rss>'
        )
        sent = [(name, current[name]) for name in self.validators]
        return 200, feed.encode(), ("Content-Type", "application/rss+xml; charset=utf-8"), *sent
