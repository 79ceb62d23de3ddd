"""The standing jobs that users have set."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.language.times.repeats import Repeat
from core.store.tables import UserRow


class Routine(UserRow, table=True):
    """A repeat with a prompt for the agent loop or, in a watch, with one look-up whose new lines are told."""

    __table_args__ = (Index("ix_routine_user", "user_id"), {"sqlite_autoincrement": True})

    prompt: str  # In a watch, it only names the look-up.
    look_up: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # An action, dumped.
    repeat: str  # As JSON.
    ran_at: datetime  # Or when it was set or resumed. Its next time is the first after this.
    paused: bool = False
    seen: str | None = None  # A digest of each line of the last look-up or page, which shows what is new.
    news: str = ""  # What the user has yet to hear.
    news_at: datetime | None = None
    outside: bool = False  # The news rests on someone else's words.
    quotes: bool = False  # It is nothing but those: a look-up's or a page's new lines.
    failures: int = 0  # In a row.
    failing_since: datetime | None = None  # When they became too many.
    trouble: str = ""  # Why the last run failed.

    @property
    def ref(self) -> str:
        return f"routine#{self.id}"

    @property
    def rule(self) -> Repeat:
        return Repeat.model_validate_json(self.repeat)
