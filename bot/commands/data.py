"""/export and /erase."""

from datetime import timedelta

from sqlmodel import col, select

from bot.commands.base import Ack, Input
from core import userdata
from core.events import Sweep
from core.i18n import tr
from core.nudging.rules import FOREVER
from core.store import Turn
from core.store.tables import Kind, Message, User

CONFIRM = "/erase confirm"
CONFIRM_WITHIN = timedelta(minutes=10)


def export(turn: Turn, event: Input, argument: str) -> None:
    turn.say(tr("All that I store about you, as JSON. The pairs are in TRL's format.")).export = True


def erase(turn: Turn, event: Input, argument: str) -> Ack | None:
    if argument.casefold() not in ("confirm", "yes") or not _just_asked(turn):
        question = tr(
            "This erases your profile, chat, beliefs, ratings, reminders, projects and adapters, for good. "
            "/export gives you a copy first. To go ahead, send /erase confirm."
        )
        turn.say(question, [[(tr("🗑 Erase everything"), CONFIRM), (tr("Cancel"), "/cancel")]], Kind.QUESTION)
        return None
    done = turn.say(
        tr("Everything is erased, and nudges are paused. To begin anew, send /resume and /start.")
    )
    userdata.erase(turn, done, event.id)
    turn.user.paused_until = FOREVER
    for account in [turn.user.id, *turn.db.exec(select(User.id).where(User.same_as == turn.user.id))]:
        turn.defer(Sweep(user=account, id=f"{event.id}/sweep/{account}", at=event.at))
    return Ack("", [])


def _just_asked(turn: Turn) -> bool:
    """So an old button erases nothing."""
    mine = select(Message).where(Message.user_id == turn.user.id, Message.kind == Kind.QUESTION)
    last = turn.db.exec(
        mine.where(Message.at > turn.at - CONFIRM_WITHIN).order_by(col(Message.id).desc())
    ).first()
    return last is not None and any(command == CONFIRM for row in last.buttons for _, command in row)
