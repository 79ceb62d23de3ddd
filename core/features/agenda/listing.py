"""Requests about lists."""

import re
from typing import ClassVar, Literal

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import SURE_OF_A_BIG_CHANGE, Request
from core.actions.scene import Scene
from core.features.agenda import details, lists, referents
from core.features.agenda.list_actions import AddTasks, ClearList, NewTask, ShowList, ShowLists
from core.features.agenda.referents import ITEM, REMINDER, Found, Thing
from core.features.agenda.series_actions import CancelOrSkip
from core.features.agenda.tables import Task
from core.features.agenda.task_actions import MoveTask, RemoveTask
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import clip, tokens
from core.store.tables import Kind


class Add(Request):
    """Put things on a list. Kinds: named (any other list), more ("and eggs"), told (said in passing)."""

    label: ClassVar[str] = "add"
    title: ClassVar[str] = mark("Add to a list")

    kind: Literal["shopping", "todo", "goals", "named", "more", "told"] = "todo"
    item: list[str] = []
    name: str = ""
    when: list[str] = []
    length: str = ""

    @property
    def is_order(self) -> bool:
        return self.kind not in ("more", "told")

    @property
    def interrupts(self) -> bool:
        return self.is_order and bool(self.name)

    def joined_to(self, earlier: Request) -> Request | None:
        if isinstance(earlier, Add) and self.kind == "more":
            return earlier.model_copy(update={"item": [*earlier.item, *self.item]})
        return None

    def actions(self, scene: Scene) -> list[Action]:
        said = scene.when(self.when)
        due = details.due_of(said, scene.turn.local) if said else None
        name = _list_just_added_to(scene) if self.kind == "more" else list_meant(scene, self.kind, self.name)
        if name is None or (self.kind == "told" and not (due and due[0] >= scene.turn.today)):
            return []
        texts = self.item or _pointed_to(scene)
        if not texts:
            return (
                [Tell(text=tr("Say what the item is, as in /list shopping add milk."))]
                if self.is_order
                else []
            )
        if self.when and not due:  # Words that give no day stay with the item.
            texts = [*texts[:-1], " ".join([texts[-1], *self.when])]
        day, clock = due or (None, None)
        minutes = details.minutes_in(self.length)
        tasks = [NewTask(text=text, due=day, due_time=clock, minutes=minutes) for text in texts]
        return [AddTasks(list_name=name, tasks=tasks)]


class ShowItems(Request):
    """Show a list or all lists, or say whether `item` is on one."""

    label: ClassVar[str] = "show"
    only_shows: ClassVar[bool] = True

    kind: Literal["shopping", "todo", "goals", "named", "all"] = "all"
    item: list[str] = []
    name: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        name = None if self.kind == "all" else list_meant(scene, self.kind, self.name)
        shown = ShowList(list_name=name) if name else ShowLists()
        lines = []
        for item in self.item:
            found = referents.find(scene, [ITEM], item, list_name=name)
            if found.things and found.sure:
                lines.append(tr("Yes: {item}", item=referents.describe(scene.turn, found.things[0])))
            else:
                lines.append(tr("No, “{item}” is not there.", item=item))
        return [Tell(text="\n".join(lines), then=shown) if lines else shown]


class Clear(Request):
    """Empty a list."""

    label: ClassVar[str] = "clear"
    title: ClassVar[str] = mark("Clear a list")

    kind: Literal["shopping", "todo", "goals", "named"]
    name: str = ""

    @property
    def sure_from(self) -> float:
        return SURE_OF_A_BIG_CHANGE

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind != "named" or self.name:
            return [ClearList(list_name=list_meant(scene, self.kind, self.name))]
        if spoken_of := _list_spoken_of(scene):
            return [ClearList(list_name=spoken_of)]
        return [Tell(text=tr("Say which list, as in /list shopping clear."), then=ShowLists())]


class Remove(Request):
    """Take things off a list."""

    label: ClassVar[str] = "remove"
    title: ClassVar[str] = mark("Take off a list")

    item: list[str] = []
    place: str = ""
    name: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        def remove(thing: Thing) -> Action:
            return RemoveTask(which=thing.which) if thing.table == ITEM else CancelOrSkip(which=thing.which)

        return [
            referents.act_on(scene, found, remove) if found.things else no_such_item(item)
            for item in self.item or [""]
            for found in [items_meant(scene, item, self.place, self.name)]
        ]


class Transfer(Request):
    """Move items to the list `name`."""

    label: ClassVar[str] = "transfer"
    title: ClassVar[str] = mark("Move to another list")

    item: list[str] = []
    place: str = ""
    name: list[str] = []

    def actions(self, scene: Scene) -> list[Action]:
        if not self.name:
            return []
        name = list_meant(scene, "named", self.name[-1])
        return [
            referents.act_on(scene, found, lambda thing: MoveTask(which=thing.which, to_list=name))
            if found.things
            else no_such_item(item)
            for item in self.item or [""]
            for found in [referents.find(scene, [ITEM], item, place=self.place)]
        ]


def list_meant(scene: Scene, kind: str, said: str) -> str:
    """A list of the user's own goes first, so that "groceries" can be one. So does a name in quotes."""
    own = _existing(scene, said)
    if own and own not in lists.BUILT_IN:
        return own
    is_quoted = any(scene.text[start + 1 : end - 1] == said for start, end in tokens(scene.text))
    if kind in lists.BUILT_IN and not is_quoted:
        return kind
    if said:
        return own or lists.name_of(said)
    return (_list_spoken_of(scene) if kind == "named" else None) or lists.TODO


def items_meant(scene: Scene, item: str, place: str, list_said: str) -> Found:
    """On the list that was said, or else on any, or else among the reminders."""
    found = referents.find(scene, [ITEM], item, place=place, list_name=_existing(scene, list_said))
    if not found.things and not list_said:
        return referents.find(scene, [REMINDER], item, place=place)
    return found


def no_such_item(item: str) -> Action:
    if not item:
        return Tell(text=tr("Say which item you mean. /list shows your lists."))
    return Tell(text=tr("I found no open item “{text}”. /list shows your lists.", text=clip(item, 60)))


def _existing(scene: Scene, said: str) -> str | None:
    if not re.match(r"\w", said) or len(said) > lists.MAX_NAME:
        return None
    name, known = lists.name_of(said), [*lists.sizes(scene.turn), lists.GOALS]
    return (
        name if name in known else next((one for one in known if words.stems(one) == words.stems(name)), None)
    )


def _list_spoken_of(scene: Scene) -> str | None:
    numbers = [name.removeprefix(ITEM) for name in scene.named if name.startswith(ITEM)]
    task = scene.turn.owned(Task, numbers[-1]) if numbers else None
    return task.list_name if task else None


def _list_just_added_to(scene: Scene) -> str | None:
    """A fragment goes on from the very last message only."""
    last = scene.last_turns[:1]
    return _list_spoken_of(scene) if last and last[0].named and last[0].kind == Kind.REPLY else None


def _pointed_to(scene: Scene) -> list[str]:
    if scene.earlier or scene.quoted:
        return [scene.earlier or scene.quoted or ""]
    return [one.text for one in referents.find(scene, [REMINDER]).things[:1]] if scene.points_back else []
