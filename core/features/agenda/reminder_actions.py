"""Setting, moving, rewording, snoozing, ending and listing reminders."""

from abc import abstractmethod
from datetime import timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from core.actions import Ack, Action, Ask, Done, Finished, Offer, Outcomes, Question, Show, changes, paging
from core.actions.waiting import cancel_button
from core.errors import InputError, check_length
from core.features.agenda import matching, reminders, scheduling
from core.features.agenda.scheduling import Doubt
from core.features.agenda.tables import Reminder
from core.i18n import tr, tr_count
from core.store import Turn
from core.store.tables import in_rows
from core.text import clip, flatten
from core.times import finding, wording
from core.times.when import When

MAX_TEXT = 500  # Characters
MAX_QUOTED = 4096  # Characters: Telegram's longest message.
UNPAGED = 100  # Programs that read /reminders count on getting this many in one answer.
MOST_OPTIONS = 4

_SAID = TypeAdapter(When)


class SetReminder(Action):
    text: str = ""
    when: When = When()
    quoted: str = ""  # The message that it is about.

    def run(self, turn: Turn) -> Outcomes:
        check_length(self.text, MAX_TEXT)
        check_length(self.quoted, MAX_QUOTED)
        scheduling.check_room(turn)
        text = ": ".join(filter(None, [self.text, self.quoted.strip()]))
        reminder = Reminder(user_id=turn.user.id, text=text or tr("Reminder"))
        turn.db.add(reminder)
        turn.db.flush()
        said = scheduling.with_event(turn, self.when, self.text)
        usual = scheduling.with_usual_time(said, any_day=bool(self.quoted))
        usual_has_passed = self.quoted and isinstance(scheduling.resolve(turn, usual), Doubt)
        return _schedule(turn, reminder, said if usual_has_passed else usual)


class ReminderAction(Action):
    which: str = ""  # Its id, as in "#7", or words from it. Without any, the one that came last.

    def run(self, turn: Turn) -> Outcomes:
        found = self._found(turn)
        if not found:
            raise InputError(tr("There is no such reminder. /reminders lists them."))
        if len(found) == 1:
            return self.change(turn, found[0])
        options = [(f"#{one.id} {clip(one.text, 40)}", self.with_(which=f"#{one.id}")) for one in found]
        return Offer("\n".join([tr("Which one do you mean?"), *(_line(turn, one) for one in found)]), options)

    @abstractmethod
    def change(self, turn: Turn, reminder: Reminder) -> Outcomes: ...

    def _found(self, turn: Turn) -> list[Reminder]:
        if self.which.startswith("#"):
            return list(filter(None, [turn.owned(Reminder, self.which)]))
        if self.which:
            ids = matching.find(reminders.open_texts(turn), self.which)
            return list(reminders.with_ids(turn, ids[: 2 * MOST_OPTIONS]))
        return list(filter(None, [reminders.last_sent(turn)]))


class MoveReminder(ReminderAction, Question):
    """It also gives a new reminder the time that was asked for."""

    goes_first: ClassVar[bool] = True

    when: When | None = None
    is_answer: bool = False  # Then `when` adds to what was said before, or overrules it.

    def answered(self, turn: Turn, text: str) -> Action | None:
        said = finding.read(text, turn.local)
        return None if said is None else self.with_(when=said, is_answer=True)

    def unanswered(self, turn: Turn) -> str:
        if any(one.is_open for one in self._found(turn)):
            return tr("I heard no time in that, so the reminder stays as it was.")
        return tr("I heard no time in that, so I have not set the reminder.")

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        said = self.when or When()
        earlier = _SAID.validate_json(reminder.said) if reminder.said and self.is_answer else When()
        if not earlier.given and (reminder.is_open or reminder.sent_at):
            return _schedule(turn, reminder, scheduling.moved(turn, reminder, said))
        if said.given and not said.span:
            said = earlier._replace(**said.given)
        return _schedule(turn, reminder, scheduling.with_usual_time(said, any_day=False))


class RewordReminder(ReminderAction):
    text: str

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        if not reminder.is_open:
            raise InputError(tr("That reminder is over. /reminders lists those that are still to come."))
        check_length(self.text, MAX_TEXT)
        reminder.text = flatten(self.text)
        return _promise(turn, reminder)


