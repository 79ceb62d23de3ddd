"""Taking in a file or a link, and looking things up in what was kept."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from pydantic import Field
from sqlmodel import col, select

from core import credentials
from core.actions import Action, Done, Effect, Outcomes, Show, paging
from core.actions.slow import SlowAction
from core.errors import InputError
from core.events import Event, Gist, GistPart, Text, Upload
from core.features.documents import layout, search, shelf
from core.features.documents.search import Match, Paper
from core.features.documents.tables import Document
from core.language.i18n import tr
from core.language.pastes import is_paste
from core.language.text import links_in
from core.memory.recall import Recall
from core.models import LanguageModel, ocr
from core.store import Store, Turn
from core.store.tables import Kind, Message

QUOTED, FOR_A_MODEL = 3, 12  # Sentences of a match.
SHORT = 500  # Characters. A paper of this length is quoted whole.
VAGUE = 0.4  # With a lower fit, a question is about all of it, as in "what did the school write?"
LISTED = 30
LOOKS_BACK = 200  # Messages in which the user may have given an address.


class Web(Protocol):
    def read(self, address: str) -> Upload:
        """Fetch a page or a file, under the rule on private hosts. Each failure is a `TactError`."""


class Services(Protocol):
    """What this feature needs of a conversation's services."""

    @property
    def store(self) -> Store: ...

    @property
    def model(self) -> LanguageModel: ...

    @property
    def recall(self) -> Recall: ...

    @property
    def web(self) -> Web: ...


class TakeDocument(SlowAction):
    """Get the text of a file or a link that the user has sent."""

    effect = Effect.READ  # What it returns makes the change.

    upload: Upload | None = None
    link: str = ""
    caption: str = ""

    def fetch(self, event: Event, services: Services) -> Action:
        try:
            upload = self.upload or services.web.read(self.link)
            text = credentials.redact(text_of(upload, event, services))
        except InputError as error:
            return TellUnread(cause=str(error), caption=self.caption if self.link else "")
        return KeepDocument(text=text, title=upload.title, caption=self.caption)


class TellUnread(Action):
    """Say why it could not be read. The words around a link are still answered."""

    cause: str
    caption: str = ""

    def run(self, turn: Turn) -> Outcomes:
        if self.caption:
            turn.defer(Text, text=self.caption)
        return Show(self.cause)


class KeepDocument(Action):
    """Store a document. The agent loop then answers, as it would a paste."""

    text: str
    title: str = ""
    caption: str = ""

    def run(self, turn: Turn) -> Outcomes:
        document = shelf.keep(turn, self.text, self.title)
        text = self.caption or f"📄 {document.title}"
        gist = Gist(parts=[] if self.caption else [GistPart(text, "chat.question", chance=0)])
        turn.defer(
            Text,
            text=text,
            gist=gist,
            document=document.id,
            forwarded=not self.caption,
            heard=not self.caption,
        )
        return []


class ReadLink(SlowAction):
    """Read a web page or an online file whose address the user has given."""

    effect = Effect.READ

    address: str

    def fetch(self, event: Event, services: Services) -> Show:
        with services.store.turn(event.user, event.at) as turn:
            is_own = isinstance(event, Text) and (
                event.routine or not (event.forwarded or is_paste(event.text))
            )
            check_given(turn, [self.address], event.text if isinstance(event, Text) and is_own else "")
        upload = services.web.read(self.address)
        page = Paper("page", layout.as_title(upload.title), event.at, text_of(upload, event, services))
        return Show(page.title or layout.title_of(page.text), data=page.whole(), outside=True)


class SearchDocuments(SlowAction):
    """Search the letters, tickets, files and pages that the user has passed on."""

    effect = Effect.READ

    query: str = Field(description="Words, or an id such as document#3 to read it whole")

    def fetch(self, event: Event, services: Services) -> Show:
        with services.store.turn(event.user, event.at) as turn:
            papers = shelf.papers(turn)
        return look_up(papers, self.query, event, services) or Show(tr("I found nothing on that."))


