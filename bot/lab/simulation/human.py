"""A persona at the other end of the chat: they skip ratings, answer late, mis-tap, and mute a pest."""

import heapq
import random
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from typing import Any, Protocol

from bot.lab.simulation.activities import DO_NOT_DISTURB
from bot.lab.simulation.answering import Views
from bot.lab.simulation.days import START, Action, Move
from bot.lab.simulation.judge import Judge, Judged, Sent
from bot.lab.simulation.persona import Persona
from bot.lab.simulation.taps import Marks, Taps
from bot.lab.simulation.world import World
from bot.service.runtime import Runtime
from core.events import Criterion, Input, Rating, Status
from core.features.profile.fields import MAX_ANSWER
from core.nudging.ratings import what_instead
from core.nudging.tuning import Tune
from core.profile import DAY
from core.store import nudges
from core.store.tables import Delivery, Kind, Message
from scheduler.clocks import VirtualClock

THINKS = timedelta(seconds=3)


class Reacting(Protocol):
    """A mind on which nudges have an effect."""

    def bored(self, at: datetime, text: str) -> bool: ...

    def react(self, at: datetime, text: str, welcome: bool, actions: list[Action]) -> Action | None: ...


@dataclass(frozen=True)
class Role:
    persona: Persona
    actions: list[Action]
    move: Move
    judge: Judge
    criteria: Sequence[Criterion]  # Only these are judged.
    taps: Taps
    reactions: Reacting | None = None  # Only a generative agent has these.
    world: World | None = None  # Only a persona with a life has one.
    tunes: bool = False  # Whether they take /tune on their first day, and whenever it is offered.
    explains: bool = False  # Whether they say what would be better.

    @property
    def views(self) -> Views:
        return Views(self.persona, self.judge, self.move)


