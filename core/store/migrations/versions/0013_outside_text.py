"""Which messages hold someone else's words."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

PASTE = 400  # Characters


def upgrade() -> None:
    op.add_column("message", sa.Column("outside", sa.Boolean(), nullable=False, server_default=sa.false()))
    message = sa.table("message", *map(sa.column, ("kind", "text", "outside")))
    is_paste = (message.c.kind == "heard") & (sa.func.length(message.c.text) > PASTE)
    # What Tact's own older messages quote is not known.
    op.execute(message.update().where(is_paste | message.c.kind.in_(("nudge", "reply"))).values(outside=True))
