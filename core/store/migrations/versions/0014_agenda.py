"""Whom an event or a task is about, which texts are someone else's, and the agenda's merged actions."""

import sqlalchemy as sa
from alembic import op

from core.store.migrations.actions import Converter, Values, renamed, rewrite_actions

revision = "0014"
down_revision = "0013"

OWN_REMINDER = 200  # Characters. One that is longer, or has several lines, is taken to quote a message.


def upgrade() -> None:
    for table, name in (("task", "whom"), ("matter", "whom"), ("matter", "notes")):
        op.add_column(table, sa.Column(name, sa.String(), nullable=False, server_default=""))
    # Formats before 0008 did not say which calendar an event is from. It is read from there again.
    op.execute("DELETE FROM matter WHERE source = 'calendar' AND origin = ''")
    text = sa.column("text", sa.String())
    is_outside = {
        "task": sa.column("list_name") == "forwards",
        "reminder": (sa.func.length(text) > OWN_REMINDER) | text.contains("\n"),
        "matter": sa.column("source") == "calendar",  # Until the calendar is next read.
    }
    for table, condition in is_outside.items():
        op.add_column(table, sa.Column("outside", sa.Boolean(), nullable=False, server_default=sa.false()))
        op.execute(sa.table(table, sa.column("outside")).update().where(condition).values(outside=True))
    rewrite_actions(
        AddEvent=renamed("ScheduleEvent"),
        CancelEvent=_about("matter", "Delete", by="event"),
        ClearList=renamed("ClearList", list_name="name"),
        CloseAppointment=_about("matter", "TickOff", by="appointment"),
        MoveTask=_about("task", "Edit"),
        PutOff=_about("task", "PutOff"),
        RemoveTask=_about("task", "Delete"),
        RenameTask=_about("task", "Edit"),
        RewordReminder=_about("reminder", "Edit"),
        SetDueDay=_about("task", "SetDueDay"),
        SetLength=_set_length,
        ShowList=renamed("ShowList", list_name="name"),
        ShowLists=renamed("ShowList"),
        TickOff=_about("task", "TickOff"),
    )


def _about(table: str, name: str, by: str = "which") -> Converter:
    """Convert an action on the row "#7" to one on a list of ids, such as "task#7"."""

    def convert(action: Values) -> Values:
        converted = renamed(name, **{by: None, "list_name": None, "text": "what"})(action)
        return converted | {"which": [f"{table}#{str(action[by]).removeprefix('#')}"]}

    return convert


def _set_length(action: Values) -> Values:
    length = f"{action['minutes']} minutes" if action["minutes"] else "none"
    return renamed("Edit", minutes=None)(_about("task", "Edit")(action)) | {"length": length}
