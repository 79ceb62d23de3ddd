"""The learned gate: it spends the day's few nudges on the moments most likely to be welcome."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

import numpy as np

from core.events import Tick
from core.language.i18n import tr
from core.memory.recall import Recall
from core.nudging import choosing, rules
from core.nudging.choosing import Choice
from core.nudging.gate import Go, Hold
from core.nudging.scorer.contexts import Contexts
from core.nudging.scorer.forecast import Forecast, busy_times
from core.nudging.scorer.plan import SLOT, Plan, Stake, Value
from core.nudging.scorer.timing import Estimate
from core.nudging.scorer.user_model import UserModel
from core.openings import NICE, ORDINARY, Opening
from core.profile import DAY, MAX_PER_DAY
from core.status import situation
from core.store import Store, Turn

LIKELY = 0.7  # A nudge with a lower chance of being welcome is called an experiment.
USUAL_MOST = 4  # A day, for a user who has real reasons and has set no limit of their own.
LATE = 19  # O'clock
PLAN_LASTS = timedelta(hours=6)
NEWCOMER = timedelta(hours=1)  # Someone who has just arrived is at their phone, and waits to see a nudge.


@dataclass(frozen=True)
class CachedPlan:
    """A plan is reused until the next nudge, message or tap, and until midnight at most."""

    key: object
    start: datetime
    user_model: UserModel
    plan: Plan


class Scorer:
    def __init__(self, store: Store, recall: Recall) -> None:
        self._store = store
        self._recall = recall
        self._plans: dict[int, CachedPlan] = {}

    def obstacle(self, turn: Turn) -> Hold | None:
        return rules.obstacle(turn)

    def assess(self, event: Tick, choice: Choice | None) -> Hold | Go:
        if choice is None:
            return Hold(tr("I have nothing to say that is worth your time"), event.at + SLOT)
        with self._store.turn(event.user, event.at) as turn:
            now = situation.current(turn)
            local = turn.local
            past = [one for one in rules.recent(turn) if one.spoke and one.at <= turn.at]
            sent = sum(one.at >= turn.midnight and not one.requested for one in past)
            gap = turn.at - past[0].at if past else DAY
            calendar = busy_times(turn) if choice.opening.worth > ORDINARY else []
            key = turn.user.answers, turn.user.prior, local.date(), sent, calendar
            is_newcomer = not past and turn.at - turn.user.created_at < NEWCOMER
            is_spent = _is_spent(turn, choice.opening, sent)
        if is_spent:
            return Hold(tr("I have said enough for now"), event.at + SLOT)
        cached = self._plan(event, key)
        estimate = cached.user_model.timing.estimate(self._contexts([(local, now.text if now else "")]))
        slot = (event.at - cached.start) // SLOT
        opening = choice.opening
        if opening.worth > ORDINARY:
            last = (opening.until - cached.start) // SLOT
            stake = Stake(opening.worth, last, rivals=len(choice.passed_over))
            value = cached.plan.value_of(stake, estimate, slot, sent, gap)
        else:
            value = cached.plan.value(estimate, slot, sent, gap)
        if value.advantage > 0 or is_newcomer:
            return Go(_why(value, opening, cached.user_model), value.welcome, cached.user_model.trust)
        until = min(event.at + SLOT, now.until) if now else event.at + SLOT
        return Hold(_why_not(value, estimate, cached.user_model), until)

    def _plan(self, event: Tick, key: object) -> CachedPlan:
        kept = self._plans.get(event.user)
        if kept and kept.key == key and kept.start <= event.at < kept.start + PLAN_LASTS:
            return kept
        with self._store.turn(event.user, event.at) as turn:
            user_model = UserModel.of(turn)
            forecast = Forecast.of(turn)
            limit = turn.profile.per_day
        when_free = user_model.timing.estimate(self._contexts(forecast.moments))
        slots = Estimate(np.zeros(forecast.free.shape), np.zeros(forecast.free.shape))
        slots.chance[forecast.free] = when_free.chance
        slots.optimistic[forecast.free] = when_free.optimistic
        plan = Plan(slots, user_model.pace, user_model.reward_terms, limit)
        self._plans[event.user] = CachedPlan(key, event.at, user_model, plan)
        return self._plans[event.user]

    def _contexts(self, moments: list[tuple[datetime, str]]) -> Contexts:
        texts = {text for _, text in moments if text}
        vectors = {text: self._recall.embed(text) for text in texts}
        return Contexts.of([(local, vectors.get(text)) for local, text in moments])


def _is_spent(turn: Turn, opening: Opening, sent: int) -> bool:
    """Whether the day has no place left for it. A lesser opening leaves one for what may come."""
    profile = turn.profile
    limit = USUAL_MOST if profile.per_day == MAX_PER_DAY else profile.per_day
    brief_to_come = profile.has_brief_on(turn.today) and turn.local.time() < (profile.brief_at or time())
    keeps_a_place = opening.worth <= NICE and limit > 2 and turn.local.hour < LATE
    if sent < limit - brief_to_come - keeps_a_place:
        return False
    return opening.worth > ORDINARY or choosing.has_reasons(turn)


def _why(value: Value, opening: Opening, user_model: UserModel) -> str:
    basis = tr("your ratings") if user_model.ratings else tr("what I expect of someone like you")
    odds = tr(
        "Going by {basis}, it was {odds:.0%} likely to be welcome", basis=basis, odds=min(value.welcome, 0.99)
    )
    if value.welcome >= LIKELY:
        return odds
    if opening.worth > ORDINARY:
        return tr("It seemed to matter, and I expected no better moment for it")
    return odds + tr(", and I tried it to find out")


def _why_not(value: Value, timing: Estimate, user_model: UserModel) -> str:
    if value.now > 0:
        return tr("I expect a better moment later today")
    if value.welcome < timing.chance[0] ** 2:  # Frequency is the greater risk of the two.
        return tr("I think that you want {pace}", pace=user_model.pace.describe())
    return tr("I doubt that a nudge is welcome at this hour, with what you are doing")