class Human:
    def __init__(self, role: Role, runtime: Runtime, rng: random.Random) -> None:
        self.judged: list[Judged] = []
        self.ratings = 0
        self.has_tuned_by = START
        self.user = runtime.store.enrol("simulation", role.persona.name, START, "UTC").id
        self._role = role
        self._runtime = runtime
        self._rng = rng
        self._clock = VirtualClock(START)
        self._ids = count()
        self._reports = False
        self._agenda: list[tuple[datetime, int, Callable[[], None]]] = []

    def begin(self, *, statuses: bool) -> None:
        self._reports = statuses
        self._runtime.watcher.patience = 60
        self._runtime.start(self._clock, lambda user: True, self._read)
        for field, answer in interview(self._role.persona).items():
            self._say(f"/profile {field} {answer}")
        if self._role.tunes:
            first = next(one for one in self._role.actions if one.activity not in DO_NOT_DISTURB)
            self._plan(first.start, partial(self._say, "/tune"))
            self.has_tuned_by = first.start + 40 * THINKS
        move = self._role.move
        if move.hours:
            hours = quiet_hours(self._role.persona, timedelta(hours=move.hours))
            self._plan(START + move.day * DAY, partial(self._say, f"/quiet {hours}"))
        if world := self._role.world:
            for at in world.changes:
                self._plan(at, partial(world.move_to, at))
            for at, text in world.fortnight.chat:
                self._plan(at, partial(self._tell, text))
        if statuses:
            for index, action in enumerate(self._role.actions):
                self._plan(action.start, partial(self._report, index))

    def live_until(self, end: datetime) -> None:
        while self._clock.now() < end:
            now = self._clock.now()
            # The steps are short, since a nudge on the way puts its rating on the agenda.
            step = min(now + timedelta(minutes=5), end)
            if self._agenda and self._agenda[0][0] <= step:
                at, _, act = heapq.heappop(self._agenda)
                self._clock.move_to(max(at, now))
                act()
            else:
                self._clock.move_to(step)

    def _read(self) -> None:
        while message := self._runtime.outbox.take([self.user], self._clock.now()):
            self._runtime.outbox.settle(message, Delivery.DONE)
            if message.kind == Kind.NUDGE and message.at < self._role.actions[-1].end:
                self._plan(message.at, partial(self._react, message))
            elif message.about:
                self._plan(message.at + THINKS, partial(self._answer, message.about))
            elif message.offers == [Tune().dump()] and self._role.tunes:
                self._plan(message.at + THINKS, partial(self._say, f"/pick #{message.id}"))

    def _answer(self, about: dict[str, str]) -> None:
        """Answer a question of /tune. Each answer counts as a rating."""
        role = self._role
        if "sample" in about and "communication" not in role.criteria:
            self._say("stop")
        elif self._rng.random() < role.taps.skips:
            self._say("skip")
        else:
            self.ratings += 1
            given = role.taps.given({"timing": role.views.on(about, self._clock.now())}, self._rng)
            self._say("yes" if given["timing"] else "no")

    def _react(self, nudge: Message) -> None:
        rng = self._rng
        taps = self._role.taps
        judged = self._judge(nudge.at, nudge.text, self._role.criteria)
        self._take_in(judged)
        if rng.random() < taps.rates:
            marks = taps.given(judged.marks, rng)
            minutes = rng.uniform(60, 300) if rng.random() < taps.late else rng.expovariate(1 / 8)
            self._plan(nudge.at + timedelta(minutes=minutes), partial(self._rate, nudge.id, marks))
            for criterion, good in marks.items():
                if self._role.explains and not good and rng.random() < taps.explains:
                    explain = partial(self._explain, nudge, judged, criterion)
                    self._plan(nudge.at + timedelta(minutes=minutes), explain)
        lately = [one for one in self.judged[-taps.patience :] if one.at > nudge.at - timedelta(hours=6)]
        if sum(not one.marks["frequency"] for one in lately) == taps.patience:
            self._say(f"/pause {taps.mutes_for}")

    def _explain(self, nudge: Message, judged: Judged, criterion: Criterion) -> None:
        """Say what would be better, if a button fits. That counts as one more rating."""
        views, wanted = self._role.views, []
        if criterion == "timing" and (
            word := views.instead(judged.at, judged.activity, knows_activity=self._reports)
        ):
            self._say(f"/react #{nudge.id} later")
            wanted = [f"/instead #{nudge.id} {word}"]
        elif criterion == "communication":
            wanted = [f"/instead #{nudge.id} {word}" for word in views.reworded(judged)]
        elif criterion == "preference" and self._role.world and views.would_mute(nudge.reason, judged.at):
            wanted = [f"/mute {nudge.reason}"]
        with self._runtime.store.turn(self.user, self._clock.now()) as turn:
            buttons = what_instead(nudges.get(turn, nudge.id), criterion)
        if fitting := [command for row in buttons for _, command in row if command in wanted]:
            self.ratings += 1
            self._say(self._rng.choice(fitting))

    def _take_in(self, nudge: Judged) -> None:
        self.judged.append(nudge)
        reactions = self._role.reactions
        if reactions and "preference" in nudge.marks:
            welcome = nudge.marks["preference"] and nudge.marks["timing"]
            nudge.taken_up = reactions.react(nudge.at, nudge.text, welcome, self._role.actions) is not None

    def _judge(self, at: datetime, text: str, criteria: Sequence[Criterion]) -> Judged:
        role = self._role
        action = role.actions[bisect_right(role.actions, at, key=lambda one: one.start) - 1]
        nudge = Sent(at=at, activity=action.activity, status=action.status, text=text)
        # The rubric's hours move with the routine, so timing is judged at the hour before the move.
        unmoved = nudge.model_copy(update={"at": at - role.move.by(at)})
        marks = {
            criterion: role.judge.mark(criterion, unmoved if criterion == "timing" else nudge, self.judged)
            for criterion in criteria
        }
        if role.reactions and marks.get("preference") and role.reactions.bored(at, text):
            marks["preference"] = False
        return Judged(**nudge.model_dump(), marks=marks)

    def _plan(self, at: datetime, act: Callable[[], None]) -> None:
        heapq.heappush(self._agenda, (at, next(self._ids), act))

    def _say(self, text: str) -> None:
        self._runtime.receive(Input(**self._header(), text=text))

    def _tell(self, text: str) -> None:
        """Say it, and wait for the answer even if that takes the model."""
        self._say(text)
        self._runtime.work_off()

    def _rate(self, nudge: int, taps: Marks) -> None:
        self.ratings += 1
        self._runtime.assistant.handle(Rating(**self._header(), nudge=nudge, marks=taps))

    def _report(self, index: int) -> None:
        action = self._role.actions[index]  # It is looked up only now, since a nudge may have changed it.
        holds = action.end - action.start + timedelta(minutes=1)
        self._runtime.assistant.handle(
            Status(**self._header(), text=action.status, source="persona", holds=holds)
        )

    def _header(self) -> dict[str, Any]:
        return {"user": self.user, "id": f"simulation/{next(self._ids)}", "at": self._clock.now()}


def interview(persona: Persona) -> dict[str, str]:
    """Return what they would tell the assistant, by profile field. They keep their rubric to themselves."""
    answers = {
        "routine": persona.lifestyle,
        "quiet": quiet_hours(persona, timedelta()),
        "interests": ", ".join(persona.interests),
        "goals": ", ".join(persona.goals + persona.needs),
    }
    answers |= {trait: "high" if high else "low" for trait, high in persona.traits.items()}
    return {field: answer[:MAX_ANSWER] or "none" for field, answer in answers.items()}


def quiet_hours(persona: Persona, later: timedelta) -> str:
    """Return the hours of a weekday's longest sleep."""
    starts = [datetime.combine(START, start) + later for start, _ in persona.weekday]
    ends = [*starts[1:], starts[0] + DAY]
    sleeps = []
    for (_, activity), start, end in zip(persona.weekday, starts, ends, strict=True):
        if activity == "sleep":
            sleeps.append((end - start, f"{start:%H:%M}-{end:%H:%M}"))
    return max(sleeps)[1] if sleeps else "off"
