"""Plans, and questions about the calendar."""

from datetime import timedelta
from typing import ClassVar, Literal

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import appointments, details, flaws, referents
from core.features.agenda.appointments import NotePlan
from core.features.agenda.days import ShowDays
from core.features.agenda.event_actions import AddEvent, MoveEvent
from core.features.agenda.free_time import ShowFreeTime
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Thing
from core.features.agenda.reminder_actions import SetReminder
from core.features.agenda.tables import Appointment
from core.features.agenda.task_actions import SetDueDay
from core.features.beliefs import Remember
from core.language.i18n import mark, tr
from core.language.times import finding
from core.language.times.when import When
from core.profile import DAY
from core.store import Turn

MOST_FOUND = 5
AHEAD = 31 * DAY


class Plan(Request):
    """Put an event on the calendar (order), or the user tells of one that is coming or has moved."""

    label: ClassVar[str] = "plan"
    title: ClassVar[str] = mark("Add to the agenda")

    kind: Literal["order", "told", "moved"] = "order"
    what: str = ""
    when: list[str] = []

    @property
    def is_order(self) -> bool:
        return self.kind == "order"

    def actions(self, scene: Scene) -> list[Action]:
        said, now = scene.when(self.when) or When(), scene.turn.local
        subject = self.what or tr("Appointment")
        if self.is_order:
            return [
                SetReminder(text=subject, when=said) if said.repeat else AddEvent(subject=subject, when=said)
            ]
        if not self.what:
            return []
        if said.repeat:
            return [Remember(sentence=scene.text, quote=scene.message)]
        found = referents.find(scene, [ITEM, EVENT], self.what)
        known = found.things[0] if found.sure and len(found.things) == 1 else None
        if known and known.table == EVENT and self.kind == "moved" and said.given:
            return [MoveEvent(event=known.id, when=said)]
        if known and known.table == ITEM and self.kind == "moved" and (due := details.due_of(said, now)):
            return [SetDueDay(which=known.which, due=due[0], due_time=due[1])]
        planned = appointments.planned(subject, said, now)
        return [NotePlan(planned=planned, moved=self.kind == "moved")] if planned else []


class AskAgenda(Request):
    """What is on at a time (day), whether the user is free (free), or when one of their events is (find)."""

    label: ClassVar[str] = "agenda"
    only_shows: ClassVar[bool] = True

    kind: Literal["day", "free", "find"] = "day"
    which: str = ""
    when: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        turn = scene.turn
        if self.kind == "find" and not (self.when and not self.which):
            return self._find(scene)
        stretch = (
            finding.stretch(self.when, turn.local, scene.language)
            if self.when
            else (turn.at, turn.midnight + DAY)
        )
        if stretch is None:
            return [
                Tell(
                    text=tr("Give a day or a week, as in /today Friday, /today 14 March or /today next week.")
                )
            ]
        start, end = (moment.astimezone(turn.profile.zone) for moment in stretch)
        days = ((end - timedelta.resolution).date() - start.date()).days + 1
        if self.kind == "free" or days > 7:
            return [ShowFreeTime(start=start, end=end, asks_if_free=self.kind == "free")]
        shown = ShowDays(first=start.date(), days=days)
        coming = None if self.when else _next_event(turn)
        if coming and coming.starts >= end:  # With no day named, an empty today is half an answer.
            event = referents.describe(turn, Thing(EVENT, coming.id, coming.subject or tr("Busy")))
            return [Tell(text=tr("Your next event: {event}", event=event), then=shown)]
        return [shown]

    def _find(self, scene: Scene) -> list[Action]:
        """What the agenda lacks is left to chat, which looks in memory."""
        found = referents.find(scene, [EVENT, REMINDER, ITEM], self.which, old=self.when)
        if self.when and not (found.things and found.sure):
            found = referents.find(scene, [EVENT, REMINDER, ITEM], self.which)
        things = found.things[:MOST_FOUND]
        lines = [referents.describe(scene.turn, one) for one in things]
        if lines and not found.sure:
            lines.insert(0, tr("The nearest that I have:"))
        warnings = flaws.warnings(scene.turn, scene.turn.today, scene.turn.today)
        if not things and flaws.blind_spots(scene.turn, scene.turn.today, scene.turn.today):
            lines = [tr("I can't tell.")]
        elif things and found.sure and all(thing.table != EVENT for thing in things):
            warnings = []
        return (
            [Tell(text="\n".join([*lines, *warnings]), named=[one.name for one in things])] if lines else []
        )


def _next_event(turn: Turn) -> Appointment | None:
    return next(
        (one for one in appointments.between(turn, turn.at, turn.at + AHEAD) if not one.finished), None
    )
