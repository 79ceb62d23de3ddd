"""Collaborative Theory of Mind: draft, predict the user's reaction, revise. They see only the result."""

from dataclasses import dataclass

from core import prompts
from core.config import Config
from core.models import Chat, Counter, LanguageModel
from core.snapshot import Snapshot

REACTION_TOKENS = 24


def prediction_prompt(model: Counter, config: Config, snapshot: Snapshot, text: str) -> Chat:
    """The night trains on the same one."""
    return prompts.build("reaction", model, config.prompt_tokens, snapshot.facts | {"text": text}, {})


@dataclass(frozen=True)
class Foresight:
    model: LanguageModel
    config: Config

    def revisions(
        self, snapshot: Snapshot, prompt: Chat, draft: str, max_tokens: int, seed: int
    ) -> list[str]:
        """The caller checks them as it did the draft. The prompt is continued, so its cache is reused."""
        (reaction,) = self.model.write(
            prediction_prompt(self.model, self.config, snapshot, draft),
            count=1,
            max_tokens=REACTION_TOKENS,
            seed=seed,
            adapter=snapshot.adapter,
        )
        if not reaction:
            return []
        facts = {"draft": draft, "reaction": reaction}
        revise = prompt + prompts.build("revision", self.model, self.config.prompt_tokens, facts, {})
        if self.model.count_tokens(revise) > self.config.prompt_tokens:
            return []
        return self.model.write(revise, count=1, max_tokens=max_tokens, seed=seed, adapter=snapshot.adapter)
