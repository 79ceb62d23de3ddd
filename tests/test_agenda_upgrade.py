"""What format 0012 stored of the agenda, after the upgrade."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from bot.service.settings import Settings
from core.actions import Action
from core.actions.base import listed
from core.features.agenda.tables import Task
from core.store.tables import Message
from tests.drivers import Person, rows, unpack_home

STORED = Path(__file__).with_name("homes") / "0012.zip"
OFFERED = [
    (
        {"action": "RenameTask", "which": "#901", "text": "paint the door"},
        "Renamed “paint” to: paint the door",
    ),
    ({"action": "SetLength", "which": "#901", "minutes": 90}, "paint the door (1 hr 30 min)"),
    ({"action": "SetLength", "which": "#901", "minutes": None}, "now: paint the door"),
    ({"action": "SetDueDay", "which": "#901", "due": "2031-01-01"}, "(due Wed"),
    ({"action": "MoveTask", "which": "#901", "to_list": "house"}, "Moved to house"),
    ({"action": "ShowList", "list_name": "house"}, "• paint the door"),
    ({"action": "ShowLists"}, "house: 1 item"),
    ({"action": "TickOff", "which": "#901"}, "Ticked off on house"),
    ({"action": "RemoveTask", "which": "#902"}, "Removed from forwards"),
    ({"action": "ClearList", "list_name": "house"}, "nothing on house"),
    ({"action": "AddEvent", "subject": "lunch"}, "When is it?"),
    ({"action": "CancelEvent", "event": 901}, "Taken off your agenda: vet"),
    ({"action": "CloseAppointment", "appointment": 902}, "Closed: talk"),
    ({"action": "RewordReminder", "which": "#901", "text": "ring Jo"}, ": ring Jo"),
]


def add(db, table, **values):
    """Insert a row of user 1, with an empty value in each other column that needs one."""
    needed = {name: 0 for _, name, _, not_null, *_ in db.execute(f"PRAGMA table_info({table})") if not_null}
    row = needed | {"user_id": 1} | values
    db.execute(
        f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values())
    )


def test_waiting_actions_still_run_and_a_forward_is_outside_text(home, model):
    unpack_home(STORED, "0012", home, "sqlite")
    at = "2031-01-01 10:00:00.000000"
    with closing(sqlite3.connect(home / "tact.db")) as db, db:
        add(db, "task", id=901, list_name="todo", text="paint", created_at=at)
        add(db, "task", id=902, list_name="forwards", text="Dear all", created_at=at)
        add(db, "matter", id=901, source="chat", subject="vet", starts=at, ends=at, origin="", place="")
        add(db, "matter", id=902, source="chat", subject="talk", starts=at, ends=at, origin="", place="")
        add(db, "reminder", id=901, text="ring", due=at, zone="UTC")
        offers = json.dumps([action for action, _ in OFFERED])
        db.execute("UPDATE message SET offers = ? WHERE id = (SELECT min(id) FROM message)", [offers])
    with closing(Person(Settings(), model)) as person:
        assert [task.outside for task in rows(person.runtime, Task) if task.id > 900] == [False, True]
        stored = min(rows(person.runtime, Message), key=lambda message: message.id).offers
        with person.turn() as turn:
            for action, (_, expected) in zip(stored, OFFERED, strict=True):
                assert expected in listed(Action.load(action).run(turn))[0].text
