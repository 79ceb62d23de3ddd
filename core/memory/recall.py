"""Finding the past, by words and by meaning."""

import logging
from collections.abc import Iterable
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import numpy as np
from sqlmodel import col, select, true, update

from core.errors import ModelError
from core.events import Event
from core.memory import passages, ranking, stream
from core.memory.fulltext import FullText
from core.memory.index import Index
from core.memory.ranking import Match
from core.models import Embedder, Vector
from core.store import Store, nudges
from core.store.nudges import Nudge
from core.store.tables import Kind, Message

log = logging.getLogger(__name__)

BY_WORDS, BY_MEANING = 50, 120  # So many of the best passages by each are weighed against each other.
AT_ONCE = 200  # Pieces that are embedded before a search. Any others are found by their words meanwhile.


class Hit(NamedTuple):
    """A passage of a message."""

    id: int
    kind: str
    at: datetime
    text: str
    outside: bool
    is_confirmed: bool  # The message was answered with a confirmation, and not in chat.
    is_whole: bool
    fit: float  # Its cosine to the query, and more for the share of the query's words that it has.


class Found(NamedTuple):
    """Each list has its best hit first."""

    records: list[Hit]  # What the user said, and what Tact observed or concluded.
    wishes: list[Hit]
    answers: list[Hit]  # Tact's own.


class Recall:
    """Without an embedding model it goes by words alone."""

    def __init__(self, store: Store, index: Index, embedder: Embedder) -> None:
        self._store = store
        self._index = index
        self._embedder = embedder
        self._fulltext = FullText(store)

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
        self,
        event: Event,
        query: str,
        count: int,
        length: int = passages.LONGEST_PASSAGE,
        weights: ranking.Weights = ranking.WEIGHTS,
    ) -> Found:
        """Return up to `count` passages of each kind that bear on the query, of about `length` characters."""
        self.digest(event, AT_ONCE)
        vector = self.embed(query)
        by_words = self._fulltext.search(event.user, query, BY_WORDS, count)
        near = [] if vector is None else self._index.nearest(event.user, Kind.HEARD, vector, BY_MEANING)
        shortlist = {*near, *(number for number, _ in by_words.records)}
        with self._store.turn(event.user, event.at) as turn:
            ids = {
                *shortlist,
                *by_words.wishes,
                *(number - before for number, _ in by_words.answers for before in (0, 1)),
            }
            rows = {row.id: row for row in stream.with_ids(turn, ids) if row.text != query}
        listed = [row for row in rows.values() if row.id in shortlist]
        records = ranking.records(listed, by_words.records, query, vector, event.at, weights)
        wishes = ranking.wishes(rows.values(), query, vector)
        answers = ranking.answers(rows, by_words.answers, query)
        return Found(
            _hits(records, count, length), _hits(wishes, count, length // 2), _hits(answers, count, length)
        )

    def note_use(self, event: Event, hits: Iterable[Hit]) -> None:
        """Make these records recent again."""
        with self._store.session() as db:
            used = col(Message.id).in_([hit.id for hit in hits])
            db.exec(update(Message).where(used).values(recalled_at=event.at))

    def digest(self, event: Event, most: int | None = None) -> None:
        """Embed the new records, the newest first, until so many pieces are done."""
        with self._store.session() as db:
            unread = select(Message.id, Message.text).where(Message.user_id == event.user)
            texts = sorted(db.exec(unread.where(col(Message.unread) == true())).all(), reverse=True)
        embedded: list[tuple[int, str, list[Vector]]] = []
        done = 0
        for number, text in texts:
            try:
                vectors = [self._embedder.embed(text[span]) for span in passages.pieces(text)]
            except ModelError as error:
                log.warning("Going on without long-term memory. %s", error)
                break
            embedded.append((number, text, vectors))
            if most and (done := done + len(vectors)) >= most:
                break
        if not embedded:
            return
        with self._store.turn(event.user, event.at) as turn:
            for number, text, vectors in embedded:
                record = turn.db.get(Message, number)
                if record and record.text == text:  # It has not been forgotten meanwhile.
                    record.set_vector(np.concatenate(vectors) if vectors else None)
                    record.unread = False

    def sweep(self, user: int) -> None:
        """Neither SQLite nor Qdrant Edge overwrites what it deletes, so both write their files anew."""
        self._store.compact()
        self._index.sweep(user)
        self._fulltext.drop(user)


def _hits(matches: Iterable[Match], count: int, length: int) -> list[Hit]:
    """Cut out each match's passage. Of those that read the same, the best is kept."""
    hits: dict[str, Hit] = {}
    for record, place, fit, *_ in islice(matches, 4 * count):
        text = passages.around(record.text, place, length)
        is_confirmed = record.kind == Kind.HEARD and not record.conversation
        is_whole = text == record.text.strip()
        hits.setdefault(
            text, Hit(record.id, record.kind, record.at, text, record.outside, is_confirmed, is_whole, fit)
        )
    return list(hits.values())[:count]
