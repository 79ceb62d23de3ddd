"""Scoring something that one did."""

from core.actions import Ack, Action, Done, Outcomes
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


class ExplainCoaching(Action):
    switch_on: bool = False

    def run(self, turn: Turn) -> Outcomes:
        if self.switch_on:
            _switch_on(turn)
        text = tr(
            "Tell me something you did, as in /coach went for a run, and score it:\n"
            "Alignment – did it serve a goal of yours?\nFrequency – do you do it as often as you want?\n"
            "Timing – was it the right moment?\nExecution – did you do it well?\n"
            "Once a week I'll say what your numbers show."
        )
        buttons = [(tr("This week"), "/coach week"), (tr("Switch off"), "/coach off")]
        return Done(text, [buttons] if turn.user.insight_due else [], summary=tr("Coaching is on."))


class StopCoaching(Action):
    def run(self, turn: Turn) -> Outcomes:
        turn.user.insight_due = None
        return Done(tr("Coaching is off. Your scores are kept."))


class ShowInsight(Action):
    def run(self, turn: Turn) -> Outcomes:
        return insights.of_the_week(turn)


class LogActivity(Action):
    text: str

    def run(self, turn: Turn) -> Outcomes:
        check_length(self.text, MAX_TEXT)
        activity = Activity(user_id=turn.user.id, at=turn.at, text=flatten(self.text))
        turn.db.add(activity)
        turn.db.flush()
        lines = [tr("How did it go: {subject}?", subject=activity.text)]
        if not turn.user.insight_due:
            lines.append(tr("You'll get an insight each week. /coach off stops that."))
        _switch_on(turn)
        return Done("\n".join(lines), _keyboard(activity), summary=f"/coach {activity.text}")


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


def _switch_on(turn: Turn) -> None:
    turn.user.insight_due = turn.user.insight_due or turn.at + insights.WEEK


def _keyboard(activity: Activity) -> Keyboard:
    command = f"/coach #{activity.id}"
    rest = tr("👍 All good") if all(activity.marks.values()) else tr("👍 Rest is good")
    return [[(rest, f"{command} rest")], *mark_buttons(command, CRITERIA, activity.marks)]
