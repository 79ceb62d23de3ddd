"""Opinions on moments and voices, silent messages, and pairs that the night distils."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "opinion",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.Integer(), sa.ForeignKey("user.id"), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("good", sa.Boolean()),
        sa.Column("moment", sa.DateTime(timezone=True)),
        sa.Column("situation", sa.String(), nullable=False),
        sa.Column("activity", sa.LargeBinary()),
        sa.Column("sample", sa.String(), nullable=False),
        sa.Column("style", sa.String(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_opinion_user", "opinion", ["user_id"])
    op.add_column("situation", sa.Column("activity", sa.LargeBinary()))
    op.add_column("message", sa.Column("silent", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("message", sa.Column("about", sa.JSON(), nullable=False, server_default="{}"))
    op.add_column("decision", sa.Column("at_break", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("mention", sa.Column("is_extra", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("user", sa.Column("taught", sa.String(), nullable=False, server_default=""))
    op.add_column("feedback", sa.Column("rewrite_style", sa.String()))
    with op.batch_alter_table("pair") as pair:
        pair.alter_column("nudge_id", existing_type=sa.Integer(), nullable=True)
        pair.add_column(sa.Column("voice", sa.String(), nullable=False, server_default=""))
