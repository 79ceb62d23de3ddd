"""Whether each of a user's sources can be read, for the answers that rest on it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel, col, select

from core.store.sources import kind_of
from core.store.tables import NOT_EXPORTED
from core.store.turn import Turn


class SourceHealth(SQLModel, table=True):
    """A source that is in use. It has a row even before its first fetch."""

    __table_args__ = ({"info": NOT_EXPORTED},)

    user_id: int = Field(foreign_key="user.id", primary_key=True)
    key: str = Field(primary_key=True)
    host: str  # Or the name of its file.
    title: str = ""  # What a calendar calls itself.
    read_at: datetime | None = None
    trouble: str = ""  # Why the last fetch failed, whole or in part.
    # The names of an account's calendars that take new events, by their ids.
    writable: dict[str, str] = Field(default_factory=dict, sa_type=JSON)


class Attempt(NamedTuple):
    """How a fetch went."""

    answered: bool
    trouble: str = ""
    title: str = ""
    writable: Mapping[str, str] = {}


def of_kinds(turn: Turn, *kinds: str) -> list[SourceHealth]:
    """List the sources of these kinds, or all."""
    mine = select(SourceHealth).where(SourceHealth.user_id == turn.user.id).order_by(col(SourceHealth.key))
    return [source for source in turn.db.exec(mine) if not kinds or kind_of(source.key) in kinds]


def keep_only(turn: Turn, hosts: Mapping[str, str]) -> None:
    """Keep a row for each of these keys, and for no other."""
    known = {source.key: source for source in of_kinds(turn)}
    for key in known.keys() - hosts.keys():
        turn.db.delete(known[key])
    for key in hosts.keys() - known.keys():
        turn.db.add(SourceHealth(user_id=turn.user.id, key=key, host=hosts[key]))


def note(turn: Turn, key: str, attempt: Attempt) -> None:
    if source := turn.db.get(SourceHealth, (turn.user.id, key)):
        source.trouble = attempt.trouble
        if attempt.answered:
            source.read_at, source.title, source.writable = turn.at, attempt.title, dict(attempt.writable)
