"""Finding the past by meaning."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice

from sqlmodel import col, select, true

from core.errors import ModelError
from core.events import Event
from core.memory import stream
from core.memory.index import Index
from core.models import Embedder, Vector
from core.store import Store, nudges
from core.store.nudges import Nudge
from core.store.tables import Kind, Message

log = logging.getLogger(__name__)

SHORTLIST = 150  # The closest in meaning, among which recency, importance and shared words decide.


class Recall:
    """Without an embedding model it recalls nothing, and the assistant goes on."""

    def __init__(self, store: Store, index: Index, embedder: Embedder) -> None:
        self._store = store
        self._index = index
        self._embedder = embedder

    def embed(self, text: str) -> Vector | None:
        try:
            return self._embedder.embed(text)
        except ModelError as error:
            log.warning("Going on without long-term memory. %s", error)
            return None

    def closeness(self, one: str, other: str) -> float:
        """The cosine of two texts' meanings."""
        first = self.embed(one)
        second = None if first is None else self.embed(other)
        return 0 if first is None or second is None else float(first @ second)

    def similar_situations(self, event: Event, vector: Vector | None, count: int) -> list[Nudge]:
        """The nudges that were sent in them, most similar first."""
        ids = [] if vector is None else self._index.nearest(event.user, Kind.NUDGE, vector, count)
        with self._store.turn(event.user, event.at) as turn:
            return sorted(nudges.with_ids(turn, ids), key=lambda nudge: ids.index(nudge.message.id))

    def search(
        self, event: Event, query: str, count: int, weights: stream.Weights = stream.WEIGHTS
    ) -> list[Message]:
        """The records of the memory stream that bear on the query, best first. To be found is to be used."""
        self.digest(event)
        vector = self.embed(query)
        if vector is None:
            return []
        ids = self._index.nearest(event.user, Kind.HEARD, vector, SHORTLIST)
        with self._store.turn(event.user, event.at) as turn:
            ranked = stream.rank(stream.candidates(turn, ids), query, vector, turn.at, weights)
            best = [one.id for one in islice(_distinct(ranked), count)]
            rows = turn.db.exec(select(Message).where(col(Message.id).in_(best)))
            found = sorted(rows, key=lambda one: best.index(one.id))
            for record in found:
                record.recalled_at = turn.at
            return found

    def digest(self, event: Event) -> None:
        """Embed the new records. A question says nothing about the user, so it is left out."""
        with self._store.session() as db:
            unread = select(Message.id, Message.text).where(Message.user_id == event.user)
            texts = db.exec(unread.where(col(Message.unread) == true())).all()
        vectors: dict[tuple[int, str], Vector | None] = {}
        for number, text in texts:
            telling = not stream.is_question(text)
            if (vector := self.embed(text) if telling else None) is None and telling:
                break
            vectors[number, text] = vector
        if not vectors:
            return
        with self._store.turn(event.user, event.at) as turn:
            for (number, text), vector in vectors.items():
                if (
                    record := turn.db.get(Message, number)
                ) and record.text == text:  # Not forgotten meanwhile.
                    record.set_vector(vector)
                    record.unread = False

    def sweep(self, user: int) -> None:
        """Neither SQLite nor Qdrant Edge overwrites what it deletes, so both write their files anew."""
        self._store.compact()
        self._index.sweep(user)


def _distinct(records: Iterable[stream.Candidate]) -> Iterator[stream.Candidate]:
    seen = set()
    for record in records:
        if record.text not in seen:
            seen.add(record.text)
            yield record
