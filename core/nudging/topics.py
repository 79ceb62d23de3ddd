"""What a nudge could be about. Left to choose, a small model mixes jazz into debugging."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from core.language.i18n import mark, tr
from core.profile import Profile
from core.prompts import part_of_day

_LABELS = {
    "tip": mark("a tip for “{}”"),
    "interest": mark("your interest in {}"),
    "goal": mark("your goal “{}”"),
}


class Topic(NamedTuple):
    kind: Literal["tip", "interest", "goal", "everyday"]
    subject: str

    def __str__(self) -> str:
        """Return the topic as it is stored."""
        return _LABELS.get(self.kind, "{}").format(self.subject)

    @property
    def is_stated(self) -> bool:
        return self.kind in ("interest", "goal")


# These name some of the scorer's kinds of activity. The empty one is an unknown situation.
_SPARE_TIME = ("", "a break", "spare time", "eating", "getting ready")
TRAVELLING = "travelling"  # A kind of activity. All that the user has then is their phone.

_STRETCH = "one easy stretch that takes a minute"
_REST = ("one gentle way to unwind", "one simple breathing exercise", "one small thing that helps with sleep")
_EVERYDAY = {
    "morning": ("one quick way to pick the main task of the day", "one way to get some daylight", _STRETCH),
    "midday": ("one way to make the midday break refreshing", "a short walk with a small twist", _STRETCH),
    "afternoon": ("one quick way to get energy back", "one way to rest the eyes", "one two-minute tidy-up"),
    "evening": ("one small thing to prepare for tomorrow", "one kind message to send a friend", _REST[0]),
    "night": _REST,
}


def fitting(profile: Profile, situation: str, kind: str, local: datetime) -> dict[Topic, float]:
    """Each topic that could fit this `kind` of activity, with its chance of being liked before any rating."""
    stated = [Topic("goal", goal) for goal in profile.goals]
    stated += [Topic("interest", interest) for interest in profile.interests]

    def everyday(subjects: Iterable[str], chance: float) -> dict[Topic, float]:
        return {Topic("everyday", subject): chance for subject in subjects}

    if kind in ("feeling worn out", "bedtime"):
        return dict.fromkeys(stated, 0.35) | everyday(_REST, 0.7)
    if kind == TRAVELLING:
        return dict.fromkeys(stated, 0.8) or {Topic("tip", situation): 0.8}
    if kind in _SPARE_TIME:
        return dict.fromkeys(stated, 0.8) | everyday(_EVERYDAY[part_of_day(local)], 0.4)
    pause = everyday(["a one-minute pause that suits the activity"], 0.45)
    return dict.fromkeys(stated, 0.4) | {Topic("tip", situation): 0.75} | pause


def shown(stored: str, kind: str | None) -> str:
    """Return a stored topic in the user's language."""
    if kind not in _LABELS:
        return tr("an everyday habit") if kind else stored
    return tr(_LABELS[kind]).format(subject_of(stored, kind))


def subject_of(stored: str, kind: str) -> str:
    before, after = _LABELS.get(kind, "{}").split("{}")
    return stored.removeprefix(before).removesuffix(after)
