"""Openings: the reason for each nudge, what was raised, and what feeds, forecasts and tools have said."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("message", sa.Column("reason", sa.String()))
    op.add_column("feedback", sa.Column("answer", sa.String()))
    op.add_column("task", sa.Column("put_off", sa.Integer(), nullable=False, server_default="0"))
    for name in ("origin", "place"):
        op.add_column("matter", sa.Column(name, sa.String(), nullable=False, server_default=""))
    for name in ("changed_at", "moved_from"):
        op.add_column("matter", sa.Column(name, MOMENT))
    op.execute(
        "UPDATE message SET reason = CASE WHEN id IN (SELECT nudge_id FROM decision WHERE topic_kind = "
        "'follow-up') THEN 'follow-up' ELSE 'idea' END WHERE kind = 'nudge'"
    )
    op.create_table(
        "sourcestate",
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), primary_key=True),
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("data", sa.String(), nullable=False),
    )
    _create(
        "mention",
        *_texts("key", "subject", "fact", "source"),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("message_id", sa.Integer(), sa.ForeignKey("message.id")),
        sa.Column("in_brief", sa.Boolean(), nullable=False),
        sa.Column("passed_over", sa.JSON(), nullable=False),
        sa.Column("answers", sa.JSON(), nullable=False),
        sa.Column("until", MOMENT, nullable=False),
        sa.Column("rests_until", MOMENT),
    )
    _create(
        "story",
        *_texts("origin", "feed", "title", "link", "topic"),
        sa.Column("closeness", sa.Float(), nullable=False),
        sa.Column("at", MOMENT, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
    )
    _create(
        "watch",
        *_texts("server", "tool", "result", "news", "trouble"),
        sa.Column("arguments", sa.JSON(), nullable=False),
        sa.Column("minutes", sa.Integer(), nullable=False),
        sa.Column("checked_at", MOMENT, nullable=False),
        sa.Column("changed_at", MOMENT),
    )


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String(), nullable=False) for name in names]


def _create(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        *columns,
        sqlite_autoincrement=True,
    )
    op.create_index(f"ix_{name}_user", name, ["user_id"])
