"""What users have passed on: pastes, forwards, files and pages."""

from datetime import datetime

from sqlalchemy import Index

from core.store.tables import UserRow


class Document(UserRow, table=True):
    __table_args__ = (Index("ix_document_user", "user_id"), {"sqlite_autoincrement": True})

    at: datetime
    title: str
    text: str  # No file or picture is kept.

    @property
    def ref(self) -> str:
        return f"document#{self.id}"
