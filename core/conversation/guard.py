"""The checks between a model's reply and the user. They go by sentences, so they work as a reply grows.

No check removes a warning. From a sentence that also has a fault, the clauses that warn are kept.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from core.features.beliefs import allergies
from core.features.beliefs.exclusions import Exclusions
from core.language import grounding, words
from core.language.i18n import mark, tr
from core.language.meanings import Closeness, kind_of
from core.language.text import links, links_in, masked, upper_first
from core.models import screen, tagger
from core.models.output import SILENCE_MARKER, first_sentences
from core.status.defanging import defanged

BRIEF_CHARACTERS = 25  # A brief reply ends with the sentence that takes it past these.
BRIEF_WORDS = 28
OPENER_WORDS = 3  # "Sure thing!" stands or falls with the sentence after it.
ADVICE_WORDS = range(3, 6)
ONLY_A_DRAFT = mark("That is only a draft. I have not acted on anything in it.")

Fault = Literal["silence", "excluded", "promise", "claim", "invented", "filler", "question"]

_CONJUNCTION = re.compile(
    r"\A\W*(?:(?:but|and|so|though|aber|und|also|но|и|а|pero|mais|ma|maar)\b\W*)?", re.I
)
_BUT = re.compile(r"[,;] (?:but|aber|но|pero|mais|ma|maar) ")
# A letter opens with a few words and a comma on a line of their own, or is set off as a quotation.
_LETTER = re.compile(r"^(?:[^\n,:]{2,40},[ \t]*$|> )", re.MULTILINE)
_INTRODUCTION = re.compile(r"\A[^\n]*:[ \t]*\n")


class Checked(NamedTuple):
    text: str  # What may be shown.
    faults: list[Fault]  # Of the sentences that were dropped.
    dropped: Sequence[tuple[Fault, str]] = ()  # Each of those, after its fault.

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
    drafting: bool = False  # The user wants a text in their own voice. See `asks_for_draft`.
    drops_filler: bool = True
    looked_up: str = ""  # What tools have returned. To report it breaks no constraint.
    # A growing reply repeats its earlier sentences.
    _kind: Callable[[str], str] = field(default_factory=lambda: cache(tagger.reply_kind))

    def check(self, reply: str) -> Checked:
        """Check a whole reply. A draft for the user to send keeps its promises, which are theirs."""
        checked = self._check(reply)
        draft = words.sentences(reply[self._draft_start(reply) :])
        if checked.text and any(map(self._is_claim, draft)):
            return checked._replace(text=f"{checked.text}\n\n{tr(ONLY_A_DRAFT)}")
        return checked

    def check_unfinished(self, so_far: str) -> Checked:
        """Check a growing reply. Its first sentence is shown word by word, and later ones when they end."""
        checked = self._check(first_sentences(so_far, len(so_far)))
        if checked.is_opener and not self.from_memory and not allergies.at_stake(self.exclusions, so_far):
            checked = self._check(so_far)
        return (
            checked._replace(text="") if set(checked.faults) == {"filler"} and checked.is_opener else checked
        )

    def _check(self, reply: str) -> Checked:
        for link in links_in(reply):  # A stranger's link, which the model was shown dead, stays so.
            if link not in self.known and defanged(link) in self.known:
                reply = reply.replace(link, defanged(link))
        is_silence = SILENCE_MARKER.search(masked(reply, links(reply))) is not None
        dropped: list[tuple[Fault, str]] = [("silence", reply)] if is_silence else []
        text, place, draft_start, only_warnings = "", 0, self._draft_start(reply), is_silence
        for sentence in words.sentences(reply):
            start = reply.index(sentence, place)
            gap, place = reply[place:start], start + len(sentence)
            fault = self._fault(sentence, first=not text, in_draft=place > draft_start)
            kept = self._warning_in(sentence) if fault or only_warnings else sentence
            if fault == "claim" and not (kept or only_warnings):
                kept = self._reservation_in(sentence)
            if fault and kept != sentence:
                dropped.append((fault, sentence))
            if kept:
                text = (text + (gap or " ") + (_shorten(kept) if self.brief else kept)).strip()
                only_warnings |= self.brief and len(text) >= BRIEF_CHARACTERS
            elif not only_warnings and (fault == "invented" or (fault == "excluded" and _is_short(text))):
                # Without this sentence, the others would make no sense.
                text = " ".join(filter(None, map(self._warning_in, words.sentences(text))))
                only_warnings = True
        faults = [fault for fault, _ in dropped]
        if {"claim", "promise"} & set(faults) and _is_short(text) and not screen.stance(text).warns:
            text = ""
        if not text and set(faults) == {"filler"}:
            text = words.sentences(reply)[0]  # It is all that the model has to say.
        return Checked(text, faults, dropped)

    def _draft_start(self, reply: str) -> int:
        """Return where a text in the user's voice begins, or the reply's length if there is none."""
        letter = _LETTER.search(reply)
        # In a draft's second half, such a line is no greeting but the close.
        if letter and not (self.drafting and len(reply) - letter.start() < letter.start()):
            return letter.start()
        if not self.drafting:
            return len(reply)
        return introduction.end() if (introduction := _INTRODUCTION.match(reply)) else 0

    def _fault(self, sentence: str, *, first: bool = False, in_draft: bool = False) -> Fault | None:
        against = self.exclusions.constraint_against(sentence)
        if self.exclusions.stale_in(sentence) or (against and not against.broken_by(self.looked_up)):
            return "excluded"
        if allergies.promises_safety(self.exclusions, sentence):
            return "promise"
        if in_draft:
            return None
        remembers = grounding.claims_to_remember(sentence)
        if (remembers or self.from_memory) and grounding.adds_specifics(
            sentence if remembers else _stated(sentence), self.known, self.language
        ):
            return "invented"
        if self._is_claim(sentence):
            return "claim"
        # The tagger can take short advice for filler, and the first sentence is most often the answer.
        is_answer = first and sentence.endswith(".") and len(sentence.split()) in ADVICE_WORDS
        if self.drops_filler and not is_answer and self._kind(sentence) == "filler":
            return "filler"
        return "question" if self.decided and not first and sentence.endswith("?") else None

    def _is_claim(self, sentence: str) -> bool:
        return self._kind(sentence) == "claim" and self._kind(_stated(sentence)) == "claim"

    def _reservation_in(self, claim: str) -> str:
        """Return what follows the "but" of a claim, since that tells what was not done."""
        _, *rest = _BUT.split(claim, maxsplit=1)
        return _as_sentence(rest[0]) if rest and not _is_short(rest[0]) and not self._fault(rest[0]) else ""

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


def asks_for_draft(text: str, closeness: Closeness) -> bool:
    """Say whether a message asks for a text to send to someone, or for a change to one."""
    sentences = words.sentences(text)  # Beside a paste, the request stands first or last.
    return any(
        kind_of(sentence, "wish", closeness) == "draft" for sentence in {*sentences[:2], *sentences[-2:]}
    )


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
