"""Seeded properties: what holds for any update, any calendar and any run of actions."""

import random
import re
from contextlib import closing
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.connectors import calendar as calendars
from bot.service.settings import Settings
from core.actions.undo import UndoStep
from core.events import Input
from scheduler.clocks import VirtualClock
from tests.doubles.http import Eavesdropper
from tests.doubles.sources import calendar
from tests.drivers import MONDAY, everything, rows, running_bot, snapshot, until
from tests.test_undo import ACTIONS, SET_UP

ODD_VALUES = [None, 0, -1, 2**70, 1.5, True, "", "x", "\0", "\ud83d", "/undo #²", "9" * 5000, [], [{}], {}]


def spoil(rng, value):
    """A copy with one value, at any depth, swapped for an odd one."""
    if isinstance(value, dict) and value and rng.random() < 0.85:
        key = rng.choice(list(value))
        return value | {key: spoil(rng, value[key])}
    if isinstance(value, list) and value and rng.random() < 0.85:
        return [spoil(rng, value[0])]
    return rng.choice(ODD_VALUES)


def test_any_update_is_answered_or_set_aside_and_the_next_one_gets_through(api, model):
    rng = random.Random(0)
    entity = {"type": "blockquote", "offset": 0, "length": 4}
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "A friend"}
    contents = [
        {"text": "/list todo add paint", "entities": [entity]},
        {"text": "remind me about this tomorrow", "quote": {"text": "Room 4", "position": 0}},
        {"text": "I love coffee", "forward_origin": origin},
        {"caption": "/today", "photo": [api.upload(b"", width=1, height=1)]},
        {"location": {"latitude": 35.6, "longitude": 139.7}},
        {"document": api.upload(calendar("DTSTART:20260304T140000"), file_name="a.ics")},
        {"video_note": api.upload(b"no video", length=1, duration=1)},
    ]
    with (
        closing(Eavesdropper()) as forecasts,
        running_bot(api, Settings(weather_url=forecasts.url), model) as bot,
    ):
        bot.say(11, "/pause", 2)
        bot.say(22, "/pause", 2)
        for _ in range(80):
            content, before = rng.choice(contents), len(api.sent[11])
            key = rng.choice(list(content))
            spoilt = content | {key: spoil(rng, content[key])}
            api.say(11, spoilt.pop("text", None), **spoilt)
            assert "Paused" in bot.say(22, "/pause 1d")["text"], spoilt
            until(lambda: not bot.runtime.waiting())
            bot.settle()
            if key not in ("text", "location", "document", "video_note"):  # Without those it is empty.
                until(lambda: len(api.sent[11]) > before, 10)  # noqa: B023


