"""Nightly training as a row that falls due, so that downtime and clock changes need no special code."""

import logging
from collections.abc import Callable
from datetime import date, datetime

from sqlmodel import col, select

from core.config import Config
from core.events import Night
from core.learning import distilling, pairs
from core.profile import DAY, DEAD_OF_NIGHT
from core.store import Store, Turn
from core.store.adapters import left_behind
from core.store.tables import Adapter, NightRun

log = logging.getLogger(__name__)

ATTEMPTS = 2  # A run that was cut short is made up once.

# Trains a user's adapter in another process and returns the outcome, or None if it was cut short.
Trainer = Callable[[int, datetime], str | None]


class Nights:
    def __init__(
        self,
        store: Store,
        config: Config,
        trainer: Trainer | None,
        reflect: Callable[[Night], None] | None = None,
    ) -> None:
        self._reflect = reflect
        self._store = store
        self._config = config
        self.trainer = trainer

    def run_if_due(self, event: Night) -> None:
        with self._store.turn(event.user, event.at) as turn:
            night = _claim(turn)
            if night is None:
                return
            new = sum(one.new for one in pairs.refresh(turn) if one.is_whole or self._config.train_ratings)
            name, has_voice = turn.user.name, self.trainer and self._config.distil and distilling.is_due(turn)
            tainted = select(Adapter.id).where(Adapter.user_id == event.user, col(Adapter.tainted))
            must_unlearn = turn.db.exec(tainted).first() is not None
            needed = 1 if left_behind(turn, turn.user.model) else self._config.min_new_pairs
        if self._reflect:
            self._reflect(event)
        outcome: str | None
        if self.trainer is None:
            outcome = "Skipped: training is off, or the model is remote. The pairs are kept."
        elif new < needed and not (must_unlearn or has_voice):
            outcome = f"Skipped: {new} of the {self._config.min_new_pairs} new pairs that a night needs."
        else:
            log.info("Training for %s, with %d new pairs.", name, new)
            outcome = self.trainer(event.user, event.at)
            log.info("Training for %s: %s", name, outcome or "cut short.")
        with self._store.session() as db:
            if row := db.get(NightRun, night.id):  # The user may have erased it meanwhile.
                row.outcome = outcome


def note_model(store: Store, model: str) -> None:
    """Call it at each start. After a change of model, everyone's pairs make a night due."""
    for user in store.users():
        if user.model != model:
            with store.turn(user.id, user.created_at) as turn:
                pairs.offer_to(turn, model)


def runs(turn: Turn) -> list[NightRun]:
    """Return the user's nights, oldest first."""
    return list(
        turn.db.exec(select(NightRun).where(NightRun.user_id == turn.user.id).order_by(col(NightRun.day)))
    )


def _claim(turn: Turn) -> NightRun | None:
    day = _last_night(turn)
    if day is None:
        return None
    night = turn.db.exec(
        select(NightRun).where(NightRun.user_id == turn.user.id, NightRun.day == day)
    ).first()
    night = night or NightRun(user_id=turn.user.id, day=day)
    if night.outcome is not None or night.attempts >= ATTEMPTS:
        return None
    night.attempts += 1
    turn.db.add(night)
    return night


def _last_night(turn: Turn) -> date | None:
    """Only the latest night counts, so after a week of downtime one run covers all that was missed."""
    profile = turn.profile
    hour = profile.night.hours.middle if profile.night else DEAD_OF_NIGHT
    day = turn.local.date() if turn.local.time() >= hour else turn.local.date() - DAY
    return day if datetime.combine(day, hour, profile.zone) > turn.user.created_at else None
