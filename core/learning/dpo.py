"""One run of TRL's DPOTrainer on a LoRA adapter."""

from pathlib import Path
from typing import Any

import torch
from transformers import GradientCheckpointingLayer
from trl import DPOConfig, DPOTrainer  # type: ignore[attr-defined]

from core.learning import lora
from core.learning.lora import BETA, EPOCHS, Progress
from core.models.weights import Weights
from core.store.tables import Pair

KEEPS_ACTIVATIONS = 1.7e9  # Bytes, on a CPU. A longer pair has its activations computed again instead.


def train(
    weights: Weights, pairs: list[Pair], start: Path | None, out: Path, seed: int, progress: Progress
) -> int:
    """Go on from the adapter in `start`, and save the result in `out`. Returns how many pairs were seen."""
    windowed = getattr(weights.network.config, "sliding_window", None) is not None
    trainer = prepare(DPOTrainer if windowed else SharedPrompt, weights, pairs, out, seed)
    return min(lora.run(trainer, start, out, progress), len(pairs))


def prepare(kind: type[DPOTrainer], weights: Weights, pairs: list[Pair], out: Path, seed: int) -> Any:
    arguments = DPOConfig(
        **lora.arguments(weights, out, seed),
        beta=BETA,
        num_train_epochs=EPOCHS,
        train_sampling_strategy="sequential",
        max_length=None,  # With a limit, TRL drops or truncates pairs in silence. Our prompts are capped.
    )
    return kind(
        model=weights.network,
        args=arguments,
        train_dataset=lora.dataset(weights, pairs),
        processing_class=weights.tokenizer,
        peft_config=lora.fresh(),
    )


class SharedPrompt(DPOTrainer):
    """This computes DPOTrainer's loss with less work, for one pair a step.

    A prompt is some twenty times as long as its answers, and TRL reads it once for each. Here the pair is one
    sequence, under a mask that hides the answers from each other. The reference scores each pair only once.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._references: dict[tuple[int, ...], torch.Tensor] = {}

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        ids = inputs["input_ids"]
        answered = inputs["completion_mask"].bool()
        prompt = ids[0][inputs["attention_mask"][0].bool() & ~answered[0]]
        answers = [row[mask] for row, mask in zip(ids, answered, strict=True)]
        key = tuple(torch.cat([prompt, *answers]).tolist())
        if key not in self._references:
            with torch.no_grad(), model.disable_adapter():
                self._references[key] = _margin(model, prompt, answers)
        _checkpoint(model, len(key))
        return -torch.nn.functional.logsigmoid(
            self.beta * (_margin(model, prompt, answers) - self._references[key])
        )


def _margin(model: Any, prompt: torch.Tensor, answers: list[torch.Tensor]) -> torch.Tensor:
    """Return the chosen answer's log-probability minus the rejected one's."""
    # Each branch starts with the prompt's last token, whose output predicts the answer's first.
    parts = [prompt[:-1], *(torch.cat([prompt[-1:], answer[:-1]]) for answer in answers)]
    branch = torch.cat([torch.full_like(part, number) for number, part in enumerate(parts)])
    # Both answers are numbered on from the end of the prompt, and each sees only the prompt and itself.
    shared, *branches = (torch.arange(len(part)) for part in parts)
    positions = torch.cat([shared, *(offsets + len(shared) for offsets in branches)])
    sees = ((branch == 0) | (branch == branch[:, None])).tril()
    targets = torch.cat(answers)
    logits = model(
        input_ids=torch.cat(parts)[None],
        attention_mask=torch.zeros_like(sees, dtype=model.dtype).masked_fill(~sees, -torch.inf)[None, None],
        position_ids=positions[None].to(prompt.device),
        logits_to_keep=len(targets),
        use_cache=False,
    ).logits[0]
    log_probabilities = logits.float().log_softmax(-1)[range(len(targets)), targets]
    chosen, rejected = log_probabilities.split([len(answer) for answer in answers])
    margin: torch.Tensor = chosen.sum() - rejected.sum()
    return margin


def _checkpoint(model: Any, tokens: int) -> None:
    """Turn on gradient checkpointing for as few layers as memory allows, since it doubles their work."""
    config = model.config
    width = 4 * getattr(config, "intermediate_size", 4 * config.hidden_size) + 12 * config.hidden_size
    kept = 0 if model.device.type != "cpu" else int(KEEPS_ACTIVATIONS / (4 * width * tokens))
    layers = (one for one in model.modules() if isinstance(one, GradientCheckpointingLayer))
    for number, layer in enumerate(layers):
        layer.gradient_checkpointing = number >= kept
