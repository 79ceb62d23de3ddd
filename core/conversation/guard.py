"""The checks between a model's reply and the user. They go by sentences, so they work on a draft too.

No check removes a warning. From a sentence that also has a fault, the clauses that warn are kept.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from core.features.beliefs import allergies
from core.features.beliefs.exclusions import Exclusions
from core.language import grounding, words
from core.language.text import links, links_in, masked, upper_first
from core.models import screen, tagger
from core.models.output import SILENCE_MARKER, first_sentences
from core.status.defanging import defanged

BRIEF_CHARACTERS = 25  # A brief reply ends with the sentence that takes it past these.
BRIEF_WORDS = 28
OPENER_WORDS = 3  # "Sure thing!" stands or falls with the sentence after it.
ADVICE_WORDS = range(3, 6)

Fault = Literal["silence", "excluded", "promise", "claim", "invented", "filler", "question"]

_CONJUNCTION = re.compile(
    r"\A\W*(?:(?:but|and|so|though|aber|und|also|но|и|а|pero|mais|ma|maar)\b\W*)?", re.I
)


class Checked(NamedTuple):
    text: str  # What may be shown.
    faults: list[Fault]  # Of the sentences that were dropped.

    @property
    def is_opener(self) -> bool:
        return _is_short(self.text)


@dataclass(frozen=True)
class Guard:
    exclusions: Exclusions
    known: str  # All that the model was told.
    brief: bool = False
    decided: bool = False  # The taste is known, so the reply is not to ask about it.
    from_memory: bool = False  # The reply may have no name or number that the model was not told.
    language: str | None = None
    # Each draft repeats the sentences of the one before.
    _kind: Callable[[str], str] = field(default_factory=lambda: cache(tagger.reply_kind))

    def check(self, draft: str) -> Checked:
        for link in links_in(draft):  # A stranger's link, which the model was shown dead, stays so.
            if link not in self.known and defanged(link) in self.known:
                draft = draft.replace(link, defanged(link))
        is_silence = SILENCE_MARKER.search(masked(draft, links(draft)))
        faults: list[Fault] = ["silence"] if is_silence else []
        text, rest, ended = "", draft, bool(is_silence)
        for sentence in words.sentences(draft):
            gap, _, rest = rest.partition(sentence)
            fault = self._fault(sentence, first=not text)
            kept = self._warning_in(sentence) if fault or ended else sentence
            if fault and kept != sentence:
                faults.append(fault)
            # After these, the rest would hang in the air.
            if not ended and not kept and (fault == "invented" or (fault == "excluded" and _is_short(text))):
                text, ended = " ".join(filter(None, map(self._warning_in, words.sentences(text)))), True
            elif kept:
                text = (text + (gap or " ") + (_shorten(kept) if self.brief else kept)).strip()
            ended |= self.brief and len(text) >= BRIEF_CHARACTERS
        if {"claim", "promise"} & set(faults) and _is_short(text) and not screen.stance(text).warns:
            text = ""
        if not text and set(faults) == {"filler"}:
            text = words.sentences(draft)[0]  # It is all that the model has to say.
        return Checked(text, faults)

    def check_unfinished(self, so_far: str) -> Checked:
        """Check a growing reply. Its first sentence is shown word by word, and later ones when they end."""
        checked = self.check(first_sentences(so_far, len(so_far)))
        if checked.is_opener and not self.from_memory and not allergies.at_stake(self.exclusions, so_far):
            checked = self.check(so_far)
        return (
            Checked("", checked.faults)
            if set(checked.faults) == {"filler"} and checked.is_opener
            else checked
        )

    def _fault(self, sentence: str, *, first: bool = False) -> Fault | None:
        if self.exclusions.broken_by(sentence):
            return "excluded"
        if allergies.promises_safety(self.exclusions, sentence):
            return "promise"
        remembers = grounding.claims_to_remember(sentence)
        if (remembers or self.from_memory) and grounding.adds_specifics(
            sentence if remembers else _stated(sentence), self.known, self.language
        ):
            return "invented"
        match self._kind(sentence):
            case "claim" if self._kind(_stated(sentence)) == "claim":
                return "claim"
            # The tagger can take short advice for filler, and the first sentence is most often the answer.
            case "filler" if not (first and sentence.endswith(".") and len(sentence.split()) in ADVICE_WORDS):
                return "filler"
        return "question" if self.decided and not first and sentence.endswith("?") else None

    def _warning_in(self, sentence: str) -> str:
        """Return the sentence if it only warns, or else its first run of clauses that do."""
        clauses = words.clauses(sentence)
        for is_sound, run in groupby(clauses, self._is_sound):
            text = " ".join(run)
            if is_sound and screen.stance(text).warns:
                return sentence if text == " ".join(clauses) else _as_sentence(text)
        return ""

    def _is_sound(self, clause: str) -> bool:
        stance = screen.stance(clause)
        # To say what is in a thing warns of an allergen. Of a mere dislike it is only a remark.
        warns = stance.surely_warns if self.exclusions.stale_in(clause) else stance.warns
        return warns or self._fault(clause) in (None, "filler", "question")


def _stated(sentence: str) -> str:
    """Return it without its advice. "Take 200 mg" and "Call the landlord" tell of no memory and no deed."""
    return " ".join(clause for clause in words.clauses(sentence) if not screen.stance(clause).advises)


def _is_short(text: str) -> bool:
    return len(text.split()) <= OPENER_WORDS


def _as_sentence(clauses: str) -> str:
    text = upper_first(_CONJUNCTION.sub("", clauses).rstrip(" ,;:—–-"))
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _shorten(sentence: str) -> str:
    """Drop its last clauses until it is brief, unless they warn."""
    while len(sentence.split()) > BRIEF_WORDS and ", " in sentence:
        start, _, last = sentence.rpartition(", ")
        if screen.stance(last).warns or screen.stance(sentence).warns:
            break
        sentence = f"{start}."
    return sentence
