"""All the evidence on when a nudge is welcome: ratings, answers and wishes, and weaker signs."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import col, select

from core.memory.index import unpack
from core.models import Vector
from core.nudging.scorer.contexts import Moment
from core.nudging.scorer.raters import Rater
from core.nudging.scorer.week import Week, is_weekend
from core.profile import DAY
from core.store import Turn
from core.store.nudges import Nudge
from core.store.tables import Kind, Message, Opinion

TOLD, GUESSED = "told", "guessed"  # Sources: a correction or a wish, and an hour that only follows from one.
OPINIONS, WRITINGS = 120, 20  # Only the latest count.

# How often each kind of weaker evidence misleads.
GUESS = Rater(down=0.2, up=0.2)
HINT = Rater(down=0.3, up=0.3)
SIGN = Rater(down=0.42, up=0.42)

PROMPT = timedelta(minutes=5)  # An answer within this time shows a user who was free.
TARDY = timedelta(hours=2)
UNPROMPTED = timedelta(hours=1)  # A message after so long a silence is the user's own start.
HOUR = timedelta(hours=1)


class Label(NamedTuple):
    moment: Moment
    welcome: bool
    rater: Rater | None = None  # Of weaker evidence. The rest is as sure as the user's own taps are.
    situation: str = ""

    @property
    def at(self) -> datetime:
        return self.moment.as_of or self.moment.local


def gather(turn: Turn, history: Sequence[Nudge], week: Week) -> list[Label]:
    """Return the labels, oldest first. A correction sets aside the earlier ones that it contradicts."""
    query = select(Opinion).where(
        Opinion.user_id == turn.user.id, col(Opinion.moment).is_not(None), col(Opinion.good).is_not(None)
    )
    opinions = turn.db.exec(query.order_by(col(Opinion.id).desc()).limit(OPINIONS)).all()[::-1]
    stated = [_of_opinion(turn, opinion, week) for opinion in opinions]
    told = [label for label, opinion in zip(stated, opinions, strict=True) if opinion.source == TOLD]
    rated = filter(None, (_of_nudge(turn, nudge) for nudge in history))
    found = sorted(
        [*stated, *rated, *_writing_first(turn, week), *_quiet(turn, week)], key=lambda one: one.at
    )
    return [label for label in found if not any(_overrules(later, label) for later in told)]


def on_activities(turn: Turn) -> list[tuple[Vector, bool]]:
    """Return the activities that the user has called good or bad moments, at any hour."""
    query = select(Opinion.activity, Opinion.good).where(
        Opinion.user_id == turn.user.id, col(Opinion.moment).is_(None)
    )
    latest = dict(turn.db.exec(query.where(Opinion.source == TOLD).order_by(col(Opinion.id))).all())
    return [(unpack(activity), bool(good)) for activity, good in latest.items() if activity]


def _of_opinion(turn: Turn, opinion: Opinion, week: Week) -> Label:
    """An answer about a bare time is also about what the user does then, which may be known only later."""
    assert opinion.moment
    local = opinion.moment.astimezone(turn.profile.zone)
    moment = Moment(local, [unpack(opinion.activity)]) if opinion.activity else week.usual(local)
    rater = GUESS if opinion.source == GUESSED else None
    return Label(moment._replace(as_of=opinion.at), bool(opinion.good), rater, opinion.situation)


def _of_nudge(turn: Turn, nudge: Nudge) -> Label | None:
    message, decision, feedback = nudge
    activities = [unpack(decision.activity)] if decision.activity else []
    moment = Moment(message.at.astimezone(turn.profile.zone), activities, decision.at_break)

    def label(welcome: bool, rater: Rater | None = None) -> Label:
        return Label(moment, welcome, rater, decision.situation)

    if (mark := nudge.marks.get("timing")) is not None:
        # A last-minute message is forgiven its moment, and a silent one has disturbed nobody.
        return label(mark, SIGN if mark and message.silent else None)
    if decision.requested and decision.instead_of is None:
        return label(True)  # Asking for a nudge shows that the moment is a good one.
    if nudge.answer in ("done", "later"):
        return label(nudge.answer == "done", HINT)
    if feedback and not message.silent and not PROMPT < feedback.at - message.at < TARDY:
        return label(feedback.at - message.at <= PROMPT, SIGN)
    return None


def _writing_first(turn: Turn, week: Week) -> Iterator[Label]:
    kinds = Kind.HEARD, Kind.NUDGE, Kind.REPLY, Kind.QUESTION, Kind.REMINDER
    query = select(Message.at, Message.kind).where(
        Message.user_id == turn.user.id, col(Message.kind).in_(kinds), Message.at > turn.at - 7 * DAY
    )
    starts, previous = [], turn.user.created_at
    for at, kind in turn.db.exec(query.order_by(col(Message.at), col(Message.id))):
        if kind == Kind.HEARD and at - previous >= UNPROMPTED:
            starts.append(at.astimezone(turn.profile.zone))
        previous = at
    return (Label(week.usual(local), True, SIGN) for local in starts[-WRITINGS:])


def _quiet(turn: Turn, week: Week) -> Iterator[Label]:
    """A wish for quiet by day, such as "not before lunch", hints that the hour after it is a better one."""
    profile = turn.profile
    for window in profile.quiet:
        if window.is_daily and window != profile.night and window.end and not window.is_whole_day:
            ends = datetime.combine(turn.today, window.end, profile.zone)
            for local, welcome in ((ends - 2 * HOUR, False), (ends + HOUR, True)):
                if profile.hushed(local) != welcome:
                    yield Label(week.usual(local)._replace(as_of=turn.at), welcome, HINT)


def _overrules(told: Label, label: Label) -> bool:
    if label.at >= told.at or label.welcome == told.welcome:
        return False
    ours, theirs = told.moment.local, label.moment.local
    return is_weekend(ours) == is_weekend(theirs) and ours.hour == theirs.hour
