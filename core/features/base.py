"""What a feature offers to the rest of the assistant."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import ValidationError

from core.actions import Action
from core.actions.limits import Limit
from core.actions.runner import Finisher
from core.errors import InputError
from core.events import Input
from core.language.i18n import tr
from core.memory.target import Item, Target
from core.openings import Opening
from core.store import Turn
from core.store.tables import UserRow


class Outside(str):
    """A line of context that holds someone else's words."""


@dataclass(frozen=True)
class CommandLine:
    argument: str  # What follows the command's name.
    now: datetime  # In the user's zone.
    message: Input


@dataclass(frozen=True)
class Command:
    """A command with a syntax of its own. For any other, an action names its `command` and `purpose`."""

    name: str
    parse: Callable[[CommandLine], Action]  # It reads and changes nothing that is stored.
    purpose: str = ""  # For the menu. A command without one is not listed there.

    @classmethod
    def of(cls, action: type[Action]) -> "Command":
        """Make the command that an action names. What follows it is the value of the first field."""
        name, fields = vars(action)["command"], list(action.model_fields)

        def parse(line: CommandLine) -> Action:
            try:
                return action.model_validate({fields[0]: line.argument} if fields and line.argument else {})
            except ValidationError:
                raise InputError(tr("Say what after /{name}. /help lists the commands.", name=name)) from None

        return cls(name, parse, vars(action).get("purpose", ""))


@dataclass(frozen=True)
class Feature:
    """Every part is optional. Export and erasure need none: they go by the tables' `user_id`."""

    actions: Sequence[type[Action]] = ()  # Those that a model, the tagger or their own command can ask for.
    commands: Sequence[Command] = ()
    # Reads a sentence that the tagger has no label for, if it is wholly about something that is stored here.
    claim: Callable[[Turn, str], Action | None] = lambda turn, sentence: None
    # The reasons that it has to speak now. Of two that are worth the same, the first wins.
    openings: Callable[[Turn], list[Opening]] = lambda turn: []
    # What people call each of its openings' reasons, as in {"event": mark("events, calendar")}.
    reasons: Mapping[str, str] = field(default_factory=dict)
    # What chat may see of it in answering a message, a line each, the most useful first.
    context: Callable[[Turn, str], list[str]] = lambda turn, text: []
    # What a capable model sees of it with every message, a line each. No outside text belongs here.
    today: Callable[[Turn], list[str]] = lambda turn: []
    # Its paragraph in /memory.
    summary: Callable[[Turn], str] = lambda turn: ""
    # Sends what it sends on a schedule of its own. Called every half hour while the user is available.
    report: Callable[[Turn], None] = lambda turn: None
    # Drops or renews what has grown old. Called every half hour.
    upkeep: Callable[[Turn], None] = lambda turn: None
    # Puts its timed work into the backlog if that is due, and returns when to ask again.
    start_due: Callable[[Turn], datetime | None] = lambda turn: None
    needs_capable_model: bool = False  # For that work.
    finish: Finisher = lambda turn, finished: []
    # What it stores of a thing that is to be forgotten. The user sees each item, and chooses.
    holding: Callable[[Turn, Target], list[Item]] = lambda turn, target: []
    # Takes the thing out of what it has derived or copied, once the chosen items are deleted.
    scrub: Callable[[Turn, Target], None] = lambda turn, target: None
    # The tables whose rows /erase counts before it asks, each by its label.
    counted: Mapping[str, type[UserRow]] = field(default_factory=dict)
    # Its actions check these. They are listed here so that an undo or an edit passes none of them.
    limits: Sequence[Limit] = ()

    @property
    def all_commands(self) -> list[Command]:
        return [*(Command.of(action) for action in self.actions if "command" in vars(action)), *self.commands]
