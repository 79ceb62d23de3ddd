"""A repeat has exceptions and knows its zone, and a reminder can follow an appointment."""

import json
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("reminder", sa.Column("exceptions", sa.String()))
    op.add_column("reminder", sa.Column("zone", sa.String(), nullable=False, server_default="UTC"))
    op.add_column("reminder", sa.Column("event_id", sa.Integer()))
    op.add_column("reminder", sa.Column("lead", sa.String()))
    tables = sa.MetaData()
    tables.reflect(op.get_bind(), only=["user", "reminder", "matter", "undostep"])
    users, reminders, events, steps = (
        tables.tables[name] for name in ("user", "reminder", "matter", "undostep")
    )
    for user in op.get_bind().execute(users.select()).all():
        mine = reminders.update().where(reminders.c.user_id == user.id)
        op.get_bind().execute(mine.values(zone=user.profile.get("timezone", "UTC")))
        _convert_undo_steps(steps, reminders, user.id)
    # Those that are over may have been cancelled, and a clock that jumps must not bring them back.
    over = reminders.update().where(reminders.c.due.is_(None), reminders.c.snoozed.is_(None))
    op.get_bind().execute(over.values(sent_for=None))
    _tie_to_events(reminders, events)


def _convert_undo_steps(steps: sa.Table, reminders: sa.Table, user: int) -> None:
    """Have the undo of a change of zone put back the zone of each repeat whose time it puts back."""
    for step in op.get_bind().execute(steps.select().where(steps.c.user_id == user)).all():
        profiles = [
            change for change in step.changes if "profile" in (change["after"] or {}) and change["before"]
        ]
        if not profiles:
            continue
        before, after = (profiles[0][side]["profile"].get("timezone", "UTC") for side in ("before", "after"))
        keys = [key for change in step.changes if change["table"] == reminders.name for key in change["keys"]]
        if before != after and keys:
            zone = {
                "table": reminders.name,
                "keys": keys,
                "before": {"zone": before},
                "after": {"zone": after},
            }
            op.get_bind().execute(
                steps.update().where(steps.c.id == step.id).values(changes=[*step.changes, zone])
            )


def _tie_to_events(reminders: sa.Table, events: sa.Table) -> None:
    """Tie each single reminder to the event that starts when it says, and shares a word with it."""
    same_start = sa.and_(events.c.user_id == reminders.c.user_id, events.c.starts == reminders.c.event_at)
    query = sa.select(reminders, events.c.id.label("event"), events.c.subject).join(events, same_start)
    for row in (
        op.get_bind().execute(query.where(reminders.c.repeat.is_(None), reminders.c.due.is_not(None))).all()
    ):
        if _words(row.text) & _words(row.subject):
            lead: list[Any] = [*[None] * 6, [0, (row.event_at - row.due).total_seconds()]]
            tied = {"event_id": row.event, "lead": json.dumps(lead)}
            op.get_bind().execute(reminders.update().where(reminders.c.id == row.id).values(tied))


def _words(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{3,}", text.casefold())} - {"the"}
