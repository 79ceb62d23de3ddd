"""Where one item of a list ends and the next begins. The tagger can be off by a conjunction, or by a link."""

import re

from core.language import words
from core.language.text import Spans, links, masked
from core.models.tagger import Span

ITEM = "item"

# In the middle of a message it counts in one case only, since "And Then There Were None" is a title.
_CONJUNCTION = re.compile(r"and|or|plus|[&,;]|und|oder|sowie|и|или|плюс")
# Of other languages. Each is also a word or a letter, as in "vitamin e", so it needs an item on its far side.
_SHORT_CONJUNCTION = re.compile(r"[yeoа+]|et|ou|ed|en|of")
_WORD = re.compile(r"[,;]|[^\s,;]+")


def mended(text: str, spans: list[Span]) -> list[Span]:
    """Return the spans, with no item that starts or ends with a conjunction, or is only an article."""
    joined: list[Span] = []
    for span in spans:
        if joined and _goes_on(text, joined[-1], span):
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    whole = []
    for before, span in zip([None, *joined], joined, strict=False):
        if span.slot != ITEM:
            whole.append(span)
        elif item := _trimmed(text, span, is_listed=not span.start or _adjoin(text, before, span)):
            whole += _each_link(text, item)
    return [span for span in whole if span.slot != ITEM or not words.is_filler(text[span.start : span.end])]


def _goes_on(text: str, first: Span, second: Span) -> bool:
    """Whether two items are one: "mac and" with "cheese", or a name with its link in brackets."""
    if first.slot == second.slot == ITEM and text[first.end : second.start].strip() in ("(", ":"):
        return any(start == second.start for start, _ in links(text))
    start, end = _words(text, first)[-1]
    is_half = start > first.start and text[start:end] not in ",;"
    return is_half and _adjoin(text, first, second) and _is_conjunction(text, start, end, short=True)


def _adjoin(text: str, first: Span | None, second: Span) -> bool:
    return bool(first and first.slot == second.slot == ITEM and not text[first.end : second.start].strip())


def _trimmed(text: str, item: Span, *, is_listed: bool) -> Span | None:
    """Drop the conjunctions at its edges. One that `is_listed` follows an item, or opens the message."""
    kept = list(_words(text, item))
    while kept and _is_conjunction(text, *kept[0], short=is_listed):
        kept.pop(0)
    while kept and _is_conjunction(text, *kept[-1], short=False):
        kept.pop()
    return Span(ITEM, kept[0][0], kept[-1][1]) if kept else None


def _each_link(text: str, item: Span) -> list[Span]:
    """An item that is nothing but a row of links is one item for each."""
    inside = [(start, end) for start, end in links(text) if item.start <= start and end <= item.end]
    others = (word for word in _words(text, item) if word not in inside)
    if inside and all(_is_conjunction(text, *word, short=True) for word in others):
        return [Span(ITEM, start, end) for start, end in inside]
    return [item]


def _words(text: str, span: Span) -> Spans:
    return [word.span() for word in _WORD.finditer(masked(text), span.start, span.end)]


def _is_conjunction(text: str, start: int, end: int, *, short: bool) -> bool:
    word = text[start:end].casefold() if start == 0 or text.isupper() else text[start:end]
    return bool(_CONJUNCTION.fullmatch(word) or (short and _SHORT_CONJUNCTION.fullmatch(word)))
