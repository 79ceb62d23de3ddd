"""A repeat with its exceptions. As in iCalendar, the rule stays as it is, and times are left out or added."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from core.errors import InputError
from core.language.i18n import tr
from core.language.times.repeats import Occurrence, Repeat
from core.profile import DAY

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
MOST_EXCEPTIONS = 400  # Of each kind, in one series.
KEPT_FOR = 30 * DAY  # After their time, exceptions stay in case the clock was wrong.

_INSTANT = timedelta.resolution


class Gap(NamedTuple):
    """A stretch of time in which a repeat is silent. Both ends are in UTC."""

    start: datetime
    end: datetime | None  # The first moment that is outside it. None for a pause with no end.

    @classmethod
    def at(cls, moment: datetime) -> "Gap":
        return cls(moment, moment + timedelta(seconds=1))

    @classmethod
    def of_day(cls, day: date, zone: tzinfo | None) -> "Gap":
        return cls(midnight(day, zone), midnight(day + DAY, zone))

    def holds(self, moment: datetime) -> bool:
        return self.start <= moment < (self.end or NEVER)

    def minus(self, other: "Gap") -> list["Gap"]:
        """Return what is left of it before and after the other."""
        end = self.end or NEVER
        if other.end and other.end <= other.start:
            return [self]
        before = [Gap(self.start, min(end, other.start))] if self.start < other.start else []
        after = [Gap(max(self.start, other.end), self.end)] if other.end and other.end < end else []
        return before + after


class Move(NamedTuple):
    """An occurrence that is not at the rule's time."""

    due: datetime
    origin: Gap | None  # Where the rule has it. None for one that is left from an earlier rule.
    state: Literal["coming", "skipped", "came"] = "coming"


class Exceptions(BaseModel):
    model_config = ConfigDict(frozen=True)

    gaps: tuple[Gap, ...] = ()
    moves: tuple[Move, ...] = ()
    lived_until: datetime | None = None  # After a journey west, the clock has shown all before this already.


