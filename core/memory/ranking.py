"""Weighing the passages that words and meaning have found, against each other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.language import liking, words
from core.memory import domains, passages, stream
from core.memory.fulltext import Scores
from core.memory.index import unpack_pieces
from core.memory.stream import Record
from core.models import Vector
from core.store.tables import Kind

HOUR = timedelta(hours=1)
DECAY = 0.995  # What is left of a record's recency after each hour since it was last used.
SHARE_WEIGHS = 0.4  # Beside the cosine, for having all of the query's words.
WORDS_WEIGH = 0.13  # Beside the cosine, for the passage with the best BM25 score.
QUESTION_COSTS = 0.2  # An earlier question is much like a new one, and seldom its answer.
BY_WORDS = 2  # A place, from 0.
LEAST_RANGES = 1, 5, 0.5  # Of recency, importance and relevance. Smaller differences are not blown up.
NEIGHBOURS = 3
RELATED = 0.2  # The cosine from which a passage is worth showing, if it shares no word.
SUBJECT_WEIGHS = 0.25  # For a wish, beside the cosine.
PLAIN_WEIGHS = 0.3
BEARS_ON = 0.2  # The least score of a wish that is worth showing.


class Weights(NamedTuple):
    recency: float
    importance: float
    relevance: float


# With the paper's equal weights, this week's small talk outranks the one old line that answers a question.
WEIGHTS = Weights(recency=0.05, importance=0.1, relevance=1)


class Match(NamedTuple):
    record: Record
    place: int  # Of the passage's piece that matches best.
    fit: float  # Unlike the rest, it does not depend on what else was found.
    cosine: float = 0
    words: float = 0  # From 0 to 1.
    asks: float = 0  # 1 if the whole message only asks, and less if this piece of it does.
    vector: Vector | None = None


class _Wish(NamedTuple):
    place: int
    terms: set[str]
    subjects: set[str]
    is_plain: bool
    is_restriction: bool


def records(
    found: Sequence[Record],
    scores: Scores,
    query: str,
    vector: Vector | None,
    now: datetime,
    weights: Weights,
) -> list[Match]:
    """Return the passages that bear on a query, best first, by recency, importance and relevance."""
    best, wanted = max(scores.values(), default=1), set(passages.terms(query))
    distinct = {record.text: record for record in reversed(found)}.values()
    matches = [match for record in distinct for match in _matches(record, scores, best, wanted, vector)]
    if not matches:
        return []
    relevance = [match.cosine + WORDS_WEIGH * match.words - QUESTION_COSTS * match.asks for match in matches]
    columns = np.column_stack(
        [
            [DECAY ** max((now - match.record.used_at) / HOUR, 0) for match in matches],
            [match.record.importance or 1 for match in matches],
            relevance - _crowding(matches),
        ]
    )
    scaled = (columns - columns.min(0)) / np.maximum(np.ptp(columns, 0), LEAST_RANGES)
    ranked = [matches[place] for place in np.argsort(-(scaled @ weights), kind="stable")]
    ranked = [match for match in ranked if match.words or match.cosine >= RELATED]
    # What was said often is crowded, so the statement with the best words keeps a place near the top.
    literal = max(
        range(len(ranked)), key=lambda place: ranked[place].words * (ranked[place].asks < 1), default=0
    )
    if literal > BY_WORDS and ranked[literal].words == 1:
        ranked.insert(BY_WORDS, ranked.pop(literal))
    return ranked


def wishes(found: Iterable[Record], query: str, vector: Vector | None) -> list[Match]:
    """Return the stated wishes that bear on a request, best first.

    A wish seldom shares a word with the request, so talk on the same subject would crowd it out.
    """
    wanted, asked, scored = set(passages.terms(query)), domains.subjects(query), []
    is_question = any(map(stream.is_question, words.sentences(query)))
    if liking.plainly_states_a_wish(query) and not is_question:
        return []  # One wish is much like another.
    is_request = is_question or bool(asked)
    for record in (record for record in found if record.kind == Kind.HEARD and _stated(record.text)):
        cosines = _cosines(record, passages.PLACES, vector)
        for wish in _stated(record.text):
            fit = cosines[wish.place] + SHARE_WEIGHS * len(wanted & wish.terms) / max(len(wanted), 1)
            bearing = fit + SUBJECT_WEIGHS * bool(asked & wish.subjects)
            score = bearing + PLAIN_WEIGHS * wish.is_plain
            # A model builds on a liking even where it does not belong. A restriction does no harm there.
            if (score if is_request and wish.is_restriction else bearing) >= BEARS_ON:
                scored.append((score, Match(record, wish.place, fit)))
    return [match for _, match in sorted(scored, key=lambda pair: -pair[0])]


def answers(found: Mapping[int, Record], scores: Scores, query: str) -> list[Match]:
    """Return the passages of Tact's answers, best first. They have no vectors, so only words count."""
    wanted = set(passages.terms(query))
    listed = ((found[number], place) for number, place in scores if number in found)
    exchanges = ((record, place, found.get(record.id - 1, record).text) for record, place in listed)
    return [
        Match(record, place, 2 * _share(wanted, f"{asked} {record.text}"))
        for record, place, asked in exchanges
    ]


