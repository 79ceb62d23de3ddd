"""From the words of a request to forget to the thing that is meant."""

import re
from dataclasses import replace
from typing import ClassVar, Literal

from core.actions import Action, Effect, Outcomes, Show
from core.actions.answers import Tell
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.beliefs import beliefs, people
from core.features.beliefs.beliefs import TASTE
from core.features.beliefs.targets import target_described, target_of
from core.language import words
from core.language.i18n import tr
from core.memory import stream
from core.memory.target import Target
from core.profile import DAY
from core.store import Turn
from core.store.tables import Kind
from core.userdata import deletion
from core.userdata.forgetting import Forget
from core.userdata.whole import Erase

SURE_TO_FORGET = 0.95  # From here on, it is answered even if the thing is not stored.

_ALL = r"(?:everything|all|alles|все)"
_EVERYTHING = re.compile(
    rf"^{_ALL}$|\b{_ALL}\b[\w ,]{{,25}}? (?:about|on|über|von|обо) (?:me|mich|mir|мне)\W*$"
)


class ForgetThis(Request):
    """Delete a thing from all that Tact stores, for good. The user is shown what would go, and chooses."""

    effect = Effect.CONFIRM
    label: ClassVar[str] = "forget"
    command: ClassVar[str] = "forget"

    what: str = ""  # Without it, the tagger means the last message.
    kind: Hidden[Literal["order", "loose"]] = "loose"

    @property
    def is_order(self) -> bool:
        return self.kind == "order"

    def joined_to(self, earlier: Request) -> Request | None:
        if isinstance(earlier, ForgetThis) and not (self.what and earlier.what):
            return earlier.with_(what=self.what or earlier.what)
        return None

    def actions(self, scene: Scene) -> list[Action]:
        turn = scene.turn
        if _means_everything(scene.text or self.what):
            return [Erase()]
        if not scene.text:  # A command or a model leaves no doubt that it is meant.
            if not self.what:
                raise InputError(tr("Say what, as in: /forget that I like jazz."))
            forget = Forget(target=target_described(turn, self.what))
            return [Tell(text=found.text) if isinstance(found := forget.ask(turn), Show) else forget]
        if self.what:
            # Its span may leave out the "my" that says whose it is.
            is_theirs = people.follows(scene.text, "possessive", self.what)
            target = target_described(turn, f"my {self.what}" if is_theirs else self.what)
        else:  # "That" is a taste that the message names, or else the message before.
            named = [
                taste for taste in beliefs.held(turn, TASTE) if words.mentions(scene.message, taste.subject)
            ]
            target = target_of(named[:1]) if named else _last_message(turn)
        is_meant = self._is_unmistakable(scene) or _names_something(turn, target)
        return [Forget(target=target)] if is_meant else []

    def _is_unmistakable(self, scene: Scene) -> bool:
        """It opens the message, with no quotation mark. A question counts only as in "could you forget…?"."""
        first = words.sentences(scene.message)[0]
        opens = scene.message.startswith(scene.text) and first[0].isalpha() and self.what in first
        bare_question = first.endswith("?") and len(first.partition(self.what or "?")[0].split()) < 3
        return self.is_order and opens and not bare_question and scene.chance >= SURE_TO_FORGET


class ForgetBelief(Action):
    belief: str  # Its id.

    def run(self, turn: Turn) -> Outcomes:
        target = target_of([beliefs.numbered(turn, self.belief)], beliefs.held(turn))
        return Forget(target=target).run(turn)


def _means_everything(text: str) -> bool:
    """Return whether the words ask to forget all about the user, which is what /erase does."""
    return _EVERYTHING.search(words.fold(text)) is not None


def _names_something(turn: Turn, target: Target) -> bool:
    """Return whether the thing itself is stored."""
    return any(entry.named for entry in deletion.entries_of(deletion.find(turn, target), target))


def _last_message(turn: Turn) -> Target:
    last = [record.text for record in stream.since(turn, turn.at - DAY) if record.kind == Kind.HEARD][-1:]
    told = [belief for belief in beliefs.held(turn) if any(text in last for _, text in belief.evidence)]
    target = target_of(told)
    return replace(target, quotes=(*target.quotes, *last))
