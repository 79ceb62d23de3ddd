"""The weekly insight: the weakest criterion, the trend, and the best time of day."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel
from sqlmodel import col, select

from core.actions import Show
from core.features.coaching.tables import Activity
from core.language.i18n import mark, tr
from core.profile import DAY
from core.prompts import part_of_day
from core.store import Turn

WEEK = 7 * DAY
WEEKS = 12  # In the chart.
ENOUGH = 3  # Actions, to say anything about a week or a part of the day.
NOTABLE = 0.25  # A difference in the share of good marks.

# Each criterion, and what to try when it is the weakest.
CRITERIA = {
    mark("alignment"): mark("Before you start something, name the goal that it serves."),
    mark("frequency"): mark("Decide now on which days it happens."),
    mark("timing"): mark("Try moving it to another hour."),
    mark("execution"): mark("Make the step smaller, and finish it."),
}
_PARTS = mark("morning"), mark("midday"), mark("afternoon"), mark("evening"), mark("night")


class Progress(BaseModel):
    """The figures of the chart."""

    criteria: dict[str, dict[date, float]]  # The share of good marks, by the Monday of each week.
    language: str = "en"


def send_if_due(turn: Turn) -> None:
    """A week with too little in it passes without a word."""
    due = turn.user.insight_due
    if due and due <= turn.at:
        turn.user.insight_due = due + WEEK * ((turn.at - due) // WEEK + 1)
        if len(_scored(turn, 1)) >= ENOUGH:
            insight = of_the_week(turn)
            turn.say(insight.text).chart = insight.chart


def of_the_week(turn: Turn) -> Show:
    week = _scored(turn, 1)
    if not week:
        return Show(
            tr("You have scored nothing in the last seven days. Send something like /coach went for a run.")
        )
    before = [one for one in _scored(turn, 2) if one not in week]
    lines = [
        tr("Actions scored this week: {n}, with {share:.0%} good marks.", n=len(week), share=_share(week))
    ]
    if before:
        lines.append(tr("The week before, it was {share:.0%}.", share=_share(before)))
    given = {name: [one.marks[name] for one in week if name in one.marks] for name in CRITERIA}
    weakest = min(filter(given.get, CRITERIA), key=lambda name: fmean(given[name]))
    marks = given[weakest]
    if not all(marks):
        line = tr("The weakest was {name}: {good} of {n}.", name=tr(weakest), good=sum(marks), n=len(marks))
        lines.append(f"{line} {tr(CRITERIA[weakest])}")
    return Show(" ".join([*lines, *_best_hours(turn)]), chart=_progress(turn).model_dump_json())


def _best_hours(turn: Turn) -> list[str]:
    by_part: dict[str, list[Activity]] = defaultdict(list)
    for activity in _scored(turn, 4):
        by_part[part_of_day(activity.at.astimezone(turn.profile.zone))].append(activity)
    ranked = sorted(
        (_share(activities), part) for part, activities in by_part.items() if len(activities) >= ENOUGH
    )
    if not ranked or ranked[-1][0] - ranked[0][0] < NOTABLE:
        return []
    (low, worst), (high, best) = ranked[0], ranked[-1]
    text = tr(
        "Over four weeks, your best time is the {best} ({high:.0%}) and your worst the {worst} ({low:.0%})."
    )
    return [text.format(best=tr(best), high=high, worst=tr(worst), low=low)]


def _progress(turn: Turn) -> Progress:
    marks: dict[str, dict[date, list[bool]]] = {name: defaultdict(list) for name in CRITERIA}
    for activity in _scored(turn, WEEKS):
        day = activity.at.astimezone(turn.profile.zone).date()
        for name, good in activity.marks.items():
            marks[name][day - day.weekday() * DAY].append(good)
    shares = {name: {week: fmean(given) for week, given in weeks.items()} for name, weeks in marks.items()}
    return Progress(criteria=shares, language=turn.user.language)


def _scored(turn: Turn, weeks: int) -> list[Activity]:
    query = select(Activity).where(Activity.user_id == turn.user.id, Activity.at > turn.at - weeks * WEEK)
    return [one for one in turn.db.exec(query.order_by(col(Activity.at))) if one.marks]


def _share(activities: Sequence[Activity]) -> float:
    return fmean(good for one in activities for good in one.marks.values())
