"""/coach: the user scores what they did, and code finds what their numbers say."""

from datetime import datetime
from functools import partial

from sqlmodel import select

from core.actions import Action
from core.features.base import Command, CommandLine, Feature
from core.features.coaching import actions, insights
from core.features.coaching.insights import CRITERIA
from core.features.coaching.tables import Activity
from core.language.i18n import mark
from core.language.text import leading_id
from core.memory.target import Item, Role, Target
from core.store import Turn


def done_since(turn: Turn, since: datetime) -> list[tuple[datetime, str]]:
    query = select(Activity.at, Activity.text).where(Activity.user_id == turn.user.id, Activity.at > since)
    return list(turn.db.exec(query))


def _coach(line: CommandLine) -> Action:
    number, rest = leading_id(line.argument)
    match rest.casefold().split():
        case ["rest"] if number:
            return actions.ScoreActivity(activity=number)
        case [name, "0" | "1" as good] if number and name in CRITERIA:
            return actions.ScoreActivity(activity=number, marks={name: good == "1"})
        case _ if number:
            raise actions.cannot_score()
        case ["on" | "off" | "week" | "insight" as word]:
            return actions.Coach.model_validate({"do": word.replace("insight", "week")})
    return actions.Coach(did=rest)


def _holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(f"activity#{row.id}", Role.RECORD, row.text, f"/coach {row.text}", partial(turn.db.delete, row))
        for row in turn.all(Activity)
        if target.found_in(row.text)
    ]


FEATURE = Feature(
    actions=[actions.Coach],
    commands=[Command("coach", _coach, mark("Score your own actions, for a weekly insight"))],
    report=insights.send_if_due,
    holding=_holding,
)
