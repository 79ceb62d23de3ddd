"""Skipping, pausing, resuming and moving some times of a repeating reminder."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import islice
from typing import ClassVar

from core.actions import Action, Ask, Done, Offer, Outcomes, Question
from core.actions.waiting import Cancel, cancel_button, yes_or_no
from core.errors import InputError
from core.features.agenda import reminders
from core.features.agenda.reminder_actions import (
    MAX_TEXT,
    CancelReminder,
    MoveReminder,
    ReminderAction,
    promise,
)
from core.features.agenda.tables import Reminder
from core.language.i18n import tr
from core.language.text import clip
from core.language.times import absences, numbers, scope, wording
from core.language.times.absences import Absence
from core.language.times.series import NEVER, Gap, Series
from core.language.times.when import When
from core.profile import DAY
from core.store import Turn

MOST_OFFERED = 8
SEARCHED = 1500  # Occurrences, for one at a time of day. A day has fewer minutes.


class SeriesAction(ReminderAction):
    """An action on the times of a reminder that `absence` picks."""

    absence: Absence = Absence()

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        reminders.check_open(reminder)
        if self.absence.either:
            return self._choose_day(turn, reminder)
        series = reminder.series
        if series is None:
            return self.change_single(turn, reminder)
        return self.with_(absence=self.absence.for_rule(series.rule)).change_series(turn, reminder, series)

    @abstractmethod
    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes: ...

    @abstractmethod
    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes: ...

    def days_that_fit(self, turn: Turn, reminder: Reminder) -> list[Gap]:
        return [
            gap for gap in self.absence.gaps if picked(turn, reminder, self.absence._replace(gaps=(gap,)))
        ]

    def _choose_day(self, turn: Turn, reminder: Reminder) -> Outcomes:
        """Ask which of two days is meant, unless one is today or the reminder has only one of them."""
        gaps = self.days_that_fit(turn, reminder) or list(self.absence.gaps[:1])
        options = [
            (
                wording.gap(gap, turn.local),
                self.with_(which=f"#{reminder.id}", absence=self.absence._replace(gaps=(gap,), either=False)),
            )
            for gap in gaps
        ]
        if len(gaps) == 1 or gaps[0].start <= turn.at:
            return options[0][1].change(turn, reminder)
        return _numbered(options)


class SkipReminder(SeriesAction):
    """Leave out some times of a repeat. Without any named, it is the next."""

    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes:
        absence, times = self.absence, picked(turn, reminder, self.absence)
        if absence.weekdays and not absence.gaps:
            return _without_weekdays(turn, reminder, series, absence.weekdays)
        if not times:
            raise _not_then(turn, reminder)
        if series.rule.minutes:
            is_all_of_it = not absence.clocks
        else:  # For a part of a day, the day's one time is left out, wherever a later change puts it.
            is_all_of_it = any((gap.end or NEVER) - gap.start > DAY * 0.9 for gap in absence.gaps)
        if absence.gaps and is_all_of_it and not absence.weekdays:
            return _silence(turn, reminder, series, absence.gaps)
        for due in times:
            if due == reminder.snoozed:
                reminder.snoozed = None
            else:
                series = series.without_one(due, turn.at)
        reminders.set_series(reminder, series)
        return _confirm(turn, reminder)

    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes:
        if not picked(turn, reminder, self.absence):
            raise _not_then(turn, reminder)
        return CancelReminder().change(turn, reminder)


class PauseReminder(SeriesAction):
    """Silence a reminder for a stretch of time, or until it is resumed."""

    snoozes: bool = False  # Then a time that it puts off comes on the day on which the stretch is over.

    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes:
        if self.absence.weekdays or self.absence.ahead or (self.absence.gaps and self.absence.clocks):
            return SkipReminder(absence=self.absence).change(turn, reminder)
        gaps = self.absence.gaps or (Gap(turn.at, None),)
        end = gaps[-1].end
        if self.snoozes and end and (reminders.came_lately(turn, reminder) or reminder.next_time < end):
            again = _back_at(turn, end, series.cursor.due)
            if next(series.within(Gap(end, Gap.of_day(again.date(), again.tzinfo).end)), None) is None:
                reminder.snoozed = again.astimezone(turn.at.tzinfo)
        return _silence(turn, reminder, series, gaps)

    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes:
        """Put it off until the pause is over."""
        gap = next((gap for gap in self.absence.gaps if gap.holds(reminder.next_time)), None)
        if gap is None and self.absence.gaps:
            return promise(turn, reminder)
        if gap is None or gap.end is None:
            return MoveReminder().change(turn, reminder)  # It asks for the time.
        again = _back_at(turn, gap.end, reminder.next_time)
        return MoveReminder(when=When(days=(again.date(),)).at(again.time())).change(turn, reminder)


class ResumeReminder(SeriesAction):
    """End a repeat's pause, or have back the times that were skipped."""

    def days_that_fit(self, turn: Turn, reminder: Reminder) -> list[Gap]:
        series = reminder.series
        return [gap for gap in self.absence.gaps if series and series.resumed(gap, turn.at) != series]

    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes:
        for gap in self.absence.gaps:
            series = series.resumed(gap, turn.at)
        reminders.set_series(reminder, series if self.absence.gaps else series.resumed(None, turn.at))
        return promise(turn, reminder)

    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes:
        return promise(turn, reminder)


