"""Looking back on a week."""

from core.actions import Action, Effect, Outcomes, Show, paging
from core.features.agenda import appointments, lists, records
from core.language.i18n import tr
from core.profile import DAY
from core.store import Turn

WEEK = 7 * DAY
SHOWN = 8  # Of each kind.


class ReviewWeek(Action):
    """Sum up the past seven days: what got done, what took place, what is overdue, and what comes next."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        since, until = turn.at - WEEK, turn.at + WEEK
        past = [
            event
            for event in appointments.between(turn, since, turn.at)
            if event.subject and not event.all_day
        ]
        due = [task for task in lists.due_soonest(turn, SHOWN) if task.due and task.due <= until.date()]
        coming = [event for event in records.events(turn, turn.at, until) if event.subject]
        parts = {
            tr("Done:"): [text for _, text in lists.done_since(turn, since)],
            tr("Took place:"): list(dict.fromkeys(appointments.title_in_a_sentence(event) for event in past)),
            tr("Still to do:"): [lists.describe(turn, task) for task in due],
            tr("Coming up:"): [
                f"{appointments.title_in_a_sentence(event)}, {appointments.describe_time(turn, event)}"
                for event in coming
            ],
        }
        sections = [
            f"{heading}\n{paging.first_lines([f'• {line}' for line in lines], SHOWN)}"
            for heading, lines in parts.items()
            if lines
        ]
        text = "\n".join(sections) or tr("Your agenda has nothing for the past week or the next.")
        return Show(text, outside=records.holds_outside_text(turn, since, until))
