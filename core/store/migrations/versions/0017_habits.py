"""Habits, and the days on which they were done."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "habit",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("started", sa.Date(), nullable=False),
        sa.Column("weekdays", sa.JSON(), nullable=False),
        sa.Column("per_week", sa.Integer()),
        sa.Column("pauses", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_habit_user", "habit", ["user_id"])
    op.create_table(
        "habitday",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        sa.Column("habit_id", sa.Integer(), sa.ForeignKey("habit.id"), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.UniqueConstraint("habit_id", "day"),
        sqlite_autoincrement=True,
    )
