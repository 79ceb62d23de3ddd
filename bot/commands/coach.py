"""/coach: scoring an action of one's own."""

from bot.commands.base import Ack, Input, owned, split
from core import coaching
from core.coaching import CRITERIA
from core.errors import InputError, check_length
from core.i18n import tr
from core.store import Turn
from core.store.tables import Action, Keyboard

MAX_ACTION = 200


def coach(turn: Turn, event: Input, argument: str) -> Ack | None:
    first, rest = split(argument)
    if first.startswith("#"):
        return _mark(turn, first, rest)
    if argument.casefold() == "off":
        turn.user.insight_due = None
        turn.say(tr("Coaching is off. Your scores are kept."))
    elif argument.casefold() in ("week", "insight"):
        coaching.send_insight(turn)
    elif argument and argument.casefold() != "on":
        _log(turn, argument)
    else:
        if argument:
            _switch_on(turn)
        text = tr(
            "Tell me something you did, as in /coach went for a run, and score it:\n"
            "Alignment – did it serve a goal of yours?\nFrequency – do you do it as often as you want?\n"
            "Timing – was it the right moment?\nExecution – did you do it well?\n"
            "Once a week I'll say what your numbers show."
        )
        on = [[(tr("This week"), "/coach week"), (tr("Switch off"), "/coach off")]]
        turn.say(text, on if turn.user.insight_due else [])
    return None


def _switch_on(turn: Turn) -> None:
    turn.user.insight_due = turn.user.insight_due or turn.at + coaching.WEEK


def _log(turn: Turn, text: str) -> None:
    check_length(text, MAX_ACTION)
    action = Action(user_id=turn.user.id, at=turn.at, text=" ".join(text.split()))
    turn.db.add(action)
    turn.db.flush()
    first = (
        "" if turn.user.insight_due else "\n" + tr("You'll get an insight each week. /coach off stops that.")
    )
    _switch_on(turn)
    turn.say(tr("How did it go: {subject}?", subject=action.text) + first, _keyboard(action))


def _mark(turn: Turn, number: str, marks: str) -> Ack:
    action = owned(turn, Action, number)
    match marks.casefold().split():
        case ["rest"] if action:
            action.marks = dict.fromkeys(CRITERIA, True) | action.marks
        case [name, "0" | "1" as good] if action and name in CRITERIA:
            action.marks = action.marks | {name: good == "1"}
        case _:
            raise InputError(tr("I can't score that. Send /coach and what you did, and tap the buttons."))
    notice = ", ".join(f"{tr(name)} {'👍' if good else '👎'}" for name, good in action.marks.items())
    return Ack(tr("Noted: {marks}", marks=notice), _keyboard(action))


def _keyboard(action: Action) -> Keyboard:
    def button(name: str, good: bool) -> tuple[str, str]:
        chosen = "✓ " * (action.marks.get(name) == good)
        return (
            f"{chosen}{'👍' if good else '👎'} {tr(name).capitalize()}",
            f"/coach #{action.id} {name} {good:d}",
        )

    rest = tr("👍 All good") if all(action.marks.values()) else tr("👍 Rest is good")
    return [
        [(rest, f"/coach #{action.id} rest")],
        *([button(name, True), button(name, False)] for name in CRITERIA),
    ]
