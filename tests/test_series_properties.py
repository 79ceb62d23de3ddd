"""Over random edits, undos, restarts, zones and wrong clocks, each time comes once unless it is skipped.

What is expected comes from dateutil's expansion of an RRULE, kept as a plain list of times on the clock.
"""

import random
import uuid
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.actions import runner
from core.events import Due, Input
from core.features.agenda.reminder_actions import SetReminder
from core.language.times import finding
from tests.doubles.models import ScriptedModel, WordEmbedder

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
RULES = {
    "every day at 20:00": "FREQ=DAILY;BYHOUR=20;BYMINUTE=0",
    "every weekday at 06:30": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=6;BYMINUTE=30",
    "every 3 days at 23:30": "FREQ=DAILY;INTERVAL=3;BYHOUR=23;BYMINUTE=30",
    "every day at 08:00, 12 times": "FREQ=DAILY;BYHOUR=8;BYMINUTE=0;COUNT=12",
    "every 4 hours from 09:00 to 17:00": "FREQ=DAILY;BYHOUR=9,13,17;BYMINUTE=0",
    "on the 28th of every month at 09:00": "FREQ=MONTHLY;BYMONTHDAY=28;BYHOUR=9;BYMINUTE=0",
}
ZONES = ["Europe/Berlin", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Los_Angeles"]
STARTS = [datetime(2026, month, day, 4, tzinfo=UTC) for month, day in [(3, 5), (3, 25), (10, 1), (10, 22)]]
STEPS = 40


@dataclass
class Expected:
    """One occurrence. Its times are on the user's clock, wherever they are."""

    by_rule: datetime
    at: datetime
    skipped: bool = False
    over: bool = False  # It has come, or a later one came while it was left out.


class Trial:
    def __init__(self, seed, phrase):
        self.random, self.opened = random.Random(seed), ExitStack()
        self.now, self.zone = self.random.choice(STARTS), ZoneInfo(ZONES[0])
        self.has_hours, self.history, self.log = "hours" in phrase, [], [phrase]
        self.restart()
        self.user = self.runtime.store.enrol("pipe", "", self.now, self.zone.key).id
        with self.runtime.store.turn(self.user, self.now) as turn:
            runner.run(turn, [SetReminder(text="pill", when=finding.read(phrase, turn.local))])
        times = rrulestr(RULES[phrase], dtstart=self.clock).between(self.clock, self.clock + 400 * DAY)
        self.expected = [Expected(at, at) for at in times]

    @property
    def clock(self):
        return self.now.astimezone(self.zone).replace(tzinfo=None)

    @property
    def coming(self):
        return sorted((one for one in self.expected if not (one.over or one.skipped)), key=lambda one: one.at)

    def handle(self, kind, at, **fields):
        return self.runtime.assistant.handle(kind(user=self.user, id=str(uuid.uuid4()), at=at, **fields))

    def say(self, text):
        self.log.append(f"{self.clock} {text}")
        return self.handle(Input, self.now, text=text)[0]

    def edit(self, text):
        answer = self.say(text)
        if answer.buttons:  # What changes nothing has no Undo.
            self.history.append((self.zone, deepcopy(self.expected)))
        assert answer.text.startswith(("I'll remind you", "Paused", "Time zone")), "\n".join(
            [*self.log, answer.text]
        )

    def check(self):
        """Those that are due come now, as one message, and nothing else does."""
        due = [one for one in self.coming if one.at <= self.clock]
        assert len(self.handle(Due, self.now)) == bool(due), "\n".join([*self.log, f"{self.clock} {due}"])
        for one in self.expected if due else []:
            one.over |= one in due or (one.at == one.by_rule and one.at <= self.clock)

    def wait(self):
        end = self.now + timedelta(minutes=self.random.choice([50, 400, 1500, 5000]))
        while (
            self.coming and (next_time := self.coming[0].at.replace(tzinfo=self.zone).astimezone(UTC)) <= end
        ):
            for self.now in (next_time - MINUTE / 2, next_time):
                self.check()
        self.now = end

    def restart(self):
        self.opened.close()
        self.runtime = self.opened.enter_context(open_runtime(Settings(), ScriptedModel(), WordEmbedder()))
        self.runtime.store.forgo_durability()

    def skip(self):
        day = self.random.choice(self.coming[:6]).at.date()
        self.edit(f"/reminders skip 1 {day}")
        for one in self.coming:
            one.skipped = one.at.date() == day

    def move(self):
        moved, taken = self.coming[0], {one.at for one in self.expected}
        to = self.clock.replace(minute=7) + timedelta(hours=self.random.randint(2, 90))
        if to.hour > 3 and to not in taken:  # The small hours have the changes of clocks.
            self.edit(f"/reminders move 1 {to:%Y-%m-%d %I:%M%p}")
            moved.at = to

    def pause(self):
        end = datetime.combine(self.clock.date() + self.random.randint(1, 6) * DAY, time())
        self.edit(f"/reminders pause 1 until {end.date()}")
        for one in self.coming:
            one.skipped = one.at < end

    def resume(self):
        if skipped := [one for one in self.expected if one.skipped and one.at.date() > self.clock.date()]:
            day = skipped[-1].at.date()
            self.edit(f"/reminders resume 1 {day}")
            for one in skipped:
                one.skipped = one.at.date() != day

    def change_all(self):
        """From the day after tomorrow."""
        day, clock = self.clock.date() + 2 * DAY, time(self.random.randint(5, 22), 45)
        later = [one for one in self.expected if one.by_rule.date() >= day]
        if later and not (self.has_hours or any(one.over or one.at != one.by_rule for one in later)):
            self.edit(f"/reminders move 1 from {day} to {clock:%I:%M%p}")
            for one in later:
                one.by_rule = one.at = datetime.combine(one.by_rule.date(), clock)

    def travel(self):
        zone = ZoneInfo(self.random.choice([name for name in ZONES if name != self.zone.key]))
        self.edit(f"/profile timezone {zone.key}")
        self.zone = zone

    def undo(self):
        if not self.history:
            return
        zone, earlier = self.history.pop()
        if not self.say("/undo").text.startswith("Undone"):
            self.history.clear()
            return
        self.zone = zone
        for one, before in zip(self.expected, earlier, strict=True):
            one.by_rule, one.at, one.skipped = before.by_rule, before.at, before.skipped

    def jump_ahead_and_back(self):
        self.log.append(f"{self.clock} the clock jumps")
        self.handle(Due, self.now + self.random.choice([3, 40, 300]) * DAY)
        self.history.clear()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("phrase", RULES)
def test_each_occurrence_comes_once_unless_it_is_skipped(phrase, seed):
    trial = Trial(f"{phrase} {seed}", phrase)
    edits = [trial.skip, trial.move, trial.pause, trial.resume, trial.change_all, trial.travel]
    steps = [*edits, *[trial.wait] * 4, *[trial.undo] * 2, trial.jump_ahead_and_back]
    with trial.opened:
        for step in range(STEPS):
            if len(trial.coming) < 2:
                break
            trial.restart() if step == STEPS // 2 else trial.random.choice(steps)()
            trial.check()
        for _ in range(6):
            trial.wait()
            trial.check()
