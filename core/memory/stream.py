"""The memory stream of Generative Agents: what was heard, observed and concluded, in plain language."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, select

from core.language import words
from core.memory.index import unpack
from core.models import Vector
from core.store import Turn
from core.store.tables import Delivery, Kind, Message

KINDS = (Kind.HEARD, Kind.OBSERVATION, Kind.REFLECTION, Kind.PLAN)
HOUR = timedelta(hours=1)
DECAY = 0.995  # What is left of a record's recency after each hour since it was last used.


class Candidate(NamedTuple):
    """The columns of a record that ranking needs. Whole rows would take three times as long to load."""

    id: int
    text: str
    at: datetime
    recalled_at: datetime | None
    importance: int | None
    vector: bytes


class Weights(NamedTuple):
    recency: float
    importance: float
    relevance: float


# With the paper's equal weights, this week's small talk outranks the one old line that answers a question.
WEIGHTS = Weights(recency=0.05, importance=0.1, relevance=1)
WORDS_WEIGH = 0.08  # In relevance, the rare words that are shared, beside the cosine.
NEIGHBOURS = 3
RELATED = 0.3  # The cosine from which a record is worth showing, if it shares no word.

_WEIGHTY = re.compile(
    r"\b(born|birth|baby|pregnan|married|wedding|engaged|divorc|split up|died|passed away|funeral|diagnos"
    r"|allerg|hospital|surgery|medicat|fired|promot|new job|graduat|moved|moving|retir"
    r"|родил|свадьб|развод|умер|диагноз|аллерги|больниц|уволил|переех)",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(what|which|where|who|how|did i|(do|are|can|could|would) you|что|где|как|кто)(['’]?s)?\b(?! an? )", re.I
)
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
    """And nothing else, so that it tells us nothing."""
    return all(one.endswith("?") or _ASKS.match(one) for one in words.sentences(text))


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


def candidates(turn: Turn, ids: Sequence[int]) -> list[Candidate]:
    """Newest first."""
    columns = [getattr(Message, name) for name in Candidate._fields]
    query = select(Message.user_id, *columns).where(
        col(Message.id).in_(ids), col(Message.vector).is_not(None)
    )
    # Given the user too, SQLite would go through all of their messages.
    rows = turn.db.exec(query.order_by(col(Message.id).desc()))
    return [Candidate(*row) for user, *row in rows if user == turn.user.id]


def rank(
    records: Sequence[Candidate], query: str, vector: Vector, now: datetime, weights: Weights = WEIGHTS
) -> list[Candidate]:
    """Those that bear on the query, best first: by recency, importance and relevance, each from 0 to 1."""
    if not records:
        return []
    vectors = np.array([unpack(one.vector) for one in records])
    cosines, shares = vectors @ vector, _shares_of_words(records, query)
    columns = np.column_stack(
        [
            [DECAY ** max((now - (one.recalled_at or one.at)) / HOUR, 0) for one in records],
            [one.importance or importance(one.text) for one in records],
            cosines - _crowding(vectors) + WORDS_WEIGH * shares,
        ]
    )
    scaled = (columns - columns.min(0)) / np.maximum(np.ptp(columns, 0), 1e-9)
    related = (cosines >= RELATED) | (shares > 0)
    return [records[place] for place in np.argsort(-(scaled @ weights), kind="stable") if related[place]]


def cosine(record: Message, vector: Vector) -> float:
    return float(unpack(record.vector) @ vector) if record.vector else 0


def _shares_of_words(records: Sequence[Candidate], query: str) -> NDArray[np.float64]:
    """How much of the query's words each record has. A word that few of them have counts for more."""
    stems = sorted(set(words.distinctive(query)))
    has = np.array([[words.has_all(one.text, [stem]) for stem in stems] for one in records])
    rarity = np.log1p(len(records) / np.maximum(has.sum(0), 1))
    shares: NDArray[np.float64] = has @ rarity / (rarity.sum() or 1)
    return shares


def _crowding(vectors: Vector) -> Vector:
    """How like its neighbours each record is. A year of "called my sister" must not bury her address."""
    if len(vectors) <= 2 * NEIGHBOURS:
        return np.zeros(len(vectors), np.float32)
    crowding: Vector = np.sort(vectors @ vectors.T)[:, -NEIGHBOURS - 1 : -1].mean(1)
    return crowding
