"""The agent loop's work on one message. It is stored with the message's receipt after every step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel

from core.actions import AnyAction, Ask, Offer, Show
from core.conversation.tools import Tool
from core.events import Text
from core.models.calling import Call, Step
from core.store import Store, Turn
from core.store.tables import Keyboard, Message, Receipt

ERROR = "Error: "  # It starts the result of a call that failed.


class OvertakenError(Exception):
    """The message was edited or answered meanwhile, or the user had something forgotten."""


class Run(BaseModel):
    forgotten: int  # The user's count when it began.
    transcript: list[dict[str, Any]] = []  # The model's steps, each followed by its calls' results.
    outside: bool = False  # The model has been shown someone else's words.
    step_is_suspect: bool = False  # It had been, when it wrote its last step.
    # The rest is sent at the end.
    confirmations: list[str] = []
    buttons: Keyboard = []
    named: list[str] = []
    undo: int | None = None  # The one step for all that it has changed.
    held: list[AnyAction] = []  # They wait for a tap.
    previews: list[str] = []  # Of those.
    shown: list[Show] = []
    offers: list[Offer] = []
    questions: list[Ask] = []

    @property
    def steps(self) -> int:
        return sum(message["role"] == "assistant" for message in self.transcript)

    @property
    def has_news(self) -> bool:
        """Whether the user will be sent something, even if the model says nothing."""
        return bool(self.confirmations or self.held or self.shown or self.offers or self.questions)

    @property
    def calls(self) -> list[Call]:
        return [call for message in self.transcript for call in Step(message).calls]

    @property
    def results(self) -> list[tuple[Call, str]]:
        """Each call that has been made, with what the model was told of it."""
        told = [message["content"] for message in self.transcript if message["role"] == "tool"]
        return list(zip(self.calls, told, strict=False))

    def next_call(self) -> Call | None:
        return next(iter(self.calls[len(self.results) :]), None)

    @contextmanager
    def turn(self, store: Store, event: Text) -> Iterator[Turn]:
        """Open a turn that stores the run too, so a call and the note of it are kept or lost together."""
        with store.turn(event.user, event.at) as turn:
            if turn.handled(event) or turn.user.forgotten != self.forgotten:
                raise OvertakenError
            turn.event_id, turn.origin = f"{event.id}/{len(self.transcript)}", event.origin
            yield turn
            self.save(turn, event)

    def save(self, turn: Turn, event: Text) -> None:
        receipt = turn.db.get(Receipt, event.id) or Receipt(id=event.id, user_id=event.user, at=event.at)
        receipt.waiting = event.model_copy(
            update={"progress": self.model_dump(mode="json")}
        ).model_dump_json()
        turn.db.add(receipt)


class Reply(NamedTuple):
    """A model's last words, checked and fit to send."""

    text: str
    # It may change the message once that is stored. It is given the user's message too.
    finish: Callable[[Turn, Message, Message | None], None] = lambda turn, message, heard: None


class Mind(Protocol):
    """A model at work on one message, with the prompt and the checks that suit its size."""

    @property
    def is_trusted(self) -> bool:
        """Whether its changes are made without a tap, and it is left to word what it looks up."""

    @property
    def tools(self) -> list[Tool]: ...

    def next(self, run: Run) -> Step | Reply:
        """Return calls to make, or the reply. It sets `run.outside` if it shows the model such text."""
