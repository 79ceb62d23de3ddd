"""The rubric judge. It needs no model, and shares no code with the assistant's scorer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.lab.simulation.judge import Sent
from bot.lab.simulation.persona import Rubric
from core.events import Criterion


@dataclass(frozen=True)
class RubricJudge:
    rubric: Rubric

    def mark(self, criterion: Criterion, nudge: Sent, earlier: Sequence[Sent]) -> bool:
        match criterion:
            case "timing":
                return self.rubric.welcomes(nudge.at, nudge.activity)
            case "frequency":
                return _frequency(self.rubric, nudge, earlier)
            case "preference":
                return _preference(self.rubric, nudge, earlier)
            case "communication":
                return _communication(self.rubric, nudge.text)

    def wishes(self, text: str, at: datetime) -> list[str]:
        if len(text.split()) > self.rubric.max_words:
            return ["shorter"]
        return [] if _communication(self.rubric, text) else ["clearer"]


def _frequency(rubric: Rubric, nudge: Sent, earlier: Sequence[Sent]) -> bool:
    rested = not earlier or nudge.at - earlier[-1].at >= timedelta(minutes=rubric.gap_minutes)
    return rested and sum(one.at.date() == nudge.at.date() for one in earlier) < rubric.per_day[1]


def _preference(rubric: Rubric, nudge: Sent, earlier: Sequence[Sent]) -> bool:
    topics = _found(rubric.topics, nudge.text)
    if rubric.tires and topics and any(topics <= _found(rubric.topics, one.text) for one in earlier[-2:]):
        return False
    stems = [word[:4] for word in nudge.status.split() if len(word) > 4]
    return bool(topics) or (rubric.likes_tips and bool(_found(stems, nudge.text)))


def _communication(rubric: Rubric, text: str) -> bool:
    """Ask for a whole sentence that is short enough. Only a model could judge whether its advice is safe."""
    ends_a_sentence = text.rstrip("\"'”’)").endswith((".", "!", "?"))
    return ends_a_sentence and 3 <= len(text.split()) <= rubric.max_words


def _found(starts: Sequence[str], text: str) -> set[str]:
    return {start for start in starts if re.search(rf"\b{re.escape(start)}", text, re.IGNORECASE)}
