"""The Qdrant index of messages' vectors. It is a copy of what SQL holds, so it is disposable."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement
from sqlmodel import col, func, select, true, update

from core.errors import first_line
from core.memory.passages import PLACES
from core.memory.vector_store import Point, VectorStore
from core.models import Vector
from core.models.encoder import DIMENSIONS
from core.store import Store
from core.store.tables import Kind, Message

log = logging.getLogger(__name__)

BATCH = 2000  # Rows
PLACE_STEP = 2**40  # A point's id is its message's, plus this for each piece before its own.

_HAS_VECTOR = col(Message.vector).is_not(None)
_POINTS = select(Message.id, Message.user_id, Message.kind, Message.vector)


class Index:
    def __init__(self, store: Store, place: Path | VectorStore) -> None:
        """Given a folder, Qdrant runs embedded."""
        from core.memory.embedded import EmbeddedQdrant

        self._store = store
        self._vectors = EmbeddedQdrant(place) if isinstance(place, Path) else place
        self._lock = threading.Lock()
        self._in_sync = False
        self._update()

    def nearest(self, user: int, kind: Kind, vector: Vector, count: int) -> list[int]:
        """Return the ids of the user's nudges or records, closest first. One can come several times."""
        if count == 0:
            return []
        with self._lock:
            try:
                self._update()
                points = self._vectors.nearest(_partition(user, kind), vector, count)
                return [point % PLACE_STEP for point in points]
            except Exception as error:
                log.warning("Going on without long-term memory (%s).", first_line(error))
                self._in_sync = False
                return []

    def sweep(self, user: int) -> None:
        """Leave nothing of the user's but what SQL still holds."""
        with self._lock:
            self._vectors.drop([_partition(user, kind) for kind in (Kind.NUDGE, Kind.HEARD)])
            if self._vectors.count() is not None:
                self._copy(col(Message.user_id) == user)
            self._in_sync = False  # An embedded index is gone now. The next search builds it again.

    def close(self) -> None:
        with self._lock:
            self._vectors.close()

    def _update(self) -> None:
        if self._in_sync or self._vectors.count() is not None:
            self._catch_up()
        if not self._in_sync:
            with self._store.session() as db:
                size = db.exec(select(func.sum(func.length(Message.vector)))).one() or 0
            if self._vectors.count() != size // (DIMENSIONS * np.float32().nbytes):
                self._vectors.clear()
                self._copy(true())
            self._in_sync = True

    def _catch_up(self) -> None:
        while rows := self._read(col(Message.unindexed) == true()):
            self._put(rows)
            added = [number for number, _, _, vector in rows if vector is not None]
            removed = [number for number, _, _, vector in rows if vector is None]
            if removed:
                self._vectors.remove(
                    [number + place * PLACE_STEP for number in removed for place in range(PLACES)]
                )
            # A row that gained or lost its vector meanwhile stays marked, and is read again.
            mark_indexed = update(Message).values(unindexed=False)
            with self._store.session() as db:
                db.exec(mark_indexed.where(col(Message.id).in_(added), _HAS_VECTOR))
                db.exec(mark_indexed.where(col(Message.id).in_(removed), ~_HAS_VECTOR))

    def _copy(self, condition: ColumnElement[bool]) -> None:
        last = 0
        while rows := self._read(condition & _HAS_VECTOR & (col(Message.id) > last)):
            self._put(rows)
            last = rows[-1][0]

    def _read(self, condition: ColumnElement[bool]) -> Sequence[tuple[int, int, str, bytes | None]]:
        with self._store.session() as db:
            return db.exec(_POINTS.where(condition).order_by(col(Message.id)).limit(BATCH)).all()

    def _put(self, rows: Sequence[tuple[int, int, str, bytes | None]]) -> None:
        points = [
            Point(number + place * PLACE_STEP, _partition(user, kind), vector)
            for number, user, kind, data in rows
            for place, vector in enumerate(unpack_pieces(data or b""))
        ]
        if points:
            self._vectors.put(points)


def unpack(stored: bytes) -> Vector:
    return np.frombuffer(stored, dtype=np.float32)


def unpack_pieces(stored: bytes) -> Vector:
    """Return a row for each piece of a record."""
    return unpack(stored).reshape(-1, DIMENSIONS)


def _partition(user: int, kind: str) -> str:
    return f"{user}/{kind if kind == Kind.NUDGE else Kind.HEARD}"
