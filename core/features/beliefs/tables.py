"""What Tact believes about a user."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, Index
from sqlmodel import Field

from core.language.i18n import mark
from core.store.tables import UserRow


class State(StrEnum):
    ESTABLISHED = mark("established")
    UNCERTAIN = mark("uncertain")
    REVISED = mark("revised")


class Belief(UserRow, table=True):
    __table_args__ = (Index("ix_belief_user", "user_id"), {"sqlite_autoincrement": True})

    kind: str  # taste, fact, constraint, note, rule, wish or insight
    subject: str  # What a taste or a fact is about. Of a constraint: allergy, diet, health or budget.
    about: str = ""  # Whom, by their relation or name. Empty for the user.
    text: str = ""  # The user's sentence, or else Tact's wording of it. A taste can have neither.
    value: str = ""  # Of a fact or a constraint.
    former: list[str] = Field(default_factory=list, sa_type=JSON)  # A fact's earlier values.
    liked: bool = True
    state: str
    confidence: float  # As it was at `at`.
    at: datetime
    source: str  # interview, chat, ratings or reflection
    evidence: list[tuple[str, str]] = Field(default_factory=list, sa_type=JSON)  # Each a day and a quotation.
    asked_at: datetime | None = None
    news: bool = False  # A revision that no reply has acted on yet.
