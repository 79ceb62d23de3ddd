"""Mending a reading in which a wish about quiet was torn up, or taken for something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime

from core.actions.requests import Request
from core.conversation.fast_path import reading
from core.conversation.fast_path.reading import Option, Part, Reading
from core.features.status.actions import SetStatus
from core.features.status.pausing import Pause, Resume
from core.language import alarms
from core.language.text import Spans
from core.nudging.muting import Mute
from core.nudging.wishes import clauses
from core.nudging.wishes.clauses import Clause, QuietWish
from core.nudging.wishes.requests import SendBrief, Set, Wish
from core.profile import WEEK

LIKELY = 0.5
MOST_DOUBTFUL_CLAUSES = 8  # Each is tagged by itself.

_ABOUT_REMINDERS = ("remind", "snooze", "cancel", "restore")
_UNTIL_THEN = re.compile(r"(?:until|till) then|bis dahin|до тех пор")


def mended(found: Reading, now: datetime) -> Reading:
    """Put one wish in place of the parts that hold one. Their other words are read again."""
    if not clauses.has_cue(found.text):
        return found
    split = clauses.clauses(found.text, now, found.language)
    doubtful = [clause for clause in split if clause.names_the_matter or clause.wants_nothing]
    tagged = _Tagged(found.text, list(_placed(found)), doubtful[:MOST_DOUBTFUL_CLAUSES])
    read = clauses.wishes(split, tagged.is_meant)
    wishes = [wish for wish in read if tagged.needs_mending(wish, now.date())]
    if not wishes:
        return found
    wishes += filter(_is_an_aside, read)
    own = {wish.clause.stretch for wish in wishes}
    backgrounds = {wish.background.stretch: wish for wish in wishes if wish.background}
    claimed = sorted(own | {stretch for stretch, wish in backgrounds.items() if not wish.clause.phrases})
    others = [kept for stretch, part in tagged.parts for kept in _left_of(found.text, stretch, part, claimed)]
    whole = Part(_only(found.text, [*own, *backgrounds]), [Option(Wish(kind="hours"), chance=1)])
    return replace(found, parts=[*others, whole])


@dataclass(frozen=True)
class _Tagged:
    """What the tagger made of the clauses."""

    text: str
    parts: list[tuple[tuple[int, int], Part]]
    doubtful: list[Clause]

    def parts_at(self, clause: Clause) -> list[Part]:
        return [part for (start, end), part in self.parts if start < clause.end and clause.start < end]

    def sure_at(self, clause: Clause) -> list[Request]:
        return [part.options[0].request for part in self.parts_at(clause) if part.is_sure]

    def is_meant(self, clause: Clause) -> bool:
        """Return whether a clause is about when Tact writes, in its message or read by itself."""
        mutes = any(isinstance(request, Mute) for request in self.sure_at(clause))
        if clause.is_bare or (mutes and not clause.has("brief")):
            return False
        orders = (part.options[0].request for _, part in self.parts if part.is_sure)
        if not clause.names_the_matter and any(order.label in _ABOUT_REMINDERS for order in orders):
            return False  # "Wake me at 7, but not on Sundays".
        if not clause.other_words and clause.stance and clause.has("also", "again"):
            return True
        if any(_chance(part) >= reading.WORTH_ASKING for part in self.parts_at(clause)):
            return True
        alone = reading.read(self.text[clause.start : clause.end]).parts if clause in self.doubtful else []
        return any(_chance(part) >= LIKELY for part in alone)

    def needs_mending(self, wish: QuietWish, today: date) -> bool:
        """Return whether it is more than what the tagger reads well, such as a pause or the brief's time."""
        clause = wish.clause
        phrases = [phrase for phrase in wish.phrases if not (phrase.is_moment or phrase.days == WEEK)]
        if any(self._is_another_matter(wish, request) for request in self.sure_at(clause)):
            return False
        if wish.subject == "brief" and wish.stance == "quiet":
            return any(
                phrase.days or (phrase.dates and phrase.dates[1]) or phrase.clocks for phrase in phrases
            )
        if wish.subject == "brief":
            return any(
                phrase.days and not (phrase.may_be_once and wish.stance == "brief") for phrase in phrases
            )
        if not phrases:
            return wish.stance == "allow" and clause.has("setting") and clause.is_explicit_leave
        if wish.background and not clause.phrases:
            has_own_order = any(map(_is_another_order, self.sure_at(wish.background)))
            if has_own_order or _UNTIL_THEN.search(clause.words):
                return False
        first, *more = phrases
        ends_today = first.clocks and first.clocks.edge in ("until", "by") and wish.stance == "quiet"
        from_now = not more and (ends_today or (first.dates and first.dates[0] <= today))
        fitting = Pause | SetStatus if wish.stance == "quiet" else Resume
        return not (
            from_now and any(isinstance(part.options[0].request, fitting) for part in self.parts_at(clause))
        )

    def _is_another_matter(self, wish: QuietWish, request: Request) -> bool:
        """Return whether its words are those of a request about a reminder, or about the most a day."""
        if isinstance(request, Wish) and request.number:
            return any(request.number in self.text[phrase.start : phrase.end] for phrase in wish.phrases)
        is_plain_order = wish.clause.is_order and not wish.clause.has("allow", "only")
        names_a_reminder = is_plain_order or alarms.named_in(wish.clause.words) is not None
        return request.label in _ABOUT_REMINDERS and names_a_reminder


