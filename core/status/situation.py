"""What the user is doing. Every reading expires, and not knowing is normal."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import col, select, update

from core.language.i18n import tr
from core.language.text import check_length
from core.profile import DAY
from core.status import readings
from core.status.busy import is_busy
from core.status.readings import Priority, Reading
from core.store import Turn
from core.store.outbox import withdraw_nudges
from core.store.tables import LastReading, Situation

MAX_STATUS = 200
RECENT = 7 * DAY


def current(turn: Turn) -> Situation | None:
    """A reading that arrived after `turn.at` counts, so that a slow decision sees that it is stale."""
    return _stored(turn) or _begin(turn, readings.believed(turn))


def doing(turn: Turn) -> str:
    """Empty when unknown."""
    now = current(turn)
    return now.text if now else ""


def record(turn: Turn, text: str, source: str, holds: timedelta) -> None:
    """A status that the user, or a program in their place, has put into words."""
    text = " ".join(text.split())
    check_length(text, MAX_STATUS)
    read(turn, source, Reading(text, turn.at, turn.at + holds, Priority.TOLD, is_busy(text)))


def read(turn: Turn, source: str, reading: Reading) -> None:
    """Take in a reading. Only a change of situation is stored."""
    readings.keep(turn, source, reading)
    best, previous = readings.believed(turn), _stored(turn)
    if previous and best and (previous.text.casefold(), previous.busy) == (best.text.casefold(), best.busy):
        previous.until, previous.source = best.until, best.source
    elif previous or best:
        if previous:
            previous.until = turn.at
        withdraw_nudges(turn)
        _begin(turn, best)


def shown(text: str) -> str:
    """Our own words in a situation are translated, and a quotation after them is not."""
    ours, colon, quotation = text.partition(": “")
    return tr(ours) + colon + quotation


def _stored(turn: Turn) -> Situation | None:
    live = select(Situation).where(Situation.user_id == turn.user.id, Situation.until > turn.at)
    live = live.where(Situation.since < turn.at + DAY)  # Any later, and the clock was wrong.
    return turn.db.exec(live.order_by(col(Situation.until).desc()).limit(1)).first()


def _begin(turn: Turn, reading: LastReading | None) -> Situation | None:
    if reading is None:
        return None
    situation = Situation(
        **reading.model_dump(include={"user_id", "text", "busy", "source", "until"}), since=turn.at
    )
    alike = select(Situation.activity).where(*_recent(turn), Situation.text == reading.text)
    situation.activity = turn.db.exec(alike.where(col(Situation.activity).is_not(None)).limit(1)).first()
    turn.db.add(situation)
    return situation


def lately(turn: Turn, within: timedelta = RECENT) -> Sequence[Situation]:
    """Return those that have not been over for longer than this, oldest first."""
    return turn.db.exec(select(Situation).where(*_recent(turn, within)).order_by(col(Situation.until))).all()


def unembedded(turn: Turn) -> Sequence[str]:
    query = select(Situation.text).where(*_recent(turn), col(Situation.activity).is_(None))
    return turn.db.exec(query.distinct()).all()


def keep_vectors(turn: Turn, vectors: Mapping[str, bytes]) -> None:
    for text, vector in vectors.items():
        turn.db.exec(
            update(Situation).where(*_recent(turn), col(Situation.text) == text).values(activity=vector)
        )


def drop_old_vectors(turn: Turn) -> None:
    old = col(Situation.until).between(turn.at - 5 * RECENT, turn.at - RECENT)
    mine = col(Situation.user_id) == turn.user.id, col(Situation.activity).is_not(None)
    turn.db.exec(update(Situation).where(old, *mine).values(activity=None))


def _recent(turn: Turn, within: timedelta = RECENT) -> tuple[ColumnElement[bool], ...]:
    return col(Situation.user_id) == turn.user.id, col(Situation.until) > turn.at - within


def is_outside(status: str) -> bool:
    """Return whether a status holds someone else's words. A source quotes those, such as an event's title."""
    return "“" in status
