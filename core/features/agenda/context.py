"""What a model and /memory see of the agenda without asking."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import islice

from sqlmodel import col, select

from core.features.agenda import appointments, flaws, lists, records, reminders
from core.features.agenda.matching import Subject
from core.features.agenda.tables import Appointment, Reminder, Row, Task
from core.features.base import Outside
from core.language import words
from core.language.i18n import tr
from core.language.times import finding, wording
from core.language.times.series import Gap
from core.profile import DAY
from core.status.readings import one_line
from core.store import Turn

OF_EACH = 3  # Appointments, reminders and tasks that share a word with the message.
LINES_OF_A_DAY = 10
ITEMS_OF_A_LIST = 20
REMEMBERED = 50  # Finished things.
REMINDERS_REST = 14 * DAY  # To tick off "drink water" once is not to be done with water.
LONGEST = 500  # Characters of a text.


def today(turn: Turn) -> list[str]:
    """List today, tomorrow and what is overdue. Of someone else's text, it gives only the id and time."""
    lines = [line for day in (turn.today, turn.today + DAY) for line in _day(turn, day, hides=True)]
    sizes = ", ".join(f"{name} ({size})" for name, size in lists.sizes(turn).items() if size)
    return [*lines, f"The user's lists: {sizes}"] if sizes else lines


def bearing_on(turn: Turn, text: str) -> list[str]:
    """Give only what the message names: a thing, a list or a day. A model brings up whatever it is shown."""
    wanted = words.distinctive(text)
    events = _sharing_a_word(appointments.coming_subjects(turn), wanted)
    rows: list[Row] = [turn.db.get_one(Appointment, number) for number in events]
    rows += reminders.with_ids(turn, _sharing_a_word(reminders.open_texts(turn), wanted))
    rows += lists.with_ids(turn, _sharing_a_word(lists.open_texts(turn), wanted))
    lines = [_marked(f"{_kind(row)} {_entry(turn, row, with_notes=True)}", [row]) for row in rows]
    for name, size in lists.sizes(turn).items():
        if name != lists.FORWARDS and words.names(text, lists.shown(name)):
            items = lists.with_ids(turn, list(islice(lists.open_texts(turn, name), ITEMS_OF_A_LIST)))
            shown = [*(_entry(turn, item) for item in items), *_more(size - len(items))]
            lines.append(_marked(f"The user's {name} list: {'; '.join(shown) or 'empty'}", items))
    return lines + [line for day in _day_named(turn, text) for line in _day(turn, day, hides=False)]


def caveats(turn: Turn, question: str) -> list[str]:
    """Give the warnings for a model's answer about a day that a failing calendar leaves in doubt."""
    return [
        f"⚠️ {reason}" for day in _day_named(turn, question) for reason in flaws.blind_spots(turn, day, day)
    ]


def summary(turn: Turn) -> str:
    events = [event for event in appointments.unfinished(turn) if not event.outside][:10]
    plans = [f"{event.subject} ({turn.clock(event.starts)})" for event in events]
    plans += [lists.describe(turn, task) for task in lists.due_soonest(turn, 10) if not task.outside]
    return tr("Your plans that I know of: {plans}", plans="; ".join(plans) or tr("none"))


def finished_lately(turn: Turn) -> list[Subject]:
    """Return what no idea may bring up again, the latest first. Milk is a fine topic again tomorrow."""
    tasks = select(Task.closed_at, Task.text).where(
        Task.user_id == turn.user.id, col(Task.done), Task.list_name != lists.SHOPPING
    )
    reminded = select(Reminder.done_at, Reminder.text).where(
        Reminder.user_id == turn.user.id, col(Reminder.done_at) > turn.at - REMINDERS_REST
    )
    plans = select(Appointment.ends, Appointment.subject).where(
        Appointment.user_id == turn.user.id, col(Appointment.finished)
    )
    found = [
        (at or turn.at, Subject(text, task=query is not plans))
        for query in (tasks, reminded, plans)
        for at, text in turn.db.exec(query.order_by(query.selected_columns[0].desc()).limit(REMEMBERED))
    ]
    return [subject for _, subject in sorted(found, reverse=True)[:REMEMBERED]]


def _day(turn: Turn, day: date, *, hides: bool) -> list[str]:
    """Give a line with the day's entries. Unless it `hides` outside text, that follows in its own lines."""
    start, end = Gap.of_day(day, turn.profile.zone)
    assert end
    rows = records.between(turn, start, end)
    shown = rows[:LINES_OF_A_DAY]
    entries = [*(_entry(turn, row, hides=True) for row in shown), *_more(len(rows) - len(shown))]
    is_known = not flaws.blind_spots(turn, day, day)
    heading = f"The user's agenda for {wording.day(day, turn.today)}"
    lines = [f"{heading}: {'; '.join(entries) or 'nothing planned'}"] if entries or is_known else []
    if not is_known:
        lines.append(f"{heading} may have more events: their calendar cannot be read now.")
    return lines + [
        Outside(f"{_kind(row)} {_entry(turn, row)}") for row in shown if row.outside and not hides
    ]


def _entry(turn: Turn, row: Row, *, hides: bool = False, with_notes: bool = False) -> str:
    hidden = hides and row.outside
    text = one_line(row.text, LONGEST)
    parts = ["[someone else's text]" if hidden else f"“{text}”"]
    if len(row.text) > LONGEST and not hidden:
        parts.append(f"cut short at {len(text)} of {len(row.text)} characters")
    if isinstance(row, Appointment):
        parts.append(appointments.describe_span(turn, row))
        parts += [f"at “{row.place}”"] if row.place and not hidden else []
        parts += [f"notes: “{row.notes}”"] if row.notes and with_notes else []
    elif isinstance(row, Reminder):
        parts.append(reminders.describe_time(turn, row))
    else:
        parts += lists.details_of(turn, row)
    return f"{', '.join(parts)} ({row.ref})"


def _kind(row: Row) -> str:
    if row.outside:
        return "Someone else, not the user, wrote:"
    if isinstance(row, Appointment):
        return "On the user's agenda:"
    return "The user has a reminder:" if isinstance(row, Reminder) else f"On the user's {row.list_name} list:"


def _marked(line: str, rows: Sequence[Row]) -> str:
    return Outside(line) if any(row.outside for row in rows) else line


def _more(count: int) -> list[str]:
    return [f"and {count} more"] if count else []


def _day_named(turn: Turn, text: str) -> list[date]:
    """Give the first day that the text names, if any."""
    runs = finding.runs(finding.fold(text), turn.local)
    return [run.when.days[0] for run in runs if run.when and run.when.days][:1]


def _sharing_a_word(texts: Mapping[int, str], wanted: list[str]) -> list[int]:
    """Return the ids of a few, those that share the most first."""
    shared = {number: words.count_of(text, wanted) for number, text in texts.items()} if wanted else {}
    return sorted(filter(shared.get, shared), key=lambda number: -shared[number])[:OF_EACH]