class CancelReminder(ReminderAction):
    done: bool = False  # The user has done the thing already.

    def change(self, turn: Turn, reminder: Reminder) -> Outcomes:
        reminder.due = reminder.snoozed = reminder.said = None
        if self.done:
            reminders.close(turn, reminder)
        finished = Finished(reminder.text, "reminder") if self.done else None
        return Done(tr("Cancelled the reminder: {text}", text=reminder.text), finished=finished)


class CancelAllReminders(Action):
    def run(self, turn: Turn) -> Outcomes:
        waiting = reminders.open_texts(turn)
        if not waiting:
            return ShowReminders().run(turn)
        lines = [tr("Cancelled the reminder: {text}", text=clip(one, MAX_TEXT)) for one in waiting.values()]
        changes.update_many(turn, Reminder, list(waiting), due=None, snoozed=None)
        count = tr_count("Cancelled {n} reminder.", "Cancelled {n} reminders.", len(waiting))
        return Done("\n".join(lines) if len(waiting) <= paging.SIZE else count, summary=count)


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
        reminder.snoozed, reminder.done_at = turn.at + self.length, None
        rule = reminder.rule
        if rule and rule.until_done and reminder.due and reminder.due < reminder.snoozed:
            reminder.due = reminder.snoozed  # Or it would return before the snooze is over.
        text = tr("Snoozed until {time}: {text}", time=turn.clock(reminder.snoozed), text=reminder.text)
        return Done(text, on_tap=Ack(buttons=[]))


class ShowReminders(Action):
    page: int = 1
    only: list[int] | None = None  # Their ids.

    def run(self, turn: Turn) -> Outcomes:
        waiting = [one for one in reminders.pending(turn) if self.only is None or one.id in self.only]
        if not waiting:
            return Show(
                tr("You have no reminders. To set one, write: remind me tomorrow at 9 to call the bank.")
            )
        page = paging.Page.of(waiting, self.page, UNPAGED if len(waiting) <= UNPAGED else paging.SIZE)
        hint = tr(
            "To cancel one, tap it or send /reminders cancel {id}. To change it: "
            "/reminders move {id} tomorrow at 9, or /reminders rename {id} NEW TEXT.",
            id=page.items[0].id,
        )
        lines = [*(_line(turn, one) for one in page.items), *page.footer("/reminders"), "", hint]
        buttons = [(f"✖ #{one.id} {clip(one.text, 14)}", f"/reminders cancel {one.id}") for one in page.items]
        rows = [*in_rows(buttons[: paging.SIZE], 2), *page.buttons("/reminders")]
        return Show("\n".join(lines), rows, named=[f"reminder#{one.id}" for one in page.items])


def _schedule(turn: Turn, reminder: Reminder, said: When) -> Done | Ask:
    option = scheduling.resolve(turn, said)
    if isinstance(option, Doubt):
        return _ask(turn, reminder, option)
    rule = reminder.rule
    if rule and reminder.due and option.repeat is None:
        # One time of a series moves, and the series goes on as it was.
        later = max(reminder.due, option.first.due).astimezone(turn.profile.zone)
        reminders.set_next(reminder, rule.after(later, option.first.due))
        reminder.snoozed, reminder.said = option.first.due, None
    else:
        scheduling.apply(turn, reminder, option)
    if said.zone and not option.repeat:
        there = option.first.due.astimezone(ZoneInfo(said.zone))
        return _promise(turn, reminder, tr("That is {when}.", when=wording.in_zone(there.time(), said.zone)))
    return _promise(turn, reminder)


def _promise(turn: Turn, reminder: Reminder, *notes: str) -> Done:
    turn.db.flush()
    turn.db.refresh(reminder)  # The promise is made from what is stored.
    when, text = reminders.describe_time(turn, reminder), clip(reminder.text, MAX_TEXT)
    promise = tr("I'll remind you {when}: {text}", when=when, text=text)
    return Done("\n".join([promise, *reminders.describe_event(turn, reminder), *notes]), summary=promise)


def _ask(turn: Turn, reminder: Reminder, doubt: Doubt) -> Ask:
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
    return Ask(doubt.question, MoveReminder(which=f"#{reminder.id}"), [*rows, [cancel_button()]])


def _line(turn: Turn, reminder: Reminder) -> str:
    return f"#{reminder.id} {reminders.describe_time(turn, reminder)}: {clip(reminder.text, MAX_TEXT)}"
