"""Listing the reminders."""

from typing import ClassVar

from core.actions import Action, Effect, Outcomes, Show, paging
from core.actions.answers import Tell
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import records, referents, reminders
from core.features.agenda.referents import REMINDER
from core.features.agenda.reminder_actions import MAX_TEXT
from core.features.agenda.tables import Reminder
from core.language.i18n import tr
from core.language.text import clip, clip_label
from core.store import Turn
from core.store.tables import in_rows

UNPAGED = 100  # Programs that read /reminders count on getting this many in one answer.


class ShowReminders(Request):
    """List the reminders, alarms and timers that are set."""

    label: ClassVar[str] = "reminders"
    only_shows: ClassVar[bool] = True
    effect = Effect.READ

    which: Hidden[str] = ""
    when: Hidden[str] = ""
    only: Hidden[list[int] | None] = None  # Their ids.
    page: int = 1

    def actions(self, scene: Scene) -> list[Action]:
        if not (self.which or self.when):
            return [self]
        found = referents.find(scene, [REMINDER], self.which, old=self.when)
        return [
            ShowReminders(only=[thing.id for thing in found.things]) if found.things else no_such_reminder()
        ]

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
        if repeating := next((reminder for reminder in page.items if reminder.series), None):
            lines.append(
                tr(
                    "For a repeat: /reminders skip {id} Friday, /reminders pause {id} until Monday, "
                    "/reminders resume {id}.",
                    id=repeating.id,
                )
            )
        buttons = [
            (f"✖ #{one.id} {clip_label(one.text, 14)}", f"/reminders cancel {one.id}") for one in page.items
        ]
        rows = [*in_rows(buttons[: paging.SIZE], 2), *page.buttons("/reminders")]
        rest = waiting[waiting.index(page.items[0]) :]  # A model gets several pages at once.
        return Show(
            "\n".join(lines),
            rows,
            named=[reminder.ref for reminder in page.items],
            data=records.listing(turn, rest, next_page=page.number + records.MOST // paging.SIZE),
            outside=any(reminder.outside for reminder in rest[: records.MOST]),
        )


def no_such_reminder() -> Action:
    return Tell(text=tr("I found no such reminder."), then=ShowReminders())


def _line(turn: Turn, reminder: Reminder) -> str:
    line = f"#{reminder.id} {reminders.describe_time(turn, reminder)}: {clip(reminder.text, MAX_TEXT)}"
    details = reminders.describe_exceptions(turn, reminder)
    if reminder.event_id:
        details += reminders.describe_event(turn, reminder)
    return "\n    ".join([line, *details])
