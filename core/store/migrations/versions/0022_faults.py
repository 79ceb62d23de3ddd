"""What was off in a wording that the user marked down."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("feedback", sa.Column("fault", sa.String()))
