"""What users ask to have forgotten."""

from dataclasses import replace
from typing import ClassVar, Literal

from core.actions import Action
from core.actions.requests import Request
from core.actions.scene import Scene
from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import TASTE
from core.features.beliefs.targets import target_described, target_of
from core.language import words
from core.memory import stream
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn
from core.store.tables import Kind
from core.userdata import forgetting
from core.userdata.whole import Erase

SURE_TO_FORGET = 0.95  # From here on, it is answered even if the thing is not stored.


class ForgetThis(Request):
    """Forget something, as a plain order or said loosely. Without `what`, the last message."""

    label: ClassVar[str] = "forget"

    kind: Literal["order", "loose"] = "loose"
    what: str = ""

    @property
    def is_order(self) -> bool:
        return self.kind == "order"

    def joined_to(self, earlier: Request) -> Request | None:
        if isinstance(earlier, ForgetThis) and not (self.what and earlier.what):
            return earlier.model_copy(update={"what": self.what or earlier.what})
        return None

    def actions(self, scene: Scene) -> list[Action]:
        turn = scene.turn
        if forgetting.means_everything(scene.text):
            return [Erase()]
        named = [one for one in beliefs.held(turn, TASTE) if words.mentions(scene.message, one.subject)]
        if self.what:
            # Its span may leave out the "my" that says whose it is.
            is_theirs = people.follows(scene.text, "possessive", self.what)
            target = target_described(turn, f"my {self.what}" if is_theirs else self.what)
        else:  # "That" is a taste that the message names, or else the message before.
            target = target_of(named[:1]) if named else _last_message(turn)
        is_meant = self._is_unmistakable(scene) or forgetting.names_something(turn, target)
        return [forgetting.Forget(target=target)] if is_meant else []

    def _is_unmistakable(self, scene: Scene) -> bool:
        """It opens the message, with no quotation mark. A question counts only as in "could you forget…?"."""
        first = words.sentences(scene.message)[0]
        opens = scene.message.startswith(scene.text) and first[0].isalpha() and self.what in first
        bare_question = first.endswith("?") and len(first.partition(self.what or "?")[0].split()) < 3
        return self.is_order and opens and not bare_question and scene.chance >= SURE_TO_FORGET


def _last_message(turn: Turn) -> Target:
    last = [one.text for one in stream.since(turn, turn.at - DAY) if one.kind == Kind.HEARD][-1:]
    target = target_of([one for one in beliefs.held(turn) if any(text in last for _, text in one.evidence)])
    return replace(target, quotes=(*target.quotes, *last))
