"""Reminders are rows that fall due. No rule, scorer or model stands between one and its user."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import ColumnElement
from sqlmodel import and_, col, func, or_, select

from core.actions import Finished
from core.errors import InputError
from core.events import Due
from core.features.agenda import matching, ties
from core.features.agenda.tables import Reminder
from core.language.i18n import tr
from core.language.times import wording
from core.language.times.repeats import Occurrence
from core.language.times.series import NEVER, Exceptions, Gap, Series
from core.profile import DAY
from core.store import Store, Turn
from core.store.tables import Keyboard, Kind, Message

LATE = timedelta(minutes=2)
MOST_A_DAY = 12  # Times of one repeat that a day's view lists.
MOST_SHOWN = 6  # Of the exceptions to a repeat, of each kind.
# What cancelling sets. Nothing is left from which a wrong clock or a moved event could bring it back.
CANCELLED = dict.fromkeys(["due", "snoozed", "said", "sent_for", "event_id"])

_HAS_EXCEPTIONS = col(Reminder.exceptions).is_not(None)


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
            follow_zone(turn)  # An undo can leave either of these behind.
            ties.follow_events(turn)
            _close_spent_repeats(turn)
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
        query = query.where(or_(col(Reminder.due) < before, col(Reminder.snoozed) < before, _HAS_EXCEPTIONS))
    timed = sorted(((row.next_time, row) for row in turn.db.exec(query)), key=lambda pair: pair[0])
    return [reminder for at, reminder in timed if before is None or at < before]


def times_between(reminder: Reminder, start: datetime, end: datetime) -> list[datetime]:
    """Return when it is still to come in that stretch. Of a repeat with many times, only the first."""
    times = {at for at in [reminder.snoozed] if at}
    if series := reminder.series:
        first = [occurrence.due for occurrence in islice(series.within(Gap(start, end)), MOST_A_DAY + 1)]
        if series.rule.in_real_time and series.rule.until_done:  # It may be done before the next.
            first = [reminder.next_time]
        times.update(first[:1] if series.rule.in_real_time or len(first) > MOST_A_DAY else first)
    elif reminder.due:
        times.add(reminder.due)
    return sorted(at for at in times if start <= at < end)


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


def set_series(reminder: Reminder, series: Series) -> None:
    """Store what differs. An undo is refused if a column that it would put back has changed since."""
    set_next(reminder, series.cursor)
    if series.rule != reminder.rule:
        reminder.repeat = series.rule.model_dump_json(exclude_defaults=True)
    has_any = series.exceptions != Exceptions()
    reminder.exceptions = series.exceptions.model_dump_json(exclude_defaults=True) if has_any else None
    reminder.zone = series.zone.key


def came_lately(turn: Turn, reminder: Reminder, within: timedelta = DAY) -> bool:
    return bool(reminder.sent_at and turn.at - reminder.sent_at < within)


def ends_when_done(reminder: Reminder) -> bool:
    """Otherwise Done is for this time only, and the series goes on."""
    rule = reminder.rule
    return rule is None or rule.until_done


def check_open(reminder: Reminder) -> None:
    if not reminder.is_open:
        raise InputError(tr("That reminder is over. /reminders lists those that are still to come."))


def cancel(reminder: Reminder) -> None:
    reminder.sqlmodel_update(CANCELLED)


def close(turn: Turn, reminder: Reminder) -> None:
    cancel(reminder)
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
    """Put the repeats on the clock of the user's zone. A time that this puts in the past comes at once."""
    elsewhere = is_open(turn), col(Reminder.repeat).is_not(None), Reminder.zone != turn.profile.timezone
    for reminder in turn.db.exec(select(Reminder).where(*elsewhere)).all():
        if series := reminder.series:
            set_series(reminder, series.in_zone(turn.profile.zone, turn.at))


def describe_time(turn: Turn, reminder: Reminder) -> str:
    """Return how it repeats and when it next comes."""
    next_time, rule = reminder.next_time, reminder.rule
    if rule is None:
        return wording.day_and_time(next_time, turn.local)
    how_often = wording.repeat(rule, turn.today)
    if next_time == NEVER:
        return tr("{rule}, paused", rule=how_often)
    return tr("{rule}, next {time}", rule=how_often, time=wording.day_and_time(next_time, turn.local))


