"""What the tagger makes of a wish about messages, and the brief, whose days are read in the same way."""

import re
from dataclasses import replace
from datetime import datetime, time
from typing import ClassVar, Literal

from pydantic import Field

from core.actions import Action, Effect, Outcomes
from core.actions.answers import Tell
from core.actions.requests import SURE_OF_A_BIG_CHANGE, Request
from core.actions.scene import Scene
from core.errors import InputError
from core.events import Brief
from core.features import beliefs
from core.features.beliefs.statements import NoteWish
from core.features.profile.actions import SetField, ShowQuietHours
from core.language.i18n import mark, tr
from core.language.text import flatten
from core.language.times import finding, numbers, windows
from core.nudging.brief import SetBrief, SetBriefDays
from core.nudging.wishes import resolving
from core.profile import MAX_PER_DAY
from core.store import Turn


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
        if rules := resolving.other_rules(scene):
            rule = beliefs.Remember(sentence=scene.text, kind="rule", quote=scene.message)
            return [rule] if all(clause.names_planning for clause in rules) else []
        limit = numbers.cardinal(self.number) if self.number else None
        wished = resolving.actions(scene) if self.kind == "hours" else []
        if limit:
            wished.append(NoteWish(field="per_day", value=min(limit, MAX_PER_DAY), quote=scene.message))
        if self.kind in ("short", "long"):
            wished.append(NoteWish(field="brief", value=self.kind == "short", quote=scene.message))
        return wished or [
            Tell(text=tr("Say it with a time or a number, as in: nothing before 10am, or at most two a day."))
        ]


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
        is_other = is_bare or resolving.other_rules(scene)
        return resolving.actions(scene) or ([] if is_other else [ShowQuietHours()])


class SendBrief(Request):
    """Send the brief of the day now, or daily at a time, or turn it off."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "brief"
    title: ClassVar[str] = mark("Your day on one screen, now or daily")

    kind: Literal["now", "daily", "off"] = "now"
    at: str = Field(
        default="", description='For daily, as in "07:30 weekdays". For off, the days, if not all'
    )

    @property
    def can_be_forbidden(self) -> bool:
        return self.kind != "off"

    def actions(self, scene: Scene) -> list[Action]:
        if scene.by_model:
            scene = replace(scene, text=self.at)
        if self.kind == "off":
            on_some_days = resolving.brief_days(scene)
            if scene.by_model and self.at and not on_some_days:
                raise InputError('Give days such as "weekends" or "next week", or none to end it altogether.')
            return on_some_days or [SetBrief(at=None)]
        if self.kind == "now" and not (scene.by_model and self.at):
            return [SendBrief()]
        if not self.at and (at := scene.turn.profile.brief_at):
            named = windows.phrases(scene.text, scene.turn.local, scene.language)
            return [SetBrief(at=at, days=windows.named_days(phrase.days for phrase in named))]
        return [daily_brief(self.at, scene.turn.local, scene.language)]

    def run(self, turn: Turn) -> Outcomes:
        turn.defer(Brief)
        return []

    def preview(self, turn: Turn) -> str:
        return "/brief"


def daily_brief(text: str, now: datetime, language: str | None = None) -> Action:
    """Read a time, some weekdays or both. A bare hour is as it is written: "at 7" is in the morning."""
    named = [phrase for phrase in windows.phrases(text, now, language) if phrase.days]
    days = windows.named_days(phrase.days for phrase in named)
    text = flatten(windows.blanked(text, named)).strip(" ,")
    said = finding.read(text, now, language)
    if said and said.clock:
        return SetBrief(at=said.clock.times(said.part)[0] if said.part else said.clock.as_written, days=days)
    if re.fullmatch(r"1?[0-9]", text):
        return SetBrief(at=time(int(text)), days=days)
    if days and not text:
        return SetBriefDays(days=days)
    raise InputError(tr("Say when, as in /brief 07:30."))
