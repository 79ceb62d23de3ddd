"""The index on a Qdrant server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse

from core.errors import TactError
from core.memory.vector_store import PARTITION_KEY, Point
from core.models import Vector
from core.models.embeddings import DIMENSIONS


class QdrantServer:
    def __init__(self, url: str, api_key: str | None, collection: str) -> None:
        self._client = QdrantClient(url, port=None, api_key=api_key, timeout=10, check_compatibility=False)
        self._collection = collection

    def count(self) -> int | None:
        with _explained():
            exists = self._client.collection_exists(self._collection)
            return self._client.count(self._collection).count if exists else None

    def clear(self) -> None:
        vectors = models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE, on_disk=True)
        # Every query is within one partition, so each partition gets a graph and the whole gets none.
        graphs = models.HnswConfigDiff(m=0, payload_m=16)
        key_index = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True)
        with _explained():
            self._client.delete_collection(self._collection)
            self._client.create_collection(self._collection, vectors, hnsw_config=graphs)
            self._client.create_payload_index(self._collection, PARTITION_KEY, key_index)

    def drop(self, partitions: Sequence[str]) -> None:
        if self.count():
            with _explained():
                self._client.delete(self._collection, _on(partitions))

    def put(self, points: Sequence[Point]) -> None:
        converted = [
            models.PointStruct(id=one.id, vector=one.vector.tolist(), payload={PARTITION_KEY: one.partition})
            for one in points
        ]
        with _explained():
            self._client.upsert(self._collection, converted)

    def remove(self, ids: Sequence[int]) -> None:
        with _explained():
            self._client.delete(self._collection, models.PointIdsList(points=list(ids)))

    def nearest(self, partition: str, vector: Vector, count: int, at_least: float) -> list[int]:
        with _explained():
            found = self._client.query_points(
                self._collection,
                vector.tolist(),
                query_filter=_on([partition]),
                limit=count,
                score_threshold=at_least,
                with_payload=False,
            )
        return [int(str(point.id)) for point in found.points]

    def close(self) -> None:
        self._client.close()


def _on(partitions: Sequence[str]) -> models.Filter:
    return models.Filter(
        must=[models.FieldCondition(key=PARTITION_KEY, match=models.MatchAny(any=list(partitions)))]
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UnexpectedResponse as error:
        remedy = "QDRANT_API_KEY" if error.status_code in (401, 403) else "QDRANT_URL, and see its log"
        raise TactError(f"Qdrant answered with error {error.status_code}. Check {remedy}.") from None
    except (ApiException, AssertionError, ValueError):
        raise TactError("No Qdrant server answers. Check that it runs at QDRANT_URL.") from None
