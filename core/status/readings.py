"""What each source last said, and which of them to believe."""

from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from sqlmodel import select

from core.language.text import end_of_link, flatten
from core.profile import DAY
from core.store import Turn
from core.store.tables import LastReading

CHAT = "chat"
LONGEST_QUOTE = 150  # Characters


class Priority(IntEnum):
    ASIDE = 0  # Worth showing, but no activity: a holiday, or a source's trouble.
    PLACE = 1
    DEVICE = 2
    PLANNED = 3
    REPORTED = 4
    TOLD = 5


class Reading(NamedTuple):
    text: str  # Empty when the source does not know.
    since: datetime
    until: datetime
    priority: Priority
    busy: bool = False


def quoted(text: str) -> str:
    """Text from outside goes in quotes that it cannot close. Prompts tell the model that it is data."""
    return f"“{one_line(text)}”"


def one_line(text: str, length: int = LONGEST_QUOTE) -> str:
    """Put it on one line without curly quotes, and cut it at this length, or after the link that is there."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    line = flatten(printable.replace("“", '"').replace("”", '"'))
    return line[: end_of_link(line, length)]


def last(turn: Turn, source: str) -> LastReading | None:
    return turn.db.get(LastReading, (turn.user.id, source))


def keep(turn: Turn, source: str, reading: Reading) -> None:
    """One that says the same as the last only extends it."""
    old = last(turn, source)
    goes_on = old and old.text == reading.text and old.until >= reading.since
    since = old.since if old and goes_on and reading.priority != Priority.TOLD else reading.since
    if reading.priority == Priority.TOLD:
        for other in live(turn):
            if other.priority == Priority.TOLD:
                other.text = ""
    fields = reading._replace(since=since)._asdict()
    turn.db.merge(LastReading(user_id=turn.user.id, source=source, seen=reading.since, **fields))


def live(turn: Turn) -> list[LastReading]:
    mine = select(LastReading).where(LastReading.user_id == turn.user.id, LastReading.seen < turn.at + DAY)
    return list(turn.db.exec(mine.where(LastReading.until > turn.at, LastReading.text != "")))


def weight(reading: Reading | LastReading) -> tuple[bool, int, datetime]:
    """Busy comes first, then priority, then freshness."""
    return reading.busy, reading.priority, reading.since


def believed(turn: Turn) -> LastReading | None:
    """The weightiest. The user's own word ends what began before it."""
    known = [one for one in live(turn) if one.priority > Priority.ASIDE]
    if said := next((one for one in known if one.source == CHAT), None):
        known = [one for one in known if one.since >= said.since]
    return max(known, key=weight, default=None)
