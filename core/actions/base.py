"""What an action is, and what can come of running one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from core.store import Turn
from core.store.tables import Keyboard

_BY_NAME: dict[str, type["Action"]] = {}


class Action(BaseModel, ABC):
    """A command, a button and a sentence that ask for the same thing become the same action.

    An action that waits for an answer is stored, so to rename its class or a field takes a migration.
    """

    model_config = ConfigDict(frozen=True)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if _BY_NAME.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two actions are named {cls.__name__}.")

    @abstractmethod
    def run(self, turn: Turn) -> "Outcomes":
        """If it raises an `InputError`, nothing that it changed is stored."""

    def topics_on_hold(self) -> Sequence[str]:
        """What no nudge or reply may bring up while this action waits for a tap."""
        return ()

    def with_(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    def dump(self) -> dict[str, Any]:
        return {"action": type(self).__name__, **self.model_dump(mode="json", exclude_defaults=True)}

    @staticmethod
    def load(dumped: dict[str, Any]) -> "Action":
        return _BY_NAME[dumped["action"]].model_validate(dumped)


class Question(Action):
    """An action that lacks something, which the user's next line of text can supply."""

    outlasts_commands: ClassVar[bool] = False
    # Whether a line that fits as an answer is one even if it reads as a request or a question.
    goes_first: ClassVar[bool] = False
    # Whether "the second one" is for it to read, and means no button.
    reads_picks: ClassVar[bool] = False

    @abstractmethod
    def answered(self, turn: Turn, text: str) -> Action | None:
        """The complete action, or None if the line is about something else."""

    def revisited(self) -> "Question":
        """The question to put an edited answer to, once the talk has moved on."""
        return self

    def unanswered(self, turn: Turn) -> str:
        """What to tell a user who goes on to chat about something else."""
        return ""


class TextQuestion(Question):
    """A question that takes any line as its answer, word for word."""

    text: str = ""

    def answered(self, turn: Turn, text: str) -> Action:
        return self.with_(text=text)


class Finished(NamedTuple):
    """Something that the user is done with. Every feature closes its own record of the same thing."""

    text: str
    kind: str  # Such as "task", "reminder" or "project".


@dataclass(frozen=True)
class Done:
    """Something was stored. The runner notes what, so that it can be undone."""

    text: str  # The confirmation, read back from storage.
    buttons: Keyboard = field(default_factory=list)
    summary: str = ""  # What `/undo` calls it, if the confirmation would not do.
    finished: Finished | None = None
    silent: bool = False  # Nothing is sent. The message that follows carries the Undo button.
    final: bool = False  # It cannot be undone.
    on_tap: "Ack | None" = None  # If it has a notice, a tap is answered with this and with no message.


@dataclass(frozen=True)
class Ask:
    """A question that is answered in words."""

    text: str
    waiting: Question
    buttons: Keyboard = field(default_factory=list)


@dataclass(frozen=True)
class Offer:
    """A question that is answered with a tap. If there is one option, a typed "yes" picks it."""

    text: str
    options: Sequence[tuple[str, Action]]  # Each a button's label, and what it runs.
    named: Sequence[str] = ()
    minor: Sequence[tuple[str, Action]] = ()  # Further options with short labels, several to a row.
    waiting: Question | None = None  # It reads an answer in words.


@dataclass(frozen=True)
class Show:
    """A message about what is stored."""

    text: str
    buttons: Keyboard = field(default_factory=list)
    chart: str | None = None
    export: bool = False
    named: Sequence[str] = ()  # The rows that it lists, in order, such as "task#7".


@dataclass(frozen=True)
class Ack:
    """A brief answer to a tap. To a typed command, its notice is sent as a message."""

    notice: str = ""
    buttons: Keyboard | None = None  # The tapped message's new buttons, if they change.
    # With these, an Undo button is added to `buttons`, and a tap on it brings these back.
    earlier_buttons: Keyboard | None = None


Outcome = Done | Ask | Offer | Show | Ack
Outcomes = Outcome | list[Outcome]


def listed(outcomes: Outcomes) -> list[Outcome]:
    return outcomes if isinstance(outcomes, list) else [outcomes]