@lru_cache(1000)  # The same messages are weighed for every request.
def _stated(message: str) -> list[_Wish]:
    texts = (message[span] for span in passages.pieces(message))
    return [
        _Wish(
            place,
            set(passages.terms(text)),
            domains.subjects(text),
            liking.plainly_states_a_wish(text),
            liking.is_restriction(text),
        )
        for place, text in enumerate(texts)
        if liking.states_a_wish(text) and not stream.is_question(text)
    ]


def _share(wanted: set[str], text: str) -> float:
    return len(wanted.intersection(passages.terms(text))) / max(len(wanted), 1)


def _matches(
    record: Record, scores: Scores, best: float, wanted: set[str], vector: Vector | None
) -> Iterator[Match]:
    spans = passages.pieces(record.text)
    cosines = _cosines(record, len(spans), vector)
    questions = [stream.is_question(record.text[span]) for span in spans]
    asks = [(0.6 * question + 0.4 * all(questions)) for question in questions]

    def fit(place: int) -> float:
        share = _share(wanted, record.text[spans[place]])
        return cosines[place] + SHARE_WEIGHS * share

    for group in passages.passages(spans):
        place = max(group, key=lambda at: fit(at) - QUESTION_COSTS * asks[at]) if len(group) > 1 else group[0]
        score = scores.get((record.id, group[0]), 0) / best
        yield Match(record, place, fit(place), cosines[place], score, asks[place], _vector(record, place))


def _vector(record: Record, place: int) -> Vector | None:
    vectors = unpack_pieces(record.vector or b"")
    return vectors[place] if place < len(vectors) else None


def _cosines(record: Record, count: int, vector: Vector | None) -> list[float]:
    """Return one for each piece. It is 0 for a piece that has yet to be embedded."""
    known = [] if vector is None else (unpack_pieces(record.vector or b"") @ vector).tolist()
    return [*known, *[0.0] * count][:count]


def _crowding(matches: list[Match]) -> Vector:
    """How like its neighbours each passage is. A year of "called my sister" must not bury her address."""
    crowding = np.zeros(len(matches), np.float32)
    embedded = [place for place, match in enumerate(matches) if match.vector is not None]
    if len(embedded) > 2 * NEIGHBOURS:
        vectors = np.array([matches[place].vector for place in embedded])
        ids = np.array([matches[place].record.id for place in embedded])
        alike = np.where(ids[:, None] == ids, 0, vectors @ vectors.T)
        nearest = np.sort(alike)[:, -NEIGHBOURS:].mean(1)
        crowding[embedded] = nearest
    return crowding
