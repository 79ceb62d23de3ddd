"""The list of feeds that a feed reader exports.

Many exports are not well-formed: a description holds HTML, quotes and all. Even a lenient parser loses
the attributes after such a one, so the addresses are picked out of the text.
"""

import html
import re

from feedparser.encodings import convert_to_utf8

from core.errors import SourceError
from core.language.i18n import tr

_COMMENT_OR_ADDRESS = re.compile(
    r"""<!--(?:(?!<!--).)*?-->|\bxmlUrl\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE | re.DOTALL
)
_REFERENCE = re.compile(r"&#?\w+;")  # A bare & is a part of the address.


class NoListError(SourceError):
    """The file holds something else."""


def addresses(data: bytes) -> list[str]:
    """List the feeds of every folder, each once and in the file's order. They are not yet checked."""
    text: str = convert_to_utf8({}, data, {}).decode(errors="replace")
    if not re.search(r"<opml\b", text, re.IGNORECASE):
        raise NoListError(tr("That is not an OPML file. Export your feeds from your reader as OPML."))
    if not re.search(r"</(?:body|opml)\b", text, re.IGNORECASE):
        raise SourceError(tr("That OPML file is cut short. Export it again from your reader."))
    written = ("".join(forms).strip() for forms in _COMMENT_OR_ADDRESS.findall(text))
    found = [_REFERENCE.sub(lambda reference: html.unescape(reference[0]), url) for url in written if url]
    if not found:
        raise SourceError(tr("That OPML file lists no feed. Export it again from your reader."))
    return list(dict.fromkeys(found))
