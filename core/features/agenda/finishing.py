"""Being done with something: as an order, or said in passing."""

import re
from collections.abc import Iterator
from typing import ClassVar, Literal

from core.actions import Ack, Action, Done, Finished, Outcomes
from core.actions.fields import Hidden
from core.actions.scene import Scene
from core.features.agenda import appointments, lists, matching, referents, reminders
from core.features.agenda.changes import Change
from core.features.agenda.list_actions import keyboards_around
from core.features.agenda.matching import Subject
from core.features.agenda.referents import EVENT, ITEM, REMINDER, Thing
from core.features.agenda.reminder_actions import CancelReminder, FinishReminder
from core.features.agenda.tables import Appointment, Task
from core.language import words
from core.language.i18n import mark, tr
from core.store import Turn
from core.store.tables import Kind


class TickOff(Change):
    """Mark tasks, items, reminders or events as done, also if the user just says they did or bought it."""

    label: ClassVar[str] = "done"
    title: ClassVar[str] = mark("Tick off")

    kind: Hidden[Literal["order", "did", "bought", "over"]] = (
        "order"  # All but the first are told in passing.
    )

    @property
    def is_order(self) -> bool:
        return self.kind == "order" and bool(self.which or self.place)

    def heard(self, scene: Scene) -> list[Action]:
        if not (self.which or self.place):
            return self._last_spoken_of(scene)
        return self.on_each_item(scene) if self.kind == "order" else list(self._told(scene))

    def step(self, scene: Scene, thing: Thing) -> Action:
        return FinishReminder(which=thing.which) if thing.table == REMINDER else TickOff(which=[thing.name])

    def change(self, turn: Turn, row: Task | Appointment) -> Outcomes:
        if isinstance(row, Appointment):
            row.finished = True
            return Done(tr("Closed: {name}. I won't bring it up again.", name=row.subject))
        with_it, without_it = keyboards_around(turn, row)
        lists.close(turn, row, done=True)
        if row.list_name == lists.GOALS:
            text = tr("Well done! I have taken it off your goals: {goal}", goal=row.text)
        else:
            text = tr("Ticked off on {list}: {item}", list=lists.shown(row.list_name), item=row.text)
        on_tap = Ack(text, without_it, with_it)
        return Done(text, summary=f"✓ {row.text}", finished=Finished(row.text, "task"), on_tap=on_tap)

    def _last_spoken_of(self, scene: Scene) -> list[Action]:
        """A bare "done" answers a reminder or a follow-up. After a confirmation it may mean "that's all"."""
        if done := scene.answer_to_nudge("done"):
            return done
        last = scene.last_turns[0].kind if scene.last_turns else None
        if last == Kind.REMINDER:
            return [FinishReminder()]
        if last == Kind.NUDGE and not scene.last_turns[0].named:
            return []
        if last == Kind.NUDGE or (self.kind == "order" and scene.points_back):
            found = referents.find(scene, [ITEM, EVENT, REMINDER])
            return [self.act_on(scene, found)] if found.things else []
        return []

    def _told(self, scene: Scene) -> Iterator[Action]:
        """Only what is named in full is closed: "I looked at the tap" leaves "fix the tap" open."""
        turn = scene.turn
        for plan in appointments.unfinished(turn) if self.kind == "over" else []:
            if any(Subject(plan.subject, task=False).named_in(item) for item in self.which):
                yield TickOff(which=[plan.ref])
        tasks = lists.open_texts(turn, lists.TODO) | lists.open_texts(turn, lists.GOALS)
        ticked = [number for number, text in tasks.items() if self._ends(text, scene)]
        if self.kind == "bought":
            to_buy = lists.open_texts(turn, lists.SHOPPING)
            ticked += [number for item in self.which for number in matching.same_matter(to_buy, item)]
        yield from (TickOff(which=[f"{ITEM}#{number}"]) for number in dict.fromkeys(ticked))
        texts = reminders.open_texts(turn)
        done = reminders.with_ids(turn, [number for number in texts if self._ends(texts[number], scene)])
        for reminder in sorted(filter(reminders.ends_when_done, done), key=lambda one: one.next_time)[:1]:
            yield CancelReminder(which=f"#{reminder.id}", done=True)

    def _ends(self, task: str, scene: Scene) -> bool:
        """All of the task's words are said, one of them perhaps in another form, as "paid" for "pay"."""
        task = re.sub(r" \(.*\)$", "", task)  # Whose it is need not be said again.
        wanted, said = words.stems(task), set(words.stems(scene.text))
        missing = [place for place, stem in enumerate(wanted) if stem not in said]
        if len(missing) > 1 or len(missing) == len(wanted):
            return False
        if self.kind == "over":  # It needs no verb, but "my Spanish lesson" is more than "learn Spanish".
            no_more = any(set(words.keys(item)) <= set(wanted) for item in self.which)
            return no_more and missing in (
                [],
                [0],
                [len(wanted) - 1] if scene.language in ("de", "nl") else [],
            )
        return all(
            any(words.same_word(words.split(task)[place], word) for word in words.split(scene.text))
            for place in missing
        )
