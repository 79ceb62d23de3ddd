"""The model's part in a decision: its verdict on an opening, and its words for it."""

import logging
import random
import re
from dataclasses import dataclass
from typing import Protocol

from core import prompts
from core.config import Config
from core.errors import ModelError
from core.events import Event
from core.features.agenda import finished_lately
from core.features.beliefs import allergies
from core.language import grounding, words
from core.language.i18n import tr
from core.language.text import links_in
from core.memory.recall import Recall
from core.memory.timeline import score, timeline
from core.models import Chat, LanguageModel, Vector
from core.models.calling import is_capable
from core.nudging import candidates, checking, styles
from core.nudging.choosing import Choice
from core.nudging.ideas import Ideas
from core.openings import Opening
from core.snapshot import Snapshot
from core.status.defanging import has_bait
from core.store import Store, nudges
from core.store.adapters import Adapters
from core.store.nudges import Nudge
from core.store.tables import Decision

log = logging.getLogger(__name__)

REMEMBERED = 200  # The latest nudges, whose ratings steer the topic and the style.
LATELY = 2  # Lines of the timeline that bear on an opening. A CPU takes a second to read each.
EVEN = 0.5  # A verdict below this is a No.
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
        with self.store.turn(event.user, event.at) as turn:
            snapshot = Snapshot.of(turn, self.adapters, self.model.name)
            lines = timeline(turn, self.config)
            earlier = nudges.latest(turn, REMEMBERED)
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
        try:
            if not self._agrees(draft, snapshot, memories, rng):
                return
            if opening.fact:
                draft.text = self._reword(decision, opening, snapshot, earlier, rng) or opening.fact
            else:
                ideas = Ideas(self.config, self.model, self.recall, snapshot, earlier, done_with, rng)
                draft.text = ideas.write(decision, draft.scene, memories)
            if draft.text is None:
                decision.reason = tr("I couldn't come up with anything new that is worth your time")
        except ModelError as error:
            if opening.fact:
                log.warning("A nudge goes out in its plain wording. %s", error)
                draft.text = opening.fact
            else:
                log.warning("No nudge. %s", error)
                decision.reason = str(error).rstrip(".")
        # Any other opening is the user's own matter, and no suggestion of ours.
        if draft.text and (opening.reason in ("idea", "feed") or opening.wants_step):
            draft.caution = allergies.caution(snapshot.exclusions, draft.text)

    def _agrees(
        self, draft: Draft, snapshot: Snapshot, memories: prompts.Memories, rng: random.Random
    ) -> bool:
        decision = draft.decision
        # Constraints bear on what is said, and not on when.
        facts = snapshot.facts | {"constraints": [], "fact": draft.choice.opening.fact}
        prompt = prompts.build("verdict", self.model, self.config.prompt_tokens, facts, memories)
        decision.verdict_prompt = prompt
        if decision.requested:
            return True
        verdict, _ = self.model.choose(prompt, [prompts.SPEAK, prompts.SILENCE], adapter=snapshot.adapter)
        # A capable model's No is final. So is a flat one, which is also what a garbled answer comes to.
        is_final = not verdict or (verdict < EVEN and is_capable(self.model))
        decision.verdict, decision.chance = verdict, 0 if is_final else verdict**draft.trust
        if rng.random() < decision.chance:
            return True
        decision.reason = tr("The model did not judge it a good moment")
        return False

    def _reword(
        self,
        decision: Decision,
        opening: Opening,
        snapshot: Snapshot,
        earlier: list[Nudge],
        rng: random.Random,
    ) -> str | None:
        """Return None for the plain wording. A question keeps its words."""
        if opening.buttons or opening.verbatim or len(opening.fact) > LONGEST_FACT:
            return None
        if opening.quotes and has_bait(opening.subject):
            return None
        style, length = styles.pick(earlier, snapshot.profile)
        decision.nudge_prompt = self._prompt(snapshot, opening)
        decision.candidates = self.model.write(
            styles.applied(decision.nudge_prompt, style),
            # The plain wording is there to fall back on, which is a loss only if another style is liked.
            count=1 if style == styles.PLAIN else self.config.candidates,
            max_tokens=candidates.MAX_TOKENS,
            seed=rng.getrandbits(31),
            adapter=snapshot.adapter,
        )
        longest = max(length.most, len(opening.fact.split()))
        # A copy of the fact has no style, and its marks would be held against the one that was asked for.
        for text in map(candidates.tidy, (one for one in decision.candidates if one != opening.fact)):
            if text and len(text.split()) <= longest and _is_fit(text, opening, snapshot, style):
                decision.style = style
                return text
        return None

    def _prompt(self, snapshot: Snapshot, opening: Opening) -> Chat:
        constraints = [one for one in snapshot.exclusions.constraints if one.always_holds]
        facts = snapshot.facts | {"opening": opening, "constraints": constraints}
        return prompts.build("opening", self.model, self.config.prompt_tokens, facts, {})


def _is_fit(text: str, opening: Opening, snapshot: Snapshot, style: str) -> bool:
    """The user's own task may name what they have ruled out. The model may not bring that in."""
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
    return checking.bears_out(text, opening, snapshot.language, is_chatty=style == "chatty")


def _keeps_quotation(text: str, opening: Opening) -> bool:
    """Whether a title that the fact quotes is still quoted, and not said again outside the marks."""
    quotation = re.compile(rf"[\"“„«]{re.escape(opening.subject)}[.,]?[\"”“»]", re.IGNORECASE)
    if not quotation.search(opening.fact):
        return True
    theirs = set(words.distinctive(opening.subject)) - set(words.stems(quotation.sub(" ", opening.fact)))
    return bool(quotation.search(text)) and theirs.isdisjoint(words.stems(quotation.sub(" ", text)))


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