NAMES = ["DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "ATTENDEE", "SEQUENCE"]
PARAMETERS = ["", "", ";VALUE=DATE", ";VALUE=PERIOD", ";TZID=Europe/Paris", ";TZID=Nowhere", ';X="', ";"]
VALUES = ["20260303T100000", "20260303", "20260303T100000Z", "00010101T000000", "99991231T235959", "PT1H", ""]
RULE_PARTS = ["INTERVAL=0", "INTERVAL=7", "COUNT=0", "COUNT=9", "UNTIL=20260401", "BYDAY=5FR", "BYSETPOS=9"]
RULE_PARTS += ["BYMONTH=2", "BYMONTHDAY=31", "BYHOUR=25", "BYSECOND=1,2", "BYYEARDAY=366", "BYWEEKNO=53"]
FREQUENCIES = ["SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]

printable = st.text(st.characters(codec="utf-8", exclude_characters="\r\n|"), max_size=12)
rules = st.builds(
    lambda frequency, parts: ";".join([f"RRULE:FREQ={frequency}", *parts]),
    st.sampled_from(FREQUENCIES),
    st.lists(st.sampled_from(RULE_PARTS), max_size=3),
)
properties = st.builds(
    "{}{}:{}".format, st.sampled_from(NAMES), st.sampled_from(PARAMETERS), st.sampled_from(VALUES) | printable
)
edges = st.sampled_from(["BEGIN:VALARM", "END:VALARM", "END:VEVENT", "BEGIN:VTIMEZONE", "END:VTODO"])


def read_around(lines):
    odd = "|".join(["SUMMARY:Odd", "DTSTART:20260303T090000", *lines])
    data = calendar("SUMMARY:Before|DTSTART:20260304T090000", odd, "SUMMARY:After|DTSTART:20260305T090000")
    found = calendars.read(data, MONDAY.astimezone(ZoneInfo("Europe/Berlin")))
    return {plan.subject for plan in found.plans}, " ".join(found.flaws.events)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(rules | properties | edges | printable.map("x{}".format), max_size=4))
def test_whatever_one_event_holds_the_others_are_read(lines):
    assert read_around(lines)[0] >= {"Before", "After"}


@settings(max_examples=150, deadline=None, derandomize=True)
@given(rules)
def test_an_event_with_any_rule_is_read_or_named(rule):
    titles, flaws = read_around([rule])
    assert ("Odd" in titles) != ("“Odd”" in flaws)


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_actions_and_as_many_undos_gives_the_first_state(person, monkeypatch, seed):
    monkeypatch.setattr(person.runtime.watcher, "look", lambda *_: None)  # No source is fetched.
    person.runtime.store.forgo_durability()
    for line in SET_UP:
        person.send(say=line)
    first, earlier_steps = snapshot(person.runtime), len(rows(person.runtime, UndoStep))
    lines = random.Random(seed).choices(ACTIONS, k=25)
    for line in lines:
        person.send(say=line)
    for _ in rows(person.runtime, UndoStep)[earlier_steps:]:  # A line that was refused has no step.
        assert person.say("/undo").startswith("Undone"), lines
    last = snapshot(person.runtime)
    for reminder in last["reminder"]:
        reminder["said"] = None  # It belongs to a question about the time that was never answered.
    assert last == first, lines


@pytest.mark.parametrize("seed", range(3))
def test_nothing_of_one_user_reaches_another(person, model, monkeypatch, seed):
    """The second user tries the first one's buttons and ids, and forgets and erases what they can."""
    runtime, rng = person.runtime, random.Random(seed)
    monkeypatch.setattr(runtime.watcher, "look", lambda *_: None)
    runtime.store.forgo_durability()
    for line in (*SET_UP, "I love zithers", "remind me at 6 tomorrow to oil the zither", "/list todo"):
        person.send(say=re.sub("milk|shed|jazz|Mira", "zither", line))
    other = runtime.store.enrol("telegram", "22", MONDAY, "UTC").id
    runtime.start(VirtualClock(MONDAY), lambda account: account.id == other, lambda: None)

    def of(user):
        tables = everything(runtime)
        for message in tables["message"]:
            del message["unindexed"]  # Anyone's search brings the one index up to date.
        mine = {name: [row for row in table if row.get("user_id") == user] for name, table in tables.items()}
        return mine | {"user": tables["user"][user - 1], "feedback": tables["feedback"] if user == 1 else []}

    first = of(1)
    buttons = [command for one in first["message"] for row in one["buttons"] for _, command in row]
    looks = ["/memory", "/today", "/week", "/list", "/reminders", "/why", "/nudge", "what do I like?"]
    lines = [*rng.sample(buttons, 25), *rng.sample(ACTIONS, 25), *looks]
    lines = [line for line in rng.sample(lines, len(lines)) if "zither" not in line]
    model.prompts.clear()

    def say(number, line):
        at = MONDAY + timedelta(seconds=number)
        runtime.receive(Input(user=other, id=str(number), key=f"key/{number}", at=at, text=line))
        runtime.work_off()

    for number, line in enumerate(lines):
        say(number, line)
    assert "zither" not in repr([of(other), model.prompts, runtime.export(other)]).casefold()
    for number, line in enumerate(["/forget zither", "yes", "/erase", "/erase confirm"], start=len(lines)):
        say(number, line)
    assert of(1) == first
