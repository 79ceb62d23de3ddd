"""A taste in words that code cannot read. The model names it, and code checks that the line does."""

import re
from dataclasses import dataclass

from core import prompts
from core.config import Config
from core.events import Text
from core.features.beliefs.beliefs import TASTE, Taste
from core.features.beliefs.tables import Belief
from core.memory import domains, words
from core.memory.recall import Recall
from core.models import LanguageModel

_NOTE = re.compile(r"\b(likes|dropped): ([^;,.\n]{2,40})")
_ONCE = re.compile(
    r"^(?:i |we |just )?(?:made|went|got|saw|\w+ed)\b|\b(?:had|was|were|today|yesterday)\b", re.I
)


@dataclass(frozen=True)
class Listener:
    config: Config
    model: LanguageModel
    recall: Recall

    def tastes(self, event: Text, held: list[Belief]) -> list[Taste]:
        """Only a line that comes near a taste costs a call."""
        text = event.text
        known = any(one.kind == TASTE and words.mentions(text, one.subject) for one in held)
        if event.tone is None or not (known or domains.near(text, self.recall.closeness)):
            return []
        prompt = prompts.build("tastes", self.model, self.config.prompt_tokens, {"text": text}, {})
        (notes,) = self.model.write(prompt, count=1, max_tokens=24, seed=self.config.seed, adapter=None)
        found = [
            (verb == "likes", thing.strip())
            for verb, thing in _NOTE.findall(notes)
            if words.names(text, thing)
        ]
        change = not all(liked for liked, _ in found)
        return [
            Taste(
                thing, liked, sure=event.tone == "sure" and (change or not _ONCE.search(text)), change=change
            )
            for liked, thing in found
        ]
