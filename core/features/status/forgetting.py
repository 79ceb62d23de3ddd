"""The statuses that hold a thing that is to be forgotten."""

from functools import partial

from sqlmodel import col, delete, select

from core.language.i18n import tr
from core.language.text import digest
from core.memory.target import Item, Role, Target
from core.store import Turn
from core.store.tables import LastReading, Situation

_TABLES = (Situation, LastReading)


def holding(turn: Turn, target: Target) -> list[Item]:
    queries = [select(table.text).where(col(table.user_id) == turn.user.id).distinct() for table in _TABLES]
    texts = sorted({text for query in queries for text in turn.db.exec(query)})
    return [
        Item(
            f"status#{digest(text)}",
            Role.RECORD,
            text,
            tr("Status: {text}", text=text),
            partial(_delete, turn, text),
        )
        for text in filter(target.found_in, texts)
    ]


def _delete(turn: Turn, text: str) -> None:
    for table in _TABLES:
        turn.db.exec(delete(table).where(col(table.user_id) == turn.user.id, col(table.text) == text))
