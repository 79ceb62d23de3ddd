"""What the requests about stored things share, and the plainest changes to them."""

from abc import abstractmethod
from datetime import date, time, timedelta
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AliasChoices, ConfigDict, Field, WithJsonSchema

from core.actions import Action, Done, Effect, Outcome, Outcomes
from core.actions.answers import Tell
from core.actions.base import listed
from core.actions.fields import Hidden, Ref
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import appointments, details, editing, lists, referents, reminders
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Found, Table, Thing
from core.features.agenda.reminder_actions import MAX_TEXT, promise
from core.features.agenda.reminder_list import no_such_reminder
from core.features.agenda.tables import Appointment, Reminder, Row, Task
from core.language.i18n import mark, tr
from core.language.text import check_length, flatten, unless_none
from core.language.times.scope import Scope
from core.store import Turn

Spans = Annotated[list[str], WithJsonSchema({"type": "string"})]  # A model gives one, and the tagger several.


def called(name: str, slot: str, description: str | None = None) -> Any:
    """Give a field a name for models, where the tagger's slot has another."""
    return Field(validation_alias=AliasChoices(name, slot), description=description)


def requiring(*names: str) -> ConfigDict:
    """Tell a model to give these fields, which the tagger may leave out."""
    return ConfigDict(json_schema_extra={"required": list(names)})


class AboutThings(Request):
    """A request about reminders, events or items. A model or a command names each by its id or its words."""

    model_config = requiring("which")
    effect = Effect.UNDOABLE
    tables: ClassVar[tuple[Table, ...]] = (REMINDER, EVENT, ITEM)

    which: Annotated[list[Ref], called("which", "item")] = []
    place: Hidden[str] = ""  # In what was last shown, as in "the second one".
    name: Hidden[str] = ""  # Of the list to look on.

    @property
    def words(self) -> str:
        """The tagger's spans, as the description of one thing."""
        return " ".join(self.which)

    def actions(self, scene: Scene) -> list[Action]:
        return self.exact(scene) if scene.by_model else self.heard(scene)

    def heard(self, scene: Scene) -> list[Action]:
        """Resolve the tagger's spans, with the help of the words around them."""
        return self.exact(scene)

    def exact(self, scene: Scene) -> list[Action]:
        """Return a step for each thing that is named, and a question for each name that is unclear."""
        if not self.which:
            raise InputError(referents.no_such_item(""))
        name = lists.name_of(self.name) if self.name else None
        found = [referents.exactly(scene.turn, ref, self.tables, name) for ref in self.which]
        unclear = [each for each in found if not each.sure or len(each.things) > 1]
        clear = list(dict.fromkeys(each.things[0] for each in found if each not in unclear))
        steps = [self.step(scene, thing) for thing in referents.without_followers(scene.turn, clear)]
        return steps + [self.act_on(scene, each) for each in unclear]

    def act_on(self, scene: Scene, found: Found) -> Action:
        return referents.act_on(scene, found, partial(self.step, scene))

    def on_each_item(self, scene: Scene) -> list[Action]:
        """Act on each of the tagger's items: on the list that was said, or on any, or among the reminders."""
        steps, name = [], lists.existing(scene.turn, self.name)
        for item in self.which or [""]:
            found = referents.find(scene, [ITEM], item, place=self.place, list_name=name)
            if not (found.things or self.name):
                found = referents.find(scene, [REMINDER], item, place=self.place)
            steps.append(
                self.act_on(scene, found) if found.things else Tell(text=referents.no_such_item(item))
            )
        return steps

    @abstractmethod
    def step(self, scene: Scene, thing: Thing) -> Action:
        """Return the exact action for one thing."""

    def run(self, turn: Turn) -> Outcomes:
        steps = self.exact(Scene(turn, "", "", 1, turn.user.language, by_model=True))
        return [outcome for step in steps for outcome in self._run_step(turn, step)]

    def _run_step(self, turn: Turn, step: Action) -> list[Outcome]:
        return listed(step.run(turn))


class Change(AboutThings):
    """One that needs no time to be worked out. With an id for `which`, it is its own step."""

    meant: Hidden[Scope | None] = None  # Of a calendar's series.

    @abstractmethod
    def change(self, turn: Turn, row: Any) -> Outcomes:
        """Change one row, which is of one of its `tables`."""

    def step(self, scene: Scene, thing: Thing) -> Action:
        row = thing.row(scene.turn)
        meant = self.meant or (editing.scope_in(scene, row) if isinstance(row, Appointment) else None)
        return self.with_(which=[thing.name], place="", name="", meant=meant)

    def _run_step(self, turn: Turn, step: Action) -> list[Outcome]:
        if not isinstance(step, Change):
            return listed(step.run(turn))
        row = referents.exactly(turn, step.words, step.tables).things[0].row(turn)
        outcomes = referents.marked(step.change(turn, row), row)
        lists.copy_goals_to_profile(turn)
        return outcomes