@dataclass(frozen=True)
class Series:
    """The times at which a repeat is still to come. Each change returns a new series."""

    rule: Repeat
    zone: ZoneInfo  # The user's.
    # The rule's first time since one was last sent, whether or not it is left out, or past the rule's end.
    # So an exception does not change it, and can be undone whatever has been sent since.
    cursor: Occurrence
    exceptions: Exceptions

    def coming(self, since: datetime | None = None) -> Iterator[Occurrence]:
        """Yield what is still to be sent, soonest first. That includes what is overdue."""
        times = (move.due for move in self.moves_to_come if since is None or since <= move.due)
        moved = (Occurrence(due, due) for due in times)
        return heapq.merge(self._regular(since, self._silent), moved, key=lambda occurrence: occurrence.due)

    def within(self, gap: Gap) -> Iterator[Occurrence]:
        return takewhile(lambda occurrence: gap.holds(occurrence.due), self.coming(gap.start))

    def first_from(self, moment: datetime) -> Occurrence:
        """Return the rule's first time from then on, as if it had no end and no exceptions."""
        return self.cursor if moment <= self.cursor.due else self._next(moment - _INSTANT, self.cursor.due)

    def realigned(self) -> Occurrence:
        """Return the rule's first time from the cursor on. After a change of rule, the cursor may be none."""
        return self._next(self.cursor.due - _INSTANT, self.cursor.due)

    @property
    def next_regular(self) -> Occurrence | None:
        """The next that comes at the rule's own time."""
        return next(self._regular(None, self._silent), None)

    @property
    def moves_to_come(self) -> list[Move]:
        return sorted(
            (move for move in self.exceptions.moves if move.state == "coming"), key=lambda move: move.due
        )

    def gaps_after(self, now: datetime) -> list[Gap]:
        """Return the stretches that are left out and not yet over, soonest first."""
        dropped = [move.origin for move in self.exceptions.moves if move.origin and move.state == "skipped"]
        gaps = [*self.exceptions.gaps, *dropped]
        firsts = {gap: next(self._regular(max(now, gap.start), []), None) for gap in gaps}
        ahead = [gap for gap, first in firsts.items() if first and gap.holds(first.due)]
        return sorted(ahead, key=lambda gap: (gap.start, gap.end or NEVER))

    def is_over(self, now: datetime) -> bool:
        """Return whether nothing is to come, and nothing that was left out could still be had back."""
        skipped = any(move.state == "skipped" and move.due > now for move in self.exceptions.moves)
        return not (skipped or next(self.coming(), None) or next(self._regular(now, []), None))

    def served(self, now: datetime) -> Self:
        """Note that all that was due by now has been sent."""
        moves = [
            move._replace(state="came") if move.state == "coming" and move.due <= now else move
            for move in self.exceptions.moves
        ]
        return replace(self._with(moves=moves), cursor=self.first_from(now + _INSTANT))

    def rewound(self, now: datetime, first_sent: datetime) -> Self:
        """Make all that lies after now due again, for a clock that had jumped ahead."""
        now = max(now, self.exceptions.lived_until or now)
        moves = [
            move._replace(state="coming") if move.state == "came" and move.due > now else move
            for move in self.exceptions.moves
        ]
        step = timedelta(minutes=self.rule.minutes or 1)
        earlier = first_sent - step * max((first_sent - now) // step + 1, 0)
        return replace(self._with(moves=moves), cursor=self._next(now, earlier))

    def without(self, gaps: Sequence[Gap], now: datetime) -> Self:
        """Leave out all that falls in the gaps, wherever the rule has it."""
        moves = [
            move._replace(state="skipped")
            if move.state == "coming" and any(gap.holds(move.due) for gap in gaps)
            else move
            for move in self.exceptions.moves
        ]
        return self._with([*self.exceptions.gaps, *gaps], moves)._tidied(now)

    def without_one(self, due: datetime, now: datetime) -> Self:
        """Leave out the one occurrence that is due then."""
        if move := self._move_at(due):
            return self._with_replaced(move, move._replace(state="skipped"))
        return self._with([*self.exceptions.gaps, self._around(due)])._tidied(now)

    def with_move(self, due: datetime, to: datetime, now: datetime) -> Self:
        """Give the one occurrence that is due then another time."""
        if move := self._move_at(due):
            return self._with_replaced(move, move._replace(due=to))
        return self._with(moves=[*self.exceptions.moves, Move(to, self._around(due))])._tidied(now)

    def resumed(self, stretch: Gap | None, now: datetime) -> Self:
        """Have back what was skipped in the stretch, and end a pause at its start.

        Without a stretch, end the pause now, or else have back all that was skipped.
        """
        gaps = self.exceptions.gaps
        pauses = [gap for gap in gaps if gap.end is None or gap.holds(now)]
        onwards = Gap(max(stretch.start, now) if stretch else now, None)
        skips_back = Gap(onwards.start, stretch.end if stretch else now if pauses else None)
        left = [rest for gap in gaps for rest in gap.minus(onwards if gap in pauses else skips_back)]
        back = onwards if pauses else skips_back
        moves = [
            move._replace(state="coming")
            if move.state == "skipped"
            and back.holds(move.due)
            and not any(gap.holds(move.due) for gap in left)
            else move
            for move in self.exceptions.moves
        ]
        return self._with(left, moves)

    def with_rule(self, rule: Repeat, first: Occurrence, since: date | None, now: datetime) -> Self:
        """Change all from here, or from that day. The times before then stay, and so do the exceptions."""
        if self._days_of(rule) == self._days_of(self.rule) and not rule.minutes:
            end = self._around(first.due).start  # Today's still comes if its new time has passed.
        else:
            end = midnight(since, self.zone) if since else now
        before = takewhile(lambda occurrence: occurrence.due < end, self._regular(None, self._silent))
        kept = [Move(occurrence.due, None) for occurrence in islice(before, MOST_EXCEPTIONS + 1)]
        changed = self._with(moves=[*self.exceptions.moves, *kept])._tidied(now)
        return replace(changed, rule=rule, cursor=first)

    def in_zone(self, zone: ZoneInfo, now: datetime) -> Self:
        """Return it for a user who has gone to that zone."""
        rule = self.rule

        def on_new_clock(moment: datetime) -> datetime:
            return moment.astimezone(self.zone).replace(tzinfo=zone).astimezone(UTC)

        if rule.in_real_time and rule.until:  # It ends at the same moment.
            until = rule.until.replace(tzinfo=self.zone).astimezone(zone).replace(tzinfo=None)
            rule = rule.model_copy(update={"until": until})
        if not rule.floats:
            return replace(self, rule=rule, zone=zone)
        # The rule knows the time on the clock even where a change of clocks has left that out.
        event = self.realigned().event
        gaps = [_shifted(gap, on_new_clock) for gap in self.exceptions.gaps]
        moves = [
            Move(on_new_clock(due), origin and _shifted(origin, on_new_clock), state)
            for due, origin, state in self.exceptions.moves
        ]
        lived = on_new_clock(max(now, self.exceptions.lived_until or now))
        exceptions = Exceptions(
            gaps=tuple(gaps), moves=tuple(moves), lived_until=lived if lived > now else None
        )
        return replace(self, zone=zone, cursor=rule.at(event.replace(tzinfo=zone)), exceptions=exceptions)

    @property
    def _silent(self) -> list[Gap]:
        return [*self.exceptions.gaps, *(move.origin for move in self.exceptions.moves if move.origin)]

    def _regular(self, since: datetime | None, gaps: Sequence[Gap]) -> Iterator[Occurrence]:
        """Yield the rule's own times outside the gaps. A gap is jumped over, however long it is."""
        clock = ZoneInfo(self.rule.zone) if self.rule.zone else self.zone
        moment: datetime | None = since or self.cursor.due
        while moment:
            occurrence = self.first_from(moment)
            if self.rule.until and occurrence.event.astimezone(clock).replace(tzinfo=None) > self.rule.until:
                return
            if gap := next((gap for gap in gaps if gap.holds(occurrence.due)), None):
                moment = gap.end
            else:
                yield occurrence
                moment = occurrence.due + _INSTANT

    def _next(self, after: datetime, last: datetime) -> Occurrence:
        endless = self.rule.model_copy(update={"until": None}) if self.rule.until else self.rule
        return next(endless.occurrences(after.astimezone(self.zone), last))

    def _around(self, due: datetime) -> Gap:
        """Return a gap for that occurrence alone. A whole day still holds it if the rule's time changes."""
        day = due.astimezone(self.zone).date()
        return Gap.of_day(day, self.zone) if not self.rule.minutes else Gap.at(due)

    def _move_at(self, due: datetime) -> Move | None:
        return next((move for move in self.moves_to_come if move.due == due), None)

    def _with_replaced(self, old: Move, new: Move) -> Self:
        moves = list(self.exceptions.moves)
        moves[moves.index(old)] = new
        return self._with(moves=moves)

    def _with(self, gaps: Sequence[Gap] | None = None, moves: Sequence[Move] | None = None) -> Self:
        exceptions = Exceptions(
            gaps=self.exceptions.gaps if gaps is None else tuple(dict.fromkeys(gaps)),
            moves=self.exceptions.moves if moves is None else tuple(moves),
            lived_until=self.exceptions.lived_until,
        )
        return replace(self, exceptions=exceptions)

    def _tidied(self, now: datetime) -> Self:
        """Drop the exceptions that are long past, and refuse too many."""
        past = min(now - KEPT_FOR, self.cursor.due)
        gaps = [gap for gap in self.exceptions.gaps if (gap.end or NEVER) > past]
        moves = [
            move
            for move in self.exceptions.moves
            if move.state == "coming" or move.due > past or (move.origin and move.origin.start > past - DAY)
        ]
        if max(len(gaps), len(moves)) > MOST_EXCEPTIONS:
            raise InputError(
                tr("A repeat can have {n} exceptions. End this one, and set a new one.", n=MOST_EXCEPTIONS)
            )
        return self._with(gaps, moves)

    @staticmethod
    def _days_of(rule: Repeat) -> Repeat:
        return rule.model_copy(update={"clock": time(), "start": None})


def midnight(day: date, zone: tzinfo | None) -> datetime:
    """Return the start of that day, in UTC."""
    return datetime.combine(day, time(), zone).astimezone(UTC)


def _shifted(gap: Gap, shift: Callable[[datetime], datetime]) -> Gap:
    return Gap(shift(gap.start), gap.end and shift(gap.end))
