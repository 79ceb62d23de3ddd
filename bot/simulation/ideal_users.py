"""Idealised users who rate without fail, as ProPerSim assumes.

They do it with the product's own commands, so the same code makes the pairs. The second candidate is
"Another", and a silence that missed its moment is marked by asking for the nudge.
"""

from datetime import timedelta

from bot.simulation.activities import DO_NOT_DISTURB
from bot.simulation.days import START
from bot.simulation.human import Human
from bot.simulation.taps import Marks, Taps
from core.events import MOMENT
from core.store import nudges
from core.store.tables import Message


class PairwiseRater(Human):
    """This user rates two candidates for each nudge. Only the first counts as sent."""

    def _react(self, nudge: Message) -> None:
        with self._runtime.store.turn(self.user, nudge.at) as turn:
            if nudges.get(turn, nudge.id).decision.requested:
                return
        first = self._judge(nudge.at, nudge.text, self._role.criteria)
        self._tap(nudge.id, first.marks)
        self._ask(f"/another #{nudge.id}")
        self._take_in(first)

    def _tap(self, nudge: int, marks: Marks) -> None:
        """Tap without a slip, unless a policy governs their taps."""
        taps = self._role.taps
        self._rate(nudge, marks if taps == Taps() else taps.given(marks, self._rng))

    def _ask(self, command: str) -> None:
        self._tell(command)
        with self._runtime.store.turn(self.user, self._clock.now()) as turn:
            latest = nudges.latest(turn, 1)
        for message, decision, feedback in latest:
            if decision.requested and not feedback and message.at < self._role.actions[-1].end:
                self._tap(message.id, self._judge(message.at, message.text, self._role.criteria).marks)


class ExhaustiveRater(PairwiseRater):
    """This user also rates the silence of every tick."""

    def begin(self, *, statuses: bool) -> None:
        super().begin(statuses=statuses)
        self._tick = timedelta(seconds=self._runtime.settings.tick_seconds)
        self._plan(START + self._tick, self._rate_silence)

    def _rate_silence(self) -> None:
        now = self._clock.now()
        self._plan(now + self._tick, self._rate_silence)
        with self._runtime.store.turn(self.user, now) as turn:
            spoke = nudges.between(turn, now - self._tick + timedelta.resolution, now)
        if not spoke and self._judge(now, "", ()).activity not in DO_NOT_DISTURB:
            self.ratings += 1
            if all(self._judge(now, "", MOMENT).marks.values()):
                self._ask("/nudge")