class ShowDocuments(Action):
    """List the stored documents."""

    effect = Effect.READ

    def run(self, turn: Turn) -> Outcomes:
        papers = sorted(shelf.papers(turn), key=lambda paper: paper.at, reverse=True)
        if not papers:
            return Show(
                tr("I have no documents. Send or paste a letter, a ticket, a photo of one, or a link.")
            )
        lines = [f"{paper.ref.removeprefix('document')} {paper.label(turn)}" for paper in papers]
        how = tr("Ask about one in your own words. /documents delete #1 deletes it.")
        text = "\n".join([paging.first_lines(lines, LISTED), how])
        return Show(text, data=[f"{paper.ref}: {paper.label(turn)}" for paper in papers], outside=True)


class DeleteDocument(Action):
    """Delete a stored document."""

    effect: ClassVar[Effect] = Effect.UNDOABLE

    which: str = Field(description="Its id")

    def run(self, turn: Turn) -> Outcomes:
        document = turn.owned(Document, self.which.removeprefix("document"))
        if document is None:
            raise InputError(tr("There is no such document. /documents lists them."))
        turn.db.delete(document)
        return Done(tr("Deleted the document “{title}”.", title=document.title), outside=True)


def text_of(upload: Upload, event: Event, services: Services) -> str:
    """Return its text with that of its pictures, or raise an `InputError` that says why there is none."""
    if upload.trouble:
        raise InputError(upload.trouble)
    language = services.store.user(event.user).language
    seen = ocr.read(upload.pictures, services.model, language) if upload.pictures else ""
    if not any(map(str.isalnum, text := f"{upload.text}\n{seen}".strip())):
        raise InputError(
            tr("I found no text in that. If it is a photo, take it again, straight on and in good light.")
        )
    return text


def check_given(turn: Turn, addresses: Sequence[str], message: str) -> None:
    """Raise an `InputError` unless the user has written each address themselves, now or lately."""
    said = select(Message.text).where(Message.user_id == turn.user.id, Message.kind == Kind.HEARD)
    lately = turn.db.exec(
        said.where(~col(Message.outside)).order_by(col(Message.id).desc()).limit(LOOKS_BACK)
    )
    given = {_bare(link) for text in (message, *lately) for link in links_in(text)}
    if not given.issuperset(map(_bare, addresses)):
        raise InputError(tr("I open only addresses that you have given me. Send the link by itself."))


def look_up(papers: Sequence[Paper], query: str, event: Event, services: Services) -> Show | None:
    """Show the paper that an id names, or the passages that bear on some words."""
    if named := next((paper for paper in papers if paper.ref == query.strip()), None):
        return Show(named.title, named=[named.ref], data=named.whole(), outside=True)
    matches = search.find(papers, query, services.recall.closeness)
    with services.store.turn(event.user, event.at) as turn:
        return quoted(turn, matches) if matches else None


def quoted(turn: Turn, matches: Sequence[Match]) -> Show:
    """Quote the best match to the user, and all of them to a model."""
    best = matches[0]
    quotes = [f"“{layout.as_quote(sentence)}”" for sentence in best.in_order(QUOTED)]
    if len(best.paper.text) <= SHORT or (best.is_named and best.fit < VAGUE):
        quotes = [f"“{layout.as_excerpt(best.paper.text)}”"]
    return Show(
        "\n".join([*quotes, tr("From {source}", source=best.paper.label(turn))]),
        named=[best.paper.ref],
        data={
            f"{match.paper.ref}: {match.paper.label(turn)}": list(match.in_order(FOR_A_MODEL))
            for match in matches
        },
        outside=True,
    )


def _bare(address: str) -> str:
    return address.removeprefix("https://").removeprefix("http://").rstrip("/")
