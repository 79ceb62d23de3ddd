"""A project, and the entries of its log."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from core.store.tables import UserRow


class Project(UserRow, table=True):
    __table_args__ = (Index("ix_project_user", "user_id"), {"sqlite_autoincrement": True})

    name: str
    created_at: datetime
    closed: bool = False
    raised_at: datetime | None = None  # When a nudge last asked about it.


class Entry(UserRow, table=True):
    __table_args__ = ({"sqlite_autoincrement": True},)

    project_id: int = Field(foreign_key="project.id", index=True)
    at: datetime
    action: str
    result: str = ""
    blocker: str = ""
