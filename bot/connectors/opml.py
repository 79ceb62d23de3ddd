"""The list of feeds that a feed reader exports."""

from bot.connectors.decoding import decode
from core.features.sources.setups import SourceError
from core.i18n import tr


def addresses(data: bytes) -> list[str]:
    """Those of every folder, each once and in the file's order. They are as written, and not yet checked."""
    import listparser

    text = decode(data)
    try:
        # listparser reads bytes as Latin-1, and would fetch a string that looks like an address.
        parsed = listparser.parse(text.encode("ascii", "xmlcharrefreplace"))
    except Exception:
        parsed = None
    if not parsed or not parsed["version"].startswith("opml"):
        raise SourceError(tr("That is not an OPML file. Export your feeds from your reader as OPML."))
    if not parsed["feeds"]:
        raise SourceError(tr("That OPML file lists no feed. Export it again from your reader."))
    return [feed["url"] for feed in parsed["feeds"]]
