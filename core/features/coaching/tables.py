"""The coach's one table."""

from datetime import datetime

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.store.tables import UserRow


class Activity(UserRow, table=True):
    """Something that the user did and scored."""

    __tablename__ = "action"  # An export has it under this name.
    __table_args__ = (Index("ix_action_user_at", "user_id", "at"), {"sqlite_autoincrement": True})

    at: datetime
    text: str
    marks: dict[str, bool] = Field(default_factory=dict, sa_type=JSON)
