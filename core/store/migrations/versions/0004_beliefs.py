"""Beliefs, the memory stream, coaching and projects."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("user", sa.Column("reflected_at", MOMENT))
    op.add_column("user", sa.Column("insight_due", MOMENT))
    for count in ("forgotten", "adapters_made"):
        op.add_column("user", sa.Column(count, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("adapter", sa.Column("tainted", sa.Boolean(), nullable=False, server_default=sa.false()))
    for flag in ("unread", "unindexed"):
        op.add_column("message", sa.Column(flag, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("message", sa.Column("importance", sa.Integer()))
    op.add_column("message", sa.Column("recalled_at", MOMENT))
    op.add_column("message", sa.Column("cites", sa.JSON(), nullable=False, server_default="[]"))
    op.create_index("ix_message_user_conversation", "message", ["user_id", "conversation", "id"])
    op.create_index("ix_message_user_unread", "message", ["user_id", "unread"])
    op.create_index("ix_message_unindexed", "message", ["unindexed"])
    op.execute("UPDATE message SET unread = TRUE WHERE kind = 'heard' AND vector IS NULL")
    # Revision 0002 left this empty, so that a long-standing user counted as ignoring the assistant.
    op.execute(
        'UPDATE "user" SET answered_at = (SELECT max(at) FROM message WHERE user_id = "user".id '
        "AND kind != 'nudge') WHERE answered_at IS NULL"
    )
    _create(
        "belief",
        *_texts("kind", "subject", "text", "value", "state", "source"),
        sa.Column("former", sa.JSON(), nullable=False),
        sa.Column("liked", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("asked_at", MOMENT),
        sa.Column("news", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_belief_user", "belief", ["user_id"])
    _create(
        "action",
        *_texts("text"),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("marks", sa.JSON(), nullable=False),
    )
    op.create_index("ix_action_user_at", "action", ["user_id", "at"])
    _create(
        "project",
        *_texts("name"),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("raised_at", MOMENT),
    )
    _create(
        "entry",
        *_texts("action", "result", "blocker"),
        sa.Column("project_id", sa.Integer(), sa.ForeignKey("project.id"), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
    )
    op.create_index("ix_entry_project_id", "entry", ["project_id"])


def _create(name: str, *columns: sa.schema.SchemaItem) -> None:
    """No id is used twice, since an old button may still carry it."""
    op.create_table(
        name,
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        *columns,
        sqlite_autoincrement=True,
    )


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String(), nullable=False) for name in names]
