"""What is ruled out, no longer true or no longer wanted, and must not come up in a nudge or a reply."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace

from core.actions import waiting
from core.features.beliefs import beliefs, constraints, people
from core.features.beliefs.beliefs import CHAT, CHECKSUM, CHECKSUM_LASTS, DOUBTFUL, FACT, TASTE
from core.features.beliefs.constraints import Constraint
from core.features.beliefs.tables import State
from core.language import words
from core.store import Turn

CHECKSUMS = 8192


@dataclass(frozen=True)
class Exclusions:
    disliked: tuple[str, ...] = ()
    former: tuple[str, ...] = ()  # Values of facts.
    allowed: tuple[str, ...] = ()  # "Mint tea" is, for someone who likes it and has gone off black tea.
    forgotten: frozenset[str] = frozenset()  # Checksums of words.
    constraints: tuple[Constraint, ...] = ()
    message: str = ""  # The one that is being answered.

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
            former=tuple(value for one in facts if people.parts(one)[1] != "age" for value in one.former),
            allowed=tuple(one for one in allowed if one not in on_hold),
            forgotten=frozenset(one.subject for one in checksums),
            constraints=tuple(constraints.among(held)),
        )

    def apart_from(self, text: str) -> "Exclusions":
        """What the user brings up can be spoken of. A constraint holds even then."""
        return replace(
            self,
            disliked=tuple(one for one in self.disliked if not words.touches(text, one)),
            former=tuple(one for one in self.former if not words.names(text, one)),
            forgotten=self.forgotten - _checksums_in(text),
            message=text,
        )

    def broken_by(self, text: str) -> bool:
        """For what is about to be sent."""
        return self.stale_in(text) or self.constraint_against(text) is not None

    def holding(self, text: str) -> list[Constraint]:
        """Return the constraints that hold for a text. Someone else's does where they are named."""
        named = f"{self.message} {text}"
        return [one for one in self.constraints if one.always_holds or one.person.named_in(named)]

    def constraint_against(self, text: str) -> Constraint | None:
        return next((constraint for constraint in self.holding(text) if constraint.broken_by(text)), None)

    def stale_in(self, text: str) -> bool:
        """For what the model is shown of the past, which may well speak of an allergen."""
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
    """Take each word by every stem that a stored checksum may be of. No migration can convert a checksum."""
    said = words.split(text)
    return _checksums(
        form for word in said for form in (words.stem(word), words.plain_stem(word), word.removesuffix("e"))
    )