def _placed(found: Reading) -> Iterator[tuple[tuple[int, int], Part]]:
    """Yield each part with its place in the text. A model's part may have only its spans there."""
    for part in found.parts:
        pieces = [part.text] if part.text in found.text else part.options[0].request.spans
        starts = [(found.text.find(piece), piece) for piece in pieces if piece in found.text] or [(0, "")]
        yield (min(starts)[0], max(start + len(piece) for start, piece in starts)), part


def _is_about_timing(request: Request) -> bool:
    if isinstance(request, Wish | Set):
        return request.kind in ("hours", "quiet")
    return isinstance(request, Pause | Resume | SendBrief)


def _chance(part: Part) -> float:
    return sum(chance for request, chance in part.options if _is_about_timing(request))


def _is_another_order(request: Request) -> bool:
    """Return whether it is an order of its own, and not the reason for the wish beside it."""
    return request.is_order and request.label != "plan" and not _is_about_timing(request)


def _is_an_aside(wish: QuietWish) -> bool:
    """Return whether it only mentions the brief, as in "the brief can stay"."""
    return (
        wish.subject == "brief"
        and wish.stance != "quiet"
        and not (wish.phrases or wish.clause.has("contact"))
    )


def _only(text: str, stretches: Spans) -> str:
    """Return the text with commas in place of the words outside the stretches, so its clauses stay apart."""
    inside = {place for start, end in stretches for place in range(start, end)}
    return "".join(sign if place in inside or not sign.isalnum() else "," for place, sign in enumerate(text))


def _left_of(text: str, stretch: tuple[int, int], part: Part, claimed: Spans) -> list[Part]:
    """Return the part if it holds no wish, and else what its other words plainly ask for."""
    start, end = stretch
    inside = [(first, last) for first, last in claimed if first < end and start < last]
    if not inside:  # A doubtful pause is only the complaint that leads to the wish.
        return [part] if part.is_sure or not isinstance(part.options[0].request, Pause) else []
    cuts = [start, *(edge for edges in inside for edge in edges), end]
    rests = [text[first:last].strip(" ,.;:") for first, last in zip(cuts[::2], cuts[1::2], strict=True)]
    again = [other for rest in rests if len(rest.split()) > 1 for other in reading.read(rest).parts]
    return [other for other in again if other.is_sure and _stands_alone(other.options[0].request, part)]


def _stands_alone(request: Request, part: Part) -> bool:
    """Return whether a request is more than the reason for the wish beside it."""
    if _is_about_timing(request):
        return not isinstance(request, Resume)
    is_same = request.label == part.options[0].request.label and request.label not in ("chat", "plan")
    return is_same or _is_another_order(request) or request.label == "constraint"
