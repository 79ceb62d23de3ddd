"""Lists and undo. Goals and planned tasks become items on lists, and an open question becomes an action."""

import json
import re
from datetime import UTC, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

MOMENT = sa.DateTime(timezone=True)

# The command that a question waited to complete, and the action that now stands for it.
QUESTIONS = {
    r"/answer (?P<field>\w+)": "AnswerInterview",
    r"/profile (?P<field>\w+)": "SetField",
    r"/rewrite (?P<nudge>#\d+)": "RewriteNudge",
    r"/when (?P<which>#\d+)": "MoveReminder",
    r"/believe (?P<belief>#\d+)(?: (?P<request>#\d+))?": "ConfirmBelief",
    r"/memory correct (?P<belief>#\d+)": "CorrectBelief",
    r"/project (?P<project>#\d+):": "LogStep",
}


def upgrade() -> None:
    _create_tables()
    op.add_column("message", sa.Column("offers", sa.JSON(), nullable=False, server_default="[]"))
    with _without_reused_ids("reminder") as reminder:
        reminder.add_column(sa.Column("event_at", MOMENT))
        reminder.add_column(sa.Column("done_at", MOMENT))
    with _without_reused_ids("matter") as matter:
        for name, default in (("all_day", sa.false()), ("busy", sa.true()), ("ask_before", sa.true())):
            matter.add_column(sa.Column(name, sa.Boolean(), nullable=False, server_default=default))
    with _without_reused_ids("entry"):
        pass

    tables = sa.MetaData()
    tables.reflect(op.get_bind(), only=["user", "matter", "task", "reminder"])
    for user in op.get_bind().execute(tables.tables["user"].select()).all():
        _move_goals(tables.tables["task"], user)
        _move_matters(tables, user)
        _convert_question(tables.tables["user"], user)
    with _without_reused_ids("matter") as matter:
        matter.drop_column("task")


def _create_tables() -> None:
    op.create_table(
        "task",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        sa.Column("list_name", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("due", sa.Date()),
        sa.Column("due_time", sa.Time()),
        sa.Column("minutes", sa.Integer()),
        sa.Column("raised_at", MOMENT),
        sa.Column("closed_at", MOMENT),
        sa.Column("done", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_task_user_closed", "task", ["user_id", "closed_at"])
    op.create_table(
        "undostep",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("buttons", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_undostep_user", "undostep", ["user_id"])


def _without_reused_ids(table: str) -> Any:
    """SQLite has to copy a table to stop it from giving a deleted row's id to a new one."""
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    recreate: Any = "always" if on_sqlite else "auto"
    return op.batch_alter_table(table, recreate=recreate, table_kwargs={"sqlite_autoincrement": True})


def _move_goals(task: sa.Table, user: sa.Row[Any]) -> None:
    for goal in user.profile.get("goals", []):
        values = {"user_id": user.id, "list_name": "goals", "text": goal, "created_at": user.created_at}
        op.get_bind().execute(task.insert().values(**values, done=False))


def _move_matters(tables: sa.MetaData, user: sa.Row[Any]) -> None:
    """A matter was an event, a task with a deadline, or the note that a goal or a reminder was done."""
    matter, task, reminder = (tables.tables[name] for name in ("matter", "task", "reminder"))
    execute, zone = op.get_bind().execute, ZoneInfo(user.profile["timezone"])
    for row in execute(matter.select().where(matter.c.user_id == user.id)).all():
        starts, ends = (_utc(one).astimezone(zone) for one in (row.starts, row.ends))
        if not row.task:
            if row.source == "chat" and (starts.time(), ends.time()) == (
                time(9),
                time(18),
            ):  # No time was given.
                execute(matter.update().where(matter.c.id == row.id).values(all_day=True))
            continue
        execute(matter.delete().where(matter.c.id == row.id))
        if row.source == "reminder":
            over = (
                (reminder.c.user_id == user.id) & (reminder.c.text == row.subject) & reminder.c.due.is_(None)
            )
            execute(reminder.update().where(over).values(done_at=row.ends))
            continue
        # Two days past its deadline, a task was dropped without a word. It does not come back now.
        lapsed = _utc(user.answered_at or user.created_at) - ends > timedelta(days=2)
        values = {
            "user_id": user.id,
            "list_name": "todo",
            "text": row.subject,
            "created_at": user.created_at,
            "due": starts.date(),
            "due_time": None if starts.time() == time(18) else starts.time(),
            "raised_at": row.raised_at,
            "closed_at": row.ends if row.finished or lapsed else None,
            "done": row.finished,
        }
        execute(task.insert().values(values))


def _convert_question(users: sa.Table, user: sa.Row[Any]) -> None:
    awaiting = None
    for command, action in QUESTIONS.items():
        if match := re.fullmatch(command, user.awaiting or ""):
            awaiting = json.dumps({"action": action, **match.groupdict()})
    op.get_bind().execute(users.update().where(users.c.id == user.id).values(awaiting=awaiting))


def _utc(moment: datetime) -> datetime:
    """SQLite keeps no zone."""
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
