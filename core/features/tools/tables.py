"""The calls that users have asked Tact to repeat."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.store.tables import UserRow


class Watch(UserRow, table=True):
    __table_args__ = (Index("ix_watch_user", "user_id"), {"sqlite_autoincrement": True})

    server: str
    tool: str
    arguments: dict[str, Any] = Field(sa_type=JSON)
    minutes: int  # Between checks.
    checked_at: datetime
    result: str  # A digest of each of its lines at the last check, which is enough to see what is new.
    news: str = ""  # The new lines that the user has not heard of.
    changed_at: datetime | None = None
    trouble: str = ""  # Why the last check failed.
