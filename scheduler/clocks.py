"""The two clocks that run the job table."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Protocol

from apscheduler.schedulers.background import BackgroundScheduler

from scheduler.jobs import Job

Runner = Callable[[Job, datetime], None]


WATCH_SECONDS = 5


class Clock(Protocol):
    waits: bool  # Whether it stands still while a job runs.

    def now(self) -> datetime: ...

    def start(self, jobs: Sequence[Job], run: Runner) -> None: ...


class WallClock:
    """Each job has a thread of its own, so a night of training does not hold up the ticks."""

    waits = False

    def __init__(self) -> None:
        self._closed = threading.Event()
        # A job that is late, after a busy spell or a suspend, runs once however late it is.
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 1}
        )

    def now(self) -> datetime:
        return datetime.now(UTC)

    def start(self, jobs: Sequence[Job], run: Runner) -> None:
        for job in jobs:
            self._scheduler.add_job(lambda job: run(job, self.now()), job.trigger, args=[job])
        self._scheduler.start()
        threading.Thread(target=self._watch, name="clock", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)

    def _watch(self) -> None:
        """APScheduler would wait out a clock that was set back, and does not notice the end of a suspend."""
        while not self._closed.wait(WATCH_SECONDS):
            for job in self._scheduler.get_jobs():
                soonest = job.trigger.get_next_fire_time(None, datetime.now(UTC))
                if job.next_run_time > soonest + job.trigger.interval:
                    job.modify(next_run_time=soonest)
            self._scheduler.wakeup()


class VirtualClock:
    """This clock stands still until it is moved, and then runs every job that falls due on the way."""

    waits = True

    def __init__(self, now: datetime) -> None:
        self._now = now.astimezone(UTC)
        self._jobs: Sequence[Job] = ()
        self._due: list[datetime] = []

    def now(self) -> datetime:
        return self._now

    def start(self, jobs: Sequence[Job], run: Runner) -> None:
        self._jobs = jobs
        self._run = run
        after = self._now + timedelta(milliseconds=1)
        self._due = [job.trigger.get_next_fire_time(None, after) for job in jobs]

    def move_to(self, moment: datetime) -> None:
        while self._due and min(self._due) <= moment:
            due = min(self._due)
            index = self._due.index(due)
            job = self._jobs[index]
            self._now = due
            self._due[index] = job.trigger.get_next_fire_time(due, due)
            self._run(job, due)
        self._now = moment.astimezone(UTC)
