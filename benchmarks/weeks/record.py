"""What happened in a week, as it is saved."""

from pydantic import AwareDatetime, BaseModel


class Entry(BaseModel):
    at: AwareDatetime
    kind: str  # A message's kind in the pipe, or the person's "say", "file", "status" or "rate".
    text: str
    id: str = ""
    reason: str = ""


class Record(BaseModel):
    week: int
    model: str
    entries: list[Entry] = []
    calls: list[int] = []  # To the model, on each day.

    @property
    def nudges(self) -> list[Entry]:
        return [one for one in self.entries if one.kind == "nudge"]
