"""Finding the passages of stored documents and mails that bear on a question."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from core.features.documents import layout
from core.language import i18n, words
from core.language.meanings import Closeness
from core.memory import passages
from core.store import Turn

SHORTLIST = 3  # Papers whose sentences are compared by meaning.
COMPARED = 40  # Sentences of each. To embed one takes 10 ms.
BY_WORDS = 0.4  # What a sentence gains in closeness if it has all of the question's words.
WHOLE = 30_000  # Characters that a capable model is given of one paper.


class Paper(NamedTuple):
    """A document or a mail."""

    ref: str
    title: str
    at: datetime
    text: str
    header: str = ""  # Such as its sender's address.

    def label(self, turn: Turn) -> str:
        return f"{self.title}, {i18n.short_date(self.at.astimezone(turn.profile.zone).date(), turn.today)}"

    def whole(self) -> str:
        """Word it for a capable model."""
        rest = f"\n[{len(self.text) - WHOLE} more characters: search them by words]" * (
            len(self.text) > WHOLE
        )
        heading = f"{self.ref}, received {self.at:%a %Y-%m-%d}: {self.title}"
        return f"{heading}\n{self.header}\n{self.text[:WHOLE]}{rest}"


class Match(NamedTuple):
    paper: Paper
    shared: int  # Of the question's telling words, how many the paper has, and what share that is.
    share: float
    fit: float  # Of its best sentence, by meaning and by words.
    sentences: list[str]  # The best first.
    is_named: bool  # Its title or its sender has a word of the question.

    def in_order(self, count: int) -> list[str]:
        best = set(self.sentences[:count])
        return list(dict.fromkeys(line for line in layout.sentences(self.paper.text) if line in best))


def find(papers: Iterable[Paper], question: str, closeness: Closeness) -> list[Match]:
    """Return the papers that share words with a question, the best first. Rare words count most."""
    telling = words.distinctive(question)
    keys = list(dict.fromkeys(key for key in passages.terms(question) if key in telling))
    every = sorted(papers, key=lambda paper: paper.at, reverse=True)
    shared = {paper: _among(keys, f"{paper.title}\n{paper.header}\n{paper.text}") for paper in every}
    rarity = {
        key: math.log(1 + len(every) / max(sum(key in its for its in shared.values()), 1)) for key in keys
    }

    def weight(paper: Paper) -> float:
        return sum(rarity[key] for key in (*shared[paper], *_among(shared[paper], paper.title)))

    shortlist = sorted(filter(shared.get, every), key=weight, reverse=True)[:SHORTLIST]
    matches = [
        within(paper, question, closeness)._replace(
            shared=len(shared[paper]), share=len(shared[paper]) / len(keys)
        )
        for paper in shortlist
    ]
    return sorted(matches, key=lambda match: match.share + match.fit, reverse=True)


def within(paper: Paper, question: str, closeness: Closeness) -> Match:
    """Rank one paper's sentences. The words of its title tell nothing within it."""
    keys = [
        key
        for key in words.distinctive(question)
        if not words.has_all(f"{paper.title} {paper.header}", [key])
    ]
    by_words = {line: len(_among(keys, line)) / max(len(keys), 1) for line in layout.sentences(paper.text)}
    compared = sorted(by_words, key=by_words.__getitem__, reverse=True)[:COMPARED]
    fits = {line: closeness(question, line) + BY_WORDS * by_words[line] for line in compared}
    ranked = sorted(fits, key=fits.__getitem__, reverse=True)
    return Match(paper, 0, 0, max(fits.values(), default=0), ranked, keys != words.distinctive(question))


def _among(keys: Sequence[str], text: str) -> list[str]:
    folded = words.unaccented(words.fold(text))
    return [key for key in keys if words.beginning(key) in folded and words.has_all(text, [key])]
