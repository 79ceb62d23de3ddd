"""What a message named, whom a belief is about, and which model serves a user."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("message", sa.Column("named", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("belief", sa.Column("about", sa.String(), nullable=False, server_default=""))
    op.add_column("user", sa.Column("model", sa.String(), nullable=True))
