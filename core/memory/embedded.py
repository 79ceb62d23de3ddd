"""Qdrant Edge: the index in a folder, with no server.

It is built anew at each start, in a second for 10,000 points. So no kill and no damage to its files matters.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path

import qdrant_edge as qdrant

from core.memory.vector_store import PARTITION_KEY, Point
from core.models import Vector
from core.models.encoder import DIMENSIONS


class EmbeddedQdrant:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: qdrant.EdgeShard | None = None

    @property
    def _shard(self) -> qdrant.EdgeShard:
        assert self._opened
        return self._opened

    def count(self) -> int | None:
        return self._opened.count(qdrant.CountRequest()) if self._opened else None

    def clear(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir()
        # In 8 bits a scan takes under half the time and the memory, and finds 99% of the same points.
        vectors = qdrant.EdgeVectorParams(
            size=DIMENSIONS, distance=qdrant.Distance.Cosine, datatype=qdrant.VectorStorageDatatype.Turbo8
        )
        config = qdrant.EdgeConfig(vectors=vectors, wal_enabled=False)
        self._opened = qdrant.EdgeShard.create(str(self._folder), config)
        self._shard.update(
            qdrant.UpdateOperation.create_field_index(PARTITION_KEY, qdrant.PayloadSchemaType.Keyword)
        )

    def drop(self, partitions: Sequence[str]) -> None:
        """A deleted point would stay in the files, so all of them go, and the index is built again."""
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def put(self, points: Sequence[Point]) -> None:
        converted = [
            qdrant.Point(one.id, one.vector.tolist(), {PARTITION_KEY: one.partition}) for one in points
        ]
        self._shard.update(qdrant.UpdateOperation.upsert_points(converted))

    def remove(self, ids: Sequence[int]) -> None:
        self._shard.update(qdrant.UpdateOperation.delete_points(list(ids)))

    def nearest(self, partition: str, vector: Vector, count: int) -> list[int]:
        condition = qdrant.FieldCondition(key=PARTITION_KEY, match=qdrant.MatchValue(partition))
        request = qdrant.QueryRequest(
            query=qdrant.Query.Nearest(vector.tolist()),
            filter=qdrant.Filter(must=[condition]),
            limit=count,
        )
        return [int(point.id) for point in self._shard.query(request)]

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None
