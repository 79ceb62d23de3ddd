"""The recent past: the last minutes in full, then summaries of single hours and of four-hour blocks.

Code writes the summaries. That costs no model call, and they cannot hold an invented fact.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise

from sqlmodel import col, select

from core.config import Config
from core.store import Turn, nudges
from core.store.nudges import Nudge, Sent
from core.store.tables import Situation

HOUR = timedelta(hours=1)
BLOCK = timedelta(hours=4)
ACTIVITIES_IN_A_SUMMARY = 3


def timeline(turn: Turn, config: Config) -> list[str]:
    """Return the lines, newest first. A stretch in which nothing is known has no line."""
    edges = [turn.at - timedelta(minutes=config.timeline_minutes)]
    for length in [HOUR] * config.timeline_hours + [BLOCK] * config.timeline_blocks:
        edges.append(edges[-1] - length)
    query = select(Situation).where(Situation.user_id == turn.user.id, Situation.until > edges[-1])
    situations = list(turn.db.exec(query.order_by(col(Situation.since))))
    sent = nudges.in_brief(turn, edges[-1])

    lines = [line for _, line in sorted(_in_full(turn, edges[0], situations, sent), reverse=True)]
    for end, start in pairwise(edges):
        if summary := _summary(start, end, situations, sent):
            lines.append(f"{_hour(turn, start)}-{_hour(turn, end)} {summary}")
    return lines


def score(nudge: Nudge | Sent) -> str:
    marks = nudge.marks
    if wrong := [criterion for criterion, mark in marks.items() if not mark]:
        return "rated bad for " + ", ".join(wrong)
    return "rated good" if marks else "unrated"


def _in_full(
    turn: Turn, start: datetime, situations: list[Situation], sent: list[Sent]
) -> Iterator[tuple[datetime, str]]:
    for situation in situations:
        if situation.until > start:
            yield situation.since, f"since {_hour(turn, situation.since)} {situation.text}"
    for nudge in sent:
        at = nudge.at
        if at >= start and nudge.text and nudge.reason == "idea":
            yield at, f'{_hour(turn, at)} you suggested "{nudge.text}" ({score(nudge)})'


def _summary(start: datetime, end: datetime, situations: list[Situation], sent: list[Sent]) -> str:
    seconds: Counter[str] = Counter()
    for situation in situations:
        overlap = min(end, situation.until) - max(start, situation.since)
        if overlap > timedelta(0):
            seconds[situation.text] += int(overlap.total_seconds())
    parts = [text for text, _ in seconds.most_common(ACTIVITIES_IN_A_SUMMARY)]
    scores = Counter(score(nudge) for nudge in sent if start <= nudge.at < end)
    for text, count in scores.items():
        noun = "nudge" if count == 1 else "nudges"
        parts.append(f"{count} {noun} ({text})")
    return "; ".join(parts)


def _hour(turn: Turn, moment: datetime) -> str:
    return f"{moment.astimezone(turn.profile.zone):%H:%M}"
