"""Asking before mail goes to a hosted model. Until the user agrees, their mailbox is not read at all."""

from sqlmodel import col, select

from core.actions import Action, Done, Offer, Outcomes, waiting
from core.features.mail.tables import Mail
from core.language.i18n import tr
from core.memory import messages
from core.store import Turn
from core.store.tables import Kind, Mention, Message


class AllowMail(Action):
    host: str

    def run(self, turn: Turn) -> Outcomes:
        turn.edit_profile(mail_may_go_to=self.host)
        return Done(tr("I'll read your mail from now on. /mail shows what needs you."))


def wait_for(turn: Turn, host: str) -> None:
    """Note the hosted model for which the mail waits, if any, and ask about each once."""
    if host != turn.profile.mail_asked_for:
        turn.edit_profile(mail_asked_for=host)
        if host:
            _withdraw(turn)
            waiting.offer(turn, question(host))


def question(host: str) -> Offer:
    text = tr(
        "My model runs at {host}. If I read your mail, senders, subjects and parts of some mails will go "
        "there. Shall I read it? Until you say yes, I don't. /mail asks again.",
        host=host,
    )
    return Offer(text, [(tr("Yes"), AllowMail(host=host))])


def _withdraw(turn: Turn) -> None:
    """Empty what Tact may have said of mail under another model, since the talk is part of each prompt."""
    mentions = turn.all(Mention)
    if not (turn.all(Mail) or any(mention.key.startswith("mail#") for mention in mentions)):
        return
    ours = select(Message).where(Message.user_id == turn.user.id, Message.kind != Kind.HEARD)
    said = {message.id: message for message in turn.db.exec(ours.where(col(Message.outside)))}
    for message in said.values():
        messages.blank(message)
    for mention in mentions:
        mention.passed_over = []
        if mention.message_id is None or mention.message_id in said:
            mention.subject = mention.fact = ""
