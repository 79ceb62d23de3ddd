"""A gate decides, before any model is called, whether a moment is worth a call."""

from datetime import datetime
from typing import NamedTuple, Protocol

from core.events import Tick
from core.nudging.choosing import Choice
from core.store import Turn

FIRST_TRUST = 0.3  # How much the model's verdict counts before any rating.


class Hold(NamedTuple):
    """No nudge, and no need to ask again before `until` unless something is stored meanwhile."""

    reason: str  # It completes "I'm quiet now because ...".
    until: datetime


class Go(NamedTuple):
    reason: str  # A sentence without its full stop.
    welcome: float | None = None  # The estimated chance that timing and frequency are both right.
    trust: float = 1  # How much the model's verdict counts, from 0 to 1.
    is_break: bool = False
    is_silent: bool = False  # The moment is doubtful, and the matter cannot wait for another.


class Gate(Protocol):
    def obstacle(self, turn: Turn) -> Hold | None:
        """Return the rule that forbids a nudge, if any. This is asked again once the nudge is written."""

    def assess(self, event: Tick, choice: Choice | None) -> Hold | Go:
        """Weigh the moment and the best opening. It is called outside any turn, if no rule objects."""
