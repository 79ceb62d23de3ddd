"""Setting, listing, snoozing and ending reminders."""

from datetime import datetime, time, timedelta

from pydantic import TypeAdapter
from sqlmodel import col, select

from bot.commands.base import Ack, Input, ask, split
from bot.phrases import requests
from core import i18n, matters, reminders
from core.errors import InputError, check_length
from core.i18n import tr
from core.profile import DAY
from core.store import Turn
from core.store.tables import Reminder, in_rows
from core.times.durations import duration
from core.times.when import When

MAX_TEXT = 500  # Characters
MAX_PENDING = 100
BUTTONS = 20
USUAL_TIMES = time(9), time(13), time(18)
_SAID = TypeAdapter(When)


def remind(turn: Turn, event: Input, argument: str) -> None:
    request = requests.read(f"remind me {argument.removeprefix('me ')}", turn.local) if argument else None
    if request is None:
        raise InputError(tr("Say when and what, as in: remind me tomorrow at 9 to call the bank."))
    create(turn, request)


def create(turn: Turn, request: requests.Request) -> None:
    check_length(request.text, MAX_TEXT)
    if len(reminders.pending(turn)) >= MAX_PENDING:
        raise InputError(
            tr("You have {n} reminders, the most I keep. /reminders cancels some.", n=MAX_PENDING)
        )
    reminder = Reminder(user_id=turn.user.id, text=request.text or tr("Reminder"))
    turn.db.add(reminder)
    turn.db.flush()
    _schedule(turn, reminder, request.when)


def when(turn: Turn, event: Input, argument: str) -> None:
    """The answer to our question adds to what was said before, or overrules it."""
    reminder, words = _named(turn, argument)
    answer = requests.answer(words, turn.local)
    if answer is None:
        raise InputError(tr("Give a time, such as: tomorrow at 9."))
    earlier = _SAID.validate_json(reminder.said) if reminder.said else When()
    anew = answer.span or not answer.given
    _schedule(turn, reminder, answer if anew else earlier._replace(**answer.given))


def show(turn: Turn, event: Input, argument: str) -> None:
    verb, which = split(argument)
    if verb in ("cancel", "delete", "отмени", "отменить"):
        every = which.casefold() in ("all", "все")
        for reminder in reminders.pending(turn) if every else [_named(turn, f"#{which.lstrip('#')}")[0]]:
            cancel(turn, reminder)
        if turn.outgoing:
            return
    waiting = reminders.pending(turn)
    if not waiting:
        turn.say(tr("You have no reminders. To set one, write: remind me tomorrow at 9 to call the bank."))
        return
    lines = [f"#{one.id} {_describe(turn, one)}: {one.text}" for one in waiting]
    buttons = [(f"✖ #{one.id} {one.text[:12]}", f"/reminders cancel {one.id}") for one in waiting[:BUTTONS]]
    hint = tr("To cancel one, tap it or send /reminders cancel {id}.", id=waiting[0].id)
    turn.say("\n".join([*lines, "", hint]), in_rows(buttons, 2))


def cancel(turn: Turn, reminder: Reminder) -> None:
    reminder.due = reminder.snoozed = None
    turn.say(tr("Cancelled the reminder: {text}", text=reminder.text))


def done(turn: Turn, event: Input, argument: str) -> Ack:
    reminder, _ = _named(turn, argument)
    reminder.snoozed = None
    if reminder.repeat is None:
        reminder.due = None
        matters.finish_task(turn, matters.REMINDER, reminder.text)
    return Ack(tr("Done: {text}", text=reminder.text), [])


def snooze(turn: Turn, event: Input, argument: str) -> Ack:
    reminder, words = _named(turn, argument)
    length = duration(words.removeprefix("for ")) if words else timedelta(minutes=10)
    if length is None:
        raise InputError(tr("Say how long, as in /snooze 30m."))
    reminder.snoozed = turn.at + length
    turn.say(tr("Snoozed until {time}: {text}", time=turn.clock(reminder.snoozed), text=reminder.text))
    return Ack("", [])


