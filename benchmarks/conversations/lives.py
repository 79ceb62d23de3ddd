"""Storing a life from lives/ in a home, and reading back what a home holds."""

import re
import tomllib
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import SQLModel, select

from benchmarks.conversations import times
from benchmarks.conversations.times import DAY, HORIZON, NOW
from benchmarks.requests import stored
from bot.channels.pipe import CHANNEL
from bot.service.subscriptions import WeatherService
from core.events import Event
from core.features.agenda.tables import Appointment, Reminder, Task
from core.features.beliefs.tables import Belief, State
from core.features.sources import setups
from core.features.weather import forecast
from core.language.times.repeats import Repeat
from core.memory import stream
from core.store.tables import Kind, User

FOLDER = Path(__file__).parent / "lives"
MOST_TIMES = 500  # Of one repeat.


class Thing(NamedTuple):
    """Something stored, without its id, so that to remove it and add it again is no change."""

    kind: str  # event, reminder, item, fact, setting or other
    text: str
    at: datetime | None = None  # A task that is due on a day is due at its start.
    until: datetime | None = None
    list_name: str = ""
    about: str = ""
    times: tuple[datetime, ...] = ()  # Of a repeat, which has no `at`.

    def __str__(self):
        moments = [f"{at:%a %m-%d %H:%M}" for at in (self.at, self.until, *self.times[:16]) if at]
        return " ".join(filter(None, [self.kind, repr(self.text), self.list_name, self.about, *moments]))


@cache
def load(name):
    return tomllib.loads((FOLDER / f"{name}.toml").read_text())


def start(life):
    return NOW.replace(tzinfo=ZoneInfo(life["zone"]))


def seed(runtime, life):
    """Store the life for the pipe's user."""
    now = start(life)
    user = runtime.store.enrol(CHANNEL, "", now - 70 * DAY, life["zone"])
    weather = WeatherService(runtime.settings).forecast(life["town"])
    with runtime.store.turn(user.id, now) as turn:
        turn.user.locale, turn.user.sources = life["language"], {"weather": life["town"]}
        forecast.keep(turn, setups.key("weather", life["town"]), weather)
        turn.db.add_all(rows(life, user.id))
        for days, text in life["said"]:
            said = stream.record(turn, Kind.HEARD, text, at=now - days * DAY + timedelta(hours=11))
            said.conversation = True  # As chat is stored. Without it, it would count as a confirmed order.
    runtime.assistant.agent.services.recall.digest(Event(user=user.id, id="seed", at=now))


def rows(life, user):
    """Yield the life's events, reminders, items and beliefs."""
    now = start(life)
    zone, earlier = now.tzinfo, now - 20 * DAY

    def utc(day, clock):
        return times.moment(day, clock).replace(tzinfo=zone).astimezone(UTC)

    for day, hours, text in (line.split(maxsplit=2) for line in life["events"]):
        starts, ends = (utc(day, clock) for clock in hours.split("-"))
        yield Appointment(user_id=user, source="chat", subject=text, starts=starts, ends=ends)
    for day, clock, text in (line.split(maxsplit=2) for line in life["reminders"]):
        yield Reminder(user_id=user, zone=zone.key, text=text, due=utc(day, clock))
    for days, clock, text in (line.split(maxsplit=2) for line in life["repeats"]):
        weekdays = times.weekdays(days)
        rule = Repeat(clock=clock, **({"unit": "day"} if len(weekdays) == 7 else {"weekdays": weekdays}))
        due, repeat = rule.after(now, now).due, rule.model_dump_json(exclude_defaults=True)
        yield Reminder(user_id=user, zone=zone.key, text=text, due=due, repeat=repeat)
    for name, lines in life["lists"].items():
        for day, text in (re.fullmatch(r"(?:(\d\d-\d\d) )?(.+)", line).groups() for line in lines):
            due = day and times.moment(day).date()
            yield Task(user_id=user, list_name=name, text=text, due=due, created_at=earlier)
    held = {"state": State.ESTABLISHED, "confidence": 0.9, "at": earlier, "source": "chat"}
    for kind, about, subject, value, text in life["beliefs"]:
        said = {"text": text, "evidence": [(earlier.date().isoformat(), text)]}
        yield Belief(user_id=user, kind=kind, about=about, subject=subject, value=value, **said, **held)


def things(store):
    """Count all that is open or holds."""
    with store.session() as db:
        zone = ZoneInfo(db.exec(select(User)).one().profile["timezone"])
        found = [
            thing_of(row, zone)
            for table in (Appointment, Reminder, Task, Belief)
            for row in db.exec(select(table))
        ]
        for name, table in SQLModel.metadata.tables.items():
            if "habit" in name:
                found += [Thing("other", f"{name} {row}") for row in db.exec(table.select())]
    for thing in stored.things(store).values():
        if thing.kind not in ("event", "reminder", "item", "belief"):
            kind = "setting" if thing.kind == "setting" else "other"
            found.append(Thing(kind, f"{thing.text} {thing.details or ''}", thing.at))
    return Counter(filter(None, found))


def thing_of(row, zone):
    """Return the row as the judge sees it, or None if it is over."""

    def local(at):
        return at.astimezone(zone).replace(tzinfo=None)

    match row:
        case Appointment() if not row.finished:
            return Thing("event", row.subject, local(row.starts), local(row.ends))
        case Reminder() if row.series:
            coming = (local(occurrence.due) for occurrence in islice(row.series.coming(), MOST_TIMES))
            near = tuple(takewhile(lambda at: at < HORIZON, coming))
            return Thing("reminder", row.text, times=near or (local(row.coming.due),)) if row.coming else None
        case Reminder() if row.is_open:
            return Thing("reminder", row.text, local(row.next_time))
        case Task() if not row.closed_at:
            due = row.due and datetime.combine(row.due, row.due_time or time())
            return Thing("item", row.text, due, list_name=row.list_name)
        case Belief() if row.kind != "wish":  # A wish is judged by the setting that it makes.
            return Thing("fact", row.text or row.subject, about=row.about)
    return None
