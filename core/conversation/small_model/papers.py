"""The document or mail that a message is about. A small model does not search, so code does."""

from collections.abc import Sequence
from datetime import timedelta

from core.actions.scene import Scene, has_pronoun
from core.conversation.services import Services
from core.events import Text
from core.features import documents, mail
from core.features.base import Outside
from core.features.documents import Match, Paper
from core.language import words
from core.store.tables import Message

SHARE, FIT = 0.5, 0.3  # See `Match`.
SENTENCES = 6
JUST_NOW = timedelta(hours=1)


def meant(services: Services, event: Text, question: str, *, is_draft: bool) -> Match | None:
    """Return the one that has the question's words, or else the one that was just spoken of."""
    closeness = services.recall.closeness
    with services.store.turn(event.user, event.at) as turn:
        papers = [*documents.papers(turn), *mail.papers(turn)]
        last = Scene(turn, event.text, event.text, 1, quoted=event.quoted).last_turns if papers else []
    found = [match for match in documents.find(papers, question, closeness) if match.share >= SHARE]
    if paper := _spoken_of(papers, last, event):
        its = documents.within(paper, question, closeness)
        points_to_it = is_draft or has_pronoun(question) or not words.distinctive(question)
        if any(match.paper == paper for match in found) or (not found and (points_to_it or its.fit >= FIT)):
            return its
    return next((match for match in found if match.fit >= FIT or match.is_named), None)


def on_servers(services: Services, event: Text, question: str) -> Match | None:
    found = documents.find(mail.on_servers(question, event, services), question, services.recall.closeness)
    return next(iter(found), None)


def note(match: Match) -> Outside:
    """Word its best sentences for the prompt."""
    text = " ".join(match.in_order(SENTENCES))
    return Outside(f"Someone else wrote this to the user, in {match.paper.title}: “{text}”")


def _spoken_of(papers: Sequence[Paper], last: Sequence[Message], event: Text) -> Paper | None:
    recent = [message for message in last if message.text == event.quoted] or [
        message for message in last[:2] if event.at - message.at < JUST_NOW or message.reason == "mail"
    ]
    refs = [ref for message in recent for ref in message.named]
    return next((paper for ref in refs for paper in papers if paper.ref == ref), None)
