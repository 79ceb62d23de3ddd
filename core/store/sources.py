"""What is kept of each source between two fetches."""

from sqlmodel import select

from core.store.tables import SourceState
from core.store.turn import Turn


def state(turn: Turn, key: str) -> SourceState | None:
    return turn.db.get(SourceState, (turn.user.id, key))


def of_kind(turn: Turn, kind: str = "") -> list[SourceState]:
    mine = turn.db.exec(select(SourceState).where(SourceState.user_id == turn.user.id))
    return [one for one in mine if not kind or kind_of(one.key) == kind]


def keep(turn: Turn, key: str, data: str = "") -> None:
    turn.db.merge(SourceState(user_id=turn.user.id, key=key, at=turn.at, data=data))


def kind_of(key: str) -> str:
    return key.partition("/")[0]
