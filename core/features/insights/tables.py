"""The openings that the model has proposed."""

from datetime import datetime

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

from core.store.tables import NOT_EXPORTED, UserRow


class Insight(UserRow, table=True):
    __table_args__ = (Index("ix_insight_user", "user_id"), {"sqlite_autoincrement": True})

    at: datetime
    text: str
    cites: dict[str, str] = Field(sa_type=JSON)  # By id, a digest of each fact as it stood.
    until: datetime
    outside: bool


class Survey(SQLModel, table=True):
    """When the model was last shown a user's coming days."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    user_id: int = Field(foreign_key="user.id", primary_key=True)
    at: datetime
    facts: str  # A digest of each.
    calls: int  # On that day.
