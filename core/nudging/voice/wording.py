"""From an opening to the words that are sent: the model's drafts, their checks, and the choice among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core import prompts
from core.features.beliefs import allergies
from core.language import grounding, words
from core.language.meanings import Closeness
from core.language.text import links_in
from core.models import Chat, Counter
from core.nudging import candidates, checking
from core.nudging.voice import dressing
from core.nudging.voice.attributes import LONG, SHORT, Traits, Wording, style_of
from core.nudging.voice.liking import Liking, frame
from core.openings import Opening
from core.snapshot import Snapshot

BY_THE_MODEL = 1.15  # Its wording is preferred to code's, unless code's is this much more likely to suit.
OUT_OF_TURN = 0.95  # Code's phrases take turns, unless another fits the liked length better.
WITH_AN_ASIDE = 0.7  # "By the way" is for when the bare fact has been marked down.
TRIED = 12  # Voices, until a wording is found that has not been marked down.
FOR_LENGTH, FOR_A_FRILL = 8, 2  # Further telling words that a voice may add to a draft.

_EMOJI = {"task": "📝", "event": "📅", "weather": "🌦️", "feed": "📰", "mail": "📬", "goal": "🎯", "idea": "💡"}


@dataclass(frozen=True)
class Worder:
    snapshot: Snapshot
    liking: Liking
    closeness: Closeness

    def prompt(self, opening: Opening, model: Counter, cap: int) -> Chat:
        """Return the plain prompt. It is the one that is stored, and that the night trains on."""
        constraints = [one for one in self.snapshot.exclusions.constraints if one.always_holds]
        facts = self.snapshot.facts | {"opening": opening, "constraints": constraints}
        return prompts.build("opening", model, cap, facts, {})

    @property
    def adapter(self) -> Path | None:
        """One that was taught another voice would work against this one."""
        return self.snapshot.adapter if self.snapshot.adapter_voice in ("", self.liking.key) else None

    def voiced(self, prompt: Chat, opening: Opening) -> Chat:
        """Return the prompt with the voice, unless the adapter holds that."""
        if opening.wants_step:
            return self.liking.applied(prompt, with_rewrites=False)
        return prompt if self.adapter and self.snapshot.adapter_holds else self.liking.applied(prompt)

    def read(self, text: str, subject: str = "") -> Wording:
        style = style_of(text, subject, self.closeness)
        return Wording(text, Traits.of(text, f"{style} {self.liking.language}"))

    def sound(self, drafts: Sequence[str], opening: Opening) -> list[Wording]:
        """Return the drafts that keep to the fact."""
        texts = dict.fromkeys(
            filter(None, (one if one == opening.gist else candidates.tidy(one) for one in drafts))
        )
        return [self.read(text, opening.subject) for text in texts if self._is_sound(text, opening)]

    def best(self, written: Sequence[Wording], opening: Opening, variant: int) -> Wording:
        """Return the likeliest wording that has not been marked down. Code adds what a draft lacks."""
        liking, emoji = self.liking, _EMOJI.get(opening.reason, "🔔")
        sources = [(one, BY_THE_MODEL) for one in written]
        sources += [
            (Wording(text, Traits.of(text, liking.language)), bonus) for text, bonus in self._by_code(opening)
        ]

        def options(tried: int) -> Iterator[tuple[float, Wording]]:
            for voice in liking.ranked[:tried]:
                for source, bonus in sources:
                    for other in range(dressing.VARIANTS):
                        whole = dressing.dressed(*source, voice, emoji, variant + other)
                        if frame(whole.text, opening.subject) not in liking.marked_down:
                            weight = (bonus if whole.text == source.text else 1) * (
                                OUT_OF_TURN if other else 1
                            )
                            yield liking.posterior.appeal(whole.traits) * weight, whole

        found = list(options(1)) or list(options(TRIED))
        return max(found, key=lambda option: option[0])[1] if found else sources[0][0]

    def _by_code(self, opening: Opening) -> Iterator[tuple[str, float]]:
        gist = opening.gist if self.liking.voice.length == SHORT else ""
        for text in filter(None, [opening.fact, gist]):
            yield text, 1
            yield from ((other, WITH_AN_ASIDE) for other in dressing.varied(text))

    def _is_sound(self, text: str, opening: Opening) -> bool:
        """The user's own task may name what they have ruled out. The model may not bring that in."""
        snapshot, voice = self.snapshot, self.liking.voice
        if snapshot.exclusions.broken_by(text) and not snapshot.exclusions.broken_by(opening.fact):
            return False
        if allergies.promises_safety(snapshot.exclusions, text):
            return False
        if candidates.holds_any(text, snapshot.profile.avoid) or grounding.adds_companion(text, opening.fact):
            return False
        if not set(links_in(opening.fact)) <= set(links_in(text)):
            return False
        if (opening.quotes or opening.reason == "event") and not _keeps_quotation(text, opening):
            return False
        if snapshot.language != "en" and _is_english(
            words.without(text, [opening.subject]), opening, snapshot
        ):
            return False
        frills = voice.warm + voice.question + (voice.formality != Traits(0).formality)
        spare = FOR_LENGTH * (voice.length == LONG) + FOR_A_FRILL * frills
        told = self.liking.without_habits(text, opening.fact)
        return checking.bears_out(told, opening, snapshot.language, spare=spare)


def _is_english(text: str, opening: Opening, snapshot: Snapshot) -> bool:
    """Whether it adds English words to a fact in another language, as the worked examples tempt it to."""
    added = set(words.every(text)) - set(words.every(opening.fact))
    return sum(words.is_plain(word) and not words.is_plain(word, snapshot.language) for word in added) > 1


def _keeps_quotation(text: str, opening: Opening) -> bool:
    """Whether a title that the fact quotes is still quoted, and not said again outside the marks."""
    quotation = re.compile(rf"[\"“„«]{re.escape(opening.subject)}[.,]?[\"”“»]", re.IGNORECASE)
    if not quotation.search(opening.fact):
        return True
    theirs = set(words.distinctive(opening.subject)) - set(words.stems(quotation.sub(" ", opening.fact)))
    return bool(quotation.search(text)) and theirs.isdisjoint(words.stems(quotation.sub(" ", text)))
