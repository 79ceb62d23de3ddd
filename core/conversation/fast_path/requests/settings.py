"""The user's status, their wishes about messages, and their settings."""

from typing import ClassVar, Literal

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import SURE_OF_A_BIG_CHANGE, Request
from core.actions.scene import Scene
from core.conversation.fast_path import quiet_actions
from core.features.agenda import resuming as series
from core.features.beliefs.statements import NoteWish
from core.features.profile.actions import SetField, ShowQuietHours
from core.features.status import actions as status
from core.language.i18n import mark, tr
from core.language.times import numbers
from core.profile import DAY, MAX_PER_DAY
from core.status import readings
from core.status.busy import is_busy
from core.status.readings import CHAT


class TellStatus(Request):
    """What the user is doing right now, and for how long. Busy must not be disturbed."""

    label: ClassVar[str] = "status"

    kind: Literal["busy", "doing", "entering", "sleep", "back"]
    what: str = ""
    when: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind == "back":
            was_away = any(one.source == CHAT for one in readings.live(scene.turn))
            return [status.SetStatus(text="", in_passing=True)] if was_away else []
        said = scene.when([self.when] if self.when else [])
        on_another_day = said and said.days and said.days[0] > scene.turn.today and self.kind != "sleep"
        if on_another_day or not (text := self._text(scene)):
            return []
        return [status.SetStatus(text=text, holds=scene.time_until(self.when), in_passing=True)]

    def _text(self, scene: Scene) -> str:
        if self.kind == "sleep":
            return tr("sleeping")
        if self.kind == "doing":
            return self.what
        text = self.what or tr("busy")
        word_before = "".join(scene.text.partition(text)[0].casefold().split()[-1:])
        if self.what and word_before in ("in", "into", "on", "onto"):
            text = f"{word_before[:2]} {text}"
        elif self.what and self.kind == "entering" and scene.language == "en":
            text = f"in {text}"
        return text if is_busy(text) else f"{text} ({tr('busy')})"


class Wish(Request):
    """No nudges before or after a time or on some days (hours), the most a day (limit), or their length."""

    label: ClassVar[str] = "wish"
    title: ClassVar[str] = mark("Change my messages")

    kind: Literal["hours", "limit", "short", "long"]
    before: str = ""
    after: str = ""
    days: str = ""
    number: str = ""

    @property
    def can_be_forbidden(self) -> bool:
        return False  # Most wishes are put as a "don't".

    @property
    def interrupts(self) -> bool:
        return self.kind != "limit"  # "Three a day at most" is an answer in the interview.

    def actions(self, scene: Scene) -> list[Action]:
        limit = numbers.cardinal(self.number) if self.number else None
        wished = quiet_actions.actions(scene) if self.kind == "hours" else []
        if limit:
            wished.append(NoteWish(field="per_day", value=min(limit, MAX_PER_DAY), quote=scene.message))
        if self.kind in ("short", "long"):
            wished.append(NoteWish(field="brief", value=self.kind == "short", quote=scene.message))
        return wished or [
            Tell(text=tr("Say it with a time or a number, as in: nothing before 10am, or at most two a day."))
        ]


class PauseNudges(Request):
    """Send no nudges for a while."""

    label: ClassVar[str] = "pause"
    title: ClassVar[str] = mark("Pause nudges")

    when: str = ""

    @property
    def can_be_forbidden(self) -> bool:
        return False  # "Don't write to me today" is how it is asked for.

    def actions(self, scene: Scene) -> list[Action]:
        if instead := series.instead_of_nudges(scene, resume=False):
            return instead
        length = scene.time_until(self.when)
        if self.when and length is None and (later := quiet_actions.actions(scene)):
            return later  # It does not start now.
        return [status.Pause(length=length or (DAY if self.when else None))]


class ResumeNudges(Request):
    """Send nudges again."""

    label: ClassVar[str] = "resume"
    title: ClassVar[str] = mark("Let nudges come again")

    def actions(self, scene: Scene) -> list[Action]:
        return series.instead_of_nudges(scene, resume=True) or [status.Resume()]


class Set(Request):
    """Set the quiet hours, the time zone, the language or the tone."""

    label: ClassVar[str] = "set"
    title: ClassVar[str] = mark("Change a setting")

    kind: Literal["quiet", "zone", "language", "tone"]
    value: str = ""

    @property
    def sure_from(self) -> float:
        """A language or a tone changes every later message."""
        return SURE_OF_A_BIG_CHANGE if self.kind in ("language", "tone") else super().sure_from

    @property
    def interrupts(self) -> bool:
        return False  # The interview asks for these.

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind != "quiet":
            return [SetField(field="timezone" if self.kind == "zone" else self.kind, text=self.value)]
        is_bare = not scene.apart_from([self.value]).strip(" ….!")
        return quiet_actions.actions(scene) or ([] if is_bare else [ShowQuietHours()])
