"""/list, /today, /week, /reminders, /done and /snooze."""

import re
from datetime import datetime

from core.actions import Action, paging
from core.errors import InputError
from core.features.agenda import days, details, lists
from core.features.agenda.adding import AddTasks
from core.features.agenda.cancelling import CancelAllReminders, Delete
from core.features.agenda.changes import Edit, SetDueDay
from core.features.agenda.days import ShowDays
from core.features.agenda.finishing import TickOff
from core.features.agenda.list_actions import ClearList, ShowList
from core.features.agenda.reminder_actions import CancelReminder, FinishReminder, MoveReminder, SnoozeReminder
from core.features.agenda.reminder_list import ShowReminders
from core.features.agenda.repeats import ChangeRepeat
from core.features.agenda.series_actions import CancelOrSkip, MoveOccurrences
from core.features.base import Command, CommandLine
from core.language.i18n import mark, tr
from core.language.text import first_word, leading_id, masked, split, unquoted
from core.language.times import absences, finding
from core.language.times.durations import duration
from core.language.times.when import When
from core.profile import DAY

_LIST = re.compile(
    r"(?P<name>.*?)(?:^|\s)(?P<verb>add|clear$|done|remove|rename|move|due|length)(?:\s+(?P<rest>.*))?",
    re.IGNORECASE | re.DOTALL,
)
_NONE = ("none", "no", "never", "keine", "nein", "nie", "нет")


def _list(line: CommandLine) -> Action:
    match = _LIST.fullmatch(masked(line.argument))
    if match is None:
        name, page = paging.split(line.argument)
        return ShowList(name=name, page=page)
    name, rest = (line.argument[slice(*match.span(group))] for group in ("name", "rest"))
    name, verb = name.strip(), match["verb"].casefold()
    if name.startswith("#") and verb == "done":
        return TickOff(which=[f"task{name}"])
    name = lists.name_of(name)
    if verb == "clear":
        return ClearList(name=name)
    if verb == "add":
        items = list(filter(str.strip, (rest or line.message.quoted or "").splitlines())) or [""]
        tasks = [details.read(item, line.now, any_day=name == lists.TODO) for item in items]
        if not rest:  # The items are those of the message that it replies to.
            tasks = [task.model_copy(update={"outside": True}) for task in tasks]
        return AddTasks(list_name=name, tasks=tasks)
    return _change_item(verb, name, rest, line.now)


def _change_item(verb: str, name: str, rest: str, now: datetime) -> Action:
    which, value = _item_and_value(rest)
    match verb:
        case "done" if rest:
            return TickOff(which=[rest], name=name)
        case "remove" if rest:
            return Delete(which=[rest], name=name)
        case "rename" if value:
            return Edit(which=[which], name=name, what=value)
        case "move" if value:
            return Edit(which=[which], name=name, to_list=value)
        case "due" if value.casefold() in _NONE:
            return SetDueDay(which=[which], name=name, due=None)
        case "due" if due := details.due_of(finding.read(value, now) or When(), now):
            return SetDueDay(which=[which], name=name, due=due[0], due_time=due[1])
        case "length" if value.casefold() in _NONE or details.minutes_in(value):
            return Edit(which=[which], name=name, length=value if details.minutes_in(value) else "none")
    raise InputError(
        tr(
            "Name the item by a word or two, as in:\n/list todo done tax\n/list todo remove tax\n"
            "/list todo rename tax: file the tax return\n/list todo move tax: work\n"
            "/list todo due tax: Friday\n/list todo length tax: 2h"
        )
    )


def _item_and_value(text: str) -> tuple[str, str]:
    """They are parted by a colon, or else by "to"."""
    parts = split(r":\s+", text, 1)
    parts = parts if len(parts) == 2 else split(r"\s+to\s+", text, 1)
    if len(parts) == 2 and parts[0].strip():
        return unquoted(parts[0].strip()), unquoted(parts[1].strip())
    return text, ""


def _today(line: CommandLine) -> ShowDays:
    text, page = paging.split(line.argument)
    start, end = days.span_of(text, line.now)
    return ShowDays(first=start.date(), days=7 if end - start > 2 * DAY else 1, page=page)


def _reminders(line: CommandLine) -> Action:
    verb, rest = first_word(line.argument)
    number, value = first_word(rest)
    which = f"#{number.strip('#:')}"
    if verb in ("cancel", "delete", "lösche", "löschen", "отмени", "отменить"):
        if absence := absences.read(value, line.now):
            return CancelOrSkip(which=which, absence=absence)
        return (
            CancelAllReminders() if rest.casefold() in ("all", "alle", "все") else CancelReminder(which=which)
        )
    if verb == "move":
        return _move(which, value, line.now)
    if verb in ("skip", "pause", "resume"):
        return ChangeRepeat.model_validate({"which": f"reminder{which}", "how": verb, "during": value})
    if verb in ("rename", "reword"):
        if not value:
            raise InputError(tr("Give its number and the new text, as in /reminders rename 3 call the bank."))
        return Edit(which=[f"reminder{which}"], what=value.removeprefix("to "))
    return ShowReminders(page=paging.split(line.argument)[1])


def _move(which: str, text: str, now: datetime) -> Action:
    """Read "11:00", "Friday to 8:00" for one time of a repeat, or "from Monday to 8:00" for all from then."""
    old, parted, new = text.partition(" to ")
    absence = absences.read(old, now) if parted else None
    if absence and (absence.gaps or absence.ahead):
        return MoveOccurrences(which=which, absence=absence, when=_time(new, now))
    return MoveReminder(which=which, when=_time(text.removeprefix("to "), now))


def _when(line: CommandLine) -> Action:
    number, text = leading_id(line.argument)
    return MoveReminder(which=number or "", when=_time(text, line.now), is_answer=True)


def _done(line: CommandLine) -> Action:
    number, _ = leading_id(line.argument)
    return FinishReminder(which=number or "")


def _snooze(line: CommandLine) -> Action:
    number, text = leading_id(line.argument)
    if not text:
        return SnoozeReminder(which=number or "")
    if length := duration(re.sub("^(for|für) ", "", text)):
        return SnoozeReminder(which=number or "", length=length)
    raise InputError(tr("Say how long, as in /snooze 30m."))


def _time(text: str, now: datetime) -> When:
    said = finding.read(text, now)
    if said is None:
        raise InputError(tr("Give a time, such as: tomorrow at 9."))
    return said


COMMANDS = (
    Command("today", _today, mark("Today's events, reminders and tasks")),
    Command("tomorrow", lambda line: ShowDays(first=line.now.date() + DAY)),
    Command("week", lambda line: _today(line).with_(days=7), mark("The week ahead")),
    Command("list", _list, mark("Your to-do, shopping and other lists")),
    Command("reminders", _reminders, mark("See, move or cancel your reminders")),
    Command("when", _when),
    Command("done", _done),
    Command("snooze", _snooze),
)
