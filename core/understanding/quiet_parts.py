"""Mending a reading in which a wish about quiet was torn up, or taken for something else."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cache

from core.understanding import quiet_clauses, reading
from core.understanding.quiet_clauses import Clause, QuietWish
from core.understanding.reading import Option, Part, Reading
from core.understanding.requests.base import Request
from core.understanding.requests.settings import Pause, Resume, Set, TellStatus, Wish
from core.understanding.requests.talk import Talk
from core.understanding.requests.updates import MuteTopic, WantBrief

LIKELY = 0.5
MOST_DOUBTFUL_CLAUSES = 8  # Each is tagged by itself.


def mended(found: Reading, now: datetime) -> Reading:
    """Put one wish in place of the parts that hold one. Their other words are read again."""
    text = found.text
    if not quiet_clauses.has_cue(text):
        return found
    placed = list(_placed(found))
    split = quiet_clauses.clauses(text, now, found.language)
    doubtful = [clause for clause in split if clause.names_the_matter][:MOST_DOUBTFUL_CLAUSES]

    def parts_at(clause: Clause) -> list[Part]:
        return [part for start, end, part in placed if start < clause.end and clause.start < end]

    @cache
    def is_meant(start: int, end: int) -> bool:
        clause = next(clause for clause in split if clause.start == start)
        parts = parts_at(clause)
        if clause.is_bare or any(part.is_sure and _is_about_a_topic(part, clause) for part in parts):
            return False
        if not clause.other_words and clause.stance and clause.has("also", "again"):
            return True
        if any(_chance(part) >= reading.WORTH_ASKING for part in parts):
            return True
        alone = reading.read(text[start:end].strip()).parts if clause in doubtful else []
        return any(_chance(part) >= LIKELY for part in alone)

    wishes = quiet_clauses.wishes(split, lambda clause: is_meant(clause.start, clause.end))
    asides = [wish for wish in wishes if _is_an_aside(wish)]
    wishes = [
        wish
        for wish in wishes
        if _needs_mending(wish, parts_at(wish.clause))
        and (
            wish.clause.phrases
            or not wish.background
            or not any(map(_is_another_order, parts_at(wish.background)))
        )
    ]
    if not wishes:
        return found
    taken = sorted(
        {
            (clause.start, clause.end)
            for wish in [*wishes, *asides]
            for clause in (wish.clause, wish.background)
            if clause
        }
    )
    whole = Part(_only(text, taken), [Option(Wish(kind="hours"), chance=1)])
    claimed = sorted({(clause.start, clause.end) for wish in [*wishes, *asides] for clause in _claimed(wish)})
    others = [kept for start, end, part in placed for kept in _left_of(text, start, end, part, claimed)]
    return replace(found, parts=[*others, whole])


def _placed(found: Reading) -> Iterator[tuple[int, int, Part]]:
    """Yield each part with its place in the text. A model's part may have only its spans there."""
    for part in found.parts:
        pieces = [part.text] if part.text in found.text else part.options[0].request.spans
        starts = [(found.text.find(piece), piece) for piece in pieces if piece in found.text] or [(0, "")]
        yield min(starts)[0], max(start + len(piece) for start, piece in starts), part


def _is_about_timing(request: Request) -> bool:
    if isinstance(request, Wish | Set):
        return request.kind in ("hours", "quiet")
    return isinstance(request, Pause | Resume | WantBrief)


def _chance(part: Part) -> float:
    return sum(chance for request, chance in part.options if _is_about_timing(request))


def _is_about_a_topic(part: Part, clause: Clause) -> bool:
    return isinstance(part.options[0].request, MuteTopic) and not clause.has("brief")


def _is_another_order(part: Part) -> bool:
    """Return whether the times in it belong to an order of their own, and not to the wish beside it."""
    request = part.options[0].request
    return part.is_sure and request.is_order and request.label != "plan" and not _is_about_timing(request)


def _is_an_aside(wish: QuietWish) -> bool:
    """Return whether it only mentions the brief, as in "the brief can stay"."""
    return (
        wish.subject == "brief"
        and wish.stance != "quiet"
        and not (wish.phrases or wish.clause.has("contact"))
    )


def _needs_mending(wish: QuietWish, parts: list[Part]) -> bool:
    """Return whether it is more than what the tagger reads well: a pause, a status or a brief's time."""
    requests = [part.options[0].request for part in parts]
    phrases = wish.phrases
    if wish.subject == "brief":
        has_days = any(phrase.days or (phrase.dates and wish.stance == "quiet") for phrase in phrases)
        return has_days or (bool(phrases) and not any(isinstance(request, WantBrief) for request in requests))
    if not phrases:
        return wish.stance == "allow" and wish.clause.has("setting") and wish.clause.is_explicit_leave
    if all(phrase.is_moment for phrase in phrases):
        return False
    first, *more = phrases
    ends_today = not more and first.clocks and first.clocks.edge in ("until", "by")
    from_now = ends_today or (not more and first.dates and (wish.background or first.lasts))
    return not (
        from_now
        and wish.stance == "quiet"
        and any(isinstance(request, Pause | TellStatus) for request in requests)
    )


def _claimed(wish: QuietWish) -> list[Clause]:
    """Return the clauses that say nothing but the wish."""
    return [wish.clause, wish.background] if wish.background and not wish.clause.phrases else [wish.clause]


def _only(text: str, stretches: list[tuple[int, int]]) -> str:
    """Return the text without the words outside the stretches. Its punctuation stays."""
    inside = {place for start, end in stretches for place in range(start, end)}
    return "".join(sign if place in inside or not sign.isalnum() else " " for place, sign in enumerate(text))


def _left_of(text: str, start: int, end: int, part: Part, claimed: list[tuple[int, int]]) -> list[Part]:
    """Return the part if it holds no wish, and else what its other words plainly ask for."""
    inside = [(first, last) for first, last in claimed if first < end and start < last]
    if not inside:
        return [part]
    cuts = [start, *(edge for stretch in inside for edge in stretch), end]
    rests = [text[first:last].strip(" ,.;:") for first, last in zip(cuts[::2], cuts[1::2], strict=True)]
    again = [other for rest in rests if len(rest.split()) > 1 for other in reading.read(rest).parts]
    return [other for other in again if other.is_sure and _stands_alone(other.options[0].request, part)]


def _stands_alone(request: Request, part: Part) -> bool:
    """Return whether a request is more than the reason for the wish beside it."""
    if isinstance(request, Talk) or request.label == "plan":
        return False
    is_same = request.label == part.options[0].request.label and not _is_about_timing(request)
    return is_same or request.label in (
        "remind",
        "add",
        "constraint",
        "wish",
        "brief",
        "pause",
        "mute",
        "set",
    )
