"""Reminders are rows that fall due. No rule, scorer or model stands between one and its user."""

from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from itertools import count

from pydantic import BaseModel, ConfigDict
from sqlmodel import col, or_, select

from core import i18n
from core.events import Due
from core.i18n import tr
from core.profile import DAY
from core.store import Store, Turn
from core.store.tables import Kind, Message, Reminder

LATE = timedelta(minutes=2)
WEEKDAYS, WEEKENDS, EVERY_DAY = (0, 1, 2, 3, 4), (5, 6), (0, 1, 2, 3, 4, 5, 6)


class Repeat(BaseModel):
    """On the user's own clock, so 09:00 stays 09:00. Only `minutes` are counted in real time."""

    model_config = ConfigDict(frozen=True)

    weekdays: tuple[int, ...] = ()
    monthday: int | None = None  # A shorter month takes its last day.
    minutes: int | None = None
    clock: time = time()

    def after(self, moment: datetime, last: datetime) -> datetime:
        """`moment` is in the user's zone, and `last` is when it was last due."""
        if self.minutes:
            step = timedelta(minutes=self.minutes)
            return last.astimezone(UTC) + step * ((moment.astimezone(UTC) - last) // step + 1)
        days = filter(self._falls_on, (moment.date() + ahead * DAY for ahead in count()))
        times = (datetime.combine(day, self.clock, moment.tzinfo).astimezone(UTC) for day in days)
        return next(at for at in times if at > moment)

    def __str__(self) -> str:
        if self.minutes:
            hours, minutes = divmod(self.minutes, 60)
            return tr("every {n} min", n=self.minutes) if minutes else tr("every {n} h", n=hours)
        if self.monthday:
            return tr("on day {n} of every month", n=self.monthday)
        named = {EVERY_DAY: tr("every day"), WEEKDAYS: tr("every weekday"), WEEKENDS: tr("at weekends")}
        days = ", ".join(i18n.weekdays()[day] for day in self.weekdays)
        return named.get(self.weekdays) or tr("every {days}", days=days)

    def _falls_on(self, day: date) -> bool:
        if self.monthday:
            return day.day == min(self.monthday, monthrange(day.year, day.month)[1])
        return day.weekday() in self.weekdays


class Reminders:
    def __init__(self, store: Store) -> None:
        self._store = store
        # For each user, their version in the store and the stretch of time in which nothing is due.
        self._quiet: dict[int, tuple[int, datetime, datetime | None]] = {}

    def send_due(self, event: Due) -> list[Message]:
        version, since, soonest = self._quiet.get(event.user, (-1, event.at, None))
        if (
            version == self._store.versions[event.user]
            and since <= event.at
            and not (soonest and soonest <= event.at)
        ):
            return []
        with self._store.turn(event.user, event.at) as turn:
            _undo_wild_clock(turn)
            waiting = pending(turn)
            self._quiet[event.user] = (
                self._store.versions[event.user],
                event.at,
                next(map(next_time, waiting), None),
            )
            for reminder in waiting:
                if next_time(reminder) <= turn.at:
                    _send(turn, reminder)
            return turn.outgoing


def pending(turn: Turn) -> list[Reminder]:
    """Soonest first."""
    to_come = or_(col(Reminder.due).is_not(None), col(Reminder.snoozed).is_not(None))
    found = turn.db.exec(select(Reminder).where(Reminder.user_id == turn.user.id, to_come))
    return sorted(found, key=next_time)


def next_time(reminder: Reminder) -> datetime:
    return min(at for at in (reminder.due, reminder.snoozed) if at)


def repeat(reminder: Reminder) -> Repeat | None:
    return Repeat.model_validate_json(reminder.repeat) if reminder.repeat else None


def follow_zone(turn: Turn) -> None:
    """After a change of time zone, those that repeat keep their time on the new clock."""
    for reminder in pending(turn):
        if reminder.due and (rule := repeat(reminder)) and not rule.minutes:
            reminder.due = rule.after(turn.local, reminder.due)


def _undo_wild_clock(turn: Turn) -> None:
    """A clock that jumped far ahead sent reminders early. Now that it is right, they are due again."""
    early = select(Reminder).where(Reminder.user_id == turn.user.id, col(Reminder.sent_at) > turn.at + DAY)
    for reminder in turn.db.exec(early).all():
        rule = repeat(reminder)
        if reminder.due and rule:
            reminder.due = rule.after(turn.local, reminder.due)
        elif not rule and reminder.sent_for and reminder.sent_for > turn.at:
            reminder.due = reminder.sent_for
        reminder.sent_at = None


def _send(turn: Turn, reminder: Reminder) -> None:
    """Once, however many of its times were missed."""
    due, text = next_time(reminder), f"⏰ {reminder.text}"
    if turn.at - due > LATE:
        text += "\n" + tr("This is late: it was due at {time}.", time=turn.clock(due))
    buttons = [
        (tr("✅ Done"), f"/done #{reminder.id}"),
        (tr("Snooze 10 min"), f"/snooze #{reminder.id} 10m"),
        (tr("Snooze 1 h"), f"/snooze #{reminder.id} 1h"),
    ]
    turn.say(text, [buttons], Kind.REMINDER).conversation = True
    reminder.sent_at, reminder.sent_for, reminder.snoozed = turn.at, due, None
    if reminder.due and reminder.due <= turn.at:
        rule = repeat(reminder)
        reminder.due = rule.after(turn.local, reminder.due) if rule else None
