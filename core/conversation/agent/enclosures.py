"""What comes with a message: a paste or a file that is kept as a document, or a routine's pages."""

from core.actions import Offer, Show
from core.conversation.run import Run
from core.conversation.services import Services
from core.events import MAX_INPUT, Text
from core.features import documents
from core.features.agenda.received import OfferForward
from core.features.documents import Document, Paper, findings
from core.language.pastes import is_paste
from core.store import Turn

SENTENCES = 60  # Of a document that is too long to show, those that bear most on the caption.


def with_document(services: Services, event: Text, run: Run) -> Text:
    """Store a forward or a paste, unless that is only a long message of the user's own."""
    if event.document or event.routine or not (event.forwarded or is_paste(event.text)):
        return event
    if not event.forwarded and findings.is_users_own(documents.sentences(event.text)):
        return event
    with run.turn(services.store, event) as turn:
        return event.model_copy(update={"document": documents.keep(turn, event.text).id})


def paper_of(turn: Turn, event: Text) -> Paper | None:
    document = turn.owned(Document, str(event.document))
    return documents.paper_of(document) if document else None


def as_read(services: Services, event: Text) -> Text:
    """Return the message as a model gets it: with the file's or the pages' text below the user's words."""
    if not (event.document or event.pages):
        return event
    with services.store.turn(event.user, event.at) as turn:
        paper = paper_of(turn, event)
    text = event.pages
    if paper and paper.text != event.text:
        text = paper.text
        if len(text) > MAX_INPUT:
            best = documents.within(paper, event.text, services.recall.closeness).in_order(SENTENCES)
            text = "\n".join([text[: MAX_INPUT // 2], "[…]", *best])[:MAX_INPUT]
    return event.model_copy(update={"text": f"{event.text}\n\n{text}"}) if text else event


def offer_findings(services: Services, event: Text, run: Run) -> None:
    """Have code say what the document wants, for a model that is small, may change nothing, or has failed."""
    if not event.document or run.has_news:
        return
    with services.store.turn(event.user, event.at) as turn:
        paper, now = paper_of(turn, event), turn.local
    if paper is None:
        return
    found = findings.read(documents.sentences(paper.text), now)
    with services.store.turn(event.user, event.at) as turn:
        digest = documents.digest(turn, paper, found)
        if digest is None and paper.text == event.text and not is_paste(event.text):
            digest = OfferForward(quoted=event.text).run(turn)
    if isinstance(digest, Offer):
        run.offers.append(digest)
    elif isinstance(digest, Show):
        run.shown.append(digest)
