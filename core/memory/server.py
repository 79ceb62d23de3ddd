"""The index on a Qdrant server."""

from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from qdrant_client import AsyncQdrantClient, models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ApiException, UnexpectedResponse
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from core.deadline import Deadline
from core.errors import TactError
from core.memory.vector_store import PARTITION_KEY, Point
from core.models import Vector
from core.models.encoder import DIMENSIONS

T = TypeVar("T")

ATTEMPTS = 4  # At a call that the server turns down for coming too soon.
LONGEST_WAIT = 10  # Seconds
TIMEOUT = 10  # Seconds for one attempt.


class QdrantServer:
    def __init__(self, url: str, api_key: str | None, collection: str) -> None:
        self._client = AsyncQdrantClient(
            url, port=None, api_key=api_key, timeout=TIMEOUT, check_compatibility=False
        )
        self._collection = collection

    def count(self) -> int | None:
        exists = self._call(self._client.collection_exists)
        return self._call(self._client.count).count if exists else None

    def clear(self) -> None:
        vectors = models.VectorParams(size=DIMENSIONS, distance=models.Distance.COSINE, on_disk=True)
        # Every query is within one partition, so each partition gets a graph and the whole gets none.
        graphs = models.HnswConfigDiff(m=0, payload_m=16)
        key_index = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True)
        self._call(self._client.delete_collection)
        self._call(self._client.create_collection, vectors, hnsw_config=graphs)
        self._call(self._client.create_payload_index, PARTITION_KEY, key_index)

    def drop(self, partitions: Sequence[str]) -> None:
        if self.count():
            self._call(self._client.delete, _on(partitions))

    def put(self, points: Sequence[Point]) -> None:
        converted = [
            models.PointStruct(id=one.id, vector=one.vector.tolist(), payload={PARTITION_KEY: one.partition})
            for one in points
        ]
        self._call(self._client.upsert, converted)

    def remove(self, ids: Sequence[int]) -> None:
        self._call(self._client.delete, models.PointIdsList(points=list(ids)))

    def nearest(self, partition: str, vector: Vector, count: int) -> list[int]:
        found = self._call(
            self._client.query_points,
            vector.tolist(),
            query_filter=_on([partition]),
            limit=count,
            with_payload=False,
        )
        return [int(str(point.id)) for point in found.points]

    def close(self) -> None:
        Deadline(TIMEOUT).clean_up(self._client.close())

    def _call(self, method: Callable[..., Coroutine[Any, Any, T]], *args: object, **kwargs: object) -> T:
        """Call one of the client's methods on our collection. Any failure is a `TactError`."""
        patiently = Retrying(
            retry=retry_if_exception(_is_too_soon),
            wait=_wait,
            stop=stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        try:
            return patiently(lambda: Deadline(TIMEOUT).wait(method(self._collection, *args, **kwargs)))
        except (ApiException, QdrantException, AssertionError, TimeoutError, ValueError) as error:
            raise TactError(_explain(error)) from None


def _on(partitions: Sequence[str]) -> models.Filter:
    return models.Filter(
        must=[models.FieldCondition(key=PARTITION_KEY, match=models.MatchAny(any=list(partitions)))]
    )


def _is_too_soon(error: BaseException) -> bool:
    """The client raises one of two errors for a 429, depending on whether it comes with a Retry-After."""
    return isinstance(error, QdrantException) or getattr(error, "status_code", None) == 429


def _wait(attempt: RetryCallState) -> float:
    asked = getattr(attempt.outcome and attempt.outcome.exception(), "retry_after_s", None)
    return min(attempt.attempt_number / 2 if asked is None else asked, LONGEST_WAIT)


def _explain(error: Exception) -> str:
    if _is_too_soon(error):
        return "Qdrant keeps answering with error 429, too many requests. Raise its rate limit."
    if isinstance(error, UnexpectedResponse):
        remedy = "QDRANT_API_KEY" if error.status_code in (401, 403) else "QDRANT_URL, and see its log"
        return f"Qdrant answered with error {error.status_code}. Check {remedy}."
    return "No Qdrant server answers. Check that it runs at QDRANT_URL."
