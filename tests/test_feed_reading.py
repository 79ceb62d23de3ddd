from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bot.connectors import feeds, opml
from bot.connectors.feeds import FeedReader
from bot.connectors.fetching import Fetcher
from bot.connectors.reading_list import ReadingList
from core.errors import SourceError
from core.features.news.items import Feed, Item
from tests.doubles.feeds import HOME, FeedSite
from tests.doubles.http import Eavesdropper

TRUSTED = Fetcher(trusted=True)
NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
ATOM = """<?xml version="1.0" encoding="{encoding}"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://example.org/blog/">
<title>Café</title>
<entry><id>urn:1</id><title>Why 1 &lt;b 2</title><link href="one"/>
<updated>2026-03-02T13:00:00+01:00</updated>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>Grüße</p><p>again</p></div></content>
</entry></feed>"""
OPML = """<?xml version="1.0" encoding="{encoding}"?>
<opml version="2.0"><head><title/></head><body>
<outline text="News"><outline text="Local">
<outline text="A" type="rss" xmlUrl="https://example.org/café?a=1&amp;b=2"/>
</outline></outline>
<outline text="B" xmlUrl="https://example.org/b"/><outline text="B again" xmlUrl="https://example.org/b"/>
</body></opml>"""
ENCODINGS = ["utf-8", "utf-16", "iso-8859-1"]


@pytest.fixture
def site():
    with closing(FeedSite()) as site:
        yield site


def items(site, xml):
    site.pages["/feed.xml"] = 200, f'<rss version="2.0"><channel>{xml}</channel></rss>'.encode()
    return FeedReader(site.feed_url, TRUSTED).read().items


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_sites_feed_is_found_once_and_downloaded_when_it_changes(site, validator):
    site.validators = [validator]
    link = site.publish("Bridge closed", "Until <b>May</b>.", at=NOON)
    reader = FeedReader(site.url, TRUSTED)
    expected = Feed("Town News", [Item(f"{site.port}-1", "Bridge closed", "Until May.", link, NOON)])
    assert [reader.read(), reader.read()] == [expected, expected]
    site.publish("Bridge open", at=NOON + timedelta(days=1))
    assert [item.title for item in reader.read().items] == ["Bridge open", "Bridge closed"]
    assert (site.paths, site.unchanged) == (["/", *3 * ["/feed.xml"]], 1)


def test_a_link_is_relative_to_the_page_after_redirects(site):
    site.pages = {
        "/": (301, b"", ("Location", "/blog/")),
        "/blog/": (200, HOME),
        "/blog/feed.xml": (302, b"", ("Location", "/feed.xml")),
    }
    assert FeedReader(site.url, TRUSTED).read().title == "Town News"
    assert "/blog/feed.xml" in site.paths


def test_a_feed_that_moves_is_found_again(site):
    reader = FeedReader(site.url, TRUSTED)
    reader.read()
    moved = ATOM.format(encoding="utf-8").encode()
    site.pages = {
        "/feed.xml": (404, b""),
        "/": (200, HOME.replace(b"feed.xml", b"new")),
        "/new": (200, moved),
    }
    with pytest.raises(SourceError, match="404"):
        reader.read()
    assert reader.read().title == "Café"


@pytest.mark.parametrize("page", [b"", b"<html><p>Hello</p></html>", b"{}", HOME.replace(b"feed.xml", b"/")])
def test_a_page_without_a_feed(site, page):
    site.pages["/"] = 200, page
    with pytest.raises(SourceError, match="no feed there"):
        FeedReader(site.url, TRUSTED).read()


def test_a_page_cannot_point_at_a_private_host(site):
    with closing(Eavesdropper()) as inner:
        site.pages["/"] = 200, HOME.replace(b"feed.xml", inner.url.encode())
        with pytest.raises(SourceError, match="TACT_PRIVATE_HOSTS"):
            FeedReader(site.url, Fetcher(private_hosts=[f"127.0.0.1:{site.port}"])).read()
    assert inner.paths == []


def test_only_the_operator_reads_a_file(site):
    Path("mine.xml").write_text(ATOM.format(encoding="utf-8"), "utf-8")
    with pytest.raises(SourceError, match="starts with https://"):
        FeedReader("mine.xml", Fetcher())
    site.pages["/"] = 200, b"mine.xml"
    with pytest.raises(SourceError, match="no feed there"):
        FeedReader(site.url, TRUSTED).read()
    with pytest.raises(SourceError, match="file cannot be read"):
        FeedReader("missing.xml", TRUSTED).read()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_atom_file(encoding):
    Path("mine.xml").write_text(ATOM.format(encoding=encoding), encoding)
    item = Item("urn:1", "Why 1 <b 2", "Grüße again", "https://example.org/blog/one", NOON)
    assert FeedReader("mine.xml", TRUSTED).read() == Feed("Café", [item])


def test_items_may_lack_anything(site):
    found = items(
        site,
        "<item><title>A</title><pubDate>soon</pubDate></item><item><title>A</title></item><item/>"
        "<item><description>B</description><link>https://example.org/b</link></item>"
        "<item><guid>17</guid><title>C</title></item>"
        "<item><guid>https://example.org/d</guid><title>D</title></item>",
    )
    assert found == [
        Item("A", "A"),
        Item("https://example.org/b", "B", link="https://example.org/b"),
        Item("17", "C"),
        Item("https://example.org/d", "D", link="https://example.org/d"),
    ]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>One</p><p>t<i>wo</i><br>three&nbsp;&amp;\nfour</p>", "One two three & four"),
        ("<style>p {}</style><script>go()</script><!-- note -->Text", "Text"),
        ("a\x1b\u202eb", "a b"),
        ("Fun &#55357;&#56832;&#xD83D; &#55000;", "Fun \ud6d8"),
        ("x" * 600, "x" * 499 + "…"),
    ],
)
def test_a_summary_is_one_plain_line(site, html, text):
    [item] = items(
        site, f"<item><title>{'t' * 300}</title><description><![CDATA[{html}]]></description></item>"
    )
    assert (item.summary, len(item.title)) == (text, 200)


