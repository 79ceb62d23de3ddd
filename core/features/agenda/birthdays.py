"""Contacts' birthdays, as all-day events that come again each year."""

from datetime import date, datetime, time

from dateutil.relativedelta import relativedelta
from sqlmodel import col, select

from core.events import Planned
from core.features.agenda.tables import Appointment
from core.language.i18n import tr
from core.profile import DAY
from core.status.readings import CHAT
from core.store import Turn

YEARLY = "yearly/"  # It starts the `uid`, and the day follows. That is in a leap year, so 29 February stays.


def next_birthday(name: str, born: date, now: datetime) -> Planned:
    starts = _next(born, now)
    subject, uid = tr("{who}'s birthday", who=name), f"{YEARLY}{born.replace(year=2000)}"
    return Planned(
        subject, starts, starts + DAY, True, busy=False, ask_before=False, ask_after=False, uid=uid
    )


def roll_forward(turn: Turn) -> None:
    """Move those from a file on to next year. Those from an address book are read anew."""
    past = select(Appointment).where(
        Appointment.user_id == turn.user.id,
        Appointment.ends < turn.at - DAY,
        Appointment.source == CHAT,
        col(Appointment.uid).startswith(YEARLY),
        ~col(Appointment.finished),
    )
    for event in turn.db.exec(past):
        event.starts = starts = _next(date.fromisoformat(event.uid.removeprefix(YEARLY)), turn.local)
        event.ends = starts + DAY


def _next(born: date, now: datetime) -> datetime:
    days = (born + relativedelta(year=year) for year in (now.year, now.year + 1))
    return datetime.combine(next(day for day in days if day >= now.date()), time(), now.tzinfo)
