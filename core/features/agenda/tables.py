"""The agenda's tables. None gives an id twice, since an old button may still carry it."""

from datetime import date, datetime, time
from functools import lru_cache
from zoneinfo import ZoneInfo

from sqlalchemy import Index

from core.language.times.repeats import Occurrence, Repeat
from core.language.times.series import NEVER, Exceptions, Series
from core.store.tables import UserRow

_parsed = lru_cache(1000)(Repeat.model_validate_json)  # A week's view reads each rule seven times.


class AgendaRow(UserRow):
    outside: bool = False  # Its text is someone else's: a forward, or an invitation that is not accepted.

    @property
    def ref(self) -> str:
        """Its id as a message and a model name it, such as "task#3"."""
        return f"{self.__tablename__}#{self.id}"


class Task(AgendaRow, table=True):
    """An item on a list. A list other than `todo` and `shopping` exists while it has an open one."""

    __table_args__ = (Index("ix_task_user_closed", "user_id", "closed_at"), {"sqlite_autoincrement": True})

    list_name: str
    text: str
    whom: str = ""  # It is about, if not the user. The text names them too.
    created_at: datetime
    due: date | None = None
    due_time: time | None = None  # On the user's clock.
    minutes: int | None = None  # Roughly how long it takes.
    raised_at: datetime | None = None  # When a nudge last named it.
    put_off: int = 0  # How often, since it was last offered a smaller step.
    closed_at: datetime | None = None
    done: bool = False  # False for one that was closed by taking it off its list.


class Reminder(AgendaRow, table=True):
    __table_args__ = (Index("ix_reminder_user", "user_id"), {"sqlite_autoincrement": True})

    text: str
    # None once it is over, and while its time is being asked for. Of a repeat, it is the cursor of `Series`.
    due: datetime | None = None
    said: str | None = None  # In the latter case, what is known of the time so far, as JSON.
    repeat: str | None = None  # As JSON.
    exceptions: str | None = None  # To the repeat, as JSON.
    zone: str = "UTC"  # The user's zone, in which the times of the repeat were worked out.
    event_at: datetime | None = None  # If `due` is ahead of an event, the event's time.
    event_id: int | None = None  # The appointment that it follows. That may have been deleted since.
    lead: str | None = None  # How it stands to that appointment: a `When` without a day, as JSON.
    snoozed: datetime | None = None
    sent_at: datetime | None = None
    sent_for: datetime | None = None  # When it was due, that time. None once it is cancelled.
    done_at: datetime | None = None

    @property
    def rule(self) -> Repeat | None:
        return _parsed(self.repeat) if self.repeat else None

    @property
    def series(self) -> Series | None:
        """Of a repeat that is not over."""
        if not (self.rule and self.due):
            return None
        exceptions = Exceptions.model_validate_json(self.exceptions) if self.exceptions else Exceptions()
        cursor = Occurrence(self.due, self.event_at or self.due)
        return Series(self.rule, ZoneInfo(self.zone), cursor, exceptions)

    @property
    def coming(self) -> Occurrence | None:
        """Its next time, apart from a snooze."""
        if self.exceptions and (series := self.series):
            return next(series.coming(), None)
        return Occurrence(self.due, self.event_at or self.due) if self.due else None

    @property
    def is_open(self) -> bool:
        return bool(self.due or self.snoozed)

    @property
    def next_time(self) -> datetime:
        """`NEVER` if it is over, or paused with no end."""
        coming = self.coming
        return min(coming.due if coming else NEVER, self.snoozed or NEVER)


class Appointment(AgendaRow, table=True):
    """An event from a calendar, or a plan that was mentioned in chat."""

    __tablename__ = "matter"  # An export has it under this name.
    __table_args__ = (Index("ix_matter_user_ends", "user_id", "ends"), {"sqlite_autoincrement": True})

    source: str
    subject: str
    starts: datetime
    ends: datetime
    all_day: bool = False  # Or with no time of day given.
    busy: bool = True
    ask_before: bool = True
    ask_after: bool = True
    raised_at: datetime | None = None
    finished: bool = False
    origin: str = ""  # The key of its calendar.
    place: str = ""
    notes: str = ""
    whom: str = ""  # It is about, if not the user. The subject names them too.
    changed_at: datetime | None = None  # When it was seen to be new or moved.
    moved_from: datetime | None = None
    # See `Planned`.
    uid: str = ""
    instance: datetime | None = None
    has_guests: bool = False
    address: str = ""
    etag: str = ""

    @property
    def text(self) -> str:
        return self.subject


Row = Task | Reminder | Appointment