def test_an_emoji_written_as_surrogates_does_not_spoil_the_feed(site):
    assert items(site, "<item><title>Fun &#55357;&#56832;</title></item>") == [Item("Fun", "Fun")]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("/a b", "{site}/a%20b"),
        (" https://example.org/é ", "https://example.org/%C3%A9"),
        ("javascript:go()", ""),
        ("file:///mine.xml", ""),
        ("https://example.org/a\nb", ""),
        ("http://example.org:port/", ""),
    ],
)
def test_links(site, link, expected):
    site.publish("A", link=link)
    [item] = FeedReader(site.feed_url.replace("//", "//me:secret@"), TRUSTED).read().items
    assert item.link == expected.format(site=site.url)


def test_the_newest_items_are_kept(site):
    for n in reversed(range(250)):
        site.publish(f"No. {n}", at=NOON + timedelta(hours=n))
    found = FeedReader(site.feed_url, TRUSTED).read().items
    assert (len(found), found[0].title, found[-1].title) == (200, "No. 249", "No. 50")


def test_a_huge_feed_is_refused(site):
    site.pages["/"] = 200, b" " * (feeds.MAX_BYTES + 1)
    Path("mine.xml").write_bytes(site.pages["/"][1])
    for setup in (site.url, "mine.xml"):
        with pytest.raises(SourceError, match="more than 30 MB"):
            FeedReader(setup, TRUSTED).read()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_feeds_own_entities_are_not_expanded(encoding):
    doctype = '<!DOCTYPE feed [\n<!ENTITY big "huge">\n]>\n<feed '
    text = ATOM.format(encoding=encoding).replace("<feed ", doctype).replace("Café", "Café &big;")
    Path("mine.xml").write_text(text, encoding)
    feed = FeedReader("mine.xml", TRUSTED).read()
    assert (feed.title[:4], len(feed.items)) == ("Café", 1)
    assert "huge" not in feed.title


def test_the_servers_charset_counts(site):
    feed = "<rss><channel><title>Новости</title></channel></rss>".encode("cp1251")
    site.pages["/"] = 200, feed, ("Content-Type", "text/xml; charset=windows-1251")
    assert FeedReader(site.url, TRUSTED).read().title == "Новости"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_opml_gives_each_feed_of_every_folder_once(encoding):
    data = OPML.format(encoding=encoding).encode(encoding)
    assert opml.addresses(data) == ["https://example.org/café?a=1&b=2", "https://example.org/b"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not an OPML"),
        (HOME, "not an OPML"),
        (b"PK\x03\x04\xff\x00", "not an OPML"),
        (b'<opml><body><outline xmlUrl="https://example.org/a"/><outl', "cut short"),
        (b'<opml><body><outline text="Empty"/></body></opml>', "lists no feed"),
    ],
)
def test_what_is_no_list_of_feeds(data, cause):
    with pytest.raises(SourceError, match=cause):
        opml.addresses(data)


def test_opml_that_is_not_well_formed_loses_no_feed():
    data = b"""<opml><body>
    <outline description="A <a href="x">link</a> & more" xmlUrl="https://example.org/a?x=1&copy=2"/>
    <!-- <outline xmlUrl="https://example.org/dropped"/> -->
    <outline text='Bob's "blog"' XMLURL = 'https://example.org/b?x=1&#38;y=2'>
    <outline text="<!--" xmlUrl=https://example.org/c />
    </body></opml>"""
    assert [url.removeprefix("https://example.org/") for url in opml.addresses(data)] == [
        "a?x=1&copy=2",
        "b?x=1&y=2",
        "c",
    ]


@pytest.mark.parametrize("name", ["feeds.opml", "subscriptions.xml"])
def test_an_export_of_hundreds_of_feeds_loads_whatever_its_name(site, name):
    paths = [f"/{number}.xml" for number in range(230)]
    site.pages |= dict.fromkeys(paths, (200, b"<rss version='2.0'><channel/></rss>"))
    outlines = "".join(f'<outline xmlUrl="{site.url}{path}"/>' for path in paths)
    Path(name).write_text(f"<opml><body>{outlines}</body></opml>")
    found = ReadingList(name, TRUSTED).fetch(NOON)
    assert (len(found.feeds), found.trouble) == (230, "")


def test_an_episode_without_a_page_has_the_address_of_its_enclosure(site):
    enclosure = '<enclosure url="https://example.org/1.mp3" type="audio/mpeg"/>'
    found = items(
        site,
        f"<item><title>A</title><guid>17</guid>{enclosure}</item>"
        f"<item><title>B</title>{enclosure}<link>https://example.org/b</link></item>",
    )
    assert [item.link for item in found] == ["https://example.org/1.mp3", "https://example.org/b"]


@pytest.mark.parametrize("guid", ["", "<guid>same</guid>", "<guid>{}</guid>"])
def test_items_with_one_link_are_told_apart(site, guid):
    item = "<item><title>{0}</title><link>https://example.org/</link>" + guid.replace("{}", "{0}") + "</item>"
    assert len({found.id for found in items(site, item.format("A") + item.format("B"))}) == 2
