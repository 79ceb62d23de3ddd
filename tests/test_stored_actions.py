"""How a migration rewrites the actions and events that are stored."""

import json

from alembic.migration import MigrationContext
from alembic.operations import Operations

from core.actions.edits import Editable
from core.actions.undo import UndoStep
from core.store.migrations.actions import renamed, rewrite_actions
from core.store.tables import Mention, Receipt
from tests.drivers import holding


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
