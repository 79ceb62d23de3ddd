"""The document or mail that a message is about. A small model does not search, so code does."""

from collections.abc import Sequence
from datetime import timedelta

from core.actions.scene import Scene, has_pronoun
from core.conversation.services import Services
from core.events import Text
from core.features import documents, mail
from core.features.base import Outside
from core.features.documents import Match, Paper
from core.language.meanings import likeness
from core.store.tables import Message

# See `Match`. A paper's score is its fit, half its share, and `NAMED` if it is.
POSSIBLY, SURELY, NAMED = 0.65, 0.8, 0.2
IF_RECALLED = 0.5  # Instead of `POSSIBLY`, if the user asks for something that Tact was told.
FOLLOWS = 0.4  # The fit from which a question goes on about the paper that was just spoken of.
FOR_AN_ANSWER, FOR_A_DRAFT = 2, 8  # Sentences
REPLYING = 0.3
_REPLIES = ("draft a reply", "write back to them and say yes", "answer politely")
JUST_NOW = timedelta(hours=1)


def meant(services: Services, event: Text, question: str, *, is_draft: bool) -> Match | None:
    """Return the one that has the question's words, or else the one that was just spoken of."""
    closeness = services.recall.closeness
    with services.store.turn(event.user, event.at) as turn:
        papers = [*documents.papers(turn), *mail.papers(turn)]
        last = Scene(turn, event.text, event.text, 1, quoted=event.quoted).last_turns if papers else []
    least = IF_RECALLED if any(part.label == "recall" for part in event.gist.parts) else POSSIBLY
    found = [match for match in documents.find(papers, question, closeness) if _score(match) >= least]
    if paper := _spoken_of(papers, last, event):
        its = documents.within(paper, question, closeness)
        is_reply = is_draft and (has_pronoun(question) or likeness(question, _REPLIES, closeness) >= REPLYING)
        if (
            is_reply
            or any(match.paper == paper for match in found)
            or (not (found or is_draft) and its.fit >= FOLLOWS)
        ):
            return next((match for match in found if match.paper == paper), its)
    # A draft can share words with any mail, so it has to name its sender or its subject.
    return next((match for match in found if match.is_named or not is_draft), None)


def on_servers(services: Services, event: Text, question: str) -> Match | None:
    found = documents.find(mail.on_servers(question, event, services), question, services.recall.closeness)
    return next((match for match in found if is_sure(match) or match.share == 1), None)


def is_sure(match: Match) -> bool:
    """Say whether it can stand for the answer. One word in common is chance, unless it is the sender's."""
    return _score(match) >= SURELY and (match.shared > 1 or match.is_named)


def note(match: Match, *, whole: bool) -> Outside:
    """Word its best sentences for the prompt."""
    text = " ".join(match.in_order(FOR_A_DRAFT if whole else FOR_AN_ANSWER))
    return Outside(f"Someone else wrote this to the user, in {match.paper.title}: “{text}”")


def _score(match: Match) -> float:
    return match.fit + match.share / 2 + NAMED * match.is_named


def _spoken_of(papers: Sequence[Paper], last: Sequence[Message], event: Text) -> Paper | None:
    recent = [message for message in last if message.text == event.quoted] or [
        message for message in last[:2] if event.at - message.at < JUST_NOW or message.reason == "mail"
    ]
    refs = [ref for message in recent for ref in message.named]
    return next((paper for ref in refs for paper in papers if paper.ref == ref), None)
