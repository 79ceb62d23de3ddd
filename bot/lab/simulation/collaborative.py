"""The user of the CToM preset. They answer each nudge in words, and rate every draft of the night's GRPO."""

from datetime import datetime
from functools import partial

from bot.lab.simulation.human import Human
from bot.service import trainer
from core.events import WORDING
from core.memory import messages
from core.store import nudges
from core.store.tables import Message

PROMPTS = 8  # A night trains on the prompts of this many recent nudges.

# The key is the nudge's marks for preference and for communication.
_REPLIES = {
    (True, True): "Good idea, I'll do that.",
    (True, False): "Good idea, but put it more briefly.",
    (False, True): "That doesn't interest me.",
    (False, False): "That doesn't interest me, and it is too long.",
}


class Collaborative(Human):
    def train(self, user: int, at: datetime) -> str:
        from core.learning.prediction import Task

        settings = self._runtime.settings
        with self._runtime.store.turn(user, at) as turn:
            latest = [one.decision for one in nudges.latest(turn, min(PROMPTS, settings.train_pairs))]
        tasks = [Task(one.nudge_prompt, partial(self._score, one.at)) for one in latest if one.nudge_prompt]
        return trainer.train(settings, user, at, progress_bar=False, tasks=tasks)

    def _score(self, at: datetime, text: str) -> float:
        return sum(self._judge(at, text, WORDING).marks.values())

    def _react(self, nudge: Message) -> None:
        super()._react(nudge)
        marks = self.judged[-1].marks
        with self._runtime.store.turn(self.user, self._clock.now()) as turn:
            messages.hear(turn, _REPLIES[marks["preference"], marks["communication"]])
