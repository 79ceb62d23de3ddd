"""Showing and clearing a list, and moving items between lists."""

from typing import Annotated, ClassVar, Literal

from sqlmodel import col, func, select

from core.actions import Action, Done, Effect, Outcomes, Show, changes
from core.actions.answers import Tell
from core.actions.fields import Hidden
from core.actions.paging import SIZE, Page
from core.actions.requests import SURE_OF_A_BIG_CHANGE, Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import lists, records, referents
from core.features.agenda.changes import Edit, called, requiring
from core.features.agenda.referents import ITEM
from core.features.agenda.tables import Task
from core.language.i18n import mark, tr, tr_count
from core.language.text import clip_label, tokens
from core.store import Turn
from core.store.tables import Keyboard, in_rows

LABEL = 24  # Characters of an item on its button.
LIST = "todo, shopping, goals or another name"


class ShowList(Request):
    """Show what is on the shopping, to-do or another list. Without a name, show which lists there are."""

    label: ClassVar[str] = "show"
    only_shows: ClassVar[bool] = True
    effect = Effect.READ

    kind: Hidden[Literal["shopping", "todo", "goals", "named", "all"]] = "all"
    item: Hidden[list[str]] = []  # Then it says whether that is on the list.
    # Or the id of any task on it: a name can be too long for a button.
    name: Annotated[str, called("list", "name")] = ""
    page: int = 1

    def actions(self, scene: Scene) -> list[Action]:
        if scene.by_model:
            return [self.with_(name=lists.existing(scene.turn, self.name) or self.name)]
        name = "" if self.kind == "all" else list_meant(scene, self.kind, self.name)
        lines, outside = [], False
        for item in self.item:
            found = referents.find(scene, [ITEM], item, list_name=name)
            if found.things and found.sure:
                row = found.things[0].row(scene.turn)
                lines.append(tr("Yes: {item}", item=referents.describe(scene.turn, row)))
                outside |= row.outside
            else:
                lines.append(tr("No, “{item}” is not there.", item=item))
        shown = ShowList(name=name)
        return [Tell(text="\n".join(lines), then=shown, outside=outside) if lines else shown]

    def run(self, turn: Turn) -> Outcomes:
        if not self.name:
            return _all_lists(turn)
        if not self.name.startswith("#"):
            name = lists.name_of(self.name)
        elif task := turn.owned(Task, self.name):
            name = task.list_name
        else:
            raise InputError(tr("That list is gone. /list shows those that you have."))
        ids = list(lists.open_texts(turn, name))
        if not ids:
            return _empty(name)
        page = Page.of(ids, self.page)
        rest = ids[(page.number - 1) * SIZE :]  # A model gets several pages at once.
        tasks = lists.with_ids(turn, rest[: records.MOST])
        lines = [f"• {lists.describe(turn, task)}" for task in tasks[:SIZE]]
        return Show(
            "\n".join([*lines, *page.footer(f"/list {lists.shown(name)}")]),
            _keyboard(turn, page),
            named=[task.ref for task in tasks[:SIZE]],
            data=records.listing(turn, tasks, len(rest), next_page=page.number + records.MOST // SIZE),
            outside=any(task.outside for task in tasks),
        )


class ClearList(Request):
    """Take every item off a list."""

    model_config = requiring("list")
    label: ClassVar[str] = "clear"
    title: ClassVar[str] = mark("Clear a list")
    effect = Effect.UNDOABLE

    kind: Hidden[Literal["shopping", "todo", "goals", "named"]] = "named"
    name: Annotated[str, called("list", "name")] = ""

    @property
    def sure_from(self) -> float:
        return SURE_OF_A_BIG_CHANGE

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind != "named" or self.name:
            return [ClearList(name=list_meant(scene, self.kind, self.name))]
        if not scene.by_model and (spoken_of := list_spoken_of(scene)):
            return [ClearList(name=spoken_of)]
        return [Tell(text=tr("Say which list, as in /list shopping clear."), then=ShowList())]

    def run(self, turn: Turn) -> Outcomes:
        name = lists.name_of(self.name)
        ids = list(lists.open_texts(turn, name))
        if not ids:
            return _empty(name)
        changes.update_many(turn, Task, ids, closed_at=turn.at)
        lists.copy_goals_to_profile(turn)
        text = tr_count(
            "Cleared {list}: {n} item.", "Cleared {list}: {n} items.", len(ids), list=lists.shown(name)
        )
        return Done(text)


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
            referents.act_on(scene, found, lambda thing: Edit(which=[thing.name], to_list=name))
            if found.things
            else Tell(text=referents.no_such_item(item))
            for item in self.item or [""]
            for found in [referents.find(scene, [ITEM], item, place=self.place)]
        ]


def list_meant(scene: Scene, kind: str, said: str) -> str:
    """Name the list. The user's own goes first, so that "groceries" can be one. So does a name in quotes."""
    own = lists.existing(scene.turn, said)
    if own and own not in lists.BUILT_IN:
        return own
    is_quoted = any(scene.text[start + 1 : end - 1] == said for start, end in tokens(scene.text))
    if kind in lists.BUILT_IN and not is_quoted:
        return kind
    if said:
        return own or lists.name_of(said)
    return (list_spoken_of(scene) if kind == "named" else None) or lists.TODO


def list_spoken_of(scene: Scene) -> str | None:
    numbers = [name.removeprefix(ITEM) for name in scene.named if name.startswith(ITEM)]
    task = scene.turn.owned(Task, numbers[-1]) if numbers else None
    return task.list_name if task else None


def keyboards_around(turn: Turn, task: Task) -> tuple[Keyboard, Keyboard]:
    """The buttons of the page that this open task is on, with it and without it."""
    ids = list(lists.open_texts(turn, task.list_name))
    number = ids.index(task.id) // SIZE + 1
    others = [one for one in ids if one != task.id]
    return _keyboard(turn, Page.of(ids, number)), _keyboard(turn, Page.of(others, number))


def _all_lists(turn: Turn) -> Show:
    sizes = lists.sizes(turn)
    lines = [
        f"{lists.shown(name)}: {tr_count('{n} item', '{n} items', size)}" for name, size in sizes.items()
    ]
    firsts = (
        select(Task.list_name, func.min(Task.id)).where(lists.is_open(turn)).group_by(col(Task.list_name))
    )
    first = dict(turn.db.exec(firsts).all())
    buttons = [(lists.shown(name), f"/list #{first[name]}") for name in sizes if name in first]
    hint = tr("To add to one, or to start another: /list NAME add ITEM")
    return Show("\n".join([*lines, "", hint]), in_rows(buttons[:SIZE], 3), data=dict(sizes))


def _keyboard(turn: Turn, page: Page[int]) -> Keyboard:
    tasks = lists.with_ids(turn, page.items)
    ticks = [(f"☐ {clip_label(task.text, LABEL)}", f"/list #{task.id} done") for task in tasks]
    return [*in_rows(ticks, 2), *page.buttons(f"/list #{tasks[0].id}")] if tasks else []


def _empty(name: str) -> Show:
    return Show(tr("There is nothing on {list}. To add to it: /list {list} add ITEM", list=lists.shown(name)))
