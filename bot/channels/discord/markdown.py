"""From plain text to Discord's Markdown, and back. Discord has no plain text."""

import re

from core.language.text import links, with_address

_MARKUP = re.compile(r"[\\*_~`|<>\[]|^[#-]", re.MULTILINE)
# Discord's link runs from here to the next space, less these closing marks. It keeps any backslash.
_SCHEMES = ("http://", "https://")
_ENDS_A_LINK = re.compile(r"[.,:;\"')\]]*(?:\s|\Z)")
_WITHIN_A_WORD = re.compile(r"(?<=[^\W_])\\_(?=[^\W_])")
_ESCAPED = re.compile(r"\\(.)|<(https?://[^\s>]+)>|(https?://\S+)")
_MASKED_LINK = re.compile(r"\[([^\[\]\n]+)\]\(<?(https?://(?:[^\s()<>]|\([^\s()]*\))+)>?(?: \"[^\"]*\")?\)")
_IN_ANGLE_BRACKETS = re.compile(r"<(https?://[^\s<>]+)>")


def escape(text: str) -> str:
    """Escape all markup, and leave links as they are. Discord's own helper also spares mentions and times."""
    escaped, place = "", 0
    for start, end in links(text):
        link = text[start:end]
        if not link.startswith(_SCHEMES):
            link = _WITHIN_A_WORD.sub("_", _escaped(text, start, end))
        elif not _ENDS_A_LINK.match(text, end):
            link = f"<{link}>"  # Or what follows would become part of it.
        escaped, place = escaped + _escaped(text, place, start) + link, end
    return escaped + _escaped(text, place, len(text))


def unescape(text: str) -> str:
    """Return the plain text of a message of ours."""
    return _ESCAPED.sub(lambda match: match[1] or match[2] or match[3], text)


def with_plain_links(text: str) -> str:
    """Write out the links of a user's message: "[this form](https://…)", and "<https://…>"."""
    text = _MASKED_LINK.sub(lambda match: with_address(match[1], match[2]), text)
    return _IN_ANGLE_BRACKETS.sub(r"\1", text)


def _escaped(text: str, start: int, end: int) -> str:
    """Escape a stretch of the text. A "#" or "-" is markup only at the start of a line."""
    marks = {mark.start() for mark in _MARKUP.finditer(text, start, end)}
    return "".join("\\" * (place in marks) + text[place] for place in range(start, end))
