"""The learned gate: it holds each matter for a moment that is likely to be welcome."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property

import numpy as np

from core.events import Tick
from core.language.i18n import tr
from core.nudging import choosing, rules
from core.nudging.choosing import Choice
from core.nudging.gate import Go, Hold
from core.nudging.scorer import stopping, week
from core.nudging.scorer.contexts import Contexts
from core.nudging.scorer.plan import SLOT, SLOT_MINUTES, Plan
from core.nudging.scorer.timing import Estimate
from core.nudging.scorer.user_model import UserModel
from core.nudging.scorer.week import Forecast
from core.openings import NICE, ORDINARY, PRESSING, Opening
from core.profile import DAY, MAX_PER_DAY
from core.status import situation
from core.store import Store, Turn

LIKELY = 0.7  # A nudge with a lower chance of being welcome is called an experiment.
USUAL_MOST = 4  # A day, for a user who has real reasons and has set no limit of their own.
LATE = 19  # O'clock
PLAN_LASTS = timedelta(hours=6)
NEWCOMER = timedelta(hours=1)  # Someone who has just arrived is at their phone, and waits to see a nudge.
IMMINENT = timedelta(hours=2)  # A pressing matter that ends this soon is never sent silently.


@dataclass(frozen=True)
class Expectation:
    """What the scorer expects of the coming hours. It is reused until the next nudge, message or tap."""

    key: object
    start: datetime
    user_model: UserModel
    slots: Estimate  # It has a row for each slot, and a column for each way that it may go.
    today: int  # The number of slots until midnight.
    limit: int

    @classmethod
    def of(cls, turn: Turn, key: object) -> "Expectation":
        user_model = UserModel.of(turn)
        forecast = Forecast.of(turn, user_model.week)
        when_free = user_model.timing.estimate(Contexts.of(forecast.moments))
        slots = Estimate(np.zeros(forecast.free.shape), np.zeros(forecast.free.shape))
        slots.chance[forecast.free], slots.optimistic[forecast.free] = when_free
        return cls(key, turn.at, user_model, slots, forecast.today, turn.profile.per_day)

    @cached_property
    def plan(self) -> Plan:
        today = Estimate(self.slots.chance[: self.today], self.slots.optimistic[: self.today])
        return Plan(today, self.user_model.pace, self.user_model.reward_terms, self.limit)

    def slot(self, at: datetime) -> int:
        return (at - self.start) // SLOT


@dataclass(frozen=True)
class Present:
    """This moment, as the scorer sees it."""

    expected: Expectation
    timing: Estimate
    sent: int  # Today.
    gap: timedelta  # Since the last nudge.
    is_break: bool
    ends: datetime  # When to look again.

    @property
    def welcome(self) -> float:
        minutes = np.array([self.gap / timedelta(minutes=1)])
        return float(self.timing.chance[0] * self.expected.user_model.pace.chance(minutes)[self.sent, 0])

    def go(self, reason: str = "", *, is_silent: bool = False) -> Go:
        user_model = self.expected.user_model
        basis = tr("your ratings") if user_model.ratings else tr("what I expect of someone like you")
        odds = tr(
            "Going by {basis}, it was {odds:.0%} likely to be welcome",
            basis=basis,
            odds=min(self.welcome, 0.99),
        )
        if self.welcome < LIKELY:
            odds = reason or odds + tr(", and I tried it to find out")
        return Go(odds, self.welcome, user_model.trust, self.is_break, is_silent)

    def hold(self, *, expects_better: bool) -> Hold:
        if expects_better:
            reason = tr("I expect a better moment later")
        elif self.welcome < self.timing.chance[0] ** 2:  # Frequency is the greater risk of the two.
            reason = tr("I think that you want {pace}", pace=self.expected.user_model.pace.describe())
        else:
            reason = tr("I doubt that a nudge is welcome at this hour, with what you are doing")
        return Hold(reason, self.ends)


class Scorer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._expected: dict[int, Expectation] = {}

    def obstacle(self, turn: Turn) -> Hold | None:
        return rules.obstacle(turn)

    def assess(self, event: Tick, choice: Choice | None) -> Hold | Go:
        if choice is None:
            return Hold(tr("I have nothing to say that is worth your time"), event.at + SLOT)
        with self._store.turn(event.user, event.at) as turn:
            past = [one for one in rules.recent(turn) if one.spoke and one.at <= turn.at]
            sent = sum(one.at >= turn.midnight and not one.requested for one in past)
            has_reasons = choice.opening.worth > ORDINARY or choosing.has_reasons(turn)
            if has_reasons and _is_spent(turn, choice.opening, sent):
                return Hold(tr("I have said enough for now"), event.at + SLOT)
            present = self._present(turn, sent, turn.at - past[0].at if past else DAY)
            if not past and turn.at - turn.user.created_at < NEWCOMER:
                return present.go()
            if has_reasons:
                return _for_a_reason(turn, choice, present)
        expected = present.expected
        value = expected.plan.value(present.timing, expected.slot(event.at), sent, present.gap)
        return present.go() if value.advantage > 0 else present.hold(expects_better=value.now > 0)

    def _present(self, turn: Turn, sent: int, gap: timedelta) -> Present:
        key = turn.user.answers, turn.user.prior, turn.today, sent, week.busy_times(turn)
        expected = self._expected.get(turn.user.id)
        if not (expected and expected.key == key and expected.start <= turn.at < expected.start + PLAN_LASTS):
            expected = self._expected[turn.user.id] = Expectation.of(turn, key)
        now, is_break = situation.current(turn), week.is_break(turn, rules.CONVERSATION_LINGERS)
        moment = week.moment_in(turn.local, [now])._replace(is_break=is_break)
        timing = expected.user_model.timing.estimate(Contexts.of([moment]))
        ends = min(turn.at + SLOT, now.until) if now else turn.at + SLOT
        return Present(expected, timing, sent, gap, is_break, ends)


def _for_a_reason(turn: Turn, choice: Choice, present: Present) -> Hold | Go:
    """What can lapse needs a fair moment. Anything else gets the best of its window, or else its last."""
    expected = present.expected
    needed = [one for one in choice.openings if not one.can_lapse]
    first = min(needed or choice.openings, key=_last_call)
    slot, last = expected.slot(turn.at), expected.slot(_last_call(first))
    later = np.arange(slot + 1, min(last, len(expected.slots.chance)))
    minutes = present.gap / timedelta(minutes=1) + np.append(0, later - slot) * SLOT_MINUTES
    by_number = expected.user_model.pace.chance(minutes)
    allowed = np.where(np.append(slot, later) < expected.today, by_number[present.sent], by_number[0])
    window = Estimate(expected.slots.chance[later], expected.slots.optimistic[later])
    is_briefed = all(one.in_brief and one.worth < PRESSING for one in needed) and _has_brief(
        turn, first.until
    )
    way_out = stopping.IN_THE_BRIEF if is_briefed else stopping.LAST_MINUTE
    waiting, is_closing = stopping.outlook(
        stopping.appeal(window, allowed[1:, None]), way_out if needed else 0
    )
    now = float(stopping.appeal(present.timing, allowed[:1])[0])
    now += stopping.benefit_of_doubt(expected.user_model.ratings)
    is_fair = now >= stopping.FAIR
    if (now >= min(stopping.GOOD, waiting) and (needed or is_fair)) or (is_closing and is_fair):
        return present.go(tr("It seemed to matter, and I expected no better moment for it") if needed else "")
    if needed and is_closing and not is_briefed:
        if any(one.worth >= PRESSING and one.until - turn.at <= IMMINENT for one in needed):
            return present.go(tr("It could not wait"))
        return present.go(tr("It could wait no longer, so I sent it without a sound"), is_silent=True)
    return present.hold(expects_better=waiting >= stopping.FAIR and now < waiting)


def _last_call(opening: Opening) -> datetime:
    """Return the time by which it should have been raised."""
    return (
        min(opening.until, opening.urgent_from + stopping.CLOSING) if opening.urgent_from else opening.until
    )


def _has_brief(turn: Turn, before: datetime) -> bool:
    profile = turn.profile
    days = (day for day in (turn.today, turn.today + DAY) if profile.has_brief_on(day))
    return any(
        turn.at < datetime.combine(day, profile.brief_at or time(), profile.zone) < before for day in days
    )


def _is_spent(turn: Turn, opening: Opening, sent: int) -> bool:
    """Whether the day has no place left for it. A lesser opening leaves one for what may come."""
    profile = turn.profile
    limit = USUAL_MOST if profile.per_day == MAX_PER_DAY else profile.per_day
    brief_to_come = profile.has_brief_on(turn.today) and turn.local.time() < (profile.brief_at or time())
    keeps_a_place = opening.worth <= NICE and limit > 2 and turn.local.hour < LATE
    return sent >= limit - brief_to_come - keeps_a_place
