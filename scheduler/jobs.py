"""The job table."""

from dataclasses import dataclass
from datetime import UTC, datetime

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.interval import IntervalTrigger

from core.events import Due, Event, Night, Tick

# Intervals count from a fixed moment, so that both clocks and every restart agree on when jobs run.
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DUE_CHECK_SECONDS = 30
NIGHT_CHECK_SECONDS = 1800


@dataclass(frozen=True)
class Job:
    """A job gives every user an event of one type."""

    event_type: type[Event]
    trigger: BaseTrigger

    def event(self, user: int, at: datetime) -> Event:
        at = at.astimezone(UTC)
        return self.event_type(user=user, id=f"{self.event_type.__name__}/{user}/{at.isoformat()}", at=at)


def _every(seconds: float, event_type: type[Event]) -> Job:
    return Job(event_type, IntervalTrigger(seconds=seconds, start_date=EPOCH, timezone=UTC))


DUE = _every(DUE_CHECK_SECONDS, Due)


def job_table(tick_seconds: float) -> list[Job]:
    return [DUE, _every(tick_seconds, Tick), _every(NIGHT_CHECK_SECONDS, Night)]
