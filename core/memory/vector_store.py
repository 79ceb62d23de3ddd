"""What the index needs of Qdrant, whether that is embedded or a server."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from core.models import Vector

# The payload key that holds a point's partition. Users' servers store this spelling, so it must not change.
PARTITION_KEY = "shelf"


class Point(NamedTuple):
    id: int
    partition: str
    vector: Vector


class VectorStore(Protocol):
    """Where the points are kept. A partition holds either one user's nudges or their other records."""

    def count(self) -> int | None:
        """Return the number of points, or None if the index does not exist yet."""

    def clear(self) -> None: ...

    def drop(self, partitions: Sequence[str]) -> None:
        """Delete these partitions. A store may delete more, so the caller must check `count` afterwards."""

    def put(self, points: Sequence[Point]) -> None: ...

    def remove(self, ids: Sequence[int]) -> None: ...

    def nearest(self, partition: str, vector: Vector, count: int) -> list[int]: ...

    def close(self) -> None: ...
