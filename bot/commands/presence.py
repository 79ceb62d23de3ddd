"""/status, /pause and /resume: the user says how available they are."""

import re
from datetime import timedelta

from bot.commands.base import Input
from bot.connectors import LABELS
from bot.phrases import statuses
from core.errors import InputError
from core.i18n import mark, tr
from core.nudging.rules import FOREVER
from core.status import readings, situation
from core.status.readings import CHAT
from core.store import Turn
from core.store.outbox import withdraw_nudges
from core.times.durations import duration

STATUS_HOLDS = timedelta(hours=2)
SLEEP_HOLDS = timedelta(hours=7)

# Each button's picture, its status, and how long that holds.
_QUICK_STATUS = (
    (("💻", mark("working"), "2h"), ("📅", mark("in a meeting"), "1h")),
    (("☕", mark("on a break"), "30m"), ("🚆", mark("commuting"), "1h")),
    (("🛋", mark("relaxing"), "2h"),),
)


def status(turn: Turn, event: Input, argument: str) -> None:
    if argument:
        text, holds = _with_length(turn, argument)
        situation.record(turn, "" if text.casefold() in ("clear", "сбросить") else text, CHAT, holds)
        turn.say(describe(turn))
        return
    rows = [
        [
            (f"{picture} {tr(text).capitalize()}", f"/status {text} for {holds}")
            for picture, text, holds in row
        ]
        for row in _QUICK_STATUS
    ]
    rows[-1].append((tr("Clear"), "/status clear"))
    lines = [describe(turn)]
    lines += [
        f"{tr(LABELS[one.source])}: {situation.shown(one.text)}"
        for one in readings.live(turn)
        if one.source in LABELS and situation.shown(one.text) not in lines[0]
    ]
    turn.say("\n".join([*lines, tr("Tap one, or send something like /status cooking for 45m.")]), rows)


def describe(turn: Turn) -> str:
    now = situation.current(turn)
    if now is None:
        return tr("I don't know what you are doing right now.")
    text = tr(
        "Your status: {status} (since {since}, until {until}).",
        status=situation.shown(now.text),
        since=turn.clock(now.since),
        until=turn.clock(now.until),
    )
    return text + (" " + tr("That counts as busy, so I'll keep quiet.")) * now.busy


def usually_lasts(text: str) -> timedelta:
    return SLEEP_HOLDS if re.search(r"\b(sleep|asleep|спать|сплю)", text, re.IGNORECASE) else STATUS_HOLDS


def pause(turn: Turn, event: Input, argument: str) -> None:
    length = duration(re.sub("^(for|на) ", "", argument))
    if argument and length is None:
        raise InputError(
            tr("Say how long, as in /pause 2h or /pause 3 days. A bare /pause lasts until /resume.")
        )
    withdraw_nudges(turn)
    if length:
        turn.user.paused_until = turn.at + length
        turn.say(tr("Paused until {time}. /resume ends it sooner.", time=turn.clock(turn.at + length)))
    else:
        turn.user.paused_until = FOREVER
        shorter = [(tr("1 hour"), "/pause 1h"), (tr("1 day"), "/pause 1d"), (tr("1 week"), "/pause 1w")]
        turn.say(tr("Paused until you send /resume. Chat and reminders go on."), [shorter])


def resume(turn: Turn, event: Input, argument: str) -> None:
    turn.user.paused_until = None
    turn.say(tr("Nudges are on."))


def _with_length(turn: Turn, argument: str) -> tuple[str, timedelta]:
    if parts := re.fullmatch(r"(.+) (?:(for|на)|until|till|до) (.+)", argument):
        holds = duration(parts[3]) if parts[2] else statuses.until(parts[3], turn.local)
        if holds:
            return parts[1], holds
    return argument, usually_lasts(argument)
