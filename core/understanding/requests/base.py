"""A request is what a user asks for, still in their own words. Code turns it into actions."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, get_origin

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

from core.actions import Action
from core.models import tagger
from core.understanding.scene import Scene

SURE_OF_A_REMARK = 0.7  # Many are noted without a word, so a mistake is harder to see.
SURE_OF_A_BIG_CHANGE = 0.95


class Request(BaseModel, ABC):
    """Each field but `kind` holds spans of the message. A model that reads is shown each docstring.

    The tagger's label for it is `label`, followed by a dot and the `kind` if it has one.
    """

    model_config = ConfigDict(frozen=True)

    label: ClassVar[str]
    # How it is offered when the reader is unsure. One without a title is said in passing, or only asks.
    title: ClassVar[str] = ""
    only_shows: ClassVar[bool] = False

    @abstractmethod
    def actions(self, scene: Scene) -> list[Action]:
        """It changes nothing. With no actions, the message goes to chat."""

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
        return [span for value in values for span in ([value] if isinstance(value, str) else value) if span]

    @field_validator("*", mode="before")
    @classmethod
    def _fit(cls, value: Any, info: ValidationInfo) -> Any:
        """Several spans for a field that takes one are joined."""
        spans = [value] if isinstance(value, str) else value or []
        if get_origin(cls.model_fields[info.field_name or ""].annotation) is list:
            return spans
        return (
            " ".join(spans)
            if isinstance(spans, list) and all(isinstance(one, str) for one in spans)
            else value
        )
