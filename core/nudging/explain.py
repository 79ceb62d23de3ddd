"""/why: the assistant accounts for itself, from what is stored and without the model."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import ClassVar

from sqlmodel import col, or_, select

from core.actions import Action, Effect, Outcomes, Show
from core.actions.fields import TimePhrase
from core.actions.requests import Request
from core.actions.scene import Scene
from core.errors import InputError
from core.features.profile import fields
from core.language.i18n import mark, tr
from core.language.text import clip
from core.language.times import finding, windows
from core.nudging import mentions, rules, topics
from core.profile import DAY
from core.status import situation
from core.store import Turn, nudges
from core.store.tables import Decision, Delivery, Kind, Message

LOOKS_BACK = 14 * DAY
NEAR = timedelta(minutes=75)  # People round the time at which they were woken.
SHOWN = 3  # Messages

_HOURS = {
    "morning": range(12),
    "afternoon": range(12, 18),
    "evening": range(17, 24),
    "night": [*range(21, 24), *range(7)],
}


class Why(Request):
    """Look up why and when Tact sent a nudge, reminder or brief, or why it is silent. Never guess that."""

    effect = Effect.READ
    command: ClassVar[str] = "why"
    purpose: ClassVar[str] = mark("Why the last nudge, or why the silence")

    when: TimePhrase = ""

    def actions(self, scene: Scene) -> list[Action]:
        found = windows.phrases(scene.message, scene.turn.local, scene.language)
        in_message = " ".join(scene.message[phrase.start : phrase.end] for phrase in found)
        return [self.with_(when=in_message) if not self.when and scene.when([in_message]) else self]

    def run(self, turn: Turn) -> Outcomes:
        sent = _unasked(turn)
        if not self.when:
            meant = [*(nudge.message for nudge in nudges.latest(turn, 1))]
            meant += [last for last in sent[:1] if last.kind != Kind.NUDGE]
            paragraphs = [*(_account(turn, message) for message in meant), *_silence(turn)]
        elif meant := _sent_at(turn, sent, self.when)[:SHOWN]:
            paragraphs = [_account(turn, message, is_last=False) for message in meant]
        else:
            meant = sent[:1]
            paragraphs = [tr("I find no nudge, reminder or brief of mine at that time.")]
            paragraphs += [_account(turn, message, is_last=False) for message in meant]
        outside = situation.is_outside(situation.doing(turn)) or any(
            _is_outside(turn, told) for told in meant
        )
        return Show("\n\n".join(paragraphs), outside=outside)


def _unasked(turn: Turn) -> list[Message]:
    """Return what Tact has lately sent of its own accord, newest first."""
    query = select(Message).where(
        Message.user_id == turn.user.id,
        Message.at > turn.at - LOOKS_BACK,
        Message.delivery != Delivery.DROPPED,
        or_(Message.kind == Kind.REMINDER, col(Message.reason).is_not(None)),
    )
    return list(turn.db.exec(query.order_by(col(Message.id).desc())))


def _sent_at(turn: Turn, sent: list[Message], phrase: str) -> list[Message]:
    """Return the messages near a time, on the latest day that has any. The words are about the past."""
    said = finding.read(phrase, turn.local, turn.user.language)
    if not (said and said.given):
        raise InputError(tr("Give a time, such as: tomorrow at 9."))
    # A weekday is read as the coming one. A night belongs to two days.
    days = {day - 7 * DAY * (day > turn.today) for day in said.days or ()}
    days |= {day + DAY for day in days if said.part == "night"}

    def fits(local: datetime) -> bool:
        if days and local.date() not in days:
            return False
        if said.clock:
            clocks = {*said.clock.times(said.part), *([] if said.part else [said.clock.as_written])}
            gaps = (local - local.replace(hour=clock.hour, minute=clock.minute) for clock in clocks)
            return any((gap + NEAR) % DAY <= 2 * NEAR for gap in gaps)
        return said.part is None or local.hour in _HOURS[said.part]

    fitting = [message for message in sent if fits(message.at.astimezone(turn.profile.zone))]
    return [message for message in fitting if fitting[0].at - message.at < DAY / 2]


def _decision(turn: Turn, message: Message) -> Decision | None:
    return turn.db.exec(select(Decision).where(Decision.nudge_id == message.id)).first()


def _is_outside(turn: Turn, message: Message) -> bool:
    """Return whether its account may quote someone else. What was passed over can be a feed's title."""
    decision = _decision(turn, message)
    passed_over = any(mention.passed_over for mention in mentions.of(turn, message))
    return message.outside or passed_over or bool(decision and situation.is_outside(decision.situation))


def _account(turn: Turn, message: Message, *, is_last: bool = True) -> str:
    time, text = turn.clock(message.at), clip(message.text.partition("\n")[0], 200)
    if (decision := _decision(turn, message)) is None:
        account = tr(
            "At {time} a reminder that you had set was due, and those come in quiet hours too: {text}"
        )
        return account.format(time=time, text=text)
    if not is_last or message.kind != Kind.NUDGE:
        lines = [tr("At {time} I sent: “{text}” {reason}.", time=time, text=text, reason=decision.reason)]
    elif message.reason == "brief":
        lines = [tr("My last nudge was your brief, at {time}. {reason}.", time=time, reason=decision.reason)]
    else:
        status = situation.shown(decision.situation)
        doing = tr("your status was “{status}”", status=status) if status else tr("I had no status from you")
        account = tr("My last nudge was at {time}, when {doing}. {reason}.")
        lines = [account.format(time=time, doing=doing, reason=decision.reason)]
    if message.reason != "brief":
        lines += _grounds(turn, message, decision)
    if not is_last:
        lines.append(f"{fields.named('quiet').show(turn)}.")
    return "\n".join(lines)


def _grounds(turn: Turn, message: Message, decision: Decision) -> Iterator[str]:
    raised = [mention for mention in mentions.of(turn, message) if mention.fact]
    for mention in raised:
        yield tr("The fact: {fact}", fact=mention.fact)
        if mention.source:
            yield tr("The source: {source}.", source=mention.source)
    if not raised:
        topic = topics.shown(decision.topic or "", decision.topic_kind) or tr("one that you had me forget")
        yield tr("The topic was {topic}.", topic=topic)
    elif raised[0].passed_over:
        yield tr("Passed over for now: {subjects}.", subjects="; ".join(raised[0].passed_over))
    else:
        yield tr("Nothing else was waiting.")
    is_plain = any(mention.fact == message.text.partition("\n")[0] for mention in raised)
    if decision.adapter and decision.nudge_prompt and not is_plain:
        yield tr("Your adapter {n} wrote it.", n=decision.adapter)


def _silence(turn: Turn) -> Iterator[str]:
    mine = select(Decision).where(Decision.user_id == turn.user.id)
    last = turn.db.exec(mine.order_by(col(Decision.id).desc()).limit(1)).first()
    if last and last.nudge_id is None:
        text = tr("At {time} I considered a nudge and sent none. {reason}.")
        yield text.format(time=turn.clock(last.at), reason=last.reason)
    obstacle = rules.obstacle(turn)
    if reason := obstacle.reason if obstacle else turn.user.doubt:
        yield tr("I'm quiet now because {reason}.", reason=reason)
    else:
        yield tr("No rule is against a nudge right now.")