def describe_exceptions(turn: Turn, reminder: Reminder) -> list[str]:
    """Return lines on the times that are left out, and on those that have moved."""
    series = reminder.series
    if series is None or not reminder.exceptions:
        return []
    skipped = [wording.gap(gap, turn.local) for gap in series.gaps_after(turn.at)]
    lines = [tr("Left out: {times}", times=_some(skipped))] if skipped else []
    if moved := [wording.move(move, turn.local) for move in series.moves_to_come]:
        lines.append(tr("As an exception: {times}", times=_some(moved)))
        if regular := series.next_regular:
            lines.append(tr("By the rule: from {time}", time=wording.day_and_time(regular.due, turn.local)))
    return lines


def describe_event(turn: Turn, reminder: Reminder) -> list[str]:
    """Return the line that says what its next time comes ahead of, if anything."""
    if reminder.event_id and ties.event_of(turn, reminder) is None:
        return [tr("Its event is no longer on your agenda.")]
    due, event = reminder.coming or (None, reminder.event_at)
    if reminder.rule is None:
        event = reminder.event_at
    if event is None or (due and event <= due):
        return []
    event, tied_to = event.astimezone(turn.profile.zone), ties.event_of(turn, reminder)
    is_days_ahead = due and event - due > DAY - timedelta(hours=2)  # A day can be short.
    if tied_to.all_day if tied_to else is_days_ahead:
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


def _some(texts: list[str]) -> str:
    return "; ".join([*texts[:MOST_SHOWN], "…"] if len(texts) > MOST_SHOWN else texts)


def _with_exceptions(turn: Turn) -> Sequence[Reminder]:
    return turn.db.exec(select(Reminder).where(is_open(turn), _HAS_EXCEPTIONS)).all()


def _soonest(turn: Turn) -> datetime | None:
    query = select(func.min(Reminder.due), func.min(Reminder.snoozed))
    plain = turn.db.exec(query.where(Reminder.user_id == turn.user.id, ~_HAS_EXCEPTIONS)).one()
    others = [reminder.next_time for reminder in _with_exceptions(turn)]
    return min(filter(None, [*plain, *others]), default=None)


def _close_spent_repeats(turn: Turn) -> None:
    """End those whose last times were skipped, once these have passed."""
    for reminder in _with_exceptions(turn):
        if reminder.series and reminder.series.is_over(turn.at):
            reminder.due = None


def _recover_from_wrong_clock(turn: Turn) -> None:
    """A clock that jumped far ahead sent reminders early. Now that it is right, they are due again."""
    early = select(Reminder).where(Reminder.user_id == turn.user.id, col(Reminder.sent_at) > turn.at + DAY)
    for reminder in turn.db.exec(early).all():
        sent_for, reminder.sent_at = reminder.sent_for, None
        if sent_for is None:
            continue
        if reminder.rule:
            reminder.due = reminder.due or sent_for
            if series := reminder.series:
                series = series.rewound(turn.at, sent_for)
                set_series(reminder, series)
                reminder.due = None if series.is_over(turn.at) else reminder.due
        elif sent_for > turn.at:
            reminder.due = sent_for


def _send(turn: Turn, reminder: Reminder) -> None:
    """Send it once, however many of its times were missed."""
    due, coming, series = reminder.next_time, reminder.coming, reminder.series
    lines = [f"⏰ {reminder.text}"]
    if reminder.rule is None or (coming and due == coming.due):
        lines += describe_event(turn, reminder)
    if turn.at - due > LATE:
        lines.append(tr("This is late: it was due at {time}.", time=turn.clock(due)))
    message = turn.say("\n".join(lines), keyboard(reminder), Kind.REMINDER)
    message.conversation, message.named = True, [reminder.ref]
    message.outside = reminder.outside
    reminder.sent_at, reminder.sent_for = turn.at, due
    if reminder.snoozed and reminder.snoozed <= turn.at:
        reminder.snoozed = None
    if series:
        series = _past_quiet_hours(turn, series.served(turn.at))
        set_series(reminder, series)
        reminder.due = None if series.is_over(turn.at) else reminder.due
    elif reminder.due and reminder.due <= turn.at:
        reminder.due = None


def _past_quiet_hours(turn: Turn, series: Series) -> Series:
    """Have one that returns through the day until it is done wait out the quiet hours."""
    if not (series.rule.in_real_time and series.rule.until_done):
        return series
    morning = turn.profile.after_quiet(series.cursor.due.astimezone(turn.profile.zone))
    return replace(series, cursor=series.rule.at(morning))
