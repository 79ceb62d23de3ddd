"""Noting which rows an action changes, and putting them back.

The session reports each change as it is written, so no action needs code of its own to be undone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json, to_jsonable_python
from sqlalchemy import ColumnElement, Table, event, inspect, select, tuple_, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import InstanceState, Session
from sqlalchemy.orm.attributes import flag_dirty
from sqlmodel import SQLModel
from sqlmodel.main import default_registry

from core.store import Turn
from core.store.tables import Message, Receipt, User, UserRow

Values = dict[str, Any]  # By column, as JSON holds them.

# By table: what else has to happen when an undo removes a row. It gets the row as that was added.
AFTER_REMOVAL: dict[str, Callable[[Turn, Values], None]] = {}
AFTER_RETURN: dict[str, Callable[[Turn, Values], None]] = {}  # And when one brings a row back.

_NOT_RECORDED = (Message, Receipt)  # What was said stays said.
# Of a user's row, only these columns are recorded.
_SETTINGS = {"profile", "paused_until", "insight_due", "sources", "same_as"}
_RECORDING = "changes"


class Change(BaseModel):
    """One change, to one or more rows of a table."""

    table: str
    keys: list[list[Any]]  # Each row's primary key.
    before: Values | None  # None for a new row.
    after: Values | None  # None for a deleted row.


class ChangedSinceError(Exception):
    """Putting a row back would overwrite a later change."""


@contextmanager
def recording(turn: Turn) -> Iterator[list[Change]]:
    changes: list[Change] = []

    def record(session: Session, _context: object) -> None:
        if session.info[_RECORDING] is not None:
            changes.extend(_flushed(session))

    turn.db.flush()
    turn.db.info[_RECORDING] = changes
    event.listen(turn.db, "after_flush", record)
    try:
        yield changes
        turn.db.flush()
    finally:
        event.remove(turn.db, "after_flush", record)
        del turn.db.info[_RECORDING]


@contextmanager
def unrecorded(turn: Turn) -> Iterator[None]:
    """For a deletion that is for good."""
    turn.db.flush()
    changes, turn.db.info[_RECORDING] = turn.db.info.get(_RECORDING), None
    try:
        yield
        turn.db.flush()
    finally:
        turn.db.info[_RECORDING] = changes


def update_many(turn: Turn, model: type[UserRow], ids: Sequence[int], **values: object) -> None:
    """For a change to so many rows that loading them as objects would be slow."""
    turn.db.flush()
    table, connection = _table(model), turn.db.connection()
    rows = table.c.id.in_(ids)
    alike = defaultdict(list)
    for number, *old in connection.execute(select(table.c.id, *table.c[tuple(values)]).where(rows)):
        alike[tuple(old)].append([number])
    connection.execute(table.update().where(rows).values(values))
    turn.db.expire_all()
    for earlier, keys in alike.items():
        before = _plain(dict(zip(values, earlier, strict=True)))
        turn.db.info[_RECORDING].append(
            Change(table=table.name, keys=keys, before=before, after=_plain(values))
        )


def revert(turn: Turn, changes: Sequence[Change]) -> list[Change]:
    """Take back all of them, or none. Return the changes that this makes, so that it can be undone too."""
    made: list[Change] = []
    try:
        with turn.db.begin_nested():
            for _, alike in groupby(reversed(changes), _kind):
                made += _revert(turn, list(alike))
    except IntegrityError:  # A later row points to one that would go, or has taken a deleted row's place.
        raise ChangedSinceError from None
    turn.db.expire_all()
    for user in {key[0] for one in changes if one.table == User.__tablename__ for key in one.keys}:
        flag_dirty(turn.db.get_one(User, user))  # The store keeps a copy of each user until it sees a change.
    return made


def _flushed(session: Session) -> Iterator[Change]:
    for row in (*session.new, *session.dirty, *session.deleted):
        if isinstance(row, _NOT_RECORDED):
            continue
        state: InstanceState[Any] = inspect(row, raiseerr=True)
        table = _table(type(row))
        names = [one.name for one in table.c if one.name in _SETTINGS or not isinstance(row, User)]
        now = _plain({name: getattr(row, name) for name in names})
        old = _plain({name: value for name in names for value in state.attrs[name].history.deleted})
        keys = [[getattr(row, column.name) for column in table.primary_key]]
        if row in session.new:
            yield Change(table=table.name, keys=keys, before=None, after=now)
        elif row in session.deleted:
            yield Change(table=table.name, keys=keys, before=now | old, after=None)
        elif before := {name: value for name, value in old.items() if value != now[name]}:
            yield Change(table=table.name, keys=keys, before=before, after={one: now[one] for one in before})


def _kind(change: Change) -> object:
    return change.table, list(change.before or ()), list(change.after or ())


def _revert(turn: Turn, changes: list[Change]) -> list[Change]:
    """Take back changes of one kind, with one statement for all. Return the changes that this makes."""
    model, connection = _models()[changes[0].table], turn.db.connection()
    table = _table(model)
    if changes[0].before is None:
        rows = _rows(table, changes)
        if "user_id" in table.c:  # SQLite can give a deleted row's id to another user's row.
            rows &= table.c.user_id.in_({one.after["user_id"] for one in changes if one.after})
        removed = connection.execute(table.select().where(rows)).mappings().all()
        connection.execute(table.delete().where(rows))
        if follow_up := AFTER_REMOVAL.get(table.name):
            for change in changes:
                follow_up(turn, change.after or {})
        return [
            Change(
                table=table.name,
                keys=[[row[key] for key in table.primary_key]],
                before=_plain(dict(row)),
                after=None,
            )
            for row in removed
        ]
    if changes[0].after is not None:
        return _revert_updates(turn, model, changes)
    connection.execute(table.insert(), [_typed(model, one.before) for one in changes if one.before])
    for change in changes if table.name in AFTER_RETURN else ():
        AFTER_RETURN[table.name](turn, change.before or {})
    return [change.model_copy(update={"before": change.after, "after": change.before}) for change in changes]


def _revert_updates(turn: Turn, model: type[SQLModel], changes: list[Change]) -> list[Change]:
    """Put earlier values back, and return the changes that this makes. A forgotten row is passed over."""
    table, names = _table(model), list(changes[0].before or ())
    key_names = [column.name for column in table.primary_key]
    query = select(*table.primary_key, *table.c[tuple(names)]).where(_rows(table, changes))
    now = {
        tuple(row[: len(key_names)]): _plain(dict(zip(names, row[len(key_names) :], strict=True)))
        for row in turn.db.connection().execute(query)
    }
    if not now:
        raise ChangedSinceError
    found = dict(now)
    for change in changes:
        for key in map(tuple, change.keys):
            if key in now:
                now[key] = _put_back(now[key], change.before, change.after)
    first, *others = now.values()
    if all(values == first for values in others):
        statement = table.update().where(_rows(table, changes)).values(_typed(model, first))
        turn.db.connection().execute(statement)
    else:
        rows = [dict(zip(key_names, key, strict=True)) | _typed(model, one) for key, one in now.items()]
        turn.db.exec(update(model), params=rows)
    made: dict[str, Change] = {}
    for key, values in now.items():
        alike = Change(table=table.name, keys=[], before=found[key], after=values)
        made.setdefault(repr([found[key], values]), alike).keys.append(list(key))
    return list(made.values())


def _put_back(now: Any, before: Any, after: Any) -> Any:
    """Of a dictionary, such as the profile, only the keys that were changed go back."""
    if before == after:
        return now
    if now in (before, after):
        return before
    if not all(isinstance(one, dict) for one in (now, before, after)):
        raise ChangedSinceError
    absent = object()
    merged = {
        key: _put_back(now.get(key, absent), before.get(key, absent), after.get(key, absent))
        for key in now | before
    }
    return {key: value for key, value in merged.items() if value is not absent}


def _rows(table: Table, changes: list[Change]) -> ColumnElement[bool]:
    keys = [key for change in changes for key in change.keys]
    first, *others = table.primary_key
    return tuple_(first, *others).in_(keys) if others else first.in_([key[0] for key in keys])


def _plain(values: Values) -> Values:
    """Times are in UTC, so that equal moments compare equal."""
    return {
        name: to_jsonable_python(
            value.astimezone(UTC) if isinstance(value, datetime) else value, bytes_mode="hex"
        )
        for name, value in values.items()
    }


def _typed(model: type[SQLModel], values: Values) -> dict[str, Any]:
    return {name: _adapter(model, name).validate_json(to_json(value)) for name, value in values.items()}


@cache
def _adapter(model: type[SQLModel], column: str) -> TypeAdapter[Any]:
    annotation: Any = model.model_fields[column].annotation
    return TypeAdapter(annotation, config={"val_json_bytes": "hex"})


def _table(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


@cache
def _models() -> dict[str, type[SQLModel]]:
    return {mapper.class_.__tablename__: mapper.class_ for mapper in default_registry.mappers}
