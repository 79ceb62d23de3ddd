"""A forecast of the rest of today: it goes as its calendar says, and as earlier days did."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, select

from core.features import agenda
from core.nudging.scorer.plan import SLOT
from core.profile import DAY
from core.store import Turn
from core.store.tables import Situation

DAYS = 4  # They come from the last seven, with weekdays first for a weekday and weekends for a weekend.


@dataclass(frozen=True)
class Forecast:
    free: NDArray[np.bool_]  # It has a row for each slot until midnight, and a column for each earlier day.
    moments: list[tuple[datetime, str]]  # The local time and the situation, wherever `free` is true.

    @classmethod
    def of(cls, turn: Turn) -> "Forecast":
        query = select(Situation).where(
            Situation.user_id == turn.user.id, Situation.until > turn.at - 7 * DAY
        )
        past = turn.db.exec(query.order_by(col(Situation.until))).all()
        ends = [one.until for one in past]
        profile = turn.profile
        today = turn.local

        def situation(local: datetime) -> Situation | None:
            index = bisect_right(ends, local)
            return past[index] if index < len(past) and past[index].since <= local else None

        def unlike_today(back: int) -> bool:
            return ((today - back * DAY).weekday() >= 5) != (today.weekday() >= 5)

        known = min(max((turn.at - turn.user.created_at).days, 1), 7)
        days_back = sorted(range(1, known + 1), key=unlike_today)[:DAYS]
        booked = busy_times(turn)
        free = []
        moments = []
        local = today
        while local.date() == today.date():
            is_taken = profile.hushed(local) or any(starts <= local < ends for starts, ends in booked)
            for back in days_back:
                then = situation(local - back * DAY)
                is_free = not (then and then.busy and then.source != agenda.CALENDAR) and not is_taken
                free.append(is_free)
                if is_free:
                    moments.append((local, then.text if then else ""))
            local = (local.astimezone(UTC) + SLOT).astimezone(today.tzinfo)
        return cls(np.reshape(free, (-1, len(days_back))), moments)


def busy_times(turn: Turn) -> list[tuple[datetime, datetime]]:
    """Of today's calendar."""
    events = agenda.appointments_between(turn, turn.midnight, turn.midnight + DAY)
    return [(one.starts, one.ends) for one in events if one.busy and one.source == agenda.CALENDAR]
