"""Idealised users who rate without fail, as ProPerSim assumes.

They do it with the product's own commands, so the same code makes the pairs. The second candidate is
"Another", and a silence that missed its moment is marked by asking for the nudge.
"""

from datetime import timedelta
from functools import partial

from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.answering import unwanted
from bot.lab.simulation.days import START
from bot.lab.simulation.human import Human
from bot.lab.simulation.persona import Taste
from bot.lab.simulation.taps import Marks, Taps
from core.events import MOMENT
from core.nudging.scorer.labels import OPINIONS
from core.profile import DAY
from core.store import nudges
from core.store.tables import Message, Opinion

_FORMS = {
    "question": {"questions": "yes"},
    "emoji": {"emoji": "yes"},
    "statement": {"questions": "no", "emoji": "no"},
}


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


class Candid(Human):
    """This user tells Tact their rubric and their taste, which shows the most that learning could give."""

    def begin(self, *, statuses: bool) -> None:
        super().begin(statuses=statuses)
        role, embed = self._role, self._runtime.assistant.agent.services.recall.embed
        awake = [one for one in role.actions if one.activity not in DO_NOT_DISTURB]
        opinions = []
        for action in self._rng.sample(awake, min(len(awake), OPINIONS)):
            at = action.start + (action.end - action.start) / 2
            good = role.views.welcomes(at, action.activity)
            opinions.append(Opinion(user_id=self.user, at=START, source="rubric", good=good, moment=at))
            if statuses and (vector := embed(action.status)) is not None:
                opinions[-1].situation, opinions[-1].activity = action.status, vector.tobytes()
        with self._runtime.store.turn(self.user, START) as turn:
            turn.db.add_all(opinions)
        for day in (0, 7):
            self._plan(START + day * DAY, partial(self._tell_taste, role.persona.taste_on(day)))

    def _tell_taste(self, taste: Taste) -> None:
        voice = {"language": taste.language, **_FORMS.get(taste.form or "", {})}
        voice["warmth"] = {"warm": "yes", "dry": "no"}.get(taste.tone or "")
        voice["length"] = taste.words and ("short" if taste.words[1] <= 12 else "long")
        with self._runtime.store.turn(self.user, self._clock.now()) as turn:
            turn.edit_profile(
                voice={name: wish for name, wish in voice.items() if wish}, muted=unwanted(taste)
            )
