"""One run of TRL's KTOTrainer, on ratings that have no partner."""

from pathlib import Path
from typing import Any

import torch
from trl import KTOConfig, KTOTrainer  # type: ignore[attr-defined]

from core.learning import lora, packing
from core.learning.lora import BATCH, Progress
from core.models.local.weights import Weights
from core.store.tables import Pair

LEARNING_RATE = 1e-3
EPOCHS = 4  # After two, the adapter has the style and has not yet learned where to stop.
# A disliked nudge is pushed down by no more than this, in log-probability. Past it, the cheapest way to make
# a text rarer is never to end a sentence, and the adapter learns that.
FAR_ENOUGH = 1.0


def train(
    weights: Weights, ratings: list[Pair], start: Path | None, out: Path, seed: int, progress: Progress
) -> int:
    """Go on from the adapter in `start`, and save the result in `out`. Returns how many ratings were seen."""
    trainer = prepare(Packed, weights, ratings, start, out, seed)
    return min(BATCH * lora.run(trainer, start, out, progress), len(ratings))


def prepare(
    kind: type[KTOTrainer], weights: Weights, ratings: list[Pair], start: Path | None, out: Path, seed: int
) -> Any:
    liked = sum(bool(one.chosen) for one in ratings)
    arguments = KTOConfig(
        **lora.arguments(weights, out, seed, LEARNING_RATE, EPOCHS),
        # This is KTO's loss without its KL term, which needs two more passes for each rating.
        loss_type="apo_zero_unpaired",
        # Dislikes never outweigh the likes, since only a like shows what to write.
        undesirable_weight=min(max(liked, 1) / max(len(ratings) - liked, 1), 1),
    )
    return kind(
        model=weights.network,
        args=arguments,
        train_dataset=lora.dataset(weights, ratings),
        processing_class=weights.tokenizer,
        peft_config=lora.shape(weights.network, start),
    )


class Packed(packing.Scoring, KTOTrainer):
    """It has KTOTrainer's loss, until a disliked nudge is down far enough."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        ratios = torch.sub(*self.scores(model, inputs))
        liked = torch.sigmoid(-self.beta * ratios)
        disliked = self.undesirable_weight * torch.sigmoid(self.beta * ratios.clamp(min=-FAR_ENOUGH))
        return torch.where(inputs["label"], liked, disliked).mean()
