"""The checks between a model's reply and the user. They go by sentences, so they work on a draft too."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from core import honesty
from core.features.beliefs.exclusions import Exclusions
from core.memory import words
from core.models import tagger
from core.models.output import SILENCE_MARKER, first_sentences

SENTENCES = 3  # Of prose. A list may go on.
BRIEF_CHARACTERS = 25  # A brief reply ends with the sentence that takes it past these.
BRIEF_WORDS = 28
OPENER_WORDS = 3  # "Sure thing!" stands or falls with the sentence after it.
ADVICE_WORDS = range(3, 6)

Fault = Literal["silence", "excluded", "claim", "invented", "filler", "question"]


class Checked(NamedTuple):
    text: str  # What may be shown.
    faults: list[Fault]  # Of the sentences that were dropped.
    complete: bool  # Nothing that follows could change it.

    @property
    def is_opener(self) -> bool:
        return len(self.text.split()) <= OPENER_WORDS


@dataclass(frozen=True)
class Guard:
    exclusions: Exclusions
    known: str  # All that the model was told.
    brief: bool
    decided: bool  # The taste is known, so the reply is not to ask about it.
    from_memory: bool  # The reply may have no name or number that the model was not told.
    language: str | None
    # Each draft repeats the sentences of the one before.
    _kind: Callable[[str], str] = field(default_factory=lambda: cache(tagger.reply_kind))

    def check(self, draft: str) -> Checked:
        if SILENCE_MARKER.search(draft):
            return Checked("", ["silence"], complete=True)
        text, faults, rest = "", [], draft
        for sentence in words.sentences(draft):
            gap, _, rest = rest.partition(sentence)
            fault = self._fault(sentence, first=not text)
            if fault is None:
                text = (text + gap + sentence).strip()
            else:
                faults.append(fault)
            if fault == "invented" or (fault == "excluded" and len(text.split()) <= OPENER_WORDS):
                return Checked("", faults, complete=True)  # The rest would hang in the air.
            if self.brief and len(text) >= BRIEF_CHARACTERS:
                return Checked(_shorten(text), faults, complete=True)
            if "\n" not in draft and len(words.sentences(text)) >= SENTENCES:
                return Checked(text, faults, complete=True)
        if "claim" in faults and len(text.split()) <= OPENER_WORDS:
            text = ""
        return Checked(_shorten(text) if self.brief else text, faults, complete=False)

    def check_unfinished(self, so_far: str) -> Checked:
        """The first sentence is shown as it grows, while it passes. Later ones wait until they end."""
        checked = self.check(first_sentences(so_far, len(so_far)))
        if checked.complete or not checked.is_opener or self.from_memory:
            return checked
        return self.check(so_far)._replace(complete=False)

    def _fault(self, sentence: str, *, first: bool) -> Fault | None:
        if self.exclusions.broken_by(sentence):
            return "excluded"
        remembers = self.from_memory or honesty.claims_to_remember(sentence)
        if remembers and honesty.adds_specifics(sentence, self.known, self.language):
            return "invented"
        match self._kind(sentence):
            case "claim":
                return "claim"
            # The tagger can take short advice for filler, and the first sentence is most often the answer.
            case "filler" if not (first and sentence.endswith(".") and len(sentence.split()) in ADVICE_WORDS):
                return "filler"
        return "question" if self.decided and not first and sentence.endswith("?") else None


def _shorten(sentence: str) -> str:
    """By whole clauses."""
    while len(sentence.split()) > BRIEF_WORDS and ", " in sentence:
        sentence = sentence.rpartition(", ")[0] + "."
    return sentence