class MoveOccurrences(SeriesAction):
    """Move the one time of a repeat that is named, or all from a day on."""

    when: When

    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes:
        if since := self.absence.since:
            return MoveReminder(when=self.when, since=since.astimezone(series.zone).date()).change(
                turn, reminder
            )
        times = picked(turn, reminder, self.absence)
        came = reminder.sent_for if reminders.came_lately(turn, reminder) else None
        if came and not times and any(gap.holds(came) for gap in self.absence.gaps):
            times = [came]
        if not times:
            raise _not_then(turn, reminder)
        if len(times) > 1 and (series.rule.minutes or self.when.days or self.when.span):
            options = [
                (
                    wording.day_and_time(due, turn.local),
                    MoveReminder(which=f"#{reminder.id}", when=self.when, only=due),
                )
                for due in times[:MOST_OFFERED]
            ]
            return _numbered(options)
        outcome: Outcomes = []
        for due in times:
            outcome = MoveReminder(when=self.when, only=due).change(turn, reminder)
            if not isinstance(outcome, Done):
                break
        return outcome

    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes:
        return MoveReminder(when=self.when).change(turn, reminder)


class CancelOrSkip(SeriesAction, Question):
    """Cancel the times that are named. If none are, ask of a repeat whether the next is meant, or all."""

    goes_first: ClassVar[bool] = True

    def answered(self, turn: Turn, text: str) -> Action | None:
        meant, place = scope.of_answer(text), numbers.ordinal(text)
        absence = absences.read(scope.without_words(text), turn.local)
        if place in (1, 2):
            meant = "all" if place == 1 else "one"
        elif absence and absence.names_times:
            return SkipReminder(which=self.which, absence=absence)
        if meant == "one":
            return SkipReminder(which=self.which)
        if meant == "all" or yes_or_no(text):
            return CancelReminder(which=self.which)
        return Cancel() if yes_or_no(text) is False else None

    def unanswered(self, turn: Turn) -> str:
        return tr("I have not cancelled the reminder.")

    def change_series(self, turn: Turn, reminder: Reminder, series: Series) -> Outcomes:
        if since := self.absence.since:
            return _end(turn, reminder, series, since)
        if self.absence.names_times:
            return SkipReminder(absence=self.absence).change(turn, reminder)
        if reminders.ends_when_done(reminder) or reminder.next_time == NEVER:
            return CancelReminder().change(turn, reminder)
        question = tr(
            "“{text}” comes {rule}. Shall I cancel the whole series? "
            "Or say “only the next one” to leave out {time}.",
            text=_named(reminder),
            rule=wording.repeat(series.rule, turn.today),
            time=wording.day_and_time(reminder.next_time, turn.local),
        )
        buttons = [
            [(tr("The whole series"), f"/reminders cancel {reminder.id}")],
            [(tr("Only the next one"), f"/reminders skip {reminder.id}")],
            [(tr("Keep it"), cancel_button()[1])],
        ]
        return Ask(question, CancelOrSkip(which=f"#{reminder.id}"), buttons)

    def change_single(self, turn: Turn, reminder: Reminder) -> Outcomes:
        return CancelReminder().change(turn, reminder)


