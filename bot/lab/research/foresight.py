"""Collaborative Theory of Mind: draft a reply, predict the user's next message, and revise."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from core.models import Chat, Listener
from core.models.local import LocalModel

EPOCHS, BATCH = 4, 4

_PRAISE = "Is the message only praise or thanks, with no instruction? Answer with one word, Yes or No."
_PRAISE_EXAMPLES = {"Leave out the date.": "No", "That will do nicely.": "Yes", "Add my address.": "No"}


class Exchange(NamedTuple):
    reply: str  # The assistant's.
    reaction: str  # What the user really wrote next.


class Foreseeing(LocalModel):
    """A model that revises each reply unseen, by the complaint that it foresees, once it has learned."""

    is_on = False
    # If the same adapter wrote the replies, they would turn as curt as the user.
    predictor: Path | None = None
    _complaints: Sequence[str] = ()  # The changes that the user has asked for before.

    def learn(self, exchanges: Sequence[Exchange], predictor: Path) -> None:
        """Train the adapter `predictor` to make the user's real next messages likely."""
        from core.learning import supervised

        self._complaints = list(filter(self._asks_for_a_change, sorted({said for _, said in exchanges})))
        examples = [(prediction_prompt(reply), reaction) for reply, reaction in exchanges]
        rng = random.Random(0)
        drawn = [example for _ in range(EPOCHS) for example in rng.sample(examples, len(examples))]
        self.unload()
        batches = [drawn[first : first + BATCH] for first in range(0, len(drawn), BATCH)]
        supervised.train(self.name, batches, predictor)
        self.is_on, self.predictor = True, predictor

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        if not (self.is_on and self._complaints):
            return super().stream(chat, listener, max_tokens=max_tokens, seed=seed, adapter=adapter)
        (draft,) = self.write(chat, count=1, max_tokens=max_tokens, seed=seed, adapter=adapter)
        request = f"{self.foresee(draft)}\n(Write only the new text, whole, and keep its names and numbers.)"
        revise = [*chat, {"role": "assistant", "content": draft}, {"role": "user", "content": request}]
        return super().stream(revise, listener, max_tokens=max_tokens, seed=seed, adapter=adapter) or draft

    def foresee(self, draft: str) -> str:
        """Return the likeliest complaint. Left to write the reaction, a small model always writes praise."""
        scores = self.log_likelihoods(prediction_prompt(draft), self._complaints, adapter=self.predictor)
        return max(zip(scores, self._complaints, strict=True))[1]

    def _asks_for_a_change(self, reaction: str) -> bool:
        chat = [{"role": "system", "content": _PRAISE}]
        for example, answer in _PRAISE_EXAMPLES.items():
            chat += [{"role": "user", "content": example}, {"role": "assistant", "content": answer}]
        chat.append({"role": "user", "content": reaction})
        return self.choose(chat, ["Yes", "No"], adapter=None)[0] < 0.5


def prediction_prompt(reply: str) -> Chat:
    job = "Your assistant has written this for you. Text back your honest reaction, in one short sentence."
    return [{"role": "system", "content": job}, {"role": "user", "content": reply}]
