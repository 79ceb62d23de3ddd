"""The memory stream of Generative Agents: what was heard, observed and concluded, in plain language."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sqlmodel import col, select

from core.memory.index import unpack_pieces
from core.models import Vector
from core.store import Turn
from core.store.tables import Delivery, Kind, Message

KINDS = (Kind.HEARD, Kind.OBSERVATION, Kind.REFLECTION, Kind.PLAN)
IS_SEARCHED = (col(Message.text) != "") & (
    col(Message.kind).in_(KINDS) | ((col(Message.kind) == Kind.REPLY) & col(Message.conversation))
)


class Record(NamedTuple):
    """The columns of a message that a search needs. Whole rows would take three times as long to load."""

    id: int
    kind: str
    text: str
    at: datetime
    recalled_at: datetime | None
    importance: int | None
    outside: bool
    conversation: bool
    vector: bytes | None

    @property
    def used_at(self) -> datetime:
        return self.recalled_at or self.at


_WEIGHTY = re.compile(
    r"\b(born|birth|baby|pregnan|married|wedding|engaged|divorc|split up|died|passed away|funeral|diagnos"
    r"|allerg|hospital|surgery|medicat|fired|promot|new job|graduat|moved|moving|retir"
    r"|родил|свадьб|развод|умер|диагноз|аллерги|больниц|уволил|переех)",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(what|which|where|who|how|did i|(do|are|can|could|would) you|что|где|как|кто)(['’]?s)?\b(?! an? )"
    r"|(please )?((tell|give|show|help) me|suggest|recommend|explain|write|erzähl\w*|erklär\w*|расскажи)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\b[DM]r\.)\s+(?=\S)")
_PERSONAL = re.compile(r"\b(I|my|we|our|я|мо[йяёие]|меня)\b", re.IGNORECASE)
_SPECIFIC = re.compile(r"(?<=[\w,] )[A-ZА-Я][a-zа-я]|\d")


def importance(text: str) -> int:
    """From 1 to 10. The paper asks a model, which would double the cost of each line on a CPU."""
    if is_question(text) or len(text.split()) < 3:
        return 1
    return (
        2
        + 2 * bool(_PERSONAL.search(text))
        + 2 * bool(_SPECIFIC.search(text))
        + 4 * bool(_WEIGHTY.search(text))
    )


def is_question(text: str) -> bool:
    """Say whether it only asks for something."""
    return all(sentence.endswith("?") or _ASKS.match(sentence) for sentence in _SENTENCE_END.split(text))


def record(
    turn: Turn, kind: Kind, text: str, weight: int | None = None, at: datetime | None = None
) -> Message:
    """It is embedded before the next search."""
    message = Message(user_id=turn.user.id, at=at or turn.at, kind=kind, text=text, delivery=Delivery.DONE)
    message.unread, message.importance = True, weight or importance(text)
    turn.db.add(message)
    return message


def since(turn: Turn, start: datetime) -> list[Message]:
    """Oldest first."""
    query = select(Message).where(Message.user_id == turn.user.id, col(Message.kind).in_(KINDS))
    return list(turn.db.exec(query.where(Message.at > start, Message.text != "").order_by(col(Message.at))))


def with_ids(turn: Turn, ids: Collection[int]) -> list[Record]:
    """Return the user's records and Tact's answers that have these ids, newest first."""
    columns = [getattr(Message, name) for name in Record._fields]
    query = select(Message.user_id, *columns).where(col(Message.id).in_(ids), IS_SEARCHED)
    # Given the user too, SQLite would go through all of their messages.
    rows = turn.db.exec(query.order_by(col(Message.id).desc()))
    records = [Record(*row) for user, *row in rows if user == turn.user.id]
    # A message that got a question in place of a confirmation may have stored nothing, so it counts as chat.
    following = [record.id + 1 for record in records if not record.conversation]
    asked = select(Message.id).where(col(Message.id).in_(following), Message.kind == Kind.QUESTION)
    questions = set(turn.db.exec(asked)) if following else set()
    return [
        record._replace(conversation=True) if record.id + 1 in questions else record for record in records
    ]


def meaning(record: Message) -> Vector:
    """Return one vector for all of an embedded record's pieces."""
    mean = unpack_pieces(record.vector or b"").mean(0)
    vector: Vector = mean / np.linalg.norm(mean)
    return vector
