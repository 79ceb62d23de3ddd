"""/why: the assistant accounts for itself, from what is stored and without the model."""

from collections.abc import Iterator

from sqlmodel import col, select

from core.actions import Action, Outcomes, Show
from core.language.i18n import tr
from core.nudging import mentions, rules, topics
from core.status import situation
from core.store import Turn, nudges
from core.store.nudges import Nudge
from core.store.tables import Decision


class Explain(Action):
    def run(self, turn: Turn) -> Outcomes:
        paragraphs = ["\n".join(_last_nudge(turn, nudge)) for nudge in nudges.latest(turn, 1)]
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


def _last_nudge(turn: Turn, nudge: Nudge) -> Iterator[str]:
    decision, time = nudge.decision, turn.clock(nudge.message.at)
    if nudge.message.reason == "brief":
        yield tr("My last nudge was your brief, at {time}. {reason}.", time=time, reason=decision.reason)
        return
    status = situation.shown(decision.situation)
    doing = tr("your status was “{status}”", status=status) if status else tr("I had no status from you")
    yield tr(
        "My last nudge was at {time}, when {doing}. {reason}.", time=time, doing=doing, reason=decision.reason
    )
    raised = [one for one in mentions.of(turn, nudge.message) if one.fact]
    for mention in raised:
        yield tr("The fact: {fact}", fact=mention.fact)
        yield tr("The source: {source}.", source=mention.source)
    if not raised:
        topic = topics.shown(decision.topic or "", decision.topic_kind) or tr("one that you had me forget")
        yield tr("The topic was {topic}.", topic=topic)
    elif raised[0].passed_over:
        yield tr("Passed over for now: {subjects}.", subjects="; ".join(raised[0].passed_over))
    else:
        yield tr("Nothing else was waiting.")
    if decision.adapter and decision.nudge_prompt and not any(one.fact == nudge.wording for one in raised):
        yield tr("Your adapter {n} wrote it.", n=decision.adapter)
