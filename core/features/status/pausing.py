"""Stopping nudges for a while."""

from datetime import datetime, timedelta
from typing import ClassVar

from pydantic import Field

from core.actions import Action, Done, Effect, Offer, Outcomes
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features import agenda, profile
from core.language.i18n import mark, tr
from core.language.times import finding, windows
from core.profile import DAY, FOREVER
from core.store import Turn
from core.store.outbox import withdraw_nudges


class Pause(Request):
    """Send no nudges from now on, for a while or until resumed. Reminders still come."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "pause"
    title: ClassVar[str] = mark("Pause nudges")
    command: ClassVar[str] = "pause"
    purpose: ClassVar[str] = mark("Stop nudges, for a while or until /resume")

    when: str = Field(default="", description='Such as "2h" or "until Monday"')
    length: Hidden[timedelta | None] = None  # What `when` came to.

    @property
    def can_be_forbidden(self) -> bool:
        return False  # "Don't write to me today" is how it is asked for.

    def actions(self, scene: Scene) -> list[Action]:
        if instead := agenda.instead_of_nudges(scene, resume=False):
            return instead
        if not self.when or (length := scene.time_until(self.when)):
            return [Pause(length=length if self.when else None)]
        found = windows.phrases(self.when, scene.turn.local, scene.language)
        if later := windows.of(self.when, found, profile.usual_night(scene.turn.profile)):
            return [profile.AddQuiet(windows=later)]  # It does not start now.
        return [self if scene.by_model else Pause(length=DAY)]

    def run(self, turn: Turn) -> Outcomes:
        """Ask before a longer pause is shortened. Only the command ends an endless one without that."""
        length = (
            self.length if self.when.isdecimal() else self.length or finding.time_until(self.when, turn.local)
        )
        if self.when and length is None:
            raise InputError(
                tr("Say how long, as in /pause 2h or /pause 3 days. A bare /pause lasts until /resume.")
            )
        until, current = turn.at + length if length else FOREVER, turn.user.paused_until
        if current and current > until and not (self.when and current == FOREVER):
            question = tr(
                "Nudges are already {pause}, and that stays. Shall I shorten it?", pause=describe(turn)
            )
            return Offer(
                question, [(tr("End it at {time}", time=turn.clock(until)), PauseUntil(until=until))]
            )
        return PauseUntil(until=until).run(turn)


class PauseUntil(Action):
    until: datetime

    def run(self, turn: Turn) -> Outcomes:
        withdraw_nudges(turn)
        replaced = _replaced(turn) if self.until != turn.user.paused_until else ""
        turn.user.paused_until = self.until
        if self.until != FOREVER:
            return Done(
                tr("Paused until {time}. /resume ends it sooner.", time=turn.clock(self.until)) + replaced
            )
        shorter = [(tr("1 hour"), "/pause 1h"), (tr("1 day"), "/pause 1d"), (tr("1 week"), "/pause 1w")]
        return Done(tr("Paused until you send /resume. Chat and reminders go on.") + replaced, [shorter])


class Resume(Request):
    """Let nudges come again after a pause."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "resume"
    title: ClassVar[str] = mark("Let nudges come again")
    command: ClassVar[str] = "resume"
    purpose: ClassVar[str] = title

    def actions(self, scene: Scene) -> list[Action]:
        return agenda.instead_of_nudges(scene, resume=True) or [self]

    def run(self, turn: Turn) -> Outcomes:
        replaced = _replaced(turn)
        turn.user.paused_until = None
        return Done(tr("Nudges are on.") + replaced + profile.end_passing_quiet(turn))


def describe(turn: Turn) -> str:
    """Describe the current pause, or return nothing if there is none."""
    until = turn.user.paused_until
    if until is None or until <= turn.at:
        return ""
    if until == FOREVER:
        return tr("paused until you send /resume")
    return tr("paused until {end}", end=turn.clock(until))


def _replaced(turn: Turn) -> str:
    return " " + tr("Before: {setting}.", setting=pause) if (pause := describe(turn)) else ""
