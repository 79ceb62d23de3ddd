"""One run of TRL's DPOTrainer on a LoRA adapter."""

from pathlib import Path
from typing import Any

import torch
from trl import DPOConfig, DPOTrainer  # type: ignore[attr-defined]

from core.learning import lora, packing
from core.learning.lora import BATCH, Progress
from core.models.local.weights import Weights
from core.store.tables import Pair

# ProPerSim's 5e-5 is for 400 steps a night. A person's few pairs barely move the model at that rate.
LEARNING_RATE = 6e-4
EPOCHS = 3
# The second raises the likelihood of what was chosen. DPO alone may lower both sides.
LOSSES = ["sigmoid", "sft"]


def train(
    weights: Weights, pairs: list[Pair], start: Path | None, out: Path, seed: int, progress: Progress
) -> int:
    """Go on from the adapter in `start`, and save the result in `out`. Returns how many pairs were seen."""
    trainer = prepare(Packed, weights, pairs, start, out, seed)
    return min(BATCH * lora.run(trainer, start, out, progress), len(pairs))


def prepare(
    kind: type[DPOTrainer], weights: Weights, pairs: list[Pair], start: Path | None, out: Path, seed: int
) -> Any:
    return kind(
        model=weights.network,
        args=DPOConfig(**lora.arguments(weights, out, seed, LEARNING_RATE, EPOCHS), loss_type=LOSSES),
        train_dataset=lora.dataset(weights, pairs),
        processing_class=weights.tokenizer,
        peft_config=lora.shape(weights.network, start),
    )


class Packed(packing.Scoring, DPOTrainer):
    """It has DPOTrainer's loss."""

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        ours, plain = self.scores(model, inputs)
        chosen, rejected = (ours - plain).chunk(2)
        likelihood = ours.chunk(2)[0].sum() / inputs["completion_mask"].chunk(2)[0].sum()
        return -torch.nn.functional.logsigmoid(self.beta * (chosen - rejected)).mean() - likelihood
