"""Small helpers for users' text.

A link, an e-mail address or a quoted phrase is one *token*: nothing reads into it, or cuts it apart.
"""

import hashlib
import re
from collections.abc import Sequence
from functools import lru_cache

from core.errors import InputError
from core.language.i18n import tr

Spans = Sequence[tuple[int, int]]  # Where each starts and ends.

LONGEST_LINK = 2048  # Characters. `clip` cuts a longer one.
LONGEST_PHRASE = 300  # Characters. More than this between quotation marks is read as prose.

# What follows a link's host. It takes a bracket that it opens itself, and leaves the sentence its last mark.
_TAIL = (
    r"(?:(?![,;]https?://)[^\s<>\"“”„«»()\[\]。，、]|\([^\s<>()]*\)|\[[^\s<>\[\]]*\]|[()\[\]](?=\w))+"
    r"(?<![.,;:!?…'’*`])"
)
_LABELS = r"(?:\w[\w-]*\.)+"
_LINK = re.compile(
    rf"(?:https?|(?<![a-z])(?![a-z]*https?:)[a-z]{{2,16}})://{_TAIL}"
    rf"|(?<![\w.+%-])(?<!\w')(?:mailto:)?\w(?:[\w.+%-]|'(?=\w))*@{_LABELS}[^\W\d_]{{2,}}(?:(?=\?\w+=){_TAIL})?"
    rf"|(?<![\w.-])(?:www\.{_TAIL}"
    rf"|(?:{_LABELS}[^\W\d_]{{2,}}|\d+(?:\.\d+){{3}})(?::\d+)?(?=/|\?\w+=){_TAIL}"
    # With no scheme and no path, only a usual ending tells a site from a missing space, as in "at 5.call Jo".
    rf"|(?![\d.]+[ap]m\b|\d+\.\w\w\b){_LABELS}(?:com|org|net|edu|gov|info|app|dev|рф|(?-i:[a-z]{{2}}))(?![\w-]))",
    re.IGNORECASE,
)
_MARKS = {'"': '"“”', "“": '”"', "”": "”", "„": '“”"', "«": "»", "»": "«", "'": "'’", "‘": "’'", "‚": "‘’"}
_ELISION = r"(?<=['‘])(?:\d0s|till?|em|cause|ne?n?|s)\b"  # As in "the '90s", where the mark opens nothing.
_QUOTED = re.compile(
    "|".join(
        rf"(?<!\w){opens}(?![\s.,;:!?)]|{_ELISION})"
        rf"(?>[^{opens}{closes}\n]|(?<=\w)['’](?=\w)){{1,{LONGEST_PHRASE}}}(?<!\s)[{closes}](?!\w)"
        for opens, closes in _MARKS.items()
    )
)
_NONE = ("none", "nothing", "no", "-", "keine", "nichts", "nein", "нет", "ничего")


@lru_cache(16)  # A message is looked at again for each guess at it.
def links(text: str) -> Spans:
    """Return where each link and e-mail address starts and ends. A link needs no "https://"."""
    return [link.span() for link in _LINK.finditer(text)]


def links_in(text: str) -> list[str]:
    return [text[start:end] for start, end in links(text)]


@lru_cache(16)
def tokens(text: str) -> Spans:
    """Return where each link, e-mail address and quoted phrase starts and ends, in order.

    A phrase includes its quotation marks, and any link between them.
    """
    found = links(text)
    phrases = [phrase.span() for phrase in _QUOTED.finditer(masked(text, found))]
    spans: list[tuple[int, int]] = []
    for start, end in sorted([*found, *phrases]):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def masked(text: str, spans: Spans | None = None) -> str:
    """Turn each token, or each of these spans, into a meaningless word of the same length.

    What a pattern finds in the result is outside them, and at the same place in the text.
    """
    characters = list(text)
    for start, end in tokens(text) if spans is None else spans:
        characters[start:end] = "q" * (end - start)
    return "".join(characters)


def split(separator: str, text: str, most: int | None = None) -> list[str]:
    """Split at the first `most` matches of a pattern, or at all, but never inside a token."""
    cuts = [match.span() for match in re.finditer(separator, masked(text))][:most]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end] for start, end in zip(starts, ends, strict=True)]


def unquoted(text: str) -> str:
    """Drop the quotation marks from a text that is one quoted phrase."""
    return text[1:-1] if text[:1] in _MARKS and tokens(text) == [(0, len(text))] else text


def with_address(label: str, address: str) -> str:
    """Write a link that hides behind other words as plain text: "this form (https://…)"."""
    words = label.strip()
    if links(words) == [(0, len(words))] and words in address:
        return label.replace(words, address)
    return f"{label.rstrip()} ({address}){label[len(label.rstrip()) :]}"


def end_of_link(text: str, place: int) -> int:
    """Move a place that is inside a link to the link's end, so that a cut there leaves it whole."""
    around = (end for start, end in links(text[: place + LONGEST_LINK + 1]) if start < place < end)
    return next((end for end in around if end <= place + LONGEST_LINK), place)


def flatten(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(text.split())


def clip(text: str, length: int) -> str:
    """Put it on one line, and cut it short with an ellipsis. A link at the cut stays whole, and runs over."""
    text = flatten(text)
    end = end_of_link(text, length - 1)
    if end < length:
        return clip_label(text, length)
    return text if end == len(text) else f"{text[:end]} …"


def clip_label(text: str, length: int) -> str:
    """Put it on one line of at most this many characters. A link is cut too, since none opens from here."""
    text = flatten(text)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def upper_first(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the rest alone: German nouns keep their capitals."""
    return text[:1].upper() + text[1:]


def first_word(text: str) -> tuple[str, str]:
    """The first word in lower case, and the rest."""
    first, *rest = text.split(maxsplit=1) or [""]
    return first.casefold(), "".join(rest).strip()


def leading_id(text: str) -> tuple[str | None, str]:
    """The id that the text starts with, as in "#7", and the rest."""
    first, rest = first_word(text)
    return (first, rest) if first.startswith("#") else (None, text)


def unless_none(text: str) -> str:
    """On one line, or empty if it only says "none"."""
    return "" if text.casefold() in _NONE else flatten(text)


def digest(text: str) -> str:
    """It stands for a text in a key, and does not give the text away."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def check_length(text: str, limit: int) -> None:
    """Raise an `InputError` if the text has more characters than that."""
    if len(text) > limit:
        refusal = tr(
            "That has {n:,} characters and the limit is {limit:,}. Please send less.",
            n=len(text),
            limit=limit,
        )
        raise InputError(refusal)
