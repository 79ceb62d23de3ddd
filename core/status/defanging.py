"""Writing a stranger's text so that no chat app makes a link of any part of it."""

import re

from linkify_it.tlds import TLDS

from core.language.text import links

DEAD_DOT = "[.]"

_ENDINGS = frozenset([*TLDS, "example", "invalid", "onion", "test"])
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_DOT = re.compile(r"(?<=[\w-])\.(?=(xn--|[^\W\d_]+))")
_IP_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}\b")
# Telegram opens an account's @name, and sends a /command at a tap.
_NAME_OR_COMMAND = re.compile(r"(?<![\w/<>\[\]])[@/](?=[A-Za-z]\w)")
_DIGITS = re.compile(r"(?:\d[ ()./-]{,2}){7}")


def defanged(text: str) -> str:
    """Return the text with its links still readable, as in "bank[.]example/login", and none live."""
    dots = {dot.start() for dot in _DOT.finditer(text) if dot[1].casefold() in _ENDINGS or dot[1] == "xn--"}
    addresses = [(start, end) for start, end in links(text) if {"/", "@"} & set(text[start:end])]
    for start, end in [*addresses, *(address.span() for address in _IP_ADDRESS.finditer(text))]:
        dots.update(place for place in range(start, end) if text[place] == ".")
    text = "".join(DEAD_DOT if place in dots else character for place, character in enumerate(text))
    text = _WEB_SCHEME.sub("", text).replace("://", "[:]//")
    return _NAME_OR_COMMAND.sub(r"[\g<0>]", text)


def has_bait(text: str) -> bool:
    """Whether it gives a place to go to: a link, live or defanged, an account, or a phone number."""
    return any(mark in defanged(text) for mark in (DEAD_DOT, "[@]", "[/]")) or bool(_DIGITS.search(text))
