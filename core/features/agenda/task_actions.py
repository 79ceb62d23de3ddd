"""What can be done with one item of a list."""

from abc import abstractmethod
from datetime import date, time

from core.actions import Ack, Action, Done, Finished, Offer, Outcomes
from core.errors import InputError
from core.features.agenda import lists, matching
from core.features.agenda.list_actions import keyboards_around
from core.features.agenda.tables import Task
from core.language.i18n import tr
from core.language.text import clip, clip_label
from core.store import Turn

MOST_OPTIONS = 8


class TaskAction(Action):
    which: str  # Its id, as in "#7", or words from it.
    list_name: str | None = None  # Where to look. Without one, on every list.

    def run(self, turn: Turn) -> Outcomes:
        tasks = self._found(turn)
        if len(tasks) > 1:
            labels = [f"{clip_label(one.text, 40)} ({lists.shown(one.list_name)})" for one in tasks]
            actions = [self.with_(which=f"#{one.id}", list_name=None) for one in tasks]
            question = tr("Which one do you mean?") + "".join(f"\n• {label}" for label in labels)
            return Offer(question, list(zip(labels, actions, strict=True)))
        done = self.change(turn, tasks[0])
        lists.copy_goals_to_profile(turn)
        return done

    @abstractmethod
    def change(self, turn: Turn, task: Task) -> Done: ...

    def _found(self, turn: Turn) -> list[Task]:
        if self.list_name is None and self.which.startswith("#"):
            task = turn.owned(Task, self.which)
            if task is None or task.closed_at:
                raise InputError(tr("That item is no longer on a list. /list shows what is."))
            return [task]
        texts = lists.open_texts(turn, lists.name_of(self.list_name) if self.list_name else None)
        if ids := matching.find(texts, self.which):
            return list(lists.with_ids(turn, ids[:MOST_OPTIONS]))
        raise InputError(
            tr("I found no open item “{text}”. /list shows your lists.", text=clip(self.which, 60))
        )


class TickOff(TaskAction):
    def change(self, turn: Turn, task: Task) -> Done:
        with_it, without_it = keyboards_around(turn, task)
        lists.close(turn, task, done=True)
        if task.list_name == lists.GOALS:
            text = tr("Well done! I have taken it off your goals: {goal}", goal=task.text)
        else:
            text = tr("Ticked off on {list}: {item}", list=lists.shown(task.list_name), item=task.text)
        on_tap = Ack(text, without_it, with_it)
        return Done(text, summary=f"✓ {task.text}", finished=Finished(task.text, "task"), on_tap=on_tap)


class RemoveTask(TaskAction):
    def change(self, turn: Turn, task: Task) -> Done:
        lists.close(turn, task, done=False)
        return Done(tr("Removed from {list}: {item}", list=lists.shown(task.list_name), item=task.text))


class RenameTask(TaskAction):
    text: str

    def change(self, turn: Turn, task: Task) -> Done:
        old, task.text = task.text, lists.checked(self.text)
        return Done(tr("Renamed “{old}” to: {new}", old=old, new=lists.describe(turn, task)))


class MoveTask(TaskAction):
    to_list: str

    def change(self, turn: Turn, task: Task) -> Done:
        name = lists.name_of(self.to_list)
        lists.check_room(turn, name, new_items=0)
        task.list_name = name
        return Done(tr("Moved to {list}: {item}", list=lists.shown(name), item=lists.describe(turn, task)))


class SetDueDay(TaskAction):
    due: date | None
    due_time: time | None = None

    def change(self, turn: Turn, task: Task) -> Done:
        if task.due and self.due and self.due > task.due:
            task.put_off += 1
        task.due, task.due_time, task.raised_at = self.due, self.due_time, None
        return _now(turn, task)


class PutOff(TaskAction):
    def change(self, turn: Turn, task: Task) -> Done:
        task.put_off += 1
        task.raised_at = None
        return Done(tr("Put off: {item}", item=task.text), silent=True)


class SetLength(TaskAction):
    minutes: int | None

    def change(self, turn: Turn, task: Task) -> Done:
        task.minutes = self.minutes
        return _now(turn, task)


def _now(turn: Turn, task: Task) -> Done:
    return Done(
        tr("On {list} now: {item}", list=lists.shown(task.list_name), item=lists.describe(turn, task))
    )
