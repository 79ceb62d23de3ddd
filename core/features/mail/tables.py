"""The mails that are of use. Of newsletters and adverts, nothing is kept."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.store.tables import UserRow


class Mail(UserRow, table=True):
    __table_args__ = (Index("ix_mail_user", "user_id"), {"sqlite_autoincrement": True})

    origin: str  # The key of its source.
    key: str  # See `Incoming`, for the next five too.
    at: datetime
    name: str
    address: str
    subject: str
    text: str
    need: str = ""  # See `triage`. Empty if it needs nothing.
    findings: list[Any] = Field(default_factory=list, sa_type=JSON)  # Those that the need rests on.
    bookings: list[Any] = Field(default_factory=list, sa_type=JSON)
    seen_at: datetime | None = None  # When it came as news. None if it was there before Tact.
    settled: bool = False  # It was answered or ticked off, or a later mail has taken its place.
    gone: bool = False  # From its folder.

    @property
    def ref(self) -> str:
        return f"mail#{self.id}"
