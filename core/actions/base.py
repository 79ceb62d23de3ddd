"""What an action is, and what can come of running one."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, PlainSerializer

from core.store import Turn
from core.store.tables import Keyboard

_BY_NAME: dict[str, type["Action"]] = {}


class Effect(StrEnum):
    READ = "read"  # It changes nothing.
    UNDOABLE = "undoable"
    CONFIRM = "confirm"  # Undo cannot take it back, so a model's call always waits for a tap.


class Action(BaseModel, ABC):
    """Something that a user can ask for, by a command, a button or a sentence.

    With an `effect` it is a tool too: a model is shown its name, its docstring and its fields.
    An action that waits for an answer is stored, so to rename its class or a field takes a migration.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)  # Few of them are used in one run.

    effect: ClassVar[Effect | None] = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if _BY_NAME.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"Two actions are named {cls.__name__}.")

    @abstractmethod
    def run(self, turn: Turn) -> "Outcomes":
        """Carry it out. If it raises an `InputError`, nothing that it changed is stored."""

    def preview(self, turn: Turn) -> str:
        """Say what it would do, for the user to agree to. Without this, it is tried and rolled back."""
        return ""

    @property
    def is_outbound(self) -> bool:
        """Whether its fields are sent to another service."""
        return False

    @classmethod
    def tool_name(cls) -> str:
        return re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower()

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


# For a field that holds an action of any class, and is itself stored.
_AS_DUMP = PlainSerializer(Action.dump)
_FROM_DUMP = BeforeValidator(lambda value: Action.load(value) if isinstance(value, dict) else value)
AnyAction = Annotated[Action, _AS_DUMP, _FROM_DUMP]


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


AnyQuestion = Annotated[Question, _AS_DUMP, _FROM_DUMP]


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
    outside: bool = False  # See `Show`.


@dataclass(frozen=True)
class Ask:
    """A question that is answered in words."""

    text: str
    waiting: AnyQuestion
    buttons: Keyboard = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)  # What it asks about, for a program to read.


@dataclass(frozen=True)
class Offer:
    """A question that is answered with a tap. If there is one option, a typed "yes" picks it."""

    text: str
    options: Sequence[tuple[str, AnyAction]]  # Each a button's label, and what it runs.
    named: Sequence[str] = ()
    minor: Sequence[tuple[str, AnyAction]] = ()  # Further options with short labels, several to a row.
    waiting: AnyQuestion | None = None  # It reads an answer in words.
    outside: bool = False  # See `Show`.


@dataclass(frozen=True)
class Show:
    """A message about what is stored."""

    text: str
    buttons: Keyboard = field(default_factory=list)
    chart: str | None = None
    export: bool = False
    named: Sequence[str] = ()  # The rows that it lists, in order, such as "task#7".
    data: JsonValue = None  # What a model is given in place of the text.
    outside: bool = False  # It holds someone else's words, such as a feed's or a tool's.
    offers: Sequence[tuple[str, AnyAction]] = ()  # Further buttons, each with what it runs.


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
