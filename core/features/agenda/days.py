"""A day or a week: its events, reminders and due tasks in order, with the gaps between them."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple

import sqlalchemy
from sqlmodel import col

from core.actions import Action, Outcomes, Show
from core.errors import InputError
from core.features.agenda import appointments, flaws, lists, records, reminders
from core.features.agenda.tables import Appointment, Reminder, Task
from core.language import i18n
from core.language.i18n import tr
from core.language.text import clip, upper_first
from core.language.times import finding, wording
from core.language.times.stretches import Stretch
from core.language.times.when import EVENING
from core.profile import DAY
from core.store import Turn

LINES = 40  # On a page.
LONGEST = 90  # Characters of an entry's text, so that a page fits one message.
WEEK = 7 * DAY
MOST_CLASHES = 4
LEAST_GAP = timedelta(minutes=15)


class Entry(NamedTuple):
    """Something with a time of day."""

    starts: datetime
    ends: datetime
    text: str
    busy: bool = False


class DueTask(NamedTuple):
    text: str
    due: date
    due_time: time | None
    minutes: int | None


class ShowDays(Action):
    first: date
    days: int = 1
    page: int = 1

    def run(self, turn: Turn) -> Outcomes:
        start = (max(self.page, 1) - 1) * LINES
        lines = list(islice(_lines(turn, self.first, self.days), start, start + LINES + 1))
        if start and not lines:
            return self.with_(page=1).run(turn)
        length = self.days * DAY
        row = [("◀", self._command(self.first - length)), ("▶", self._command(self.first + length))]
        if self.days == 1:
            row.append((tr("Week"), f"/week {self.first}"))
        if len(lines) > LINES:
            more = f"{self._command(self.first)} page {max(self.page, 1) + 1}"
            lines[LINES:] = ["", tr("Next: {command}", command=more)]
            row.append((tr("More ▶"), more))
        since, end = _midnight(turn, self.first), _midnight(turn, self.first + length)
        warnings = clashes(turn, records.events(turn, since, end)) if self.days > 1 else []
        warnings += flaws.warnings(turn, self.first, self.first + length - DAY)
        outside = records.holds_outside_text(turn, since, end)
        return Show("\n".join([*lines, "", *warnings]).strip(), [row], outside=outside)

    def _command(self, first: date) -> str:
        return f"/today {first}" if self.days == 1 else f"/week {first}"


def span_of(phrase: str, now: datetime, language: str | None = None) -> Stretch:
    """Read the time that a question is about. "This week" is its rest, or on a weekend the coming one."""
    if not (stretch := finding.stretch(phrase or "today", now, language)):
        raise InputError(
            tr("Give a day or a week, as in /today Friday, /today 14 March or /today next week.")
        )
    (start, end), today = stretch, datetime.combine(now.date(), time(), now.tzinfo)
    if end - start != WEEK or not start < today < end or any(map(str.isdigit, phrase)):
        return stretch
    start = end if end - today == DAY and now.hour >= EVENING else today
    return start, end if end - start > 2 * DAY else start + WEEK


def clashes(turn: Turn, events: Sequence[Appointment]) -> list[str]:
    """Give a line for each of the first overlaps that are still to come."""
    pairs = list(appointments.clashes([event for event in events if event.ends > turn.at]))
    lines = [f"⚠️ {appointments.describe_clash(turn, *pair)}" for pair in pairs[:MOST_CLASHES]]
    return lines + more(len(pairs) - len(lines))


def more(count: int) -> list[str]:
    return [tr("… and {n} more", n=count)] if count else []


def _lines(turn: Turn, first: date, days: int) -> Iterator[str]:
    """A day is worked out only when its lines are wanted, since a full week can take many pages."""
    waiting = reminders.pending(turn, before=_midnight(turn, first + days * DAY))
    for day in (first + ahead * DAY for ahead in range(days)):
        heading = wording.day(day, turn.today)
        is_known = not flaws.blind_spots(turn, day, day)
        entries = _day(turn, day, waiting, with_gaps=is_known)
        empty = tr("Nothing planned.") if is_known else tr("I can't tell.")
        # The heading goes with the day's first line, so that no page ends between them.
        yield f"\n{upper_first(heading)}\n{next(entries, empty)}"
        yield from entries


def outline(turn: Turn, day: date, most: int) -> tuple[str, list[str]]:
    """A heading and the day's entries. A day with nothing but reminders has none, since those come anyway."""
    heading = upper_first(wording.day(day, turn.today))
    start, end = max(_midnight(turn, day), turn.at), _midnight(turn, day + DAY)
    warnings = flaws.warnings(turn, day, day)
    if not (records.events(turn, start, end) or _due_tasks(turn, day)):
        return heading, warnings if flaws.blind_spots(turn, day, day) else []
    entries = list(islice(_day(turn, day, reminders.pending(turn, before=end), in_brief=True), most + 1))
    if len(entries) > most:
        entries[most:] = [tr("Next: {command}", command=f"/today {day}")]
    return heading, [*entries, *warnings]


