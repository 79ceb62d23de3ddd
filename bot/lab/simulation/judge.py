"""What a persona needs of a judge. The judges themselves are in `bot.lab.evaluation`."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from pydantic import BaseModel

from bot.lab.simulation.taps import Marks
from core.events import Criterion


class Sent(BaseModel):
    """A nudge, and what the persona was doing when it came."""

    at: datetime
    activity: str
    status: str
    text: str

    @property
    def wording(self) -> str:
        """The first line. Any others give further facts and the source."""
        return self.text.partition("\n")[0]


class Judged(Sent):
    marks: Marks  # These are the marks that it deserved, whatever was tapped.
    taken_up: bool = False


class Need(BaseModel):
    """Something that the persona would have wanted to hear of by a certain time."""

    reason: str
    name: str
    until: datetime
    raised_by: list[int]  # The places of the nudges that raised it in time.

    @property
    def met(self) -> bool:
        return bool(self.raised_by)


class Judge(Protocol):
    def mark(self, criterion: Criterion, nudge: Sent, earlier: Sequence[Judged]) -> bool:
        """Say whether the nudge is right on this criterion. `earlier` is oldest first."""

    def wishes(self, text: str, at: datetime) -> list[str]:
        """Return what they would change in the way that a text is put, such as "shorter"."""
