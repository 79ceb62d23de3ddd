"""What chat and /memory see of the agenda."""

from collections.abc import Mapping
from datetime import date
from itertools import islice

from core.features.agenda import appointments, days, flaws, lists, reminders
from core.features.agenda.tables import Appointment
from core.language import words
from core.language.i18n import tr
from core.language.text import clip
from core.language.times import finding
from core.status.readings import one_line
from core.store import Turn

OF_EACH = 3  # Appointments, reminders and tasks that share a word with the message.
LINES_OF_A_DAY = 12
ITEMS_OF_A_LIST = 20
LONGEST = 150  # Characters of a reminder's text.


def bearing_on(turn: Turn, text: str) -> list[str]:
    """Only what the message names: a thing, a list or a day. A model brings up whatever it is shown."""
    wanted = words.distinctive(text)
    lines = []
    for number in _sharing_a_word(appointments.coming_subjects(turn), wanted):
        plan = turn.db.get_one(Appointment, number)
        lines.append(f"On the user's agenda: “{plan.subject}”, {appointments.describe_time(turn, plan)}")
    for reminder in reminders.with_ids(turn, _sharing_a_word(reminders.open_texts(turn), wanted)):
        when = reminders.describe_time(turn, reminder)
        lines.append(f"The user has a reminder {when}: “{clip(reminder.text, LONGEST)}”")
    for task in lists.with_ids(turn, _sharing_a_word(lists.open_texts(turn), wanted)):
        if task.list_name == lists.FORWARDS:
            lines.append(f"Someone else, not the user, wrote: “{one_line(task.text, lists.MAX_TEXT)}”")
        else:
            lines.append(f"On the user's {task.list_name} list: “{lists.describe(turn, task)}”")
    for name in lists.sizes(turn):
        if name != lists.FORWARDS and words.names(text, lists.shown(name)):
            items = islice(lists.open_texts(turn, name).values(), ITEMS_OF_A_LIST)
            lines.append(f"The user's {name} list: “{', '.join(items)}”")
    for day in _day_named(turn, text):
        heading, *entries = (
            "\n".join(islice(days.lines_for(turn, day, 1), LINES_OF_A_DAY)).strip().split("\n")
        )
        lines.append(f"The user's agenda for {heading}: “{'; '.join(entries)}”")
        if flaws.blind_spots(turn, day, day):
            lines.append("The user's calendar cannot be read now, so that day may have more events.")
    return lines


def caveats(turn: Turn, question: str) -> list[str]:
    """Give the warnings for a model's answer about a day that a failing calendar leaves in doubt."""
    return [
        f"⚠️ {reason}" for day in _day_named(turn, question) for reason in flaws.blind_spots(turn, day, day)
    ]


def summary(turn: Turn) -> str:
    plans = [f"{one.subject} ({turn.clock(one.starts)})" for one in appointments.unfinished(turn)[:10]]
    plans += [lists.describe(turn, task) for task in lists.due_soonest(turn, 10)]
    return tr("Your plans that I know of: {plans}", plans="; ".join(plans) or tr("none"))


def _day_named(turn: Turn, text: str) -> list[date]:
    """Give the first day that the text names, if any."""
    runs = finding.runs(finding.fold(text), turn.local)
    return [run.when.days[0] for run in runs if run.when and run.when.days][:1]


def _sharing_a_word(texts: Mapping[int, str], wanted: list[str]) -> list[int]:
    """Those that share the most come first."""
    if not wanted:
        return []
    shared = {number: len(set(wanted).intersection(words.stems(text))) for number, text in texts.items()}
    return sorted((number for number in shared if shared[number]), key=lambda one: -shared[one])[:OF_EACH]
