"""Mail, documents, insights and edits to a calendar. Each watch becomes a routine with the same id."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from core.store.migrations.actions import rewrite

revision = "0020"
down_revision = "0019"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    for name in ("uid", "address", "etag"):
        op.add_column("matter", sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.add_column("matter", sa.Column("instance", MOMENT))
    op.add_column("matter", sa.Column("has_guests", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("mention", sa.Column("traits", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("sourcehealth", sa.Column("writable", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("story", sa.Column("affects", sa.Boolean(), nullable=False, server_default=sa.false()))
    _create("document", _needed(MOMENT, "at"), _needed(sa.String(), "title", "text"))
    _create(
        "mail",
        _needed(sa.String(), "origin", "key", "name", "address", "subject", "text", "need"),
        _needed(MOMENT, "at"),
        _needed(sa.JSON(), "findings", "bookings"),
        _needed(sa.Boolean(), "settled", "gone"),
        [sa.Column("seen_at", MOMENT)],
    )
    _create(
        "insight",
        _needed(MOMENT, "at", "until"),
        _needed(sa.String(), "text"),
        _needed(sa.JSON(), "cites"),
        _needed(sa.Boolean(), "outside"),
    )
    _create(
        "calendaredit", _needed(MOMENT, "at"), _needed(sa.Integer(), "event"), _needed(sa.JSON(), "change")
    )
    op.create_table(
        "survey",
        _user(primary_key=True),
        *_needed(MOMENT, "at"),
        *_needed(sa.String(), "facts"),
        *_needed(sa.Integer(), "calls"),
    )
    op.create_table(
        "revision",
        _user(primary_key=True),
        sa.Column("edit", sa.Integer(), primary_key=True),
        *_needed(MOMENT, "at"),
        *_needed(sa.String(), "source", "address", "content", "earlier_etag", "etag"),
    )
    _routines_from_watches()
    _complete_undo_steps()


def _routines_from_watches() -> None:
    routine = _create(
        "routine",
        _needed(sa.String(), "prompt", "repeat", "news", "trouble"),
        _needed(sa.JSON(), "look_up"),
        _needed(MOMENT, "ran_at"),
        _needed(sa.Boolean(), "paused", "outside", "quotes"),
        _needed(sa.Integer(), "failures"),
        [sa.Column("seen", sa.String()), sa.Column("news_at", MOMENT), sa.Column("failing_since", MOMENT)],
    )
    connection = op.get_bind()
    watches = connection.execute(
        sa.Table("watch", sa.MetaData(), autoload_with=connection).select()
    ).mappings()
    op.bulk_insert(routine, rows := [_routine(dict(watch)) for watch in watches])
    if rows and connection.dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('routine', 'id'), (SELECT max(id) FROM routine))")
    op.drop_table("watch")


def _routine(watch: dict[str, Any]) -> dict[str, Any]:
    pairs = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in watch["arguments"].items())
    call = {
        "action": "WatchedCall",
        "tool": f"{watch['server']}.{watch['tool']}",
        "arguments": watch["arguments"],
    }
    return {name: watch[name] for name in ("id", "user_id", "news", "trouble")} | {
        "prompt": " ".join([watch["tool"], *pairs]),
        "look_up": call,
        "repeat": json.dumps({"minutes": watch["minutes"]}),
        "ran_at": watch["checked_at"],
        "seen": watch["result"],
        "news_at": watch["changed_at"],
        "paused": False,
        "outside": True,
        "quotes": True,
        "failures": 0,
        "failing_since": None,
    }


def _complete_undo_steps() -> None:
    """Give whole rows in them the new columns, so that they can be put back."""
    added = {
        "matter": {"uid": "", "address": "", "etag": "", "instance": None, "has_guests": False},
        "mention": {"traits": {}},
        "story": {"affects": False},
    }

    def convert(change: dict[str, Any]) -> dict[str, Any]:
        whole = [
            side
            for side in ("before", "after")
            if change[side] and None in (change["before"], change["after"])
        ]
        if change["table"] == "watch":
            return change | {"table": "routine"} | {side: _routine(change[side]) for side in whole}
        return change | {side: added.get(change["table"], {}) | change[side] for side in whole}

    rewrite("undostep", "changes", lambda changes: list(map(convert, changes)))


def _create(name: str, *columns: list[sa.Column[Any]]) -> sa.Table:
    """Create a table of users' rows, which gives no id twice."""
    key = sa.Column("id", sa.Integer(), primary_key=True)
    table = op.create_table(
        name, key, _user(), *(column for group in columns for column in group), sqlite_autoincrement=True
    )
    op.create_index(f"ix_{name}_user", name, ["user_id"])
    return table


def _user(*, primary_key: bool = False) -> sa.Column[Any]:
    return sa.Column(
        "user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False, primary_key=primary_key
    )


def _needed(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]
