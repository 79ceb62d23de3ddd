"""All that is stored about one user: giving it to them, and erasing it."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, LargeBinary, Table, select
from sqlmodel import SQLModel, col

from core.learning import pairs
from core.profile import Profile
from core.store import Store, Turn, schema
from core.store.tables import Message, User

# Who they are and how they get in. Counters stay too: they tell work that is under way that it is stale.
_KEPT = {
    "id",
    "channel",
    "address",
    "paired",
    "same_as",
    "via",
    "locale",
    "answers",
    "forgotten",
    "adapters_made",
}


def export(store: Store, user: int, at: datetime) -> bytes:
    """JSON, a list for each table. Without vectors, or the set-up of sources, which holds secrets."""
    with store.turn(user, at) as turn:
        examples = [pairs.as_example(pair) | {"source": pair.source} for pair in pairs.refresh(turn)]
        accounts = _accounts(turn)
        data: dict[str, Any] = {"format": schema.HEAD, "exported_at": at}
        data["accounts"] = [
            one.model_dump(exclude={"link_code"}) | {"sources": list(one.sources)} for one in accounts
        ]
        for table in _tables():
            if table.name not in ("pair", "receipt"):
                columns = [one for one in table.c if not isinstance(one.type, LargeBinary)]
                query = select(*columns).where(_of(table, accounts)).order_by(*table.primary_key)
                data[table.name] = [dict(row) for row in turn.db.connection().execute(query).mappings()]
    text = json.dumps(data | {"pairs": examples}, ensure_ascii=False, indent=1, default=_iso)
    for secret in (setup for one in accounts for setup in one.sources.values() if len(setup) > 15):
        text = text.replace(secret, "<secret>")  # We have shown them the webhook's token in chat.
    return text.encode()


def erase(turn: Turn, sparing: Message, receipt: str) -> None:
    """A `Sweep` has to follow. One message is spared, so that no old button's id comes round again."""
    accounts = _accounts(turn)
    turn.db.flush()
    for table in reversed(_tables()):
        rows = _of(table, accounts)
        if spared := {"message": sparing.id, "receipt": receipt}.get(table.name):
            rows &= table.c.id != spared
        turn.db.connection().execute(table.delete().where(rows))
    for account in accounts:
        blank = User(
            channel="",
            address="",
            created_at=turn.at,
            profile=Profile(timezone="UTC").model_dump(mode="json"),
        )
        blank.profile["timezone"] = account.profile["timezone"]
        for name in User.model_fields.keys() - _KEPT:
            setattr(account, name, getattr(blank, name))
        account.forgotten += 1


def _accounts(turn: Turn) -> list[User]:
    return [turn.user, *turn.db.scalars(select(User).where(col(User.same_as) == turn.user.id))]


def _tables() -> list[Table]:
    return [table for table in SQLModel.metadata.sorted_tables if table.name != "user"]


def _of(table: Table, accounts: list[User]) -> ColumnElement[bool]:
    ids = [one.id for one in accounts]
    if "user_id" in table.c:
        return table.c.user_id.in_(ids)
    return table.c.nudge_id.in_(select(col(Message.id)).where(col(Message.user_id).in_(ids)))


def _iso(value: Any) -> str:
    return str(value.isoformat())
