"""Questions about the agenda: what is on, when something is, and when the user is free."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Annotated, ClassVar, Literal

from pydantic_core import to_jsonable_python
from sqlmodel import col, select

from core.actions import Action, Effect, Outcomes, Show, paging
from core.actions.answers import Tell
from core.actions.fields import Hidden, TimePhrase
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import appointments, days, details, flaws, records, referents
from core.features.agenda.appointments import clock
from core.features.agenda.changes import called
from core.features.agenda.days import LEAST_GAP, LONGEST, WEEK, ShowDays
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Thing
from core.features.agenda.tables import Appointment, Row
from core.language import i18n
from core.language.i18n import tr
from core.language.times import finding
from core.language.times.durations import duration
from core.language.times.stretches import Stretch
from core.profile import DAY, USUAL_NIGHT
from core.store import Turn

MOST_FOUND = 5  # For a person. A model gets more.
AHEAD = 31 * DAY
SHORT = timedelta(hours=4)  # A question about no more than this is about those very hours, even at night.


class ShowAgenda(Request):
    """List the events, reminders and due tasks of a day or a span, with clashes, or find them by words."""

    label: ClassVar[str] = "agenda"
    only_shows: ClassVar[bool] = True
    effect = Effect.READ

    kind: Hidden[Literal["day", "free", "find"]] = "day"
    when: TimePhrase = ""
    which: Annotated[str, called("words", "which")] = ""

    def actions(self, scene: Scene) -> list[Action]:
        turn = scene.turn
        if scene.by_model and self.which:
            return [self._search(scene)]
        if self.kind == "free":
            return FreeTime(when=self.when).actions(scene)
        if self.kind == "find" and not (self.when and not self.which):
            return self._find(scene)
        start, end = _stretch(scene, self.when)
        first, last = records.days_of(turn, start, end)
        if scene.by_model or last - first >= WEEK:
            return [ShowStretch(start=start, end=end)]
        shown = ShowDays(first=first, days=(last - first).days + 1)
        coming = [] if self.when else records.events(turn, turn.at, turn.at + AHEAD)
        if coming and coming[0].starts >= end:  # With no day named, an empty today is half an answer.
            text = tr("Your next event: {event}", event=referents.describe(turn, coming[0]))
            return [Tell(text=text, then=shown, outside=coming[0].outside)]
        return [shown]

    def _find(self, scene: Scene) -> list[Action]:
        """Find the thing. What the agenda lacks is left to chat, which looks in memory."""
        turn = scene.turn
        found = referents.find(scene, [EVENT, REMINDER, ITEM], self.which, old=self.when)
        if self.when and not (found.things and found.sure):
            found = referents.find(scene, [EVENT, REMINDER, ITEM], self.which)
        is_left = not (found.things or flaws.blind_spots(turn, turn.today, turn.today))
        return [] if is_left else [ShowFound(found=found._replace(things=found.things[:MOST_FOUND]))]

    def _search(self, scene: Scene) -> Action:
        """Search past events too, and the places and notes of events. Those to come go first."""
        turn = scene.turn
        if named := referents.by_id(turn, self.which, [EVENT, REMINDER, ITEM]):
            return ShowFound(found=Found(named))
        is_past = col(Appointment.ends) <= turn.at
        query = select(Appointment.id, Appointment.subject, Appointment.place, Appointment.notes).where(
            Appointment.user_id == turn.user.id, is_past | ~col(Appointment.finished)
        )
        events = turn.db.exec(query.order_by(is_past, col(Appointment.starts)))
        things = referents.open_things(turn, [REMINDER, ITEM])
        things += [Thing(EVENT, number, " ".join(texts).strip()) for number, *texts in events]
        if self.when:
            then = {row.ref for row in records.between(turn, *_stretch(scene, self.when))}
            things = [thing for thing in things if thing.name in then]
        return ShowFound(found=referents.by_words(things, self.which, every=True))


class FreeTime(Request):
    """Find when the user is free on a day or in a span, within their waking hours."""

    only_shows: ClassVar[bool] = True
    effect = Effect.READ

    when: TimePhrase
    length: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        when, length = (self.when, self.length) if self.length else self._split(scene)
        start, end = _stretch(scene, when)
        least = timedelta(minutes=details.length_given(length) or 0)
        return [ShowStretch(start=start, end=max(end, start + least), asks_if_free=True, length=least)]

    def _split(self, scene: Scene) -> tuple[str, str]:
        """Take the length out of "for 2 hours next week". In "at 3 for an hour" it is part of the time."""
        said = self.when.split()
        cuts = [(" ".join(said[:cut]), " ".join(said[cut:])) for cut in range(1, len(said))]
        for when, length in [*cuts, *((tail, head) for head, tail in cuts)]:
            if (duration(length, scene.language) or DAY) < DAY:
                stretch = finding.stretch(when, scene.turn.local, scene.language)
                if stretch and stretch[1] - stretch[0] > SHORT:
                    return when, length
        return self.when, ""


class ShowFound(Action):
    found: Found

    def run(self, turn: Turn) -> Outcomes:
        things, sure = self.found
        rows = [thing.row(turn) for thing in things[: records.MOST]]
        lines = [tr("The nearest that I have:")] if rows and not sure else []
        lines += [referents.describe(turn, row) for row in rows[: paging.SIZE]]
        lines += days.more(len(things[paging.SIZE :]))
        is_no_event = rows and sure and all(thing.table != EVENT for thing in things)
        warnings = [] if is_no_event else flaws.warnings(turn, turn.today, turn.today)
        is_known = not flaws.blind_spots(turn, turn.today, turn.today)
        lines = lines or [
            tr("I found nothing like that on your agenda.") if is_known else tr("I can't tell.")
        ]
        data = records.listing(turn, rows, len(things)) | (
            {"only_similar": True} if rows and not sure else {}
        )
        return _show(turn, [*lines, *warnings], rows, data, warnings)


class ShowStretch(Action):
    start: datetime
    end: datetime
    asks_if_free: bool = False
    length: timedelta = timedelta()  # The least free time that is of use.

    def run(self, turn: Turn) -> Outcomes:
        start = turn.at if self.asks_if_free and self.start < turn.at < self.end else self.start
        rows, (first, last) = records.between(turn, start, self.end), records.days_of(turn, start, self.end)
        events = [row for row in rows if isinstance(row, Appointment)]
        busy = [event for event in events if event.busy]
        stretch, is_known = _describe(turn, start, self.end), not flaws.blind_spots(turn, first, last)
        clashes, warnings = days.clashes(turn, events), flaws.warnings(turn, first, last)
        if not self.asks_if_free:
            nothing = tr("{stretch}: nothing is planned.", stretch=stretch)
            heading = f"{stretch}:" if rows else nothing if is_known else f"{stretch}: " + tr("I can't tell.")
            data = records.listing(turn, rows, stretch=(start, self.end))
            data |= {"span": stretch} | ({"clashes": clashes} if clashes else {})
            return _show(turn, [heading, *_lines(turn, rows), *clashes, *warnings], rows, data, warnings)
        gaps = list(self._gaps(turn, start, busy)) if is_known else []
        if not (is_known or busy):
            heading = f"{stretch}: " + tr("I can't tell.")
        elif self.length and is_known:
            text = tr("{stretch}: free for {length}") if gaps else tr("{stretch}: never free for {length}.")
            heading, rows = text.format(stretch=stretch, length=i18n.length(self.length)), []
        elif busy:
            heading = tr("{stretch}: you have something on.", stretch=stretch)
        else:
            heading = tr("{stretch}: you are free, as far as I know.", stretch=stretch)
        rows = [row for row in rows if getattr(row, "due_time", True)]
        shows_gaps = self.length or (busy and first == last and not any(event.all_day for event in busy))
        lines = [heading, *_lines(turn, rows), *(_free(turn, gaps, first < last) if shows_gaps else ())]
        free = [f"{records.iso(turn, since)}–{clock(turn, until)}" for since, until in gaps]
        data = {"answer": heading, "free": free[: records.MOST], "left_out": len(free[records.MOST :])}
        data |= {"busy": records.listing(turn, rows)} if rows else {}
        return _show(turn, [*lines, *warnings], rows, data, warnings)

    def _gaps(self, turn: Turn, start: datetime, busy: Sequence[Appointment]) -> Iterator[Stretch]:
        taken = [(event.starts, event.ends) for event in busy]
        if self.end - start > SHORT:
            night, (first, last) = (
                (turn.profile.night or USUAL_NIGHT).hours,
                records.days_of(turn, start, self.end),
            )
            for ahead in range(-1, (last - first).days + 1):
                bedtime = datetime.combine(first + ahead * DAY, night.start, turn.profile.zone)
                taken.append((bedtime.astimezone(UTC), (bedtime + night.length).astimezone(UTC)))
        for starts, ends in [*sorted(taken), (self.end, self.end)]:
            if min(starts, self.end) - start >= (self.length or LEAST_GAP):
                yield start, min(starts, self.end)
            start = max(start, ends)


def _stretch(scene: Scene, phrase: str) -> Stretch:
    start, end = days.span_of(phrase, scene.turn.local, scene.language)
    return start.astimezone(UTC), end.astimezone(UTC)


def _show(
    turn: Turn, lines: list[str], rows: Sequence[Row], data: dict[str, object], warnings: list[str]
) -> Show:
    return Show(
        "\n".join(lines),
        named=[row.ref for row in rows[: paging.SIZE]],
        data=to_jsonable_python(data | ({"warnings": warnings} if warnings else {})),
        outside=any(row.outside for row in rows) or bool(warnings and flaws.stored_flaws(turn).events),
    )


def _lines(turn: Turn, rows: Sequence[Row]) -> list[str]:
    return [_line(turn, row) for row in rows[: paging.SIZE]] + days.more(len(rows[paging.SIZE :]))


def _line(turn: Turn, row: Row) -> str:
    if not isinstance(row, Appointment):
        return referents.describe(turn, row)
    title = appointments.title_in_a_list(row, LONGEST) or tr("Busy")
    return f"📅 {title}, {appointments.describe_span(turn, row)}"


def _free(turn: Turn, gaps: list[Stretch], with_days: bool) -> list[str]:
    lines = []
    for day, its in groupby(gaps, lambda gap: gap[0].astimezone(turn.profile.zone).date()):
        times = ", ".join(f"{clock(turn, since)}–{clock(turn, until)}" for since, until in its)
        on_day = f"{i18n.weekday_and_date(day, turn.today)}: {times}"
        lines.append(on_day if with_days else tr("Free: {times}", times=times))
    return lines[: paging.SIZE] + days.more(len(lines[paging.SIZE :]))


def _describe(turn: Turn, start: datetime, end: datetime) -> str:
    first, last = (i18n.weekday_and_date(day, turn.today) for day in records.days_of(turn, start, end))
    if first != last:
        return f"{first} – {last}"
    hours = f"{clock(turn, start)}–{clock(turn, end).replace('00:00', '24:00')}"
    return first if hours == "00:00–24:00" else f"{first}, {hours}"
