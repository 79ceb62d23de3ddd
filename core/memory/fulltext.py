"""Search by words: SQLite's BM25, over a copy of the messages' stems.

The copy is in memory, whichever database holds the messages. So it leaves nothing on the disk to be
forgotten, and is built for each user at their first search.
"""

import sqlite3
import threading
from collections import deque
from typing import NamedTuple

from sqlmodel import col, select

from core.language import liking
from core.memory import passages, stream
from core.memory.passages import PLACES
from core.store import Store
from core.store.tables import Kind, Message

BATCH = 2000  # Rows
MOST_TERMS = 40  # Of a query. Its end is kept, where the question tends to be.
MOST_WISHES = 150

Scores = dict[tuple[int, int], float]  # By a message's id, and the place of the passage's first piece.


class Matches(NamedTuple):
    records: Scores
    answers: Scores  # Tact's own.
    wishes: list[int]  # The latest messages that may state one, whatever their words.


class FullText:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._copies: dict[int, _Copy] = {}
        self._lock = threading.Lock()

    def search(self, user: int, query: str, records: int, answers: int) -> Matches:
        """Return the scores of so many passages of each kind, the best first."""
        terms = list(dict.fromkeys(passages.terms(query)))[-MOST_TERMS:]
        with self._lock:
            copy = self._current(user)
            return Matches(
                copy.best("record", terms, records), copy.best("answer", terms, answers), list(copy.wishes)
            )

    def drop(self, user: int) -> None:
        with self._lock:
            if copy := self._copies.pop(user, None):
                copy.db.close()

    def _current(self, user: int) -> "_Copy":
        copy = self._copies[user] = self._copies.get(user) or _Copy()
        # With a condition on the user, SQLite would go through all of their messages each time.
        query = select(Message.id, Message.user_id, Message.kind, Message.text).where(stream.IS_SEARCHED)
        while True:
            with self._store.session() as db:
                later = query.where(col(Message.id) > copy.last).order_by(col(Message.id))
                rows = db.exec(later.limit(BATCH)).all()
            for copy.last, owner, kind, text in rows:
                if owner == user:
                    copy.add(copy.last, kind, text)
            if len(rows) < BATCH:
                return copy


class _Copy:
    def __init__(self) -> None:
        self.db = sqlite3.connect(":memory:", check_same_thread=False)
        for table in ("record", "answer"):
            self.db.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(stems, content='', tokenize=ascii)")
        self.last = 0  # The id up to which it has read.
        self.wishes: deque[int] = deque(maxlen=MOST_WISHES)
        self._question = ""

    def add(self, number: int, kind: str, text: str) -> None:
        """Add a message. An answer is found by the words of its question too, which it need not repeat."""
        table, question = ("answer", self._question) if kind == Kind.REPLY else ("record", "")
        spans = passages.pieces(text)
        for group in passages.passages(spans):
            stems = passages.terms(f"{question} {text[spans[group[0]].start : spans[group[-1]].stop]}")
            row = number * PLACES + group[0], " ".join(stems)
            self.db.execute(f"INSERT INTO {table} (rowid, stems) VALUES (?, ?)", row)
        if kind == Kind.HEARD:
            self._question = text[-passages.LONGEST_PASSAGE :]
            if liking.states_a_wish(text):
                self.wishes.append(number)

    def best(self, table: str, terms: list[str], count: int) -> Scores:
        if not (terms and count):
            return {}
        query = f"SELECT rowid, -rank FROM {table}(?) ORDER BY rank, rowid DESC LIMIT ?"
        rows = self.db.execute(query, (" OR ".join(f'"{term}"' for term in terms), count))
        return {divmod(row, PLACES): score for row, score in rows}
