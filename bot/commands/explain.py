"""/why: the assistant accounts for itself, from what is stored and without the model."""

from sqlmodel import col, select

from bot.commands.base import Input
from core.i18n import tr
from core.nudging import rules, topics
from core.status import situation
from core.store import Turn, nudges
from core.store.tables import Decision


def why(turn: Turn, event: Input, argument: str) -> None:
    lines = []
    for message, decision, _ in nudges.latest(turn, 1):
        status = situation.shown(decision.situation)
        line = tr(
            "My last nudge was at {time}, when {doing}. {reason}. The topic was {topic}.",
            time=turn.clock(message.at),
            doing=tr("your status was “{status}”", status=status)
            if status
            else tr("I had no status from you"),
            reason=decision.reason,
            topic=topics.shown(decision.topic or "", decision.topic_kind) or tr("one that you had me forget"),
        )
        adapted = decision.adapter and decision.nudge_prompt
        lines.append(line + (" " + tr("Your adapter {n} wrote it.", n=decision.adapter) if adapted else ""))
    mine = select(Decision).where(Decision.user_id == turn.user.id)
    last = turn.db.exec(mine.order_by(col(Decision.id).desc()).limit(1)).first()
    if last and last.nudge_id is None:
        lines.append(
            tr(
                "At {time} I considered a nudge and sent none. {reason}.",
                time=turn.clock(last.at),
                reason=last.reason,
            )
        )
    obstacle = rules.obstacle(turn)
    reason = obstacle.reason if obstacle else turn.user.doubt
    lines.append(
        tr("I'm quiet now because {reason}.", reason=reason)
        if reason
        else tr("No rule is against a nudge right now.")
    )
    turn.say("\n\n".join(lines))