def _schedule(turn: Turn, reminder: Reminder, said: When) -> None:
    moments = said.moments(turn.local)
    if len(moments) != 1 or moments[0] <= turn.at:
        _question(turn, reminder, said, moments)
        return
    reminder.due, reminder.said = moments[0], None
    if said.repeat:
        clock = next(iter(said.times(turn.local)), time())
        reminder.repeat = said.repeat.model_copy(update={"clock": clock}).model_dump_json()
    if (turn.user.awaiting or "").startswith("/when"):
        turn.user.awaiting = None
    turn.db.flush()
    turn.db.refresh(reminder)  # The promise is made from what is stored.
    text = tr("I'll remind you {when}: {text}", when=_describe(turn, reminder), text=reminder.text)
    turn.say(text, [[(tr("Cancel"), f"/reminders cancel {reminder.id}")]])


def _question(turn: Turn, reminder: Reminder, said: When, moments: list[datetime]) -> None:
    zone, options = turn.profile.zone, [moment for moment in moments if moment > turn.at]
    if len(options) < len(moments):
        question = tr("{time} has passed. When should I remind you?", time=turn.clock(moments[0]))
        again = datetime.combine(turn.local.date() + DAY, moments[0].astimezone(zone).time(), zone)
        options, said = [*options, again], said._replace(days=None)
    elif moments:
        question = tr(
            "Do you mean {times}?", times=tr(" or ").join(_day_and_time(turn, one) for one in moments)
        )
    elif (said.days or said.repeat) and not (said.span or said.clock):
        question = tr("At what time?")
        options = [
            one for clock in USUAL_TIMES for one in said.at(clock).moments(turn.local) if one > turn.at
        ]
    else:
        question, said = tr("When should I remind you? For example: tomorrow at 9, or in 2 hours."), When()
    reminder.said = _SAID.dump_json(said).decode()
    rows = [
        [(_day_and_time(turn, one), f"/when #{reminder.id} {_unmistakable(one.astimezone(zone))}")]
        for one in options[:4]
    ]
    ask(turn, question, [*rows, [(tr("Cancel"), "/cancel")]], then=f"/when #{reminder.id}")


def _unmistakable(local: datetime) -> str:
    return f"{local:%Y-%m-%d %I:%M}{'am' if local.hour < 12 else 'pm'}"


def _describe(turn: Turn, reminder: Reminder) -> str:
    coming, rule = _day_and_time(turn, reminders.next_time(reminder)), reminders.repeat(reminder)
    return tr("{rule}, next {time}", rule=rule, time=coming) if rule else coming


def _day_and_time(turn: Turn, moment: datetime) -> str:
    local = moment.astimezone(turn.profile.zone)
    day = i18n.weekday_and_date(local.date(), turn.today)
    near = {0: tr("today"), 1: tr("tomorrow")}.get((local.date() - turn.local.date()).days)
    return tr("{day} at {time}", day=f"{near} ({day})" if near else day, time=f"{local:%H:%M}")


def _named(turn: Turn, argument: str) -> tuple[Reminder, str]:
    """The one that the argument names first, as in "#7", or else the last one sent; and the rest."""
    first, rest = split(argument)
    mine = select(Reminder).where(Reminder.user_id == turn.user.id)
    if first.startswith("#"):
        query = mine.where(
            Reminder.id == (int(first[1:]) if first[1:].isdecimal() and len(first) < 12 else 0)
        )
    else:
        query, rest = (
            mine.where(col(Reminder.sent_at).is_not(None)).order_by(col(Reminder.sent_at).desc()),
            argument,
        )
    if reminder := turn.db.exec(query).first():
        return reminder, rest
    raise InputError(tr("There is no such reminder. /reminders lists them."))
