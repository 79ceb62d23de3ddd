"""The exact steps that set, move, snooze and end a reminder."""

from abc import abstractmethod
from datetime import date, datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from core.actions import Ack, Action, Ask, Done, Finished, Outcomes, Question
from core.actions.waiting import cancel_button
from core.errors import InputError
from core.events import MAX_INPUT
from core.features.agenda import reminders, scheduling, ties
from core.features.agenda.referents import marked
from core.features.agenda.scheduling import Doubt
from core.features.agenda.tables import Appointment, Reminder
from core.language.i18n import tr
from core.language.text import check_length, clip
from core.language.times import finding, wording
from core.language.times.series import NEVER, Gap, Series
from core.language.times.when import When
from core.profile import DAY
from core.store import Turn

MAX_TEXT = 500  # Characters
MOST_OPTIONS = 4

_SAID = TypeAdapter(When)


class SetReminder(Action):
    text: str = ""
    when: When = When()
    quoted: str = ""  # The message that it is about.
    event: int | None = None  # The one that it is to come ahead of, if the text does not name it.

    def run(self, turn: Turn) -> Outcomes:
        check_length(self.text, MAX_TEXT)
        check_length(self.quoted, MAX_INPUT)
        scheduling.check_room(turn)
        text = ": ".join(filter(None, [self.text, self.quoted.strip()]))
        reminder = Reminder(user_id=turn.user.id, text=text or tr("Reminder"), outside=bool(self.quoted))
        turn.db.add(reminder)
        turn.db.flush()
        event = turn.owned(Appointment, str(self.event)) or ties.event_named(turn, self.when, self.text)
        if tied := _tie(turn, reminder, self.when, event):
            return tied
        said = self.when
        usual = scheduling.with_usual_time(said, any_day=bool(self.quoted))
        usual_has_passed = self.quoted and isinstance(scheduling.resolve(turn, usual), Doubt)
        return _schedule(turn, reminder, said if usual_has_passed else usual)


class ReminderAction(Action):
    which: str = ""  # Its id, as in "#7". Without one, the reminder that came last.

    def run(self, turn: Turn) -> Outcomes:
        if reminder := self._found(turn):
            return marked(self.change(turn, reminder), reminder)
        raise InputError(tr("There is no such reminder. /reminders lists them."))

    @abstractmethod
    def change(self, turn: Turn, reminder: Reminder) -> Outcomes: ...

    def _found(self, turn: Turn) -> Reminder | None:
        return turn.owned(Reminder, self.which) if self.which else reminders.last_sent(turn)


class MoveReminder(ReminderAction, Question):
    """Give a reminder a new time, or a new reminder the time that was asked for.

    Of a repeat, a day moves the next occurrence, and a time of day or a rule moves them all.
    """

    goes_first: ClassVar[bool] = True

    when: When | None = None
    is_answer: bool = False  # Then `when` adds to what was said before, or overrules it.
    only: datetime | None = None  # The one occurrence to move. A past one is that which came last.
    since: date | None = None  # All occurrences from this day on change.

    def answered(self, turn: Turn, text: str) -> Action | None:
        """Words about time that name no moment get the question again. They are no other request."""
        if not finding.is_about_time(text, turn.local):
            return None
        return self.with_(when=finding.read(text, turn.local) or When(), is_answer=True)

    def unanswered(self, turn: Turn) -> str:
        if (reminder := self._found(turn)) and reminder.is_open:
            return tr("I heard no time in that, so the reminder stays as it was.")
        return tr("I heard no time in that, so I have not set the reminder.")

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        said = self.when or When()
        earlier = _SAID.validate_json(reminder.said) if reminder.said and self.is_answer else When()
        if earlier.given and said.given and not said.span:
            said = earlier._replace(**said.given)
        if series := reminder.series:
            return self._move_repeat(turn, reminder, series, said)
        if earlier.given or not (reminder.is_open or reminder.sent_at):
            return _schedule(turn, reminder, scheduling.with_usual_time(said, any_day=False))
        return _move_single(turn, reminder, said)

    def _move_repeat(self, turn: Turn, reminder: Reminder, series: Series, said: When) -> Done | Ask:
        only = self.only
        if not (only or self.since or said.repeat or said.ending) and (
            said.days or said.span or series.rule.minutes
        ):
            only = reminder.next_time if reminder.next_time < NEVER else series.cursor.due
        if only is None:
            return self._move_all(turn, reminder, series, said)
        option = scheduling.resolve(turn, scheduling.moved(said, only.astimezone(turn.profile.zone)))
        if isinstance(option, Doubt):
            return _ask(turn, reminder, option, self.with_(only=only))
        reminder.said = None
        if only == reminder.snoozed or (only <= turn.at and only != reminder.next_time):
            reminder.snoozed = option.first.due
        else:
            reminders.set_series(reminder, series.with_move(only, option.first.due, turn.at))
        return promise(turn, reminder)

    def _move_all(self, turn: Turn, reminder: Reminder, series: Series, said: When) -> Done | Ask:
        since, new = self.since, said.repeat
        came_today = reminder.sent_at and reminder.sent_at >= turn.midnight
        if came_today and new and new.weekdays and new.interval == 1 and not (new.minutes or said.days):
            since = since or turn.today + DAY
        option = scheduling.resolve(turn, scheduling.changed_rule(series, said, since))
        if isinstance(option, Doubt):
            return _ask(turn, reminder, option, self)
        if option.repeat is None:
            return _schedule(turn, reminder, said)
        reminder.said = None
        reminders.set_series(reminder, series.with_rule(option.repeat, option.first, since, turn.at))
        return promise(turn, reminder)


