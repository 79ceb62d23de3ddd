"""The memory stream of Generative Agents: what was heard, observed and concluded, in plain language."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from sqlmodel import col, select

from core.memory import words
from core.memory.index import unpack
from core.models import Vector
from core.store import Turn
from core.store.tables import Delivery, Kind, Message

KINDS = (Kind.HEARD, Kind.OBSERVATION, Kind.REFLECTION, Kind.PLAN)
DECAY = 0.995  # What is left of a record's recency after each hour since it was last used.


class Weights(NamedTuple):
    recency: float
    importance: float
    relevance: float


# With the paper's equal weights, this week's small talk outranks the one old line that answers a question.
WEIGHTS = Weights(recency=0.05, importance=0.1, relevance=1)
WORDS_WEIGH = 0.08  # In relevance, the rare words that are shared, beside the cosine.
NEIGHBOURS = 3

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


def rank(
    records: Sequence[Message], query: str, vector: Vector, now: datetime, weights: Weights = WEIGHTS
) -> list[Message]:
    """Best first, by recency, importance and relevance, each scaled from 0 to 1."""
    if not records:
        return []
    said = [set(words.stems(one.text)) for one in records]
    counts = Counter(stem for stems in said for stem in stems)
    rarity = {stem: math.log(1 + len(records) / (counts[stem] or 1)) for stem in words.distinctive(query)}
    columns = np.array(
        [
            (
                DECAY ** max((now - (one.recalled_at or one.at)) / timedelta(hours=1), 0),
                one.importance or importance(one.text),
                cosine(one, vector) - crowd + WORDS_WEIGH * _share(rarity, stems),
            )
            for one, stems, crowd in zip(records, said, _crowding(records), strict=True)
        ]
    )
    scaled = (columns - columns.min(0)) / np.maximum(np.ptp(columns, 0), 1e-9)
    return [records[place] for place in np.argsort(-(scaled @ weights), kind="stable")]


def cosine(record: Message, vector: Vector) -> float:
    return float(unpack(record.vector) @ vector) if record.vector else 0


def _share(rarity: dict[str, float], stems: set[str]) -> float:
    return sum(weight for stem, weight in rarity.items() if stem in stems) / (sum(rarity.values()) or 1)


def _crowding(records: Sequence[Message]) -> list[float]:
    """How like its neighbours each record is. A year of "called my sister" must not bury her address."""
    if len(records) <= 2 * NEIGHBOURS:
        return [0] * len(records)
    vectors = np.array([unpack(one.vector or b"") for one in records])
    crowding: list[float] = np.sort(vectors @ vectors.T)[:, -NEIGHBOURS - 1 : -1].mean(1).tolist()
    return crowding
