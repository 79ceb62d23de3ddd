"""Forgetting and erasing in an earlier copy of the database, so that a restore brings nothing back."""

from collections.abc import Collection

from pydantic import TypeAdapter

from core.events import Sweep
from core.memory.target import Target
from core.store import Store, adapters
from core.store.tables import Receipt
from core.userdata import forgetting, whole


def repeat_deletion(copy: Store, event: Sweep, accounts: Collection[int]) -> None:
    """`accounts` are all of the user's. Before they were linked, the thing may have been in any of them."""
    for user in copy.users():
        with copy.turn(user.id, event.at) as turn:
            if event.erased and user.id == event.user:
                whole.erase_account(turn)
            elif event.target and user.id in accounts:
                # An item that was open then may have been closed since, and so been forgotten.
                target = TypeAdapter(Target).validate_python(event.target | {"open_items": True})
                if forgetting.remove(turn, target).removed:
                    adapters.taint(turn)
    drop_target(copy, event)


def drop_target(store: Store, event: Sweep) -> None:
    """While the event waits in the backlog, it names the thing."""
    with store.session() as db:
        if (receipt := db.get(Receipt, event.id)) and receipt.waiting:
            receipt.waiting = event.model_copy(update={"target": None}).model_dump_json()
