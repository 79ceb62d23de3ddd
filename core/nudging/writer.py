"""The model's part in a decision: its verdict on an opening, and its words for it."""

import logging
import random
from dataclasses import dataclass, replace
from typing import Protocol

from core import prompts
from core.config import Config
from core.errors import ModelError
from core.events import Event
from core.features.agenda import finished_lately
from core.features.beliefs import allergies
from core.language.i18n import speaking, tr
from core.memory.recall import Recall
from core.memory.timeline import score, timeline
from core.models import Chat, LanguageModel, Vector
from core.models.calling import is_capable
from core.nudging import candidates
from core.nudging.choosing import Choice
from core.nudging.gate import FIRST_TRUST
from core.nudging.ideas import Ideas
from core.nudging.voice.attributes import Wording
from core.nudging.voice.liking import REMEMBERED, Liking, read_rewrites
from core.nudging.voice.wording import Worder
from core.openings import Opening
from core.snapshot import Snapshot
from core.status.defanging import has_bait
from core.store import Store, nudges
from core.store.adapters import Adapters
from core.store.nudges import Nudge
from core.store.tables import Decision

log = logging.getLogger(__name__)

LATELY = 2  # Lines of the timeline that bear on an opening. A CPU takes a second to read each.
EVEN = 0.5  # A verdict below this is a No.
FIRM = 0.02  # A small model leans to No. Only below this does it mean one.
LONGEST_FACT = 200  # Characters. A longer one, such as a whole list, goes out as it is.


@dataclass
class Draft:
    """A decision in the making. Without a text, it is silence."""

    decision: Decision
    choice: Choice
    trust: float  # How much the model's verdict counts.
    text: str | None = None
    caution: str = ""  # A line on the allergies that bear on it.
    scene: Vector | None = None  # Of the situation and the part of the day.
    forgotten: int = 0  # The user's count when it was begun.


class Writer(Protocol):
    def write(self, event: Event, draft: Draft) -> None:
        """Fill in the draft and its decision. Called outside any turn."""


