"""Putting items on a list."""

from itertools import pairwise
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from core.actions import Action, Done, Effect, Outcomes
from core.actions.answers import Choose, Tell
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.agenda import details, lists, matching, referents
from core.features.agenda.changes import Spans, called, requiring
from core.features.agenda.details import NewTask
from core.features.agenda.list_actions import LIST, list_meant, list_spoken_of
from core.features.agenda.referents import REMINDER
from core.features.agenda.tables import Task
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import unless_none
from core.language.times.when import When
from core.store import Turn
from core.store.tables import Kind

WORTH_A_QUESTION = 0.25  # The chance that a remark with a due day is a task.


class AddItems(Request):
    """Add tasks to do, things to buy, goals or other items to a list."""

    model_config = requiring("items", "list")
    label: ClassVar[str] = "add"
    title: ClassVar[str] = mark("Add to a list")
    effect = Effect.UNDOABLE

    # "Named" is any other list, "more" goes on from the last message, and "told" is said in passing.
    kind: Hidden[Literal["shopping", "todo", "goals", "named", "more", "told"]] = "todo"
    item: Annotated[list[str], called("items", "item")] = []
    name: Annotated[str, called("list", "name", LIST)] = ""
    when: Annotated[Spans, called("due", "when")] = []
    length: str = ""
    whom: str = Field(default="", description="Whose they are, if not the user's")

    @property
    def is_order(self) -> bool:
        return self.kind not in ("more", "told")

    @property
    def interrupts(self) -> bool:
        return self.is_order and bool(self.name)

    def joined_to(self, earlier: Request) -> Request | None:
        if isinstance(earlier, AddItems) and self.kind == "more":
            return earlier.model_copy(update={"item": [*earlier.item, *self.item]})
        return None

    def actions(self, scene: Scene) -> list[Action]:
        if scene.by_model:
            return [self._exact(scene)]
        name = _list_just_added_to(scene) if self.kind == "more" else list_meant(scene, self.kind, self.name)
        texts = self._whole_items(scene)
        whom = details.whom_in(scene, texts[-1], self.when) if texts and self.kind == "told" else ""
        if name is None or whom is None:
            return []
        texts = [text for text in texts if text != whom]
        tasks = self._tasks(scene, texts, whom) if texts else self._pointed_to(scene)
        if self.kind == "told" and not any(task.due and task.due >= scene.turn.today for task in tasks):
            return []
        if tasks:
            return [AddTasks(list_name=name, tasks=tasks)]
        return (
            [Tell(text=tr("Say what the item is, as in /list shopping add milk."))] if self.is_order else []
        )

    def if_unsure(self, scene: Scene) -> list[Action]:
        """Offer a bare line that ends in a deadline as one task, in all of its words."""
        if self.kind != "told" or scene.chance < WORTH_A_QUESTION or scene.text != scene.message:
            return []
        task = details.read(scene.text.rstrip("!"), scene.turn.local, any_day=False)
        if not task.due or task.due < scene.turn.today or len(words.clauses(task.text)) > 1:
            return []
        option = f"{tr(self.title)}: {scene.text}", AddTasks(list_name=lists.TODO, tasks=[task])
        return [Choose(question=tr("I'm not sure I understood. Is this what you want?"), options=[option])]

    def _exact(self, scene: Scene) -> Action:
        phrase = unless_none(" ".join(self.when))
        if phrase and not details.due_of(scene.time(phrase), scene.turn.local):
            raise InputError(tr("Give a day, as in: move it to Friday."))
        details.length_given(self.length)
        whom = details.person(self.whom)
        tasks = [self._task(scene, text, [phrase] if phrase else [], whom) for text in self.item or [""]]
        return AddTasks(list_name=list_meant(scene, "", self.name), tasks=tasks)

    def _whole_items(self, scene: Scene) -> list[str]:
        """Join the pieces of an item that the tagger has cut, as in "finish the" and "slides".

        Only things to buy are listed with nothing between them.
        """
        whole: list[str] = []
        for item in self.item:
            before = whole[-1].split() if whole else []
            is_task = self.kind in ("todo", "told", "goals") and (len(before) == 1 or "," in scene.text)
            if before and f"{whole[-1]} {item}" in scene.text and (is_task or words.is_filler(before[-1])):
                whole[-1] += f" {item}"
            else:
                whole.append(item)
        return whole

    def _tasks(self, scene: Scene, texts: list[str], whom: str) -> list[NewTask]:
        """Give each item its day. One that stands between two items is not that of all."""
        place, starts = 0, []
        for text in texts:
            starts.append(place := max(scene.text.find(text, place), place))
            place += len(text)
        times = {scene.text.find(span): span for span in self.when}
        if not any(starts[0] < at < starts[-1] for at in times):
            is_read = details.due_of(scene.when(self.when) or When(), scene.turn.local)
            own = [self.when if is_read else [] for _ in texts[1:]] + [self.when]
        else:
            edges = [-1, *starts] if min(times) < starts[0] else [*starts, len(scene.text)]
            own = [[span for at, span in times.items() if low < at < high] for low, high in pairwise(edges)]
        return [self._task(scene, text, when, whom) for text, when in zip(texts, own, strict=True)]

    def _task(self, scene: Scene, text: str, when: list[str], whom: str = "") -> NewTask:
        """Make one task. Words about time that give no day stay with its text."""
        due = details.due_of(scene.when(when) or When(), scene.turn.local)
        week = details.week_of(" ".join(when), scene.turn.local, scene.language)
        if due and week and week[0] == scene.turn.today:  # "This week" does not end today.
            due = week[1], None
        text = details.with_whom(lists.checked(text if due else " ".join([text, *when])), whom)
        day, clock = due or (None, None)
        return NewTask(text=text, due=day, due_time=clock, minutes=details.minutes_in(self.length), whom=whom)

    def _pointed_to(self, scene: Scene) -> list[NewTask]:
        if text := scene.earlier or scene.quoted:
            return [self._task(scene, text, self.when).model_copy(update={"outside": not scene.earlier})]
        things = referents.find(scene, [REMINDER]).things[:1] if scene.points_back else []
        return [
            self._task(scene, row.text, self.when).model_copy(update={"outside": row.outside})
            for row in (thing.row(scene.turn) for thing in things)
        ]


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
                task = lists.new_item(turn, name, lists.checked(new.text))
                task.whom, task.outside = new.whom, task.outside or new.outside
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
        return Done("\n".join(lines), outside=any(task.outside for task in (*added, *already)))


def _list_just_added_to(scene: Scene) -> str | None:
    """A fragment goes on from the very last message only."""
    last = scene.last_turns[:1]
    return list_spoken_of(scene) if last and last[0].named and last[0].kind == Kind.REPLY else None
