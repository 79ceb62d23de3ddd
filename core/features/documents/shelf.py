"""Keeping a document, and what Tact says on getting one."""

from sqlmodel import col, delete, select

from core.actions import Offer, Show
from core.features.documents import layout, proposals
from core.features.documents.findings import Finding
from core.features.documents.search import Paper
from core.features.documents.tables import Document
from core.language.i18n import tr
from core.language.text import clip_label
from core.store import Turn

MOST = 1000  # For each user. Beyond that, the oldest goes.
LONGEST_SUMMARY = 200  # Characters


def keep(turn: Turn, text: str, title: str = "") -> Document:
    """Store a text. One that is there already counts as new again."""
    mine = select(Document).where(Document.user_id == turn.user.id)
    document = turn.db.exec(mine.where(Document.text == text)).first() or Document(
        user_id=turn.user.id, title=layout.as_title(title) or layout.title_of(text), text=text, at=turn.at
    )
    document.at = turn.at
    turn.db.add(document)
    turn.db.flush()
    oldest = select(Document.id).where(Document.user_id == turn.user.id).order_by(col(Document.at).desc())
    turn.db.exec(delete(Document).where(col(Document.id).in_(oldest.offset(MOST))))
    return document


def paper_of(document: Document) -> Paper:
    return Paper(document.ref, document.title, document.at, document.text)


def papers(turn: Turn) -> list[Paper]:
    return list(map(paper_of, turn.all(Document)))


def digest(turn: Turn, paper: Paper, found: list[Finding]) -> Offer | Show | None:
    """Say in two lines what it wants, and offer its dates and tasks. None if it has neither."""
    offered = proposals.of(turn, found, paper.title)
    asks = [finding for finding in found if finding.asks and (finding.timing.day or turn.today) >= turn.today]
    asks = [
        finding for finding in asks if finding.timing.day or finding.chance >= proposals.SURE_WITHOUT_A_DAY
    ]
    if tasks := [finding.subject for finding in asks if finding.subject]:
        wants = tr("It asks this of you: {tasks}", tasks=clip_label("; ".join(tasks), LONGEST_SUMMARY))
    elif asks:
        wants = tr("It asks: “{question}”", question=asks[0].sentence)
    elif offered:
        wants = tr("It has something for your agenda.")
    else:
        return None
    heading = f"📄 {paper.title}\n{wants}"
    if offered:
        return proposals.offer(heading, offered, [paper.ref])
    return Show(heading, named=[paper.ref], outside=True)
