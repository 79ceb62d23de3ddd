"""An action whose fields are still in words. Code resolves them against the clock and what is stored."""

from abc import abstractmethod
from typing import Any, ClassVar, get_origin

from pydantic import ValidationInfo, field_validator

from core.actions.base import Action, Outcomes, listed
from core.actions.scene import Scene
from core.models import tagger
from core.store import Turn

SURE_OF_A_REMARK = 0.7  # Many are noted without a word, so a mistake is harder to see.
SURE_OF_A_BIG_CHANGE = 0.95


class Request(Action):
    """An action that the tagger or a model fills with the user's words, such as which="bank", when="to 11".

    The tagger's label for it is `label`, followed by a dot and the `kind` if it has one.
    """

    label: ClassVar[str] = ""  # Without one, the tagger does not know it.
    # How it is offered when the reader is unsure. One without a title is said in passing, or only asks.
    title: ClassVar[str] = ""
    only_shows: ClassVar[bool] = False

    @abstractmethod
    def actions(self, scene: Scene) -> list[Action]:
        """Resolve the words into exact steps, and change nothing. With none, the words fit nothing."""

    def run(self, turn: Turn) -> Outcomes:
        steps = self.actions(Scene(turn, "", "", chance=1, language=turn.user.language))
        return [outcome for step in steps for outcome in listed(step.run(turn))]

    def if_unsure(self, scene: Scene) -> list[Action]:
        """For a remark that is only possibly this one. Most are left to chat."""
        return []

    def joined_to(self, earlier: "Request") -> "Request | None":
        """One request for both, if this one only goes on with the one before it in the message."""
        return None

    def person(self, scene: Scene) -> str:
        """Whom it is about, if not the user."""
        return ""

    @property
    def is_order(self) -> bool:
        """Whether it asks for something outright."""
        return bool(self.title or self.only_shows)

    @property
    def sure_from(self) -> float:
        """The least chance at which it is carried out without a question."""
        return tagger.SURE if self.is_order else SURE_OF_A_REMARK

    @property
    def can_be_forbidden(self) -> bool:
        """Whether a "don't" before it means that nothing is to change."""
        return self.is_order and not self.only_shows

    @property
    def interrupts(self) -> bool:
        """Whether it cannot be the answer to a question such as "What are you working towards?"."""
        return self.is_order

    @property
    def spans(self) -> list[str]:
        values = self.model_dump(exclude={"kind"}).values()
        lists = (value if isinstance(value, list) else [value] for value in values)
        return [span for spans in lists for span in spans if span and isinstance(span, str)]

    @field_validator("*", mode="before")
    @classmethod
    def _fit(cls, value: Any, info: ValidationInfo) -> Any:
        """Join several spans for a field that takes one, and list one for a field that takes several."""
        wanted = cls.model_fields[info.field_name or ""].annotation
        if get_origin(wanted) is list:
            return [value] if isinstance(value, str) else value
        are_spans = isinstance(value, list) and all(isinstance(span, str) for span in value)
        return " ".join(value) if are_spans else value
