"""The user's usual week, as their statuses show it, and a forecast of the coming hours from that."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from core.features import agenda
from core.memory.index import unpack
from core.nudging.scorer.contexts import Moment, kinds
from core.nudging.scorer.plan import SLOT
from core.nudging.topics import TRAVELLING
from core.profile import DAY
from core.status import situation
from core.store import Turn
from core.store.tables import Situation

DAYS = 4  # They come from the last seven, with weekdays first for a weekday and weekends for a weekend.
AHEAD = 2 * DAY
BREAK_LASTS = timedelta(minutes=20)

Span = tuple[datetime, datetime]


def is_weekend(local: datetime) -> bool:
    return local.weekday() >= 5


def moment_in(local: datetime, situations: Sequence[Situation | None]) -> Moment:
    return Moment(local, [unpack(one.activity) for one in situations if one and one.activity])


@dataclass(frozen=True)
class Week:
    now: datetime  # Local
    days_known: int
    situations: Sequence[Situation]  # Oldest first.

    @classmethod
    def of(cls, turn: Turn) -> "Week":
        days_known = min((turn.at - turn.user.created_at).days + 1, situation.RECENT.days)
        return cls(turn.local, max(days_known, 1), situation.lately(turn))

    def like(self, local: datetime) -> list[Situation | None]:
        """Return what the user was doing at this time on earlier days, the most similar day first."""
        latest = self.now - (self.now - local) % DAY
        earlier = (latest - back * DAY for back in range(self.days_known))
        alike = sorted(earlier, key=lambda then: is_weekend(then) != is_weekend(local))
        return [self._at(then) for then in alike[:DAYS]]

    def usual(self, local: datetime) -> Moment:
        """Return a moment with what the user mostly does then."""
        return moment_in(local, [one for one in self.like(local) if one and not one.busy])

    def coming(self, turn: Turn, every: timedelta) -> list[datetime]:
        """Return the times of the next seven days at which a nudge could come."""
        start = self.now.replace(hour=0, minute=30, second=0, microsecond=0) + DAY
        booked = busy_times(turn, 8 * DAY)
        times = (start + number * every for number in range(7 * DAY // every))
        return [local for local in times if not (turn.profile.hushed(local) or _within(local, booked))]

    def _at(self, local: datetime) -> Situation | None:
        index = bisect_right(self._ends, local.astimezone(UTC))
        found = self.situations[index] if index < len(self.situations) else None
        return found if found and found.since <= local else None

    @cached_property
    def _ends(self) -> list[datetime]:
        return [one.until for one in self.situations]


@dataclass(frozen=True)
class Forecast:
    """The coming hours go as the calendar says, and as earlier days did."""

    free: NDArray[np.bool_]  # It has a row for each slot, and a column for each earlier day.
    moments: list[Moment]  # One wherever `free` is true.
    today: int  # The number of slots until midnight.

    @classmethod
    def of(cls, turn: Turn, week: Week) -> "Forecast":
        profile, booked = turn.profile, busy_times(turn)
        times = [(turn.at + slot * SLOT).astimezone(profile.zone) for slot in range(AHEAD // SLOT)]
        free, moments = [], []
        for local in times:
            is_taken = profile.hushed(local) or _within(local, booked)
            for then in week.like(local):
                free.append(not is_taken and not (then and then.busy and then.source != agenda.CALENDAR))
                if free[-1]:
                    moments.append(moment_in(local, [None if then and then.busy else then]))
        today = sum(local.date() == turn.today for local in times)
        return cls(np.reshape(free, (len(times), -1)), moments, today)


def busy_times(turn: Turn, ahead: timedelta = AHEAD + DAY) -> list[Span]:
    """Return those of the calendar, from midnight on."""
    events = agenda.appointments_between(turn, turn.midnight, turn.midnight + ahead)
    return [(one.starts, one.ends) for one in events if one.busy and one.source == agenda.CALENDAR]


def is_break(turn: Turn, lingers: timedelta) -> bool:
    """Return whether an event has just ended, or the user has just arrived or written.

    A conversation counts as over once it has been quiet for as long as it `lingers`.
    """
    talked = turn.user.talked_at
    if talked and timedelta() <= turn.at - talked - lingers < BREAK_LASTS:
        return True
    now = situation.current(turn)
    ended = (one for one in situation.lately(turn, BREAK_LASTS) if one.until <= turn.at)
    return any(one.busy or (_is_travel(one) and not (now and _is_travel(now))) for one in ended)


def _is_travel(found: Situation) -> bool:
    return found.activity is not None and kinds().closest(unpack(found.activity)) == TRAVELLING


def _within(local: datetime, spans: Sequence[Span]) -> bool:
    return any(starts <= local < ends for starts, ends in spans)
