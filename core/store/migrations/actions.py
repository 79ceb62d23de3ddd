"""Rewriting stored JSON in a migration: the actions that wait, the events in the backlog, and undo steps."""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

Values = dict[str, Any]
Converter = Callable[[Values], Values]


def rewrite_actions(**converters: Converter) -> None:
    """Convert the stored actions of the named classes, also inside other actions, the innermost first.

    A converter gets {"action": NAME, FIELD: VALUE, ...}, without the fields that are at their defaults.
    """

    def convert(stored: Any) -> Any:
        if isinstance(stored, list):
            return [convert(element) for element in stored]
        if not isinstance(stored, dict):
            return stored
        # A tool's arguments are the user's, whatever they look like.
        inner = {key: value if key == "arguments" else convert(value) for key, value in stored.items()}
        name = inner.get("action")
        return converters[name](inner) if isinstance(name, str) and name in converters else inner

    for table, column in (("user", "awaiting"), ("editable", "question"), ("receipt", "waiting")):
        rewrite_text(table, column, convert)
    for table, column in (("message", "offers"), ("mention", "answers"), ("undostep", "changes")):
        rewrite(table, column, convert, containing='"action"')


def renamed(name: str, /, **fields: str | None) -> Converter:
    """Return a converter to the class of this name. `fields` are old="new", or old=None to drop one."""

    def convert(action: Values) -> Values:
        kept = {new: value for old, value in action.items() if (new := fields.get(old, old))}
        return kept | {"action": name}

    return convert


def rewrite_events(**converters: Converter) -> None:
    """Convert the events of the named kinds that wait in the backlog."""
    rewrite_text("receipt", "waiting", lambda event: converters.get(event["kind"], dict)(event))


def rewrite(table: str, column: str, convert: Callable[[Any], Any], containing: str = "") -> None:
    """Convert each value of a JSON column."""
    _rewrite(table, sa.column(column, sa.JSON()), convert, containing)


def rewrite_text(table: str, column: str, convert: Callable[[Any], Any]) -> None:
    """Convert each value of a text column that holds JSON."""

    def in_text(text: str) -> str:
        converted = convert(json.loads(text))
        return text if converted == json.loads(text) else json.dumps(converted, ensure_ascii=False)

    _rewrite(table, sa.column(column, sa.String()), in_text, "{")


def _rewrite(name: str, column: sa.ColumnClause[Any], convert: Callable[[Any], Any], containing: str) -> None:
    connection = op.get_bind()
    keys: list[sa.ColumnClause[Any]] = list(
        map(sa.column, sa.inspect(connection).get_pk_constraint(name)["constrained_columns"])
    )
    table = sa.table(name, column, *keys)
    query = table.select().where(sa.cast(column, sa.Text()).contains(containing))
    for stored, *values in connection.execute(query).all():
        if (converted := convert(stored)) != stored:
            row = (key == value for key, value in zip(keys, values, strict=True))
            connection.execute(table.update().where(*row).values({column.name: converted}))
