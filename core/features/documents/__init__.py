"""Documents: what a letter, a ticket or a page wants of the user, and answers from it later."""

from functools import partial

from core.actions import Action
from core.features.base import Command, CommandLine, Feature
from core.features.documents.actions import (
    DeleteDocument,
    ReadLink,
    SearchDocuments,
    Services,
    ShowDocuments,
    TakeDocument,
    Web,
    check_given,
    look_up,
    quoted,
    text_of,
)
from core.features.documents.findings import ADVERT, CANCELLED, EVENT, MOVED, PROMISE, TASK, Finding
from core.features.documents.findings import read as read_findings
from core.features.documents.layout import as_excerpt, as_quote, as_title, sentences
from core.features.documents.proposals import of as proposals_of
from core.features.documents.search import Match, Paper, find, within
from core.features.documents.shelf import digest, keep, paper_of, papers
from core.features.documents.tables import Document
from core.language.i18n import mark
from core.language.text import first_word
from core.memory.target import Item, Role, Target
from core.store import Turn

__all__ = [
    "ADVERT",
    "CANCELLED",
    "EVENT",
    "FEATURE",
    "MOVED",
    "PROMISE",
    "TASK",
    "Document",
    "Finding",
    "Match",
    "Paper",
    "ReadLink",
    "Services",
    "TakeDocument",
    "Web",
    "as_excerpt",
    "as_quote",
    "as_title",
    "check_given",
    "digest",
    "find",
    "keep",
    "look_up",
    "paper_of",
    "papers",
    "proposals_of",
    "quoted",
    "read_findings",
    "sentences",
    "text_of",
    "within",
]


def _documents(line: CommandLine) -> Action:
    verb, rest = first_word(line.argument)
    if verb in ("delete", "remove"):
        return DeleteDocument(which=rest)
    return SearchDocuments(query=line.argument) if verb else ShowDocuments()


def _holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(
            document.ref,
            Role.RECORD,
            document.text,
            f"📄 {document.title}",
            partial(turn.db.delete, document),
        )
        for document in turn.all(Document)
        if target.found_in([document.title, document.text])
    ]


FEATURE = Feature(
    actions=[SearchDocuments, ShowDocuments, DeleteDocument, ReadLink],
    commands=[Command("documents", _documents, mark("Your letters and tickets"))],
    holding=_holding,
    counted={mark("Documents"): Document},
)
