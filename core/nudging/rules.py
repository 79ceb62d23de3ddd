"""When an unasked nudge is out of the question. These are never left to a model."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta
from itertools import takewhile
from typing import NamedTuple

from sqlmodel import col, select

from core.features.profile import windows
from core.language.i18n import tr
from core.nudging import choosing
from core.nudging.gate import Hold
from core.profile import DAY, FOREVER, MAX_PER_DAY
from core.status import situation
from core.store import Turn
from core.store.tables import Decision

SOON = timedelta(minutes=10)
CONVERSATION_LINGERS = timedelta(minutes=10)
LEAST_GAP = timedelta(minutes=30)
FIRST_BACK_OFF = timedelta(minutes=15)
LONGEST_BACK_OFF = timedelta(hours=4)
FADES_AFTER = 3 * DAY
GRACE = 7 * DAY  # A nudge about the user's own life is of use even if it gets no tap.


class PastDecision(NamedTuple):
    """The part of a stored decision that the rules look at."""

    at: datetime
    spoke: bool
    requested: bool


def obstacle(turn: Turn) -> Hold | None:
    """Return the first rule that forbids a nudge now."""
    return unavailable(turn) or _too_much(turn, recent(turn))


def unavailable(turn: Turn) -> Hold | None:
    rules = _unreachable, _paused, _quiet_hours, _mid_conversation, _busy
    return _first(rule(turn) for rule in rules)


def against_brief(turn: Turn) -> Hold | None:
    return against_ordered(
        turn, datetime.combine(turn.today, turn.profile.brief_at or time(), turn.profile.zone)
    )


def against_ordered(turn: Turn, picked: datetime) -> Hold | None:
    """Return the rule against a message at a time that the user picked. Quiet hours count after a delay."""
    if not turn.profile.hushed(picked.astimezone(turn.profile.zone)) and (hold := _quiet_hours(turn)):
        return hold
    past = recent(turn)
    return (
        _first(rule(turn) for rule in (_unreachable, _paused, _busy))
        or _ignored(turn, past)
        or _daily_cap(turn, past)
    )


def recent(turn: Turn) -> list[PastDecision]:
    """Return the decisions as far back as any rule looks, newest first.

    Those up to a day ahead count too, in case the clock was set back. Later ones do not, so that a clock
    that was far off cannot stop the nudges for good.
    """
    window = col(Decision.at).between(turn.at - max(2 * DAY, _faded_gap(turn)), turn.at + DAY)
    query = select(Decision.at, Decision.nudge_id, Decision.requested)
    rows = turn.db.exec(
        query.where(Decision.user_id == turn.user.id, window).order_by(col(Decision.at).desc())
    )
    return [PastDecision(at, nudge_id is not None, requested) for at, nudge_id, requested in rows]


def _too_much(turn: Turn, past: list[PastDecision]) -> Hold | None:
    return _first(rule(turn, past) for rule in (_ignored, _daily_cap, _least_gap, _back_off))


def _first(holds: Iterable[Hold | None]) -> Hold | None:
    return next(filter(None, holds), None)


def _until(turn: Turn, until: datetime, reason: str) -> Hold | None:
    return Hold(reason, until) if turn.at < until else None


def _unreachable(turn: Turn) -> Hold | None:
    return Hold(tr("you blocked me"), FOREVER) if turn.user.unreachable else None


def _paused(turn: Turn) -> Hold | None:
    until = turn.user.paused_until
    if until is None:
        return None
    end = tr("you send /resume") if until == FOREVER else turn.clock(until)
    return _until(turn, until, tr("you paused me until {end}", end=end))


def _quiet_hours(turn: Turn) -> Hold | None:
    window = turn.profile.quiet_at(turn.local)
    if window is None:
        return None
    left = window.left(turn.local)
    # The last hours are taken in short steps, since a change of the clocks may cut them short.
    reason = tr("these are your quiet hours ({hours})", hours=windows.describe([window], turn.today))
    step = max(left - 12 * SOON, min(left, SOON))
    return Hold(reason, turn.at + step)


def _busy(turn: Turn) -> Hold | None:
    now = situation.current(turn)
    if now is None or not now.busy:
        return None
    return Hold(tr("you are busy ({status})", status=situation.shown(now.text)), now.until)


def _mid_conversation(turn: Turn) -> Hold | None:
    talked = turn.user.talked_at
    if talked is None or talked > turn.at + DAY:
        return None
    return _until(turn, talked + CONVERSATION_LINGERS, tr("we are in the middle of a conversation"))


def _faded_gap(turn: Turn) -> timedelta:
    """Return the least gap for a user who ignores us: 3½ hours after three days, 3 days after two weeks."""
    ignored = turn.at - (turn.user.answered_at or turn.user.created_at)
    if ignored >= FADES_AFTER and choosing.has_reasons(turn):
        ignored -= GRACE
    if ignored < FADES_AFTER:
        return timedelta()
    return 3 * DAY * min(ignored / (14 * DAY), 10) ** 2


def _ignored(turn: Turn, past: list[PastDecision]) -> Hold | None:
    gap = _faded_gap(turn)
    if gap and past and past[0].at > turn.at - gap:
        return Hold(tr("I have not heard from you for a while"), turn.at + 3 * SOON)
    return None


def _daily_cap(turn: Turn, past: list[PastDecision]) -> Hold | None:
    sent = [one.at for one in past if one.spoke and not one.requested]
    limit = turn.profile.per_day
    midnight = turn.midnight
    today = sum(at >= midnight for at in sent)
    # The ceiling is for any 24 hours, so that neither midnight nor a new time zone lifts it.
    in_24_hours = sum(at > turn.at - DAY for at in sent)
    if today >= limit or in_24_hours >= MAX_PER_DAY:
        return Hold(tr("I have reached your limit of {n} a day", n=limit), turn.at + SOON)
    return None


def _least_gap(turn: Turn, past: list[PastDecision]) -> Hold | None:
    last = next((one.at for one in past if one.spoke), None)
    if last is None:
        return None
    return _until(turn, last + LEAST_GAP, tr("the last nudge was only at {time}", time=turn.clock(last)))


def _back_off(turn: Turn, past: list[PastDecision]) -> Hold | None:
    """Asking on each tick would turn any doubt of the model's into a yes, and hammer a failing server."""
    since = turn.user.answered_at or turn.user.created_at
    fruitless = list(takewhile(lambda one: not one.spoke and one.at >= since, past))
    if not fruitless:
        return None
    doublings = min(len(fruitless) - 1, 10)
    until = fruitless[0].at + min(FIRST_BACK_OFF * 2**doublings, LONGEST_BACK_OFF)
    return _until(
        turn, until, tr("my last try came to nothing, and the next is at {time}", time=turn.clock(until))
    )
