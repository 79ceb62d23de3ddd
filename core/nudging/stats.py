"""/stats: what the scorer has learned, and how the ratings have gone."""

from collections import defaultdict
from datetime import date, timedelta
from statistics import fmean
from typing import ClassVar

from pydantic import BaseModel

from core.actions import Action, Effect, Outcomes, Show
from core.events import CRITERIA
from core.features import usage
from core.language.i18n import mark, tr
from core.nudging import learned
from core.nudging.reasons import name_of
from core.nudging.scorer.user_model import UserModel
from core.nudging.voice import adapter
from core.nudging.worth import Worth
from core.profile import DAY
from core.store import Turn, nudges
from core.store.adapters import left_behind
from core.store.nudges import Sent


class Stats(BaseModel):
    """The figures of the chart."""

    welcome: list[list[float | None]]  # For each weekday and hour. None in quiet hours.
    criteria: dict[str, dict[date, float]]  # The share of good marks, by the Monday of each week.
    language: str = "en"


class ShowStats(Action):
    """Show what Tact has learned from the user's ratings, and the model server's usage."""

    effect = Effect.READ
    command: ClassVar[str] = "stats"
    purpose: ClassVar[str] = mark("What I have learned, in a picture")

    def run(self, turn: Turn) -> Outcomes:
        history = nudges.in_brief(turn)
        user_model = UserModel.of(turn)
        if rated := sum(bool(nudge.marks) for nudge in history):
            basis = tr("You have rated {n} of {total} nudges.", n=rated, total=len(history))
        elif user_model.ratings:
            basis = tr("This goes by your answers so far.")
        else:
            basis = tr("With no ratings yet, this is a guess.")
        pace = tr("I think that you want {pace}", pace=user_model.pace.describe())
        welcome = _week(turn, user_model)
        figures = Stats(welcome=welcome, criteria=_criteria(turn, history), language=turn.user.language)
        lines, buttons = learned.describe(turn, user_model)
        text = "\n".join([f"{basis} {pace}.", *lines])
        if liked := Worth(turn).learned():
            shares = ", ".join(f"{name_of(reason)} {chance:.0%}" for reason, chance in liked.items())
            text += "\n" + tr("How likely you are to like each reason: {shares}.", shares=shares)
        if old := left_behind(turn, turn.user.model):
            text += "\n" + tr(
                "Your adapter was made for {old}, so {new} writes without it. "
                "Your ratings are kept for training a new one.",
                old=old.model,
                new=turn.user.model,
            )
        return Show(
            "\n".join([text, *adapter.describe(turn), *usage.describe(turn)]),
            buttons,
            chart=figures.model_dump_json(),
        )


def _week(turn: Turn, user_model: UserModel) -> list[list[float | None]]:
    monday = turn.local.replace(hour=0, minute=30) - turn.local.weekday() * DAY
    hours = [monday + timedelta(hours=hour) for hour in range(7 * 24)]
    chances = user_model.chances([user_model.week.usual(at) for at in hours])
    profile = turn.profile
    cells = [
        None if profile.hushed(at) else round(float(chance), 2)
        for at, chance in zip(hours, chances, strict=True)
    ]
    return [cells[day * 24 : day * 24 + 24] for day in range(7)]


def _criteria(turn: Turn, history: list[Sent]) -> dict[str, dict[date, float]]:
    marks: dict[str, dict[date, list[bool]]] = {criterion: defaultdict(list) for criterion in CRITERIA}
    zone = turn.profile.zone
    for nudge in reversed(history):
        day = nudge.at.astimezone(zone).date()
        for criterion, good in nudge.marks.items():
            marks[criterion][day - day.weekday() * DAY].append(good)
    return {name: {week: fmean(given) for week, given in weeks.items()} for name, weeks in marks.items()}