def _day(
    turn: Turn, day: date, waiting: Sequence[Reminder], *, in_brief: bool = False, with_gaps: bool = False
) -> Iterator[str]:
    """List a day's entries. A brief has nothing that is over."""
    start, end = _midnight(turn, day), _midnight(turn, day + DAY)
    timed = []
    for event in records.events(turn, start, end):
        title = appointments.title_in_a_list(event, LONGEST) or tr("Busy")
        if event.all_day or (event.starts <= start and end <= event.ends):
            yield f"📅 {title}"
        else:
            timed.append(Entry(max(event.starts, start), min(event.ends, end), f"📅 {title}", event.busy))
    for reminder in waiting:
        rule, text = reminder.rule, f"⏰ {clip(reminder.text, LONGEST)}"
        times = reminders.times_between(reminder, start, end)
        if rule and rule.minutes and len(times) == 1:  # That one stands for the rest.
            text += f" ({wording.repeat(rule, turn.today)})"
        timed += [Entry(at, at, text) for at in times]
    untimed = []
    for task in _due_tasks(turn, day):
        if task.due == day and task.due_time:
            at = datetime.combine(day, task.due_time, turn.profile.zone).astimezone(UTC)
            timed.append(Entry(at, at, f"☐ {_task(turn, task, day)}"))
        else:
            untimed.append(task)
    timed.sort(key=lambda one: one.starts)
    if in_brief:
        timed = [one for one in timed if not one.busy or one.ends > turn.at]
    yield from _with_gaps(turn, timed) if with_gaps else (_line(turn, one) for one in timed)
    yield from (f"☐ {_task(turn, task, day)}" for task in untimed)


def _due_tasks(turn: Turn, day: date) -> list[DueTask]:
    """Today also has those that are overdue. Plain rows load several times faster than `Task`s."""
    due = col(Task.due) <= day if day == turn.today else col(Task.due) == day
    columns = sqlalchemy.select(col(Task.text), col(Task.due), col(Task.due_time), col(Task.minutes))
    query = columns.where(lists.is_open(turn), due).order_by(col(Task.due).desc(), col(Task.id))
    return list(map(DueTask._make, turn.db.connection().execute(query)))


def _task(turn: Turn, task: DueTask, day: date) -> str:
    details = [i18n.length(timedelta(minutes=task.minutes))] if task.minutes else []
    if task.due < day:
        details.append(tr("was due {day}", day=i18n.weekday_and_date(task.due, turn.today)))
    text = clip(task.text, LONGEST)
    return f"{text} ({', '.join(details)})" if details else text


def _with_gaps(turn: Turn, entries: list[Entry]) -> Iterator[str]:
    """A gap is time between two entries that is still ahead, and that no busy event covers."""
    free_from = None
    for entry in entries:
        if free_from and entry.starts - max(free_from, turn.at) >= LEAST_GAP:
            since = max(free_from, turn.at).replace(second=0, microsecond=0)
            gap = tr("free for {length}", length=i18n.length(entry.starts - since))
            yield f"{_hours(turn, since, entry.starts)} {gap}"
        yield _line(turn, entry)
        free_from = max(free_from or entry.starts, entry.ends if entry.busy else entry.starts)


def _line(turn: Turn, entry: Entry) -> str:
    return f"{_hours(turn, entry.starts, entry.ends)} {entry.text}"


def _hours(turn: Turn, starts: datetime, ends: datetime) -> str:
    first = appointments.clock(turn, starts)
    return first if starts == ends else f"{first}–{appointments.clock(turn, ends)}"


def _midnight(turn: Turn, day: date) -> datetime:
    return datetime.combine(day, time(), turn.profile.zone).astimezone(UTC)
