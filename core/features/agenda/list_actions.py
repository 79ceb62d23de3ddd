"""What can be done with a whole list."""

from datetime import date, time

from pydantic import BaseModel
from sqlmodel import col, func, select

from core.actions import Action, Done, Outcomes, Show, changes
from core.actions.paging import SIZE, Page
from core.errors import InputError
from core.features.agenda import lists, matching
from core.features.agenda.tables import Task
from core.language.i18n import tr, tr_count
from core.language.text import clip_label
from core.store import Turn
from core.store.tables import Keyboard, in_rows

LABEL = 24  # Characters of an item on its button.


class NewTask(BaseModel):
    text: str
    due: date | None = None
    due_time: time | None = None
    minutes: int | None = None


class AddTasks(Action):
    """An item that is on the list already is not added again, but takes a new due day or length."""

    list_name: str
    tasks: list[NewTask]

    def run(self, turn: Turn) -> Outcomes:
        name = lists.name_of(self.list_name)
        known = {matching.identity(text): number for number, text in lists.open_texts(turn, name).items()}
        wanted = {matching.identity(lists.checked(one.text)): one for one in self.tasks}
        lists.check_room(turn, name, len(wanted.keys() - known.keys()))
        added, already = [], []
        for key, new in wanted.items():
            if key in known:
                task = turn.db.get_one(Task, known[key])
                already.append(task)
            else:
                task = Task(
                    user_id=turn.user.id, list_name=name, text=lists.checked(new.text), created_at=turn.at
                )
                added.append(task)
            if new.due and (new.due, new.due_time) != (task.due, task.due_time):
                task.due, task.due_time, task.raised_at = new.due, new.due_time, None
            task.minutes = new.minutes or task.minutes
        turn.db.add_all(added)
        lists.copy_goals_to_profile(turn)
        lines = [
            line.format(list=lists.shown(name), items=", ".join(lists.describe(turn, one) for one in tasks))
            for line, tasks in (
                (tr("Added to {list}: {items}"), added),
                (tr("Already on {list}: {items}"), already),
            )
            if tasks
        ]
        return Done("\n".join(lines))


class ClearList(Action):
    list_name: str

    def run(self, turn: Turn) -> Outcomes:
        name = lists.name_of(self.list_name)
        ids = list(lists.open_texts(turn, name))
        if not ids:
            return _empty(name)
        changes.update_many(turn, Task, ids, closed_at=turn.at)
        lists.copy_goals_to_profile(turn)
        text = tr_count(
            "Cleared {list}: {n} item.", "Cleared {list}: {n} items.", len(ids), list=lists.shown(name)
        )
        return Done(text)


class ShowLists(Action):
    def run(self, turn: Turn) -> Outcomes:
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
        return Show("\n".join([*lines, "", hint]), in_rows(buttons[:SIZE], 3))


class ShowList(Action):
    list_name: str  # Or the id of any task on it: a name can be too long for a button.
    page: int = 1

    def run(self, turn: Turn) -> Outcomes:
        if not self.list_name.startswith("#"):
            name = lists.name_of(self.list_name)
        elif task := turn.owned(Task, self.list_name):
            name = task.list_name
        else:
            raise InputError(tr("That list is gone. /list shows those that you have."))
        page = Page.of(list(lists.open_texts(turn, name)), self.page)
        if not page.items:
            return _empty(name)
        tasks = lists.with_ids(turn, page.items)
        lines = [f"• {lists.describe(turn, task)}" for task in tasks]
        text = "\n".join([*lines, *page.footer(f"/list {lists.shown(name)}")])
        return Show(text, _keyboard(turn, page), named=[f"task#{task.id}" for task in tasks])


def keyboards_around(turn: Turn, task: Task) -> tuple[Keyboard, Keyboard]:
    """The buttons of the page that this open task is on, with it and without it."""
    ids = list(lists.open_texts(turn, task.list_name))
    number = ids.index(task.id) // SIZE + 1
    others = [one for one in ids if one != task.id]
    return _keyboard(turn, Page.of(ids, number)), _keyboard(turn, Page.of(others, number))


def _keyboard(turn: Turn, page: Page[int]) -> Keyboard:
    tasks = lists.with_ids(turn, page.items)
    ticks = [(f"☐ {clip_label(task.text, LABEL)}", f"/list #{task.id} done") for task in tasks]
    return [*in_rows(ticks, 2), *page.buttons(f"/list #{tasks[0].id}")] if tasks else []


def _empty(name: str) -> Show:
    return Show(tr("There is nothing on {list}. To add to it: /list {list} add ITEM", list=lists.shown(name)))
