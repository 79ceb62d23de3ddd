"""Whether the user is free for a stretch of time, and what is in the way."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from core.actions import Action, Outcomes, Show, paging
from core.features.agenda import appointments, flaws, reminders, titles
from core.features.agenda.days import LEAST_GAP, LONGEST
from core.features.agenda.tables import Appointment
from core.language import i18n
from core.language.i18n import tr
from core.language.text import clip
from core.profile import DAY
from core.store import Turn


class ShowFreeTime(Action):
    start: datetime
    end: datetime
    asks_if_free: bool = True  # Otherwise it only lists the events.

    def run(self, turn: Turn) -> Outcomes:
        start = turn.at if self.start < turn.at < self.end else self.start
        events = [
            one
            for one in appointments.between(turn, start, self.end)
            if one.ends > start and not one.finished
        ]
        stretch = _stretch(turn, start, self.end)
        first, last = (
            edge.astimezone(turn.profile.zone).date() for edge in (start, self.end - timedelta.resolution)
        )
        is_known = not flaws.blind_spots(turn, first, last)
        if events and not self.asks_if_free:
            lines = [f"{stretch}:"]
        elif any(one.busy for one in events):
            lines = [tr("{stretch}: you have something on.", stretch=stretch)]
        elif not is_known:
            lines = [f"{stretch}: " + tr("I can't tell.")]
        elif not self.asks_if_free:
            lines = [tr("{stretch}: nothing is planned.", stretch=stretch)]
        else:
            lines = [tr("{stretch}: you are free, as far as I know.", stretch=stretch)]
        shown = events[: paging.SIZE]
        lines += [f"📅 {titles.in_a_list(one, LONGEST) or tr('Busy')}, {_when(turn, one)}" for one in shown]
        if len(events) > len(shown):
            lines.append(tr("/week shows the rest."))
        due = [one for one in reminders.pending(turn, before=self.end) if one.next_time >= start]
        lines += [
            f"⏰ {clip(one.text, LONGEST)}, {reminders.describe_time(turn, one)}"
            for one in due[: paging.SIZE]
        ]
        busy = [one for one in events if one.busy]
        if self.asks_if_free and busy and self.end - start <= DAY and not any(one.all_day for one in busy):
            gaps = [
                f"{_clock(turn, since)}–{_clock(turn, until)}"
                for since, until in _gaps(start, self.end, busy)
            ]
            lines += [tr("Free: {times}", times=", ".join(gaps))] if gaps and is_known else []
        lines += flaws.warnings(turn, first, last)
        return Show("\n".join(lines), named=[f"matter#{one.id}" for one in shown])


def _gaps(start: datetime, end: datetime, busy: Sequence[Appointment]) -> Iterator[tuple[datetime, datetime]]:
    for starts, ends in [*((one.starts, one.ends) for one in busy), (end, end)]:
        if starts - start >= LEAST_GAP:
            yield start, starts
        start = max(start, ends)


def _when(turn: Turn, event: Appointment) -> str:
    begins = appointments.describe_time(turn, event)
    return begins if event.all_day else f"{begins}–{_clock(turn, event.ends)}"


def _stretch(turn: Turn, start: datetime, end: datetime) -> str:
    zone = turn.profile.zone
    first, last = (
        i18n.weekday_and_date(one.astimezone(zone).date(), turn.today)
        for one in (start, end - timedelta.resolution)
    )
    if first != last:
        return f"{first} – {last}"
    hours = f"{_clock(turn, start)}–{_clock(turn, end).replace('00:00', '24:00')}"
    return first if hours == "00:00–24:00" else f"{first}, {hours}"


def _clock(turn: Turn, moment: datetime) -> str:
    return f"{moment.astimezone(turn.profile.zone):%H:%M}"
