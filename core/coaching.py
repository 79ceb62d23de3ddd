"""Self-coaching: the user scores their own actions, and code finds what their numbers say."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel
from sqlmodel import col, select

from core.i18n import mark, tr
from core.nudging import rules
from core.profile import DAY
from core.prompts import part_of_day
from core.store import Turn
from core.store.tables import Action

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
    if due and due <= turn.at and not rules.unavailable(turn):
        turn.user.insight_due = due + WEEK * ((turn.at - due) // WEEK + 1)
        if len(_scored(turn, 1)) >= ENOUGH:
            send_insight(turn)


def send_insight(turn: Turn) -> None:
    week = _scored(turn, 1)
    if not week:
        turn.say(
            tr("You have scored nothing in the last seven days. Send something like /coach went for a run.")
        )
        return
    before = [one for one in _scored(turn, 2) if one not in week]
    lines = [
        tr("Actions scored this week: {n}, with {share:.0%} good marks.", n=len(week), share=_share(week))
    ]
    if before:
        lines.append(tr("The week before, it was {share:.0%}.", share=_share(before)))
    counts = {
        name: marks for name in CRITERIA if (marks := [one.marks[name] for one in week if name in one.marks])
    }
    weakest = min(counts, key=lambda name: fmean(counts[name]))
    if not all(marks := counts[weakest]):
        line = tr("The weakest was {name}: {good} of {n}.", name=tr(weakest), good=sum(marks), n=len(marks))
        lines.append(f"{line} {tr(CRITERIA[weakest])}")
    turn.say(" ".join([*lines, *_best_hours(turn)])).chart = _progress(turn).model_dump_json()


def _best_hours(turn: Turn) -> list[str]:
    by_part: dict[str, list[Action]] = defaultdict(list)
    for action in _scored(turn, 4):
        by_part[part_of_day(action.at.astimezone(turn.profile.zone))].append(action)
    ranked = sorted((_share(actions), part) for part, actions in by_part.items() if len(actions) >= ENOUGH)
    if not ranked or ranked[-1][0] - ranked[0][0] < NOTABLE:
        return []
    (low, worst), (high, best) = ranked[0], ranked[-1]
    text = tr(
        "Over four weeks, your best time is the {best} ({high:.0%}) and your worst the {worst} ({low:.0%})."
    )
    return [text.format(best=tr(best), high=high, worst=tr(worst), low=low)]


def _progress(turn: Turn) -> Progress:
    marks: dict[str, dict[date, list[bool]]] = {name: defaultdict(list) for name in CRITERIA}
    for action in _scored(turn, WEEKS):
        day = action.at.astimezone(turn.profile.zone).date()
        for name, good in action.marks.items():
            marks[name][day - day.weekday() * DAY].append(good)
    shares = {name: {week: fmean(given) for week, given in weeks.items()} for name, weeks in marks.items()}
    return Progress(criteria=shares, language=turn.user.language)


def _scored(turn: Turn, weeks: int) -> list[Action]:
    query = select(Action).where(Action.user_id == turn.user.id, Action.at > turn.at - weeks * WEEK)
    return [one for one in turn.db.exec(query.order_by(col(Action.at))) if one.marks]


def _share(actions: Sequence[Action]) -> float:
    return fmean(good for one in actions for good in one.marks.values())
