"""No more nudges for a reason, such as the weather, or on a topic, such as football."""

from typing import ClassVar, Literal

from core.actions import Action, Done, Effect, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features import agenda
from core.features.tools import watches
from core.language import words
from core.language.i18n import mark, tr
from core.language.text import check_length, flatten
from core.language.times import windows
from core.nudging import reasons
from core.nudging.answers import AnswerNudge
from core.nudging.brief import SetBrief
from core.store import Turn
from core.store.outbox import withdraw_nudges

LONGEST = 100  # Characters of a topic.


class Mute(Request):
    """Turn nudges about a topic, or of a kind such as weather or news, off or on again."""

    effect = Effect.UNDOABLE
    label: ClassVar[str] = "mute"
    title: ClassVar[str] = mark("Change my messages")
    command: ClassVar[str] = "mute"
    purpose: ClassVar[str] = mark("No more nudges about something")

    topic: str = ""
    kind: Literal["off", "on"] = "off"

    @property
    def can_be_forbidden(self) -> bool:
        return False  # "Don't tell me about it" is how it is asked for.

    def actions(self, scene: Scene) -> list[Action]:
        if self.kind == "on" and (resumed := agenda.instead_of_nudges(scene, resume=True)):
            return resumed
        if self.kind == "off" and not self.topic:
            return [AnswerNudge(nudge=f"#{nudge.id}", answer="no")] if (nudge := scene.nudge) else []
        # A reason is muted on all days or none, and "weather weekends" is no topic.
        timeless = windows.blanked(self.topic, windows.phrases(self.topic, scene.turn.local, scene.language))
        return [self.with_(topic=timeless) if reasons.named(timeless) else self]

    def run(self, turn: Turn) -> Outcomes:
        if not (text := flatten(self.topic)):
            return Show(describe(turn))
        check_length(text, LONGEST)
        reason = reasons.named(text)
        if not (topic := reasons.name_of(reason) if reason else reasons.topic_in(text)):
            raise InputError(tr("Say what about, as in /mute weather. /pause stops all nudges."))
        return (_mute if self.kind == "off" else _unmute)(turn, reason, topic)


def describe(turn: Turn) -> str:
    return tr(
        "Muted: {muted}.\nSend /mute or /unmute with any topic, or with one of: {reasons}.",
        muted=", ".join([*map(reasons.name_of, turn.profile.muted), *turn.profile.avoid]) or tr("none"),
        reasons=", ".join(map(reasons.name_of, reasons.REASONS)),
    )


def _mute(turn: Turn, reason: str | None, topic: str) -> Outcomes:
    if reason == "brief":
        return SetBrief(at=None).run(turn)
    for watch in watches.every(turn) if reason is None else ():
        # "Stop watching my tickets" ends the watch on the tool open_tickets.
        if words.names(watch.look_up["tool"].replace("_", " "), topic):
            return watches.StopWatching(which=f"#{watch.id}").run(turn)
    withdraw_nudges(turn)
    if reason:
        turn.edit_profile(muted=list(dict.fromkeys([*turn.profile.muted, reason])))
    else:
        turn.edit_profile(avoid=list(dict.fromkeys([*turn.profile.avoid, topic])))
    return Done(tr("No more nudges about {topic}. /unmute {topic} brings them back.", topic=topic))


def _unmute(turn: Turn, reason: str | None, topic: str) -> Outcomes:
    if reason == "brief":
        return Show(tr("Say when, as in /brief 07:30."))
    profile = turn.profile
    muted = [other for other in profile.muted if other != reason]
    avoid = [word for word in profile.avoid if not words.names(word, topic)]
    if (len(muted), len(avoid)) == (len(profile.muted), len(profile.avoid)):
        return Show(tr("“{topic}” is not muted. /mute shows what is.", topic=topic))
    turn.edit_profile(muted=muted, avoid=avoid)
    return Done(tr("Nudges about {topic} are on again.", topic=topic))
