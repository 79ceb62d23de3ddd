"""Scoring something that one did."""

from typing import Literal

from core.actions import Ack, Action, Done, Effect, Outcome, Outcomes
from core.errors import InputError
from core.features.coaching import insights
from core.features.coaching.insights import CRITERIA
from core.features.coaching.tables import Activity
from core.language.i18n import tr
from core.language.text import check_length, flatten
from core.marks import describe_marks, mark_buttons
from core.store import Turn
from core.store.tables import Keyboard

MAX_TEXT = 200  # Characters


class Coach(Action):
    """Self-coaching, if asked for: log what the user did for scoring, switch it, or show the week."""

    effect = Effect.UNDOABLE

    did: str = ""
    do: Literal["on", "off", "week"] | None = None

    def run(self, turn: Turn) -> Outcomes:
        outcomes: list[Outcome] = [_log(turn, self.did)] if self.did else []
        if self.do == "week":
            return [*outcomes, insights.of_the_week(turn)]
        if self.do == "off":
            turn.user.insight_due = None
            return [*outcomes, Done(tr("Coaching is off. Your scores are kept."))]
        if self.do == "on":
            _switch_on(turn)
        return outcomes or _explain(turn)


class ScoreActivity(Action):
    activity: str  # Its id.
    marks: dict[str, bool] = {}  # Without any, those that are still open are marked good.

    def run(self, turn: Turn) -> Outcomes:
        activity = turn.owned(Activity, self.activity)
        if activity is None:
            raise cannot_score()
        if self.marks:
            activity.marks = activity.marks | self.marks
        else:
            activity.marks = dict.fromkeys(CRITERIA, True) | activity.marks
        notice = describe_marks(activity.marks)
        return Done(notice, on_tap=Ack(notice, _keyboard(activity)))


def cannot_score() -> InputError:
    return InputError(tr("I can't score that. Send /coach and what you did, and tap the buttons."))


def _explain(turn: Turn) -> Done:
    text = tr(
        "Tell me something you did, as in /coach went for a run, and score it:\n"
        "Alignment – did it serve a goal of yours?\nFrequency – do you do it as often as you want?\n"
        "Timing – was it the right moment?\nExecution – did you do it well?\n"
        "Once a week I'll say what your numbers show."
    )
    buttons = [(tr("This week"), "/coach week"), (tr("Switch off"), "/coach off")]
    return Done(text, [buttons] if turn.user.insight_due else [], summary=tr("Coaching is on."))


def _log(turn: Turn, text: str) -> Done:
    check_length(text, MAX_TEXT)
    activity = Activity(user_id=turn.user.id, at=turn.at, text=flatten(text))
    turn.db.add(activity)
    turn.db.flush()
    lines = [tr("How did it go: {subject}?", subject=activity.text)]
    if not turn.user.insight_due:
        lines.append(tr("You'll get an insight each week. /coach off stops that."))
    _switch_on(turn)
    return Done("\n".join(lines), _keyboard(activity), summary=f"/coach {activity.text}")


def _switch_on(turn: Turn) -> None:
    turn.user.insight_due = turn.user.insight_due or turn.at + insights.WEEK


def _keyboard(activity: Activity) -> Keyboard:
    command = f"/coach #{activity.id}"
    rest = tr("👍 All good") if all(activity.marks.values()) else tr("👍 Rest is good")
    return [[(rest, f"{command} rest")], *mark_buttons(command, CRITERIA, activity.marks)]