class CancelReminder(ReminderAction):
    done: bool = False  # The user has done the thing already.

    def change(self, turn: Turn, reminder: Reminder) -> Done:
        reminders.cancel(reminder)
        if self.done:
            reminders.close(turn, reminder)
        finished = Finished(reminder.text, "reminder") if self.done else None
        return Done(
            tr("Cancelled the reminder: {text}", text=clip(reminder.text, MAX_TEXT)),
            finished=finished,
            outside=reminder.outside,
        )


class FinishReminder(ReminderAction):
    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        text = tr("Done: {text}", text=clip(reminder.text, MAX_TEXT))
        on_tap = Ack(text, [], reminders.keyboard(reminder))
        if not reminders.ends_when_done(reminder):
            reminder.snoozed = None
            return Done(text, on_tap=on_tap)
        if reminder.done_at is None:
            reminders.close(turn, reminder)
        return Done(text, finished=Finished(reminder.text, "reminder"), on_tap=on_tap)


class SnoozeReminder(ReminderAction):
    length: timedelta = timedelta(minutes=10)

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        if not reminder.is_open:
            scheduling.check_room(turn)
        until, series = turn.at + self.length, reminder.series
        reminder.snoozed, reminder.done_at = until, None
        if reminder.due and reminder.due < until and reminders.ends_when_done(reminder):
            reminder.due = until  # Or it would come before the snooze is over.
        elif series and (self.length > DAY or not reminders.came_lately(turn, reminder)):
            reminders.set_series(reminder, series.without([Gap(turn.at, until)], turn.at))
        text = tr("Snoozed until {time}: {text}", time=turn.clock(until), text=clip(reminder.text, MAX_TEXT))
        return Done(text, on_tap=Ack(buttons=[]))


def promise(turn: Turn, reminder: Reminder, *notes: str) -> Done:
    """Confirm when it comes, from what is stored."""
    turn.db.flush()
    turn.db.refresh(reminder)
    when, text = reminders.describe_time(turn, reminder), clip(reminder.text, MAX_TEXT)
    summary = tr("I'll remind you {when}: {text}", when=when, text=text)
    details = [*reminders.describe_exceptions(turn, reminder), *reminders.describe_event(turn, reminder)]
    return Done("\n".join([summary, *details, *notes]), summary=summary, outside=reminder.outside)


def _schedule(turn: Turn, reminder: Reminder, said: When) -> Done | Ask:
    option = scheduling.resolve(turn, said)
    if isinstance(option, Doubt):
        return _ask(turn, reminder, option, MoveReminder())
    scheduling.apply(turn, reminder, option)
    if said.zone and not option.repeat:
        there = option.first.due.astimezone(ZoneInfo(said.zone))
        return promise(turn, reminder, tr("That is {when}.", when=wording.in_zone(there.time(), said.zone)))
    return promise(turn, reminder)


def _move_single(turn: Turn, reminder: Reminder, said: When) -> Done | Ask:
    zone = turn.profile.zone
    old = (reminder.next_time if reminder.is_open else turn.at).astimezone(zone)
    if said.lead and not (said.days or said.span or said.repeat):
        if tied := _tie(turn, reminder, said, ties.event_of(turn, reminder)):
            return tied
        old = (reminder.event_at or old).astimezone(zone)
    elif said.clock and not reminder.is_open:  # The old time says nothing of the half of the day.
        return _schedule(
            turn, reminder, said if said.days or said.repeat else said._replace(days=(turn.today,))
        )
    return _schedule(turn, reminder, scheduling.moved(said, old))


def _tie(turn: Turn, reminder: Reminder, said: When, event: Appointment | None) -> Done | Ask | None:
    """Set it ahead of the event, and have it follow that. None if there is no event."""
    if event is None:
        return None
    outcome = _schedule(turn, reminder, ties.ahead_of(turn, event, said))
    if isinstance(outcome, Ask):
        return outcome
    ties.tie(reminder, event, said)
    return promise(turn, reminder)


def _ask(turn: Turn, reminder: Reminder, doubt: Doubt, move: MoveReminder) -> Ask:
    reminder.said = _SAID.dump_json(doubt.known).decode()
    rows = [
        [
            (
                wording.day_and_time(one.first.due, turn.local),
                f"/when #{reminder.id} {scheduling.unmistakable(one)}",
            )
        ]
        for one in doubt.options[:MOST_OPTIONS]
    ]
    waiting = move.with_(which=f"#{reminder.id}", when=None, is_answer=False)
    rows = [] if move.only or move.since else rows  # A button cannot say which occurrences are meant.
    return Ask(doubt.question, waiting, [*rows, [cancel_button()]])
