"""What is no longer true or wanted, and must not come up in a nudge or a reply."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from core.actions import waiting
from core.features.beliefs import beliefs
from core.features.beliefs.beliefs import CHAT, CHECKSUM, CHECKSUM_LASTS, DOUBTFUL, FACT, TASTE
from core.features.beliefs.tables import State
from core.memory import words
from core.store import Turn

CHECKSUMS = 8192


@dataclass(frozen=True)
class Exclusions:
    disliked: tuple[str, ...] = ()
    former: tuple[str, ...] = ()  # Values of facts.
    allowed: tuple[str, ...] = ()  # "Mint tea" is, for someone who likes it and has gone off black tea.
    forgotten: frozenset[str] = frozenset()  # Checksums of words.

    @classmethod
    def of(cls, turn: Turn) -> "Exclusions":
        """A dislike loses confidence with age, but only the user can lift it. A taste in question rests."""
        held, on_hold = beliefs.held(turn), waiting.topics_on_hold(turn)
        tastes = [one for one in held if one.kind == TASTE and one.confidence >= DOUBTFUL]
        facts = [one for one in held if one.kind == FACT]
        unsure = [one for one in held if one.kind == TASTE and one.confidence < DOUBTFUL]
        resting = [one.subject for one in unsure if one.asked_at or one.state == State.REVISED]
        allowed = [*(one.subject for one in tastes if one.liked), *(one.value for one in facts)]
        checksums = (one for one in beliefs.held(turn, CHECKSUM) if turn.at - one.at < CHECKSUM_LASTS)
        return cls(
            disliked=(*(one.subject for one in tastes if not one.liked), *resting, *on_hold),
            former=tuple(value for one in facts for value in one.former),
            allowed=tuple(one for one in allowed if one not in on_hold),
            forgotten=frozenset(one.subject for one in checksums),
        )

    def apart_from(self, text: str) -> "Exclusions":
        """What the user brings up can be spoken of."""
        return Exclusions(
            tuple(one for one in self.disliked if not words.touches(text, one)),
            tuple(one for one in self.former if not words.names(text, one)),
            self.allowed,
            self.forgotten - _checksums_in(text),
        )

    def broken_by(self, text: str) -> bool:
        if not (self.disliked or self.former or self.forgotten):
            return False
        rest = words.without(text, self.allowed)
        return (
            any(words.touches(rest, one) for one in self.disliked)
            or any(words.names(rest, one) for one in self.former)
            or not self.forgotten.isdisjoint(_checksums_in(rest))
        )


def exclude_forgotten(turn: Turn, subject: str) -> None:
    """A model that is asked for a city break says Paris, which looks as if Paris had not been forgotten.

    So a checksum of the word stays for a while. Many words share it, so it does not give the word away.
    """
    beliefs.add(turn, CHECKSUM, " ".join(_checksums(words.keys(subject)[-1:])), CHAT)


def _checksums(stems: Iterable[str]) -> set[str]:
    return {str(zlib.crc32(stem.encode()) % CHECKSUMS) for stem in stems}


def _checksums_in(text: str) -> set[str]:
    """Earlier formats' are still stored: 0005 took the word less its last "e", and 0006 its plain stem."""
    said = words.split(text)
    return _checksums(
        form for word in said for form in (words.stem(word), words.plain_stem(word), word.removesuffix("e"))
    )
