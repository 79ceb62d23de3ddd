"""Forgetting and erasing in an earlier copy of the database, so that a restore brings nothing back."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter

from core.events import Sweep
from core.memory.target import Item, Role, Target
from core.store import Store, Turn, adapters
from core.store.tables import Receipt
from core.userdata import deletion, whole


@dataclass(frozen=True)
class _Deletion(Target):
    """A target, with the keys of the items that held it when it was forgotten."""

    gone: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()
    partial: bool = False  # Some of what states the thing was kept.


def to_repeat(target: Target, gone: Sequence[Item], kept: Sequence[Item]) -> dict[str, Any]:
    """Return what a `Sweep` has to know of a deletion."""
    staying = {item.key for item in kept}
    entries = deletion.entries_of([*gone, *kept], target)
    partial = any(entry.named and entry.head.key in staying for entry in entries)
    return asdict(target) | {"gone": [item.key for item in gone], "kept": sorted(staying), "partial": partial}


def repeat_deletion(copy: Store, event: Sweep, accounts: Collection[int]) -> None:
    """`accounts` are all of the user's. Before they were linked, an item may have been in any of them."""
    for user in copy.users():
        with copy.turn(user.id, event.at) as turn:
            if event.erased and user.id == event.user:
                whole.erase_account(turn)
            elif event.target and user.id in accounts:
                _repeat(turn, TypeAdapter(_Deletion).validate_python(event.target), user.id == event.user)
    drop_target(copy, event)


def _repeat(turn: Turn, done: _Deletion, own_account: bool) -> None:
    """Delete the same items, and earlier wordings of the thing that a restore would bring back."""

    def goes(item: Item) -> bool:
        if item.key in done.gone:
            return own_account or item.key.partition("#")[2].isdecimal()  # Only a row changes accounts.
        is_earlier = own_account and item.key not in done.kept and item.role is not Role.CONSTRAINT
        return is_earlier and not done.partial and done.told_in(item.text)

    items = deletion.find(turn, done)
    gone = list(filter(goes, items))
    if gone or own_account:
        deletion.delete(turn, done, gone, [item for item in items if not goes(item)])
        adapters.taint(turn)


def drop_target(store: Store, event: Sweep) -> None:
    """While the event waits in the backlog, it names the thing."""
    with store.session() as db:
        if (receipt := db.get(Receipt, event.id)) and receipt.waiting:
            receipt.waiting = event.model_copy(update={"target": None}).model_dump_json()
