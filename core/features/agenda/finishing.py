"""Being done with something: as an order, or said in passing."""

from collections.abc import Iterator
from typing import ClassVar, Literal

from core.actions import Action
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.agenda import appointments, lists, matching, referents, reminders
from core.features.agenda.appointments import CloseAppointment
from core.features.agenda.listing import items_meant, no_such_item
from core.features.agenda.matching import Subject
from core.features.agenda.referents import EVENT, ITEM, Thing
from core.features.agenda.reminder_actions import CancelReminder, FinishReminder
from core.features.agenda.task_actions import TickOff
from core.language import words
from core.language.i18n import mark
from core.store.tables import Kind


class Finish(Request):
    """Tick something off (order), or the user tells that they did it, bought it, or that it is over."""

    label: ClassVar[str] = "done"
    title: ClassVar[str] = mark("Tick off")

    kind: Literal["order", "did", "bought", "over"] = "order"
    item: list[str] = []
    place: str = ""
    name: str = ""

    @property
    def is_order(self) -> bool:
        return self.kind == "order" and bool(self.item or self.place)

    def actions(self, scene: Scene) -> list[Action]:
        if not (self.item or self.place):
            return self._last_spoken_of(scene)
        if self.kind != "order":
            return list(self._told(scene))
        return [
            referents.act_on(scene, found, _finish) if found.things else no_such_item(item)
            for item in self.item or [""]
            for found in [items_meant(scene, item, self.place, self.name)]
        ]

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
            found = referents.find(scene, [ITEM, EVENT, referents.REMINDER])
            return [referents.act_on(scene, found, _finish)] if found.things else []
        return []

    def _told(self, scene: Scene) -> Iterator[Action]:
        """Only what is named in full is closed: "I looked at the tap" leaves "fix the tap" open."""
        turn = scene.turn
        for plan in appointments.unfinished(turn) if self.kind == "over" else []:
            if any(Subject(plan.subject, task=False).named_in(item) for item in self.item):
                yield CloseAppointment(appointment=plan.id)
        tasks = lists.open_texts(turn, lists.TODO) | lists.open_texts(turn, lists.GOALS)
        ticked = [number for number, text in tasks.items() if self._ends(text, scene)]
        if self.kind == "bought":
            to_buy = lists.open_texts(turn, lists.SHOPPING)
            ticked += [number for item in self.item for number in matching.same_matter(to_buy, item)]
        yield from (TickOff(which=f"#{number}") for number in dict.fromkeys(ticked))
        texts = reminders.open_texts(turn)
        done = reminders.with_ids(turn, [number for number in texts if self._ends(texts[number], scene)])
        for reminder in sorted(filter(reminders.ends_when_done, done), key=lambda one: one.next_time)[:1]:
            yield CancelReminder(which=f"#{reminder.id}", done=True)

    def _ends(self, task: str, scene: Scene) -> bool:
        """All of the task's words are said, one of them perhaps in another form, as "paid" for "pay"."""
        wanted, said = words.stems(task), set(words.stems(scene.text))
        missing = [place for place, stem in enumerate(wanted) if stem not in said]
        if len(missing) > 1 or len(missing) == len(wanted):
            return False
        if self.kind == "over":  # It needs no verb, but "my Spanish lesson" is more than "learn Spanish".
            no_more = any(set(words.keys(item)) <= set(wanted) for item in self.item)
            return no_more and missing in (
                [],
                [0],
                [len(wanted) - 1] if scene.language in ("de", "nl") else [],
            )
        return all(
            any(words.same_word(words.split(task)[place], word) for word in words.split(scene.text))
            for place in missing
        )


def _finish(thing: Thing) -> Action:
    if thing.table == EVENT:
        return CloseAppointment(appointment=thing.id)
    return TickOff(which=thing.which) if thing.table == ITEM else FinishReminder(which=thing.which)
