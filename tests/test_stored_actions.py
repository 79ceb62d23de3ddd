"""How a migration rewrites the actions and events that are stored."""

import json
from contextlib import closing

from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import MetaData

from bot.service.home import Home
from bot.service.settings import Settings
from core.actions import Action
from core.actions.edits import Editable
from core.actions.undo import UndoStep
from core.store import engines, schema
from core.store.migrations.actions import renamed, rewrite_actions
from core.store.tables import Mention, Receipt
from tests.drivers import MONDAY, Person, holding


def test_an_action_is_converted_wherever_it_is_kept(database, person):
    old = {"action": "Older", "was": "thé", "gone": 1}
    nested = {"action": "Choose", "options": [["a label", {"action": "Together", "steps": [old]}]]}
    call = {"action": "CallTool", "arguments": {"action": "Older"}}
    person.send()
    with person.turn() as turn:
        mine = {"user_id": 1, "at": turn.at}
        turn.user.awaiting = json.dumps(old)
        turn.say("Which?").offers = [nested]
        change = {"table": "mention", "keys": [[1]], "before": {"answers": {"done": old}}, "after": None}
        turn.db.add(UndoStep(summary="", changes=[change], buttons=[], **mine))
        turn.db.add(Editable(key="1", digest="", question=json.dumps(old), **mine))
        turn.db.add(Mention(key="1", until=turn.at, answers={"done": old}, **mine))
        turn.db.add(Receipt(id="a", waiting=json.dumps({"kind": "fetch", "action": old}), **mine))
        turn.db.add(Mention(key="2", until=turn.at, fact="Older", answers={"done": call}, **mine))
    places = holding(person.runtime, "Older") - {("mention", "fact")}
    with (
        person.runtime.store.engine.begin() as connection,
        Operations.context(MigrationContext.configure(connection)),
    ):
        rewrite_actions(Older=renamed("Newer", was="now", gone=None))
    assert len(places) == 6
    assert holding(person.runtime, "Newer") == holding(person.runtime, "thé") == places
    assert holding(person.runtime, "Older") == {("mention", "fact"), ("mention", "answers")}
    assert not holding(person.runtime, "gone")


def test_merged_actions_and_a_town_that_waits_are_converted(home, model):
    with engines.connect(Home.of(Settings()).database).begin() as connection:
        schema.migrate(connection, "0015")
        event = {"kind": "place", "user": 1, "id": "a", "at": MONDAY.isoformat(), "place": "Kassel"}
        steps = [{"action": "Unmute", "topic": "golf"}, {"action": "ShowMuted"}, {"action": "AskForBrief"}]
        tables = MetaData()
        tables.reflect(connection)
        user = {"channel": "pipe", "address": "", "created_at": MONDAY, "paired": False, "unreachable": False}
        user |= {"profile": {"timezone": "UTC", "avoid": ["golf"]}}
        user |= {"awaiting": json.dumps({"action": "Together", "steps": steps})}
        connection.execute(tables.tables["user"].insert().values(user))
        receipt = {"id": "a", "user_id": 1, "at": MONDAY, "waiting": json.dumps(event), "attempts": 0}
        connection.execute(tables.tables["receipt"].insert().values(receipt))
    with closing(Person(Settings(), model)) as person:
        assert "I have kept “Kassel”" in person.wait(minutes=1)[0]["text"]
        with person.turn() as turn:
            unmuted, muted = Action.load(json.loads(turn.user.awaiting)).run(turn)
            assert (unmuted.text, muted.text[:12]) == ("Nudges about golf are on again.", "Muted: none.")
            assert [event.kind for event in turn.deferred] == ["brief"]
