"""What the user wants to hear of: the brief, a feed, a watched tool, or no more of something."""

from typing import ClassVar, Literal

from core.actions import Action
from core.actions.answers import Tell
from core.actions.requests import Request
from core.actions.scene import Scene
from core.conversation.fast_path import quiet_actions
from core.features.agenda import resuming as series
from core.features.beliefs.beliefs import Taste
from core.features.beliefs.statements import NoteTastes
from core.features.sources.actions import ConnectSource
from core.features.sources.setups import FEED, site_in
from core.features.tools.actions import AskToWatch
from core.language.i18n import mark, tr
from core.language.times import windows
from core.nudging.answers import AnswerNudge
from core.nudging.brief import AskForBrief, SetBrief
from core.nudging.feature import daily_brief
from core.nudging.muting import Mute, ShowMuted, Unmute, reason_named


class MuteTopic(Request):
    """No more nudges on a topic or of a kind (off), or have them again (on). With no topic, the last."""

    label: ClassVar[str] = "mute"
    title: ClassVar[str] = mark("Change my messages")

    kind: Literal["off", "on"]
    topic: str = ""

    @property
    def can_be_forbidden(self) -> bool:
        return False  # "Don't tell me about it" is how it is asked for.

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind == "on" and (resumed := series.instead_of_nudges(scene, resume=True)):
            return resumed
        if self.topic:
            # A reason is muted on all days or none, and "weather weekends" is no topic.
            timeless = windows.blanked(
                self.topic, windows.phrases(self.topic, scene.turn.local, scene.language)
            )
            topic = timeless if reason_named(timeless) else self.topic
            return [Mute(topic=topic) if self.kind == "off" else Unmute(topic=topic)]
        if self.kind == "on":
            return [ShowMuted()]
        return [AnswerNudge(nudge=f"#{nudge.id}", answer="no")] if (nudge := scene.nudge) else []


class WantBrief(Request):
    """Send the brief of the day now, each day at a time (daily), or no longer (off)."""

    label: ClassVar[str] = "brief"
    title: ClassVar[str] = mark("Your day on one screen, now or daily")

    kind: Literal["now", "daily", "off"]
    at: str = ""

    @property
    def can_be_forbidden(self) -> bool:
        return self.kind != "off"

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind == "off" and (on_some_days := quiet_actions.brief_days(scene)):
            return on_some_days
        if self.kind == "daily":
            named = windows.phrases(scene.text, scene.turn.local, scene.language)
            days = windows.named_days(phrase.days for phrase in named)
            if not self.at and (at := scene.turn.profile.brief_at):
                return [SetBrief(at=at, days=days)]
            return [daily_brief(self.at, scene.turn.local, scene.language)]
        return [AskForBrief() if self.kind == "now" else SetBrief(at=None)]


class Follow(Request):
    """Subscribe to a site or a feed by its address, or to the news on a topic."""

    label: ClassVar[str] = "follow"
    title: ClassVar[str] = mark("Follow")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        if site := site_in(scene.text):
            return [ConnectSource(name=FEED, setup=site)]
        if not self.topic:
            return []
        return [
            NoteTastes(tastes=[Taste(self.topic, liked=True)], quote=scene.message),
            Tell(
                text=tr(
                    "I'll look out for {topic} in your feeds. To add one: /source feed ADDRESS",
                    topic=self.topic,
                )
            ),
        ]


class WatchSomething(Request):
    """Keep an eye on something in another app, such as an inbox, and tell the user when it changes."""

    label: ClassVar[str] = "watch"
    title: ClassVar[str] = mark("Watch")

    topic: str = ""

    def actions(self, scene: Scene) -> list[Action]:
        return [AskToWatch(text=scene.text)]
