"""The model's part in a decision: its verdict, its drafts, and the choice among them."""

import logging
import random
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from core import prompts
from core.config import Config
from core.errors import ModelError
from core.events import Event
from core.features import FEATURES
from core.features.agenda import follow_ups
from core.features.agenda.matching import Subject
from core.features.base import Opening
from core.features.beliefs.beliefs import FACT
from core.i18n import tr
from core.memory.index import unpack
from core.memory.recall import Recall
from core.memory.timeline import score, timeline
from core.models import LanguageModel, Vector
from core.nudging import candidates, taste, topics
from core.nudging.foresight import Foresight
from core.nudging.scorer.contexts import kinds
from core.snapshot import Snapshot
from core.store import Store, nudges
from core.store.adapters import Adapters
from core.store.nudges import Nudge
from core.store.tables import Decision

log = logging.getLogger(__name__)

REMEMBERED = 200  # The latest nudges, whose ratings steer the topic and the style.
NOT_REPEATED = 40  # The latest of those, which a new one may not repeat.
LIKES = 5  # The latest that came up in chat, as topics beside the interests.
ROUNDS = 3  # Of writing, until a draft is fit to send.
SAME_MATTER = 0.5  # The cosine from which a draft is about a finished matter, in other words.


@dataclass
class Draft:
    """A decision in the making. Without a text, it is silence."""

    decision: Decision
    trust: float  # How much the model's verdict counts.
    text: str | None = None
    scene: Vector | None = None  # Of the situation and the part of the day.
    forgotten: int = 0  # The user's count when it was begun.
    opening: Opening | None = None  # The one that the text raises, if any.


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
            openings = [opening for feature in FEATURES for opening in feature.openings(turn)]
            finished = follow_ups.finished(turn)
        draft.decision.adapter = snapshot.adapter_version
        draft.scene = self.recall.embed(_scene(snapshot))
        similar = self.recall.similar_situations(event, draft.scene, self.config.similar_situations)
        examples = [_example(one, snapshot) for one in similar]
        memories: prompts.Memories = {
            "timeline": [line for line in lines if not snapshot.exclusions.stale_in(line)],
            "similar": [
                one for one in examples if one["text"] and not snapshot.exclusions.broken_by(one["text"])
            ],
        }
        # No id goes into the seed, so that every channel decides alike.
        last = earlier[0].message.text if earlier else ""
        rng = random.Random(f"{self.config.seed}/{event.at.timestamp()}/{last}")
        try:
            if not self._agrees(draft, snapshot, memories, rng):
                return
            if opening := _pick_opening(openings, earlier, rng, requested=draft.decision.requested):
                draft.text, draft.opening = opening.text, opening
                if opening.kind == "follow-up":
                    topic = topics.Topic("follow-up", opening.subject)
                    draft.decision.topic, draft.decision.topic_kind = str(topic), topic.kind
            else:
                draft.text = self._compose(draft, snapshot, memories, earlier, finished, rng)
        except ModelError as error:
            log.warning("No nudge. %s", error)
            draft.decision.reason = str(error).rstrip(".")

    def _agrees(
        self, draft: Draft, snapshot: Snapshot, memories: prompts.Memories, rng: random.Random
    ) -> bool:
        decision = draft.decision
        facts = snapshot.facts | {"constraints": []}  # They bear on what is said, and not on when.
        prompt = prompts.build("verdict", self.model, self.config.prompt_tokens, facts, memories)
        decision.verdict_prompt = prompt
        if decision.requested:
            return True
        verdict, _ = self.model.choose(prompt, [prompts.SPEAK, prompts.SILENCE], adapter=snapshot.adapter)
        # A flat No stands however little the model is trusted: it is also what a garbled answer comes to.
        decision.verdict, decision.chance = verdict, verdict**draft.trust if verdict else 0
        if rng.random() < decision.chance:
            return True
        decision.reason = tr("The model did not judge it a good moment")
        return False

    def _compose(
        self,
        draft: Draft,
        snapshot: Snapshot,
        memories: prompts.Memories,
        earlier: list[Nudge],
        finished: list[Subject],
        rng: random.Random,
    ) -> str | None:
        decision, profile = draft.decision, snapshot.profile
        said = [nudge.message.text for nudge in earlier[:NOT_REPEATED]]
        known = f"{profile.model_dump_json()} {snapshot.situation}"
        known += "".join(f" {one.text}" for one in snapshot.beliefs if one.kind == FACT)
        constraints = [one for one in snapshot.exclusions.constraints if one.always_holds]
        kind = kinds().closest(unpack(decision.activity)) if decision.activity else ""
        enjoys = profile.model_copy(update={"interests": (*profile.interests, *snapshot.likes[:LIKES])})
        fitting = topics.fitting(enjoys, snapshot.situation, kind, snapshot.local)
        options = {
            one: promise for one, promise in fitting.items() if not snapshot.exclusions.broken_by(one.subject)
        } or fitting
        length = min(taste.length(earlier), candidates.BRIEF) if profile.brief else taste.length(earlier)

        def fit(drafts: list[str], stale: list[str]) -> list[str]:
            usable = candidates.usable(drafts, earlier=stale, known=known, avoid=profile.avoid)
            wanted = [text for text in usable if not snapshot.exclusions.broken_by(text)]
            return [text for text in wanted if not any(self._revives(text, one) for one in finished)]

        decision.style = "plain" if profile.tone else taste.pick_style(earlier, length.safe, rng)
        facts = snapshot.facts | {"style": taste.STYLES[decision.style], "words": length.safe}
        facts |= {"phone_only": kind == topics.PHONE_ONLY, "constraints": constraints}
        for _ in range(ROUNDS):
            topic = taste.pick_topic(options, earlier, draft.scene, rng)
            prompt = prompts.build(
                "nudge", self.model, self.config.prompt_tokens, facts | {"topic": topic}, memories
            )
            drafts = self.model.write(
                prompt,
                count=self.config.candidates,
                max_tokens=candidates.MAX_TOKENS,
                seed=rng.getrandbits(31),
                adapter=snapshot.adapter,
            )
            decision.topic, decision.topic_kind = str(topic), topic.kind
            decision.nudge_prompt, decision.candidates = prompt, drafts
            # The prompt's worked examples are as stale as our own last nudges.
            stale = said + [message["content"] for message in prompt if message["role"] == "assistant"]
            if texts := fit(drafts, stale):
                relevance = partial(self.recall.closeness, topic.subject)
                best = candidates.best(texts, said, length, relevance)
                if self.config.foresight:
                    revised = Foresight(self.model, self.config).revisions(
                        snapshot, prompt, best, candidates.MAX_TOKENS, rng.getrandbits(31)
                    )
                    decision.candidates = drafts + revised
                    best = candidates.best(fit(revised, stale) or [best], said, length, relevance)
                return best
            # Most often the model has copied a past nudge, so the next round shows it none.
            memories = {name: [] for name in memories}
            options = {other: promise for other, promise in options.items() if other != topic} or options
        decision.reason = tr("I couldn't come up with anything new that is worth your time")
        return None

    def _revives(self, text: str, finished: Subject) -> bool:
        return finished.named_in(text) or self.recall.closeness(finished.text, text) >= SAME_MATTER


def _pick_opening(
    openings: list[Opening], earlier: list[Nudge], rng: random.Random, *, requested: bool
) -> Opening | None:
    """A follow-up goes first, since it will not keep. Whoever asks for a nudge does not want a question."""
    follow_up = next((one for one in openings if one.kind == "follow-up"), None)
    if follow_up and taste.wants_follow_up(earlier, rng):
        return follow_up
    return None if requested else next((one for one in openings if one.kind == "question"), None)


def _scene(snapshot: Snapshot) -> str:
    return ", ".join(filter(None, [snapshot.situation, prompts.part_of_day(snapshot.local)]))


def _example(nudge: Nudge, snapshot: Snapshot) -> dict[str, str]:
    part = prompts.part_of_day(nudge.message.at.astimezone(snapshot.profile.zone))
    text = nudge.feedback and nudge.feedback.rewrite
    return {
        "situation": nudge.decision.situation or part,
        "text": text or nudge.message.text,
        "score": "as the user reworded it" if text else score(nudge),
    }
