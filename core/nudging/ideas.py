"""An idea: code picks a topic, a length and a tone, and the model makes something of them."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from core import prompts
from core.config import Config
from core.features.agenda.matching import Subject
from core.features.beliefs import allergies
from core.features.beliefs.beliefs import FACT
from core.memory.index import unpack
from core.memory.recall import Recall
from core.models import LanguageModel, Vector
from core.nudging import candidates, checking, taste, topics
from core.nudging.scorer.contexts import kinds
from core.nudging.voice.wording import Worder
from core.snapshot import Snapshot
from core.store.nudges import Nudge
from core.store.tables import Decision

NOT_REPEATED = 40  # The latest nudges, which a new one may not repeat.
LIKES = 5  # The latest that came up in chat, as topics beside the interests.
ROUNDS = 3  # Of writing, until a draft is fit to send.
SAME_MATTER = 0.5  # The cosine from which a draft is about a finished matter, in other words.

# Past nudges in the prompt have their marks in brackets, and a small model writes some of its own.
_CLOSING_NOTE = re.compile(r" \([^()]*\)(?=\.?\s*$)")


@dataclass(frozen=True)
class Ideas:
    config: Config
    model: LanguageModel
    recall: Recall
    worder: Worder
    earlier: list[Nudge]  # Newest first.
    finished: list[Subject]
    rng: random.Random

    @property
    def snapshot(self) -> Snapshot:
        return self.worder.snapshot

    def write(self, decision: Decision, scene: Vector | None, memories: prompts.Memories) -> str | None:
        snapshot, earlier, rng = self.snapshot, self.earlier, self.rng
        said = [nudge.wording for nudge in earlier[:NOT_REPEATED]]
        kind = kinds().closest(unpack(decision.activity)) if decision.activity else ""
        options = self._topics(kind)
        liking = self.worder.liking
        length = liking.length
        facts = snapshot.facts | {
            "words": length.safe,
            "phone_only": kind == topics.TRAVELLING,
            "constraints": [one for one in snapshot.exclusions.constraints if one.always_holds],
        }
        again = self._asked_again(decision, options)
        for _ in range(ROUNDS):
            if again:
                topic, first = again
                prompt, again = first.nudge_prompt, None
            else:
                topic = taste.pick_topic(options, earlier, scene, rng)
                prompt = prompts.build(
                    "nudge", self.model, self.config.prompt_tokens, facts | {"topic": topic}, memories
                )
            styled = liking.applied(prompt, with_rewrites=False)
            drafts = self.model.write(
                styled,
                count=self.config.candidates,
                max_tokens=candidates.MAX_TOKENS,
                seed=rng.getrandbits(31),
                adapter=self.worder.adapter,
            )
            decision.topic, decision.topic_kind = str(topic), topic.kind
            decision.nudge_prompt, decision.candidates = prompt, drafts
            # The prompt's worked examples are as stale as our own last nudges.
            stale = said + [message["content"] for message in styled if message["role"] == "assistant"]
            if texts := self._fit(drafts, stale, topic):
                relevance = partial(self.recall.closeness, topic.subject)
                return candidates.best(texts, said, length, relevance)
            # Most often the model has copied a past nudge, so the next round shows it none.
            memories = {name: [] for name in memories}
            options = {other: promise for other, promise in options.items() if other != topic} or options
        return None

    def _asked_again(
        self, decision: Decision, options: Iterable[topics.Topic]
    ) -> tuple[topics.Topic, Decision] | None:
        """Another is first tried as a second answer to the same prompt, so that the two can make a pair."""
        first = next((one.decision for one in self.earlier if one.message.id == decision.instead_of), None)
        if first is None or not first.nudge_prompt or first.situation != decision.situation:
            return None
        return next(((topic, first) for topic in options if str(topic) == first.topic), None)

    def _topics(self, kind: str) -> dict[topics.Topic, float]:
        snapshot, profile = self.snapshot, self.snapshot.profile
        enjoys = profile.model_copy(update={"interests": (*profile.interests, *snapshot.likes[:LIKES])})
        fitting = topics.fitting(enjoys, snapshot.situation, kind, snapshot.local)
        allowed = {
            topic: promise
            for topic, promise in fitting.items()
            if not (
                snapshot.exclusions.broken_by(topic.subject)
                or candidates.holds_any(topic.subject, profile.avoid)
            )
        }
        return allowed or fitting

    def _fit(self, drafts: list[str], stale: list[str], topic: topics.Topic) -> list[str]:
        snapshot = self.snapshot
        facts = " ".join(one.text for one in snapshot.beliefs if one.kind == FACT)
        known = f"{snapshot.profile.model_dump_json()} {snapshot.situation} {facts} {topic.subject}"
        days = f"{snapshot.local:%A} today tonight tomorrow"
        drafts = [_CLOSING_NOTE.sub("", one) for one in drafts]
        return [
            text
            for text in candidates.usable(drafts, earlier=stale, known=known, avoid=snapshot.profile.avoid)
            if not snapshot.exclusions.broken_by(text)
            and not allergies.promises_safety(snapshot.exclusions, text)
            and not checking.invents(text, f"{known} {days}", snapshot.language)
            and not any(self._revives(text, one) for one in self.finished)
        ]

    def _revives(self, text: str, finished: Subject) -> bool:
        return finished.named_in(text) or self.recall.closeness(finished.text, text) >= SAME_MATTER
