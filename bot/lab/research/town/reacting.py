"""What a nudge does to an agent: one that it takes up changes its plan, and one that it knows bores it."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime

from bot.lab.research.town.mind import Mind, Record
from bot.lab.simulation.days import Action
from core.store.tables import Kind

HEARD_BEFORE = 0.8  # From this cosine on, a nudge repeats an earlier one.
SUGGESTED = "My assistant suggested: "
GIVES_WAY = ("leisure", "hobby", "break", "chores", "tired", "exercise", "social")


class Reactions:
    def __init__(self, mind: Mind, records: Sequence[Record]) -> None:
        self._mind = mind
        self._to_come = list(reversed(records))

    def bored(self, at: datetime, text: str) -> bool:
        # The agent's days were generated in advance, so its memory is filled up to this moment only.
        while self._to_come and self._to_come[-1].at <= at:
            record = self._to_come.pop()
            self._mind.note(record.at, record.text, record.importance, record.kind)
        recalled = self._mind.remember(at, SUGGESTED + text, [Kind.HEARD])
        earlier = [one.removeprefix(SUGGESTED) for one in recalled if one.startswith(SUGGESTED)]
        closeness = self._mind.minds.recall.closeness
        return any(closeness(text, one) >= HEARD_BEFORE for one in earlier)

    def react(self, at: datetime, text: str, welcome: bool, actions: list[Action]) -> Action | None:
        """If the agent takes it up, its next free action becomes that, and is returned."""
        mind = self._mind
        mind.note(at, SUGGESTED + text, 4, Kind.HEARD)
        start = bisect_right(actions, at, key=lambda one: one.start)
        coming = range(start, min(start + 6, len(actions)))
        index = next((index for index in coming if actions[index].activity in GIVES_WAY), None)
        if not welcome or index is None:
            return None
        question = f'You meant to be {actions[index].status}. You are told: "{text}" Do you do that instead?'
        if mind.pick(mind.remember(at, text)[:2], question, ["Yes", "No"]) == "No":
            return None
        actions[index] = actions[index]._replace(status=f"trying a suggestion: {text}"[:120])
        mind.note(at, f"I changed my plan, to do this: {text}", 5, Kind.PLAN)
        return actions[index]
