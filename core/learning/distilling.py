"""Teaching the adapter a voice that the user's taps have named.

A small model almost never writes the liked voice by chance, so taps alone give DPO nothing to raise. With the
voice in its prompt it does. Those drafts are set against the ones that it writes without.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean

from sqlmodel import col, delete, select

from core.config import Config
from core.learning import practice
from core.learning.pairs import DISTILLED, Probe
from core.models import Chat, LanguageModel
from core.nudging import candidates
from core.nudging.voice.liking import Liking
from core.nudging.voice.wording import Worder
from core.openings import Opening
from core.store import Store, Turn
from core.store.tables import Pair

TESTS = 4  # Of the practice openings, so many are kept back to see whether the adapter holds the voice.
DRAFTS = 3
SUITS = 0.7  # A draft is in the voice if it is this share as likely to be liked as the voice itself.
HOLDS = 0.75  # The share of an adapter's unprompted drafts that have to be.


def voice_to_teach(liking: Liking) -> str:
    """Return the key of their voice if that is not the plain one, and Tact is sure of each difference."""
    return liking.key if liking.posterior.is_sure_of(liking.voice) else ""


def is_due(turn: Turn) -> bool:
    """Return whether there is a voice that no night has trained on yet."""
    return voice_to_teach(Liking.of(turn)) not in ("", turn.user.taught)


@dataclass(frozen=True)
class Distiller:
    model: LanguageModel
    config: Config
    worder: Worder
    openings: Sequence[Opening]

    @classmethod
    def of(cls, turn: Turn, model: LanguageModel, config: Config, worder: Worder) -> "Distiller":
        return cls(model, config, worder, practice.openings(turn))

    @property
    def voice(self) -> str:
        return voice_to_teach(self.worder.liking)

    def make_pairs(self, store: Store, user: int, at: datetime, progress: Callable[[int, int], bool]) -> None:
        """Store a pair for each practice opening that gives one. A run that was cut short goes on."""
        with store.turn(user, at) as turn:
            distilled = col(Pair.user_id) == user, col(Pair.source) == DISTILLED
            turn.db.exec(delete(Pair).where(*distilled, col(Pair.voice) != self.voice))
            have = len(turn.db.exec(select(Pair.id).where(*distilled)).all())
            subjects = str(turn.db.exec(select(Pair.prompt).where(*distilled)).all())
        wanted = [one for one in self.openings[TESTS:] if self.voice and one.subject[:12] not in subjects]
        # Prompts of one kind begin alike, and a local model reads that part once.
        wanted.sort(key=lambda opening: (opening.reason, opening.key))
        for done, opening in enumerate(wanted, start=1):
            pair = self._pair(user, opening, have + done)
            with store.turn(user, at) as turn:
                if turn.user.forgotten != self.worder.snapshot.forgotten:
                    return
                turn.db.add_all(filter(None, [pair]))
            if not progress(done, len(wanted)):
                return

    def probes(self) -> list[Probe]:
        """Return what the no-harm check asks, for a user who has had no nudge yet."""
        return [
            Probe(verdict_prompt=[], nudge_prompt=self._prompt(one), subject=one.subject, fact=one.fact)
            for one in self.openings[:TESTS]
        ]

    def is_held_by(self, adapter: Path) -> bool:
        """Return whether the adapter writes new facts in the voice, with none of it in the prompt."""
        passed = (
            bool(self._in_voice([draft], opening))
            for seed, opening in enumerate(self.openings[:TESTS])
            for draft in self._write(self._prompt(opening), 2, seed, adapter)
        )
        return fmean(passed) >= HOLDS

    def _pair(self, user: int, opening: Opening, seed: int) -> Pair | None:
        prompt = self._prompt(opening)
        good = self._in_voice(self._write(self.worder.liking.applied(prompt), DRAFTS, seed), opening)
        if not good or (plain := self._write(prompt, 1, 0)[0]) in (good[0], ""):
            return None
        return Pair(
            user_id=user, source=DISTILLED, voice=self.voice, prompt=prompt, chosen=good[0], rejected=plain
        )

    def _in_voice(self, drafts: Sequence[str], opening: Opening) -> list[str]:
        """Return those that keep to the fact and have the voice, the best first."""
        liking = self.worder.liking
        least = SUITS * liking.posterior.chance(liking.voice.traits)
        chances = {
            one.text: liking.posterior.chance(one.traits) for one in self.worder.sound(drafts, opening)
        }
        fitting = [text for text in chances if chances[text] >= least and liking.has_habits(text)]
        return sorted(fitting, key=lambda text: -chances[text])

    def _prompt(self, opening: Opening) -> Chat:
        return self.worder.prompt(opening, self.model, self.config.prompt_tokens)

    def _write(self, prompt: Chat, count: int, seed: int, adapter: Path | None = None) -> list[str]:
        return self.model.write(
            prompt, count=count, max_tokens=candidates.MAX_TOKENS, seed=seed, adapter=adapter
        )
