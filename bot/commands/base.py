"""What a command is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from core.events import Event
from core.store import Turn
from core.store.tables import Keyboard, Kind, UserRow

MAX_AUDIO = 3_000_000  # Bytes

R = TypeVar("R", bound=UserRow)


class Input(Event):
    """A line that the user typed, or the command on a button that they tapped."""

    text: str
    tapped: bool = False
    quoted: str | None = None
    audio: bytes | None = None  # A voice message. Empty if it was too large, or could not be fetched.
    locale: str | None = None  # Of the user's app.
    channel: str | None = None


@dataclass(frozen=True)
class Ack:
    """A brief answer to a tap, with the tapped message's new buttons if they changed."""

    notice: str
    buttons: Keyboard | None = None


# Takes the turn, the input, and the text after the command's name.
Command = Callable[[Turn, Input, str], Ack | None]


def ask(turn: Turn, question: str, buttons: Keyboard, *, then: str) -> None:
    """The user's next line of text is added to the command `then`."""
    turn.say(question, buttons, Kind.QUESTION)
    turn.user.awaiting = then
    turn.user.talked_at = turn.at


def owned(turn: Turn, table: type[R], number: str) -> R | None:
    """The user's own row with this id, as in "7" or "#7"."""
    digits = number.removeprefix("#")
    row = turn.db.get(table, int(digits)) if digits.isdecimal() and len(digits) < 10 else None
    return row if row and row.user_id == turn.user.id else None


def split(text: str) -> tuple[str, str]:
    """The first word in lower case, and the rest."""
    first, *rest = text.split(maxsplit=1) or [""]
    return first.casefold(), "".join(rest).strip()


def sent_at(stamped: datetime, now: datetime) -> datetime:
    """A message sent while the bot was down is as old as its stamp, which is a day at most."""
    return stamped if timedelta(minutes=1) < now - stamped < timedelta(days=1) else now
