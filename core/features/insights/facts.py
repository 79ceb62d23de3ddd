"""The coming days whole, as facts with ids."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from core.features import agenda, beliefs, documents, mail, news, weather
from core.language.text import clip, digest
from core.profile import DAY
from core.store import Turn

AHEAD = 5 * DAY
MAIL_FOR, DOCUMENTS_FOR = 10 * DAY, 30 * DAY
MOST = 40  # Of each kind.
LONGEST = 700  # Characters of a mail or a document.

# These change by themselves, or say nothing of the matter.
_LEFT_OUT = ("id", "by_someone_else", "read_only", "list")


class Fact(NamedTuple):
    text: str
    outside: bool = False
    over: datetime | None = None  # When its time has passed, if it has one.

    @property
    def digest(self) -> str:
        return digest(self.text)


def of(turn: Turn) -> dict[str, Fact]:
    """Return the events, tasks, mail, documents, weather and news, and what the user has told, by id."""
    facts = dict(_agenda(turn))
    for papers, lasts in ((mail.papers(turn), MAIL_FOR), (documents.papers(turn), DOCUMENTS_FOR)):
        recent = sorted((paper for paper in papers if paper.at > turn.at - lasts), key=lambda paper: paper.at)
        for paper in recent[-MOST:]:
            received = f"{paper.at.astimezone(turn.profile.zone):%a %d %B}"
            facts[paper.ref] = Fact(
                f"{paper.title}, received {received}: {clip(paper.text, LONGEST)}", outside=True
            )
    facts |= {f"weather#{day}": Fact(line) for day, line in weather.by_day(turn, AHEAD.days).items()}
    facts |= {ref: Fact(f"In the news: {title}", outside=True) for ref, title in news.titles(turn)[:MOST]}
    return facts | {ref: Fact(f"The user said: {text}") for ref, text in beliefs.told(turn)[: 2 * MOST]}


def _agenda(turn: Turn) -> Iterator[tuple[str, Fact]]:
    rows = agenda.rows_between(turn, turn.at, turn.at + AHEAD)[: 3 * MOST]
    for row in [*rows, *agenda.undated_tasks(turn)[:MOST]]:
        fields = agenda.record_of(turn, row)
        text = "; ".join(f"{name}: {value}" for name, value in fields.items() if name not in _LEFT_OUT)
        yield row.ref, Fact(text, row.outside, row.ends if isinstance(row, agenda.Appointment) else None)
