"""What each reason is worth to this person, learned from their marks for preference and their answers."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from math import prod
from typing import NamedTuple

from sqlmodel import col, select

from core.nudging.reasons import REASONS
from core.openings import NOT_OWN_LIFE
from core.profile import DAY
from core.store import Turn
from core.store.tables import Delivery, Feedback, Mention, Message

LIKED = 0.75  # The chance that a reason is liked, before any evidence.
PRIOR_WEIGHT = 3  # That counts as this many marks,
FOR_ANYONE = 1.5  # or this many for a reason that Tact has with anyone, such as an idea.
UNWANTED = 0.4  # Below this chance, a reason is not raised. Two or three 👎 get there, and they fade.
HALF_LIFE = 30 * DAY
LOOKS_BACK = 4 * HALF_LIFE
BESIDE_TRAITS = 0.1  # A mark for one sender's mail says this little of mail as a whole.
# An answer counts as this much of a 👍 and of a 👎, where the nudge has no mark for preference.
ANSWERS = {"done": (0.5, 0.0), "drop": (0.25, 0.0), "later": (0.0, 0.1), "no": (0.0, 0.5)}


class Sent(NamedTuple):
    at: datetime
    reason: str
    preference: bool | None
    answer: str | None
    id: int


class Worth:
    def __init__(self, turn: Turn) -> None:
        query = (
            select(Message.at, Message.reason, Feedback.preference, Feedback.answer, Message.id)  # type: ignore[call-overload]
            .outerjoin(Feedback, col(Feedback.nudge_id) == Message.id)
            .where(Message.user_id == turn.user.id, Message.kind == "nudge")
            .where(Message.at > turn.at - LOOKS_BACK, Message.delivery != Delivery.DROPPED)
        )
        self._now = turn.at
        self._sent = list(map(Sent._make, turn.db.exec(query)))
        self._evidence: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
        traits = _traits(turn)
        for nudge in self._sent:
            if nudge.preference is None:
                good, bad = ANSWERS.get(nudge.answer or "", (0, 0))
            else:
                good, bad = nudge.preference, not nudge.preference
            weight = 0.5 ** (abs(turn.at - nudge.at) / HALF_LIFE)
            its = traits.get(nudge.id, {})
            for name, share in ({nudge.reason: BESIDE_TRAITS if its else 1} | its).items():
                likes, dislikes = self._evidence[name]
                self._evidence[name] = likes + share * weight * good, dislikes + share * weight * bad

    def liked(self, reason: str) -> float:
        """The mean of a Beta posterior."""
        likes, dislikes = self._evidence[reason]
        weight = FOR_ANYONE if reason in NOT_OWN_LIFE else PRIOR_WEIGHT
        return (weight * LIKED + likes) / (weight + likes + dislikes)

    def factor(self, *names: str) -> float:
        """What an opening's worth is multiplied by, for its reason and traits. It starts at 1."""
        return prod((liked / LIKED) ** 2 if liked >= UNWANTED else 0 for liked in map(self.liked, names))

    def was_marked_down(self, reasons: Collection[str], within: timedelta) -> bool:
        """Return whether the latest mark for any of them in that time is a 👎."""
        marked = [one for one in self.sent(within) if one.reason in reasons and one.preference is not None]
        return bool(marked) and not max(marked, key=lambda one: one.id).preference

    def learned(self) -> dict[str, float]:
        return {reason: self.liked(reason) for reason in REASONS if any(self._evidence[reason])}

    def sent(self, within: timedelta) -> list[Sent]:
        return [one for one in self._sent if one.at > self._now - within]


def _traits(turn: Turn) -> dict[int | None, dict[str, float]]:
    """Return those of each rated nudge that has any."""
    query = select(Mention.message_id, Mention.traits).join(
        Feedback, col(Feedback.nudge_id) == Mention.message_id
    )
    rated = query.where(
        Mention.user_id == turn.user.id, Mention.at > turn.at - LOOKS_BACK, ~col(Mention.in_brief)
    )
    return {nudge: dict(traits) for nudge, traits in turn.db.exec(rated) if traits}
