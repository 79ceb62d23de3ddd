"""Writing a case's seed straight into the tables, and reading back what is there."""

import json
from datetime import timedelta
from zoneinfo import ZoneInfo

from sqlmodel import SQLModel, select

from benchmarks.requests.cases import Thing
from benchmarks.requests.times import NOW
from core.features.agenda.tables import Appointment, Reminder, Task
from core.features.beliefs.tables import Belief, State
from core.features.coaching.tables import Activity
from core.features.projects.tables import Entry, Project
from core.profile import Profile
from core.store.tables import LastReading, User

ZONE = ZoneInfo("Europe/Berlin")
START = NOW.replace(tzinfo=ZONE)
EARLIER = START - timedelta(days=3)


def reset(store, seed, language):
    """Leave the pipe's user as new, with nothing but the seed."""
    with store.session() as db:
        for table in reversed(SQLModel.metadata.sorted_tables):
            if table.name != "user":
                db.exec(table.delete())
        user = db.exec(select(User)).one()
        profile = Profile(timezone=ZONE.key).model_dump(mode="json")
        new = User(id=user.id, channel=user.channel, address="", created_at=EARLIER, profile=profile)
        for name in User.model_fields:
            setattr(user, name, getattr(new, name))
        user.locale = language
        for thing in seed:
            if thing.kind == "pause":
                user.paused_until = thing.at.replace(tzinfo=ZONE)
            else:
                db.add(_row(user.id, thing))


def _row(user, thing):
    at, details = thing.at and thing.at.replace(tzinfo=ZONE), thing.details
    match thing.kind:
        case "reminder":
            repeat = json.dumps(details["repeat"]) if "repeat" in details else None
            return Reminder(zone=ZONE.key, user_id=user, text=thing.text, due=at, repeat=repeat)
        case "item":
            return Task(user_id=user, list_name=details["list"], text=thing.text, created_at=EARLIER)
        case "event":
            source, ends = details.get("source", "calendar"), at + timedelta(hours=1)
            return Appointment(user_id=user, source=source, subject=thing.text, starts=at, ends=ends)
    held = {"state": State.ESTABLISHED, "confidence": 0.9, "at": EARLIER, "source": "chat"}
    return Belief(user_id=user, kind="taste", subject=thing.text, **held)


def things(store):
    """All that is open or holds, by table and id. The log of messages is left out."""
    with store.session() as db:
        return dict(_things(db))


def _local(at):
    return at and at.astimezone(ZONE).replace(tzinfo=None)


def _things(db):
    for one in db.exec(select(Reminder)):
        if one.is_open:
            details = {"repeat": json.loads(one.repeat)} if one.repeat else {}
            yield ("reminder", one.id), Thing("reminder", one.text, _local(one.next_time), details)
    for one in db.exec(select(Task)):
        if not one.closed_at:
            yield ("item", one.id), Thing("item", one.text, None, {"list": one.list_name, "due": one.due})
    for one in db.exec(select(Appointment)):
        if not one.finished:
            yield ("event", one.id), Thing("event", one.subject, _local(one.starts), {"all_day": one.all_day})
    for one in db.exec(select(Belief)):
        if one.kind != "wish":  # A wish is judged by the setting that it makes.
            details = {"sort": one.kind, "about": one.about, "liked": one.liked}
            text = " ".join([one.subject, one.value, one.text])
            yield ("belief", one.id), Thing("belief", text, None, details)
    for one in db.exec(select(LastReading)):
        if one.until > START:
            yield ("status", one.source), Thing("status", one.text, _local(one.until), {"busy": one.busy})
    user = db.exec(select(User)).one()
    if user.paused_until and user.paused_until > START:
        yield ("pause", 0), Thing("pause", "pause", _local(user.paused_until))
    windows = Profile.model_validate(user.profile).quiet
    quiet = [window.model_dump(mode="json", exclude_defaults=True) for window in windows]
    for name, value in (user.profile | {"quiet": quiet}).items():
        if name not in ("goals", "interests"):  # These mirror a list and the tastes.
            yield ("setting", name), Thing("setting", name, None, {"value": value})
    for table in (Project, Entry, Activity):
        for one in db.exec(select(table)):
            yield (table, one.id), Thing("other", json.dumps(one.model_dump(mode="json"), sort_keys=True))
