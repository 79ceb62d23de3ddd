"""Resuming a reminder, and telling a pause of reminders from a pause of nudges."""

from typing import ClassVar

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import repeats
from core.features.agenda.referents import REMINDER
from core.features.agenda.series_actions import PauseReminder, ResumeReminder
from core.features.agenda.tables import Reminder
from core.language.i18n import mark, tr
from core.language.times.absences import Absence


class Restore(Request):
    """Have a paused or skipped reminder or alarm come again."""

    label: ClassVar[str] = "restore"
    title: ClassVar[str] = mark("Resume a reminder")

    which: str = ""
    during: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        absence = repeats.absence_in(scene, [self.during], self.which) or Absence()
        found = repeats.meant(scene, self.which, lambda reminder: _is_silenced(scene, reminder))
        if not found.things and scene.says_reminder:
            return [Tell(text=tr("I found no such reminder. If it was cancelled, /undo or set it again."))]
        return repeats.act_on(
            scene, found, self.which, lambda thing: ResumeReminder(which=thing.which, absence=absence)
        )


def instead_of_nudges(scene: Scene, *, resume: bool) -> list[Action]:
    """Return the pause or resumption of reminders, if the words are about those and not about nudges."""
    is_it = scene.points_back and any(name.startswith(f"{REMINDER}#") for name in scene.named)
    if not (scene.says_reminder or (is_it and scene.last_turns[0].named)):
        return []
    if resume:
        return Restore().actions(scene)
    absence = repeats.absence_in(scene, []) or Absence()
    found = repeats.meant(scene, "", lambda reminder: reminder.series is not None)
    return repeats.act_on(scene, found, "", lambda thing: PauseReminder(which=thing.which, absence=absence))


def _is_silenced(scene: Scene, reminder: Reminder) -> bool:
    series = reminder.series
    return bool(series and series.resumed(None, scene.turn.at) != series)
