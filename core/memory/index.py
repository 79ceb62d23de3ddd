"""The Qdrant index of messages' vectors. It is a copy of what SQL holds, so it is disposable."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from sqlmodel import col, func, select, update

from core.models import Vector
from core.store import Store
from core.store.tables import Kind, Message

log = logging.getLogger(__name__)

BATCH = 2000

_HAS_VECTOR = col(Message.vector).is_not(None)
_POINTS = select(Message.id, Message.user_id, Message.kind, Message.vector)


class Point(NamedTuple):
    id: int
    shelf: str
    vector: Vector


class Shelves(Protocol):
    """Where the points are kept. A shelf holds one user's nudges, or their records."""

    def count(self) -> int | None:
        """None if there is no index, or a damaged one."""

    def clear(self) -> None: ...

    def put(self, points: Sequence[Point]) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...

    def nearest(self, shelf: str, vector: Vector, count: int, at_least: float) -> list[int]: ...

    def close(self) -> None: ...


class Index:
    def __init__(self, store: Store, place: Path | Shelves) -> None:
        """Given a folder, Qdrant runs embedded."""
        from core.memory.embedded import Embedded

        self._store = store
        self._shelves = Embedded(place) if isinstance(place, Path) else place
        self._lock = threading.Lock()
        if self._shelves.count() is not None:
            self._catch_up()
        with store.session() as db:
            stored = db.exec(select(func.count()).where(_HAS_VECTOR)).one()
        if self._shelves.count() != stored:
            self._rebuild()

    def nearest(self, user: int, kind: Kind, vector: Vector, count: int, at_least: float = -1) -> list[int]:
        """The ids of the user's nudges, or of their records, closest first. `at_least` is a cosine."""
        if count == 0:
            return []
        with self._lock:
            self._catch_up()
            return self._shelves.nearest(_shelf(user, kind), vector, count, at_least)

    def rebuild(self) -> None:
        with self._lock:
            self._rebuild()

    def close(self) -> None:
        with self._lock:
            try:
                self._catch_up()
            finally:
                self._shelves.close()

    def _catch_up(self) -> None:
        while True:
            with self._store.session() as db:
                rows = db.exec(_POINTS.where(col(Message.unindexed)).limit(BATCH).with_for_update()).all()
                if not rows:
                    return
                self._put(rows)
                if gone := [number for number, *_, vector in rows if vector is None]:
                    self._shelves.remove(gone)
                done = col(Message.id).in_([row[0] for row in rows])
                db.exec(update(Message).where(done).values(unindexed=False))

    def _rebuild(self) -> None:
        self._shelves.clear()
        last = 0
        while True:
            with self._store.session() as db:
                query = _POINTS.where(_HAS_VECTOR, Message.id > last).order_by(col(Message.id))
                rows = db.exec(query.limit(BATCH)).all()
            if not rows:
                return
            self._put(rows)
            last = rows[-1][0]

    def _put(self, rows: Sequence[tuple[int, int, str, bytes | None]]) -> None:
        points = [
            Point(number, _shelf(user, kind), unpack(data)) for number, user, kind, data in rows if data
        ]
        if points:
            self._shelves.put(points)


def unpack(stored: bytes) -> Vector:
    return np.frombuffer(stored, dtype=np.float32)


def _shelf(user: int, kind: str) -> str:
    return f"{user}/{kind if kind == Kind.NUDGE else Kind.HEARD}"
