"""How a persona answers Tact's questions on moments and voice."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.lab.simulation.activities import ACTIVITIES
from bot.lab.simulation.days import START, Move
from bot.lab.simulation.judge import Judge, Judged, Sent
from bot.lab.simulation.persona import Persona, Taste

_BY_STATUS = {status: activity for activity, statuses in ACTIVITIES.items() for status in statuses}
HOURS_AROUND = 6
# Tact's reasons, each with the kinds of matter that a persona hears of through it.
_MATTERS = {
    "task": {"task", "shopping"},
    "event": {"event", "birthday"},
    "feed": {"news"},
    "idea": {"idea"},
    "goal": {"idea"},
}


def unwanted(taste: Taste) -> list[str]:
    """Return the reasons that bring them nothing."""
    return [reason for reason, matters in _MATTERS.items() if matters.isdisjoint(taste.reasons)]


@dataclass(frozen=True)
class Views:
    """What they would say, before any slip of the finger."""

    persona: Persona
    judge: Judge
    move: Move

    def on(self, about: Mapping[str, str], now: datetime) -> bool:
        if "sample" in about:
            return not self.judge.wishes(about["sample"], now)
        return self.welcomes(
            datetime.fromisoformat(about["at"]) - self.move.by(now), _BY_STATUS.get(about["status"])
        )

    def welcomes(self, at: datetime, activity: str | None = None) -> bool:
        """Unless an activity is named, they think of what they usually do then."""
        activity = activity or self.persona.usually(at)
        return self.judge.mark("timing", Sent(at=at, activity=activity, status=activity, text=""), [])

    def would_mute(self, reason: str | None, at: datetime) -> bool:
        return reason in unwanted(self.persona.taste_on((at - START).days))

    def reworded(self, nudge: Judged) -> list[str]:
        """Return what they would say was off in a wording. After a slip of the finger, that is nothing."""
        if nudge.marks["communication"]:
            return []
        return self.judge.wishes(nudge.wording, nudge.at) or ["clearer"]

    def instead(self, at: datetime, activity: str, *, knows_activity: bool) -> str | None:
        """Return the button that they would tap after Not now, if any fits."""
        at -= self.move.by(at)
        if knows_activity and not any(self.welcomes(at.replace(hour=hour), activity) for hour in range(24)):
            return "doing"
        shifts = (sign * timedelta(hours=hours) for hours in range(1, HOURS_AROUND + 1) for sign in (1, -1))
        nearest = next((shift for shift in shifts if self.welcomes(at + shift)), None)
        return None if nearest is None else "later" if nearest > timedelta() else "earlier"
