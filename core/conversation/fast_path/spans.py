"""Mending the tagger's spans. It can cut a time short, and "at 9" is wrong if "New York time" follows."""

import re
from datetime import UTC, datetime

from core.actions.scene import has_pronoun
from core.language import alarms, words
from core.language.text import Spans, links, masked, tokens
from core.language.times import finding
from core.models.tagger import Span

TIMES = ("when", "old", "at")  # The slots that hold words about time.
_PHRASES = ("which", "value", "like", "dislike", "dropped")  # Of these, two that adjoin are one.
_ANY_DAY = datetime(2001, 1, 1, 12, tzinfo=UTC)  # Where a time starts and ends does not depend on the day.
ITEM = "item"

# In the middle of a message it counts in one case only, since "And Then There Were None" is a title.
CONJUNCTION = re.compile(r"and|or|plus|[&,;]|und|oder|sowie|и|или|плюс")
# Of other languages. Each is also a word or a letter, as in "vitamin e", so it needs an item on its far side.
_SHORT_CONJUNCTION = re.compile(r"[yeoа+]|et|ou|ed|en|of")
_WORD = re.compile(r"[,;]|[^\s,;]+")


def mended(text: str, spans: list[Span]) -> list[Span]:
    spans = _as_items(text, [_with_whole_tokens(text, span) for span in _with_dates(text, spans)])
    return [_with_paired_brackets(text, span) for span in _without_gaps(text, _with_whole_times(text, spans))]


def holds_whole(spans: list[Span], start: int, end: int) -> bool:
    """Whether the words of the quoted phrase at this place are all in one span, which is no time."""
    match [span for span in spans if span.start < end and start < span.end]:
        case [span]:
            return span.start <= start + 1 and end - 1 <= span.end and span.slot not in TIMES
    return False


def _with_dates(text: str, spans: list[Span]) -> list[Span]:
    """Take an ordinal that completes a time, as in "to the 3rd", for a date and not for a place in a list."""
    joined: list[Span] = []
    for span in spans:
        goes_on = joined and joined[-1].slot in TIMES and not text[joined[-1].end : span.start].strip()
        if goes_on and span.slot == "place" and finding.read(text[joined[-1].start : span.end], _ANY_DAY):
            joined[-1] = joined[-1]._replace(end=span.end)
        else:
            joined.append(span)
    return joined


def _with_whole_tokens(text: str, span: Span) -> Span:
    """Grow a span that has a part of a quoted phrase to all of it, with both quotation marks."""
    for start, end in tokens(text):
        if span.start < end and start < span.end:
            span = Span(span.slot, min(span.start, start), max(span.end, end))
    return span


def _with_paired_brackets(text: str, span: Span) -> Span:
    """Take in the bracket that closes "this form (https://…". Drop a lone one, or a pair around a token."""
    said = text[span.start : span.end]
    if said[0] + said[-1] == "()" and (span.start + 1, span.end - 1) in tokens(text):
        return Span(span.slot, span.start + 1, span.end - 1)
    unclosed = said.count("(") - said.count(")")
    if unclosed > 0 and text.startswith(")", span.end):
        return _with_paired_brackets(text, span._replace(end=span.end + 1))
    if unclosed and len(said) > 1 and said[-1] == ("(" if unclosed > 0 else ")"):
        return span._replace(end=span.start + len(said[:-1].rstrip()))
    return span


def _with_whole_times(text: str, spans: list[Span]) -> list[Span]:
    """Each time grows to all that the grammar reads with it, and the other spans give way."""
    times = [span for span in spans if span.slot in TIMES]
    if not times:
        return spans
    for start, end, _ in finding.runs(finding.fold(text), _ANY_DAY):
        touched = [span for span in times if span.start < end and start < span.end]
        if len({span.slot for span in touched}) == 1:
            whole = Span(touched[0].slot, min(start, touched[0].start), max(end, touched[-1].end))
            times = sorted(
                [whole, *(span for span in times if span not in touched)], key=lambda one: one.start
            )
    others = (_outside(text, span, times) for span in spans if span.slot not in TIMES)
    return sorted([*times, *(span for span in others if span.start < span.end)], key=lambda one: one.start)


def _without_gaps(text: str, spans: list[Span]) -> list[Span]:
    """The words between two pieces of one subject are part of it, unless they are a time or the order."""
    whole: list[Span] = []
    for span in spans:
        before = [one.slot for one in whole[-2:]]
        adjoins = bool(whole) and not text[whole[-1].end : span.start].strip()
        goes_on = before[-1:] == [span.slot] and (span.slot == "what" or (adjoins and span.slot in _PHRASES))
        if goes_on and alarms.named_in(text[whole[-1].end : span.start]):
            # The first is background to the request. It is needed only if the second points back to it.
            whole[-1:] = [whole[-1], span] if has_pronoun(text[span.start : span.end]) else [span]
        elif goes_on or (adjoins and before[-1] == "what" and _is_a_count(text[span.start : span.end])):
            whole[-1] = whole[-1]._replace(end=span.end)
        elif span.slot == "what" and before == ["what", "when"]:
            whole.append(span._replace(start=len(text) - len(text[whole[-1].end :].lstrip(" ,"))))
        else:
            whole.append(span)
    return whole


def _is_a_count(text: str) -> bool:
    """In "to knock 3 times", the count is the task's, unless a comma sets it apart."""
    said = finding.read(text, _ANY_DAY)
    return bool(said and said.ending and said.ending.times and len(said.given) == 1)


def _outside(text: str, span: Span, times: list[Span]) -> Span:
    slot, start, end = span
    for time in times:
        if time.start <= start < time.end:
            start = len(text) - len(text[time.end :].lstrip(" ,"))
        elif time.start < end <= time.end:
            end = len(text[: time.start].rstrip(" ,"))
    return Span(slot, start, end)


def _as_items(text: str, spans: list[Span]) -> list[Span]:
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
    return bool(CONJUNCTION.fullmatch(word) or (short and _SHORT_CONJUNCTION.fullmatch(word)))
