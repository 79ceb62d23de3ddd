"""The user says how available they are."""

import re
from datetime import timedelta
from typing import ClassVar, Literal

from pydantic import Field

from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.fields import Hidden
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features import agenda, sources
from core.language.i18n import mark, tr
from core.language.text import upper_first
from core.status import readings, situation
from core.status.busy import is_busy
from core.status.readings import CHAT
from core.store import Turn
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


class SetStatus(Request):
    """Note what the user is doing right now. Busy holds nudges back; back clears the status."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "status"

    kind: Literal["busy", "doing", "entering", "sleep", "back"] = "doing"
    what: str = ""
    when: str = Field(default="", description='Such as "for 2h" or "until 15:00"')
    holds: Hidden[timedelta | None] = None  # What `when` came to.

    def actions(self, scene: Scene) -> list[Action]:
        text, holds = self._text(scene), scene.time_until(self.when)
        if scene.by_model:
            if self.kind != "back" and (not text or (self.when and not holds)):
                raise InputError("Give what the user is doing now, and an end that lies ahead or none.")
            return [SetStatus(what=text, holds=holds)]
        if self.kind == "back":
            was_away = any(reading.source == CHAT for reading in readings.live(scene.turn))
            return [SetStatus(kind="back")] if was_away else []
        said = scene.when([self.when] if self.when else [])
        on_another_day = said and said.days and said.days[0] > scene.turn.today and self.kind != "sleep"
        return [SetStatus(what=text, holds=holds)] if text and not on_another_day else []

    def run(self, turn: Turn) -> Outcomes:
        asleep = re.search(r"\b(sleep|asleep|schlaf|спать|сплю)", self.what, re.IGNORECASE)
        situation.record(turn, self.what, CHAT, self.holds or (SLEEP_HOLDS if asleep else STATUS_HOLDS))
        if self.kind == "back":
            return Done(tr("Welcome back. I have cleared your status."))
        return Done(describe(turn), outside=situation.is_outside(situation.doing(turn)))

    def _text(self, scene: Scene) -> str:
        if self.kind in ("doing", "sleep", "back"):
            return {"doing": self.what, "sleep": tr("sleeping"), "back": ""}[self.kind]
        text = self.what or tr("busy")
        word_before = "".join(scene.text.partition(text)[0].casefold().split()[-1:])
        if self.what and word_before in ("in", "into", "on", "onto"):
            text = f"{word_before[:2]} {text}"
        elif self.what and self.kind == "entering" and scene.language == "en" and not scene.by_model:
            text = f"in {text}"
        return text if is_busy(text) else f"{text} ({tr('busy')})"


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
