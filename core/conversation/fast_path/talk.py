"""The tagger's labels that belong to no feature: short answers, and what is left to chat."""

from typing import ClassVar, Literal

from core.actions import Action, waiting
from core.actions.requests import Request
from core.actions.scene import Scene
from core.conversation import commands, registry
from core.features.agenda.referents import at_place
from core.store.tables import Kind, Message


class Answer(Request):
    """A bare yes or no, or the pick of an option by its place."""

    label: ClassVar[str] = "answer"

    kind: Literal["yes", "no", "pick"]
    place: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return []  # Beside other requests it is only a manner of speaking.

    def tap(self, scene: Scene) -> Action | None:
        """What the button of our last question would do."""
        if (question := waiting.question(scene.turn)) and question.reads_picks:
            answer = question.answered(scene.turn, scene.text)
            if answer or self.kind == "pick":
                return answer
        asked = next(filter(_asks, scene.last_turns[:1]), None)
        if asked is None:
            return None
        if self.kind == "no":
            return waiting.Cancel(message=f"#{asked.id}") if asked.offers else None
        if self.kind == "yes":
            return waiting.Pick(message=f"#{asked.id}") if len(asked.offers) == 1 else None
        taps = [tap for row in asked.buttons for _, tap in row if not tap.startswith(("/cancel", "/undo"))]
        tap = at_place(taps, self.place)
        return commands.pressed(scene.turn, tap[0]) if tap else None


def _asks(message: Message) -> bool:
    return message.kind == Kind.QUESTION or (message.kind == Kind.NUDGE and bool(message.offers))


class Recall(Request):
    """A question about something that the user has told."""

    label: ClassVar[str] = "recall"

    what: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return []


class Talk(Request):
    """Anything else: a wish for advice, a question, a remark, or an order that nothing fits (outside)."""

    label: ClassVar[str] = "chat"

    kind: Literal["advice", "question", "outside", "remark"] = "remark"

    def actions(self, scene: Scene) -> list[Action]:
        return []


REQUESTS = registry.REQUESTS | {request.label: request for request in (Answer, Recall, Talk)}
