"""Reminders are rows that fall due. No rule, scorer or model stands between one and its user."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement
from sqlmodel import and_, col, func, or_, select

from core.actions import Finished
from core.events import Due
from core.features.agenda import matching
from core.features.agenda.tables import Reminder
from core.i18n import tr
from core.profile import DAY
from core.store import Store, Turn
from core.store.tables import Keyboard, Kind, Message
from core.times import wording
from core.times.repeats import Occurrence, Repeat

LATE = timedelta(minutes=2)


class ReminderSender:
    def __init__(self, store: Store) -> None:
        self._store = store
        # For each user, their version in the store and the stretch of time in which nothing is due.
        self._idle: dict[int, tuple[int, datetime, datetime | None]] = {}

    def send_due(self, event: Due) -> list[Message]:
        version, since, soonest = self._idle.get(event.user, (-1, event.at, None))
        unchanged = version == self._store.versions[event.user]
        if unchanged and since <= event.at and (soonest is None or event.at < soonest):
            return []
        with self._store.turn(event.user, event.at) as turn:
            _recover_from_wrong_clock(turn)
            soonest = _soonest(turn)
            self._idle[event.user] = self._store.versions[event.user], event.at, soonest
            if soonest and soonest <= turn.at:
                for reminder in pending(turn, before=turn.at + timedelta.resolution):
                    _send(turn, reminder)
            return turn.outgoing


def is_open(turn: Turn) -> ColumnElement[bool]:
    to_come = or_(col(Reminder.due).is_not(None), col(Reminder.snoozed).is_not(None))
    return and_(Reminder.user_id == turn.user.id, to_come)


def pending(turn: Turn, before: datetime | None = None) -> list[Reminder]:
    """The open ones, soonest first."""
    query = select(Reminder).where(is_open(turn)).order_by(col(Reminder.id))
    if before:
        query = query.where(or_(col(Reminder.due) < before, col(Reminder.snoozed) < before))
    return sorted(turn.db.exec(query), key=lambda one: one.next_time)


def open_texts(turn: Turn) -> dict[int, str]:
    query = select(Reminder.id, Reminder.text).where(is_open(turn)).order_by(col(Reminder.id))
    return dict(turn.db.exec(query).all())


def with_ids(turn: Turn, ids: Iterable[int]) -> Sequence[Reminder]:
    return turn.db.exec(select(Reminder).where(col(Reminder.id).in_(ids)).order_by(col(Reminder.id))).all()


def last_sent(turn: Turn) -> Reminder | None:
    sent = select(Reminder).where(Reminder.user_id == turn.user.id, col(Reminder.sent_at).is_not(None))
    return turn.db.exec(sent.order_by(col(Reminder.sent_at).desc()).limit(1)).first()


def set_next(reminder: Reminder, occurrence: Occurrence | None) -> None:
    reminder.due = occurrence.due if occurrence else None
    is_ahead = occurrence and occurrence.event.timestamp() > occurrence.due.timestamp()
    reminder.event_at = occurrence.event if occurrence and is_ahead else None


def ends_when_done(reminder: Reminder) -> bool:
    """Otherwise Done is for this time only, and the series goes on."""
    rule = reminder.rule
    return rule is None or rule.until_done


def close(turn: Turn, reminder: Reminder) -> None:
    reminder.due = reminder.snoozed = None
    reminder.done_at = turn.at


def finish(turn: Turn, finished: Finished) -> list[str]:
    """Only the soonest, and none for another reminder's sake: the morning's pill is not the evening's."""
    if finished.kind == "reminder":
        return []
    same = with_ids(turn, matching.same_matter(open_texts(turn), finished.text))
    ended = sorted(filter(ends_when_done, same), key=lambda one: one.next_time)[:1]
    for reminder in ended:
        close(turn, reminder)
    return [f"⏰ {one.text}" for one in ended]


def follow_zone(turn: Turn) -> None:
    """After a change of time zone, those that repeat keep their time on the new clock."""
    for reminder in pending(turn):
        rule = reminder.rule
        if reminder.due and rule and not (rule.minutes or rule.zone):
            set_next(reminder, rule.after(turn.local, reminder.due))


def describe_time(turn: Turn, reminder: Reminder) -> str:
    """It ends with the time at which the reminder next comes."""
    coming = wording.day_and_time(reminder.next_time, turn.local)
    if rule := reminder.rule:
        return tr("{rule}, next {time}", rule=wording.repeat(rule, turn.today), time=coming)
    return coming


def describe_event(turn: Turn, reminder: Reminder) -> list[str]:
    """The line that says what it comes ahead of, if anything."""
    if reminder.event_at is None:
        return []
    event = reminder.event_at.astimezone(turn.profile.zone)
    if reminder.due and reminder.event_at - reminder.due > DAY - timedelta(hours=2):  # A day can be short.
        return [tr("That is ahead of {when}.", when=wording.day(event.date(), turn.today))]
    return [tr("That is ahead of {when}.", when=wording.day_and_time(event, turn.local))]


def keyboard(reminder: Reminder) -> Keyboard:
    return [
        [
            (tr("✅ Done"), f"/done #{reminder.id}"),
            (tr("Snooze 10 min"), f"/snooze #{reminder.id} 10m"),
            (tr("Snooze 1 h"), f"/snooze #{reminder.id} 1h"),
        ]
    ]


def _soonest(turn: Turn) -> datetime | None:
    query = select(func.min(Reminder.due), func.min(Reminder.snoozed)).where(Reminder.user_id == turn.user.id)
    return min(filter(None, turn.db.exec(query).one()), default=None)


def _recover_from_wrong_clock(turn: Turn) -> None:
    """A clock that jumped far ahead sent reminders early. Now that it is right, they are due again."""
    early = select(Reminder).where(Reminder.user_id == turn.user.id, col(Reminder.sent_at) > turn.at + DAY)
    for reminder in turn.db.exec(early).all():
        rule = reminder.rule
        if rule and rule.minutes and reminder.due:
            step = timedelta(minutes=rule.minutes)
            reminder.due -= step * ((reminder.due - turn.at) // step)
        elif rule and (reminder.due or rule.until):
            set_next(reminder, rule.after(turn.local, turn.at))
        elif reminder.sent_for and reminder.sent_for > turn.at:
            reminder.due = reminder.sent_for
        reminder.sent_at = None


def _send(turn: Turn, reminder: Reminder) -> None:
    """Once, however many of its times were missed."""
    due, rule = reminder.next_time, reminder.rule
    lines = [f"⏰ {reminder.text}"]
    if rule is None or due == reminder.due:
        lines += describe_event(turn, reminder)
    if turn.at - due > LATE:
        lines.append(tr("This is late: it was due at {time}.", time=turn.clock(due)))
    message = turn.say("\n".join(lines), keyboard(reminder), Kind.REMINDER)
    message.conversation, message.named = True, [f"reminder#{reminder.id}"]
    reminder.sent_at, reminder.sent_for, reminder.snoozed = turn.at, due, None
    if reminder.due and reminder.due <= turn.at:
        set_next(reminder, _following(turn, rule, reminder.due) if rule else None)


def _following(turn: Turn, rule: Repeat, last: datetime) -> Occurrence | None:
    """One that returns through the day until it is done waits out the quiet hours."""
    coming = rule.after(turn.local, last)
    if coming and rule.minutes and rule.until_done:
        morning = turn.profile.after_quiet(coming.event)
        return Occurrence(morning, morning)
    return coming
