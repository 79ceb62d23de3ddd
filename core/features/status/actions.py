"""The user says how available they are."""

import re
from datetime import datetime, timedelta

from core.actions import Action, Done, Offer, Outcomes, Show
from core.features import agenda, profile, sources
from core.language.i18n import mark, tr
from core.language.text import upper_first
from core.profile import FOREVER
from core.status import readings, situation
from core.status.busy import is_busy
from core.status.readings import CHAT
from core.store import Turn
from core.store.outbox import withdraw_nudges
from core.store.tables import in_rows

STATUS_HOLDS = timedelta(hours=2)
SLEEP_HOLDS = timedelta(hours=7)

# Each button's picture, its status, and how long that holds.
_QUICK_STATUSES = (
    ("💻", mark("working"), "2h"),
    ("📅", mark("in a meeting"), "1h"),
    ("☕", mark("on a break"), "30m"),
    ("🚆", mark("commuting"), "1h"),
    ("🛋", mark("relaxing"), "2h"),
)


class SetStatus(Action):
    text: str  # Empty to clear it.
    holds: timedelta | None = None
    in_passing: bool = False  # Then it is confirmed only if it has an end or means silence.

    def run(self, turn: Turn) -> Outcomes:
        asleep = re.search(r"\b(sleep|asleep|schlaf|спать|сплю)", self.text, re.IGNORECASE)
        situation.record(turn, self.text, CHAT, self.holds or (SLEEP_HOLDS if asleep else STATUS_HOLDS))
        if self.in_passing and not self.text:
            return Done(tr("Welcome back. I have cleared your status."))
        return Done(describe(turn), silent=self.in_passing and not (self.holds or is_busy(self.text)))


class ShowStatus(Action):
    def run(self, turn: Turn) -> Outcomes:
        buttons = [
            (f"{picture} {upper_first(tr(text))}", f"/status {text} for {holds}")
            for picture, text, holds in _QUICK_STATUSES
        ]
        buttons.append((tr("Clear"), "/status clear"))
        believed = describe(turn)
        others = [
            f"{tr(sources.LABELS[one.source])}: {situation.shown(one.text)}"
            for one in readings.live(turn)
            if one.source in sources.LABELS and situation.shown(one.text) not in believed
        ]
        others += [f"{tr('Calendar')}: ⚠️ {one}" for one in agenda.stored_flaws(turn).all(turn.today)]
        hint = tr("Tap one, or send something like /status cooking for 45m.")
        return Show("\n".join([believed, *others, hint]), in_rows(buttons, 2))


class Pause(Action):
    """Stop nudges. If they are stopped for longer already, it asks before it shortens that."""

    length: timedelta | None = None  # Without one, until the user resumes.
    typed: bool = False  # As a command, which gives an endless pause its end without a question.

    def run(self, turn: Turn) -> Outcomes:
        until, current = turn.at + self.length if self.length else FOREVER, turn.user.paused_until
        if current and current > until and not (self.typed and current == FOREVER):
            question = tr(
                "Nudges are already {pause}, and that stays. Shall I shorten it?", pause=_pause(turn)
            )
            return Offer(
                question, [(tr("End it at {time}", time=turn.clock(until)), PauseUntil(until=until))]
            )
        return PauseUntil(until=until).run(turn)


class PauseUntil(Action):
    until: datetime

    def run(self, turn: Turn) -> Outcomes:
        withdraw_nudges(turn)
        replaced = _replaced_pause(turn) if self.until != turn.user.paused_until else ""
        turn.user.paused_until = self.until
        if self.until != FOREVER:
            return Done(
                tr("Paused until {time}. /resume ends it sooner.", time=turn.clock(self.until)) + replaced
            )
        shorter = [(tr("1 hour"), "/pause 1h"), (tr("1 day"), "/pause 1d"), (tr("1 week"), "/pause 1w")]
        return Done(tr("Paused until you send /resume. Chat and reminders go on.") + replaced, [shorter])


class Resume(Action):
    """End the pause, and a quiet window that holds now and was asked for only for these days."""

    def run(self, turn: Turn) -> Outcomes:
        replaced = _replaced_pause(turn)
        turn.user.paused_until = None
        return Done(tr("Nudges are on.") + replaced + profile.end_passing_quiet(turn))


def _pause(turn: Turn) -> str:
    """Describe the current pause, or return nothing if there is none."""
    until = turn.user.paused_until
    if until is None or until <= turn.at:
        return ""
    return (
        tr("paused until you send /resume")
        if until == FOREVER
        else tr("paused until {end}", end=turn.clock(until))
    )


def _replaced_pause(turn: Turn) -> str:
    return " " + tr("Before: {setting}.", setting=pause) if (pause := _pause(turn)) else ""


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
    if now.busy:
        text += " " + tr("That counts as busy, so I'll keep quiet.")
    return text