def picked(turn: Turn, reminder: Reminder, absence: Absence) -> list[datetime]:
    """Return the coming times that the words pick. Of a long stretch, only the first are searched."""
    series, zone = reminder.series, turn.profile.zone
    times = {at for at in (reminder.snoozed, None if series else reminder.due) if at}
    if absence.gaps:
        times = {at for at in times if any(gap.holds(at) for gap in absence.gaps)}
    if series:
        most = (
            SEARCHED
            if absence.weekdays or (absence.clocks and series.rule.minutes)
            else max(absence.ahead, absences.MOST_NAMED)
        )
        for coming in map(series.within, absence.gaps) if absence.gaps else [series.coming()]:
            times.update(occurrence.due for occurrence in islice(coming, most))
    found = [
        at
        for at in sorted(times)
        if (not absence.clocks or at.astimezone(zone).time().replace(second=0) in absence.clocks)
        and (not absence.weekdays or at.astimezone(zone).weekday() in absence.weekdays)
    ]
    return found if absence.gaps else found[: absence.ahead or 1]


def _numbered(options: Sequence[tuple[str, Action]]) -> Offer:
    lines = [f"{number}. {label}" for number, (label, _) in enumerate(options, start=1)]
    return Offer("\n".join([tr("Which one do you mean?"), *lines]), options)


def _silence(turn: Turn, reminder: Reminder, series: Series, gaps: tuple[Gap, ...]) -> Done:
    if reminder.snoozed and any(gap.holds(reminder.snoozed) for gap in gaps):
        reminder.snoozed = None
    reminders.set_series(reminder, series.without(gaps, turn.at))
    return _confirm(turn, reminder)


def _without_weekdays(turn: Turn, reminder: Reminder, series: Series, weekdays: tuple[int, ...]) -> Outcomes:
    """Take those days out of a weekly rule. Of another, ask what is meant."""
    kept = tuple(day for day in series.rule.weekdays if day not in weekdays)
    if not kept or series.rule.frequency != "week":
        return CancelOrSkip().change(turn, reminder)
    changed = replace(series, rule=series.rule.model_copy(update={"weekdays": kept}))
    reminders.set_series(reminder, replace(changed, cursor=changed.realigned()))
    return promise(turn, reminder)


def _end(turn: Turn, reminder: Reminder, series: Series, since: datetime) -> Done:
    """Give the rule an end, so that nothing comes from then on."""
    if next(series.within(Gap(turn.at - DAY, since)), None) is None:
        return CancelReminder().change(turn, reminder)
    until = (since - timedelta.resolution).astimezone(series.zone).replace(tzinfo=None)
    rule = series.rule.model_copy(update={"until": min(until, series.rule.until or until), "times": None})
    return _silence(turn, reminder, replace(series, rule=rule), (Gap(since, None),))


def _back_at(turn: Turn, end: datetime, usual: datetime) -> datetime:
    """Return when something comes after a pause: at its usual time of day if the pause ends with a day."""
    local = end.astimezone(turn.profile.zone)
    if local.time() != time():
        return local
    return datetime.combine(local.date(), usual.astimezone(local.tzinfo).time(), local.tzinfo)


def _confirm(turn: Turn, reminder: Reminder) -> Done:
    if reminder.next_time < NEVER:
        return promise(turn, reminder)
    summary = tr("Paused: {text}", text=clip(reminder.text, MAX_TEXT))
    hint = tr("/reminders resume {id} has it come again.", id=reminder.id)
    return Done("\n".join([summary, *reminders.describe_exceptions(turn, reminder), hint]), summary=summary)


def _named(reminder: Reminder) -> str:
    """Name it in a question or an error. These cannot be marked as holding outside text."""
    return f"#{reminder.id}" if reminder.outside else clip(reminder.text, MAX_TEXT)


def _not_then(turn: Turn, reminder: Reminder) -> InputError:
    text, when = _named(reminder), reminders.describe_time(turn, reminder)
    return InputError(
        tr("“{text}” is not due then, so nothing has changed. It stands: {when}", text=text, when=when)
    )
