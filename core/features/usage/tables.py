"""Each user's calls to a model server, by day."""

from datetime import date

from sqlmodel import Field, SQLModel, select

from core.language.i18n import tr
from core.store import Turn


class Usage(SQLModel, table=True):
    user_id: int = Field(foreign_key="user.id", primary_key=True)
    day: date = Field(primary_key=True)  # On the user's clock.
    calls: int = 0
    tokens: int = 0


def of_today(turn: Turn) -> Usage:
    return turn.db.get(Usage, (turn.user.id, turn.today)) or Usage(user_id=turn.user.id, day=turn.today)


def describe(turn: Turn) -> list[str]:
    """A line for /stats, if there has been a call this month."""
    mine = select(Usage).where(Usage.user_id == turn.user.id, Usage.day >= turn.today.replace(day=1))
    if not (days := turn.db.exec(mine).all()):
        return []
    calls, tokens = sum(one.calls for one in days), sum(one.tokens for one in days)
    return [tr("The model server this month: calls {calls}, tokens {tokens}.", calls=calls, tokens=tokens)]