class Edit(Change):
    """Rename a reminder, event or item, move items to another list, or set a length, place or person."""

    label: ClassVar[str] = "rename"
    title: ClassVar[str] = mark("Rename")

    kind: Hidden[Literal["", "more"]] = ""  # With "more", the words are added to the old.
    old: Hidden[str] = ""
    what: Annotated[str, called("text", "what")] = ""
    to_list: Annotated[str, called("list", "to_list")] = ""
    length: str = ""
    where: str = ""
    whom: str = ""

    def heard(self, scene: Scene) -> list[Action]:
        tables = referents.tables_meant(scene, EVENT, ITEM)
        found = referents.find_reminder(scene, tables, self.words, self.place, self.old)
        if not found.things:
            return [no_such_reminder()] if scene.says_reminder else []
        if not self.what:
            return [Tell(text=tr("Give the new words too, as in: rename it to call the bank."))]
        return [self.with_(what=self.what.strip('"“”«»')).act_on(scene, found)]

    def change(self, turn: Turn, row: Row) -> Outcomes:
        given = {name for name in ("what", "to_list", "length", "where", "whom") if getattr(self, name)}
        lacking = {
            Reminder: {"to_list", "length", "where", "whom"},
            Appointment: {"to_list"},
            Task: {"where"},
        }
        if not given or given & lacking[type(row)]:
            raise InputError(
                tr("A reminder has a text. An item also has a list, and an event a place. Give what it has.")
            )
        text = flatten(f"{row.text}, {self.what}" if self.kind else self.what)
        check_length(text, MAX_TEXT)
        if isinstance(row, Reminder):
            reminders.check_open(row)
            row.text = lists.checked(text)
            return promise(turn, row)
        old, text = row.text, text or row.text.removesuffix(f" ({row.whom})")
        row.whom = details.person(self.whom) if self.whom else row.whom
        text = details.with_whom(text, row.whom)
        return (
            self._event(turn, row, text) if isinstance(row, Appointment) else self._task(turn, row, old, text)
        )

    def _event(self, turn: Turn, stored: Appointment, text: str) -> Outcomes:
        event = editing.draft_of(stored)
        check_length(self.where, MAX_TEXT)
        event.subject, event.place = text, unless_none(self.where or event.place)
        if self.length:
            minutes = details.length_given(self.length)
            appointments.set_length(event, timedelta(minutes=minutes) if minutes else None)
        if event is not stored:
            return editing.proposed(turn, stored, event, self.meant)
        return appointments.confirmation(turn, event)

    def _task(self, turn: Turn, task: Task, old: str, text: str) -> Done:
        task.text = text
        task.minutes = details.length_given(self.length) if self.length else task.minutes
        if self.to_list:
            name = lists.existing(turn, self.to_list) or lists.name_of(self.to_list)
            lists.check_room(turn, name, new_items=0)
            task.list_name, task.outside = name, task.outside or name == lists.FORWARDS
            return Done(
                tr("Moved to {list}: {item}", list=lists.shown(name), item=lists.describe(turn, task))
            )
        if self.what:
            return Done(tr("Renamed “{old}” to: {new}", old=old, new=lists.describe(turn, task)))
        return _as_it_is_now(turn, task)


class SetDueDay(Change):
    tables = (ITEM,)

    due: date | None
    due_time: time | None = None

    def change(self, turn: Turn, row: Task) -> Done:
        if row.due and self.due and self.due > row.due:
            row.put_off += 1
        row.due, row.due_time, row.raised_at = self.due, self.due_time, None
        return _as_it_is_now(turn, row)


class PutOff(Change):
    """Count a "later" to a nudge, whose own answer confirms it."""

    tables = (ITEM,)

    def change(self, turn: Turn, row: Task) -> Outcomes:
        row.put_off += 1
        row.raised_at = None
        return []


def _as_it_is_now(turn: Turn, task: Task) -> Done:
    return Done(
        tr("On {list} now: {item}", list=lists.shown(task.list_name), item=lists.describe(turn, task))
    )
