"""What a persona needs of a judge. The judges themselves are in `bot.evaluation`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel

from core.events import Criterion


class Sent(BaseModel):
    """A nudge, and what the persona was doing when it came."""

    at: datetime
    activity: str
    status: str
    text: str


class Judge(Protocol):
    def mark(self, criterion: Criterion, nudge: Sent, earlier: Sequence[Sent]) -> bool:
        """Say whether the nudge is right on this criterion. `earlier` is oldest first."""
