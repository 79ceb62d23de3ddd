"""/why: the assistant accounts for itself, from what is stored and without the model."""

from sqlmodel import col, select

from core.actions import Action, Outcomes, Show
from core.i18n import tr
from core.nudging import rules, topics
from core.status import situation
from core.store import Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Decision


class Explain(Action):
    def run(self, turn: Turn) -> Outcomes:
        paragraphs = [_last_nudge(turn, nudge) for nudge in nudges.latest(turn, 1)]
        mine = select(Decision).where(Decision.user_id == turn.user.id)
        last = turn.db.exec(mine.order_by(col(Decision.id).desc()).limit(1)).first()
        if last and last.nudge_id is None:
            text = tr("At {time} I considered a nudge and sent none. {reason}.")
            paragraphs.append(text.format(time=turn.clock(last.at), reason=last.reason))
        obstacle = rules.obstacle(turn)
        if reason := obstacle.reason if obstacle else turn.user.doubt:
            paragraphs.append(tr("I'm quiet now because {reason}.", reason=reason))
        else:
            paragraphs.append(tr("No rule is against a nudge right now."))
        return Show("\n\n".join(paragraphs))


def _last_nudge(turn: Turn, nudge: Nudge) -> str:
    decision = nudge.decision
    status = situation.shown(decision.situation)
    text = tr(
        "My last nudge was at {time}, when {doing}. {reason}. The topic was {topic}.",
        time=turn.clock(nudge.message.at),
        doing=tr("your status was “{status}”", status=status) if status else tr("I had no status from you"),
        reason=decision.reason,
        topic=topics.shown(decision.topic or "", decision.topic_kind) or tr("one that you had me forget"),
    )
    if decision.adapter and decision.nudge_prompt:
        text += " " + tr("Your adapter {n} wrote it.", n=decision.adapter)
    return text