@dataclass(frozen=True)
class ModelWriter:
    store: Store
    config: Config
    model: LanguageModel
    recall: Recall
    adapters: Adapters

    def write(self, event: Event, draft: Draft) -> None:
        read_rewrites(self.store, event.user, event.at, self.recall.closeness)
        with self.store.turn(event.user, event.at) as turn:
            snapshot = Snapshot.of(turn, self.adapters, self.model.name, for_nudge=True)
            lines = timeline(turn, self.config)
            earlier = nudges.latest(turn, REMEMBERED)
            liking = Liking.of(turn, earlier)
            done_with = finished_lately(turn)
        decision, opening = draft.decision, draft.choice.opening
        decision.adapter = snapshot.adapter_version
        draft.scene = self.recall.embed(_scene(snapshot))
        similar = self.recall.similar_situations(event, draft.scene, self.config.similar_situations)
        lines = lines[:LATELY] if opening.fact else lines
        examples = [_example(one, snapshot) for one in similar if one.message.text]
        memories: prompts.Memories = {
            "timeline": [line for line in lines if not snapshot.exclusions.stale_in(line)],
            "similar": [one for one in examples if not snapshot.exclusions.broken_by(one["text"])],
        }
        # No id goes into the seed, so that every channel decides alike.
        last = earlier[0].message.text if earlier else ""
        rng = random.Random(f"{self.config.seed}/{event.at.timestamp()}/{last}")
        worder = Worder(snapshot, liking, self.recall.closeness)
        written: list[Wording] = []
        try:
            if not self._agrees(draft, snapshot, memories, rng):
                return
            least = EVEN if is_capable(self.model) else FIRM
            others = [
                one for one in draft.choice.others if self._verdict(one, snapshot, memories)[0] >= least
            ]
            draft.choice = replace(draft.choice, others=others)  # The rest wait for a verdict of their own.
            if not opening.fact:
                ideas = Ideas(self.config, self.model, self.recall, worder, earlier, done_with, rng)
                written = (
                    [worder.read(text)] if (text := ideas.write(decision, draft.scene, memories)) else []
                )
                if not written:
                    decision.reason = tr("I couldn't come up with anything new that is worth your time")
            elif not _keeps_its_words(opening):
                written = self._reword(decision, opening, worder, rng)
        except ModelError as error:
            if opening.fact:
                log.warning("A nudge goes out as code words it. %s", error)
            else:
                log.warning("No nudge. %s", error)
                decision.reason = str(error).rstrip(".")
        if _keeps_its_words(opening):
            draft.text, decision.style = opening.fact, liking.language
        elif written or opening.fact:
            with speaking(lambda: snapshot.language):
                draft.text, traits = worder.best(written, opening, rng.getrandbits(8))
            decision.style = traits.style
        # Any other opening is the user's own matter, and no suggestion of ours.
        if draft.text and (opening.reason in ("idea", "feed") or opening.wants_step):
            suggested = opening.subject if opening.quotes else draft.text
            draft.caution = allergies.caution(snapshot.exclusions, suggested)

    def _agrees(
        self, draft: Draft, snapshot: Snapshot, memories: prompts.Memories, rng: random.Random
    ) -> bool:
        decision = draft.decision
        if decision.requested:
            decision.verdict_prompt = self._verdict_prompt(draft.choice.opening, snapshot, memories)
            return True
        verdict, decision.verdict_prompt = self._verdict(draft.choice.opening, snapshot, memories)
        # A capable model's No is final. So is a flat one, which is also what a garbled answer comes to.
        is_final = not verdict or (verdict < EVEN and is_capable(self.model))
        trust = draft.trust
        if verdict >= FIRM and not draft.choice.opening.can_lapse:
            # A mere leaning costs the user a matter of their own only once it has foretold their marks.
            trust = max(trust - FIRST_TRUST, 0) / (1 - FIRST_TRUST)
        decision.verdict, decision.chance = verdict, 0 if is_final else verdict**trust
        if rng.random() < decision.chance:
            return True
        decision.reason = tr("The model did not judge it a good moment")
        return False

    def _verdict(
        self, opening: Opening, snapshot: Snapshot, memories: prompts.Memories
    ) -> tuple[float, Chat]:
        """Return the model's chance that the user wants to hear it, and the prompt."""
        prompt = self._verdict_prompt(opening, snapshot, memories)
        return self.model.choose(prompt, [prompts.SPEAK, prompts.SILENCE], adapter=snapshot.adapter)[
            0
        ], prompt

    def _verdict_prompt(self, opening: Opening, snapshot: Snapshot, memories: prompts.Memories) -> Chat:
        # Constraints bear on what is said, and not on when.
        facts = snapshot.facts | {"constraints": [], "fact": opening.fact}
        return prompts.build("verdict", self.model, self.config.prompt_tokens, facts, memories)

    def _reword(
        self, decision: Decision, opening: Opening, worder: Worder, rng: random.Random
    ) -> list[Wording]:
        """Return the model's sound drafts. It is not asked to word what a stranger may have written."""
        if opening.verbatim or (opening.quotes and has_bait(opening.subject)):
            return []
        liking = worder.liking
        decision.nudge_prompt = worder.prompt(opening, self.model, self.config.prompt_tokens)
        decision.candidates = self.model.write(
            worder.voiced(decision.nudge_prompt, opening),
            # The plain wording is there to fall back on, which is a loss only if it is not liked.
            count=self.config.candidates if liking.key or liking.marked_down else 1,
            max_tokens=candidates.MAX_TOKENS,
            seed=rng.getrandbits(31),
            adapter=worder.adapter,
        )
        return worder.sound(decision.candidates, opening)


def _keeps_its_words(opening: Opening) -> bool:
    """A question does, and so do a long list and what the user has ordered."""
    return bool(opening.buttons or opening.ordered_for or len(opening.fact) > LONGEST_FACT)


def _scene(snapshot: Snapshot) -> str:
    return ", ".join(filter(None, [snapshot.situation, prompts.part_of_day(snapshot.local)]))


def _example(nudge: Nudge, snapshot: Snapshot) -> dict[str, str]:
    """Only an idea is quoted. Any other nudge's facts are over, and a model would bring them up again."""
    part = prompts.part_of_day(nudge.message.at.astimezone(snapshot.profile.zone))
    is_idea = nudge.message.reason == "idea"
    rewrite = nudge.feedback.rewrite if nudge.feedback and is_idea else None
    return {
        "situation": nudge.decision.situation or part,
        "text": (rewrite or nudge.wording) if is_idea else "",
        "score": "as the user reworded it" if rewrite else score(nudge),
    }
