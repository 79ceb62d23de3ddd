"""Exports, and an index of the backlog that PostgreSQL can hold: an event can be too long for an entry."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("message", sa.Column("export", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.drop_index("ix_receipt_waiting", "receipt")
    waits = sa.text("waiting IS NOT NULL")
    op.create_index("ix_receipt_backlog", "receipt", ["at"], sqlite_where=waits, postgresql_where=waits)
    op.create_index("ix_project_user", "project", ["user_id"])
    op.add_column("reminder", sa.Column("sent_for", sa.DateTime(timezone=True)))
    op.create_index("ix_reminder_user", "reminder", ["user_id"])
