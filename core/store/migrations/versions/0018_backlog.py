"""A line that waited for a second reading now waits for the agent loop."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    receipt = sa.table("receipt", sa.column("id"), sa.column("waiting"))
    for key, waiting in op.get_bind().execute(receipt.select().where(receipt.c.waiting.is_not(None))).all():
        if (event := json.loads(waiting)).get("kind") == "unclear":
            text = json.dumps(event | {"kind": "text"}, ensure_ascii=False)
            op.execute(receipt.update().where(receipt.c.id == key).values(waiting=text))
