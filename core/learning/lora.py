"""What every way of training an adapter shares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from peft import LoraConfig, load_peft_weights, set_peft_model_state_dict
from transformers import (
    GradientCheckpointingLayer,
    PrinterCallback,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from core.errors import ModelError
from core.learning.pairs import as_example
from core.models import TEMPLATE_OPTIONS, memory
from core.models.local.weights import Weights
from core.store.tables import Pair

BETA = 0.1
BATCH = 4
MOMENTUM = 0.5  # Adam's usual 0.9 overshoots, and a night has too few steps to come back.

# It is called with the steps done and the steps planned. Training stops when it returns False.
Progress = Callable[[int, int], bool]


def layers(network: Any) -> list[Any]:
    return [one for one in network.modules() if isinstance(one, GradientCheckpointingLayer)]


def shape(network: Any, start: Path | None = None) -> LoraConfig:
    """That of the adapter in `start`. A new one has the top third of the layers, which can carry a voice."""
    if start is not None:
        config: LoraConfig = LoraConfig.from_pretrained(str(start))
        config.inference_mode = False
        return config
    every = layers(network)
    linear = (name for name, one in every[-1].named_modules() if isinstance(one, torch.nn.Linear))
    return LoraConfig(
        r=8,
        lora_alpha=16,
        target_modules=sorted({name.rpartition(".")[2] for name in linear}),
        layers_to_transform=list(range(len(every) * 2 // 3, len(every))),
        task_type="CAUSAL_LM",
    )


def dataset(weights: Weights, pairs: list[Pair]) -> Dataset:
    """Return pairs, or unpaired ratings, with their text escaped as it is for serving."""
    examples = [
        {part: value if part == "label" else weights.escape_chat(value) for part, value in example.items()}
        | {"chat_template_kwargs": TEMPLATE_OPTIONS}
        for example in map(as_example, pairs)
    ]
    return Dataset.from_list(examples)


def arguments(weights: Weights, out: Path, seed: int, rate: float, epochs: int) -> dict[str, Any]:
    """Return what DPO and KTO share. On a GPU, a step's examples go one by one, to save memory."""
    on_gpu = weights.hardware.gpu_bytes > 0
    together = 1 if on_gpu else BATCH
    return {
        "output_dir": str(out),
        "learning_rate": rate,
        "lr_scheduler_type": "constant",  # Any step may be the last.
        "per_device_train_batch_size": together,
        "pad_to_multiple_of": None,
        "use_cpu": not on_gpu,
        "bf16": on_gpu and weights.hardware.bfloat16,
        "activation_checkpointing": True,
        "dataloader_pin_memory": on_gpu,
        "seed": seed,
        "save_strategy": "no",
        "logging_strategy": "no",
        "report_to": "none",
        "disable_tqdm": True,
        "gradient_accumulation_steps": BATCH // together,
        "adam_beta1": MOMENTUM,
        "num_train_epochs": epochs,
        "beta": BETA,
        "train_sampling_strategy": "sequential",
        "max_length": None,  # With a limit, TRL drops or truncates examples in silence. Prompts are capped.
    }


def run(trainer: Any, start: Path | None, out: Path, progress: Progress) -> int:
    """Go on from the adapter in `start`, and save the result in `out`. Returns the number of steps.

    Given a fresh LoRA, TRL takes the plain model as its reference. Given last night's, it would take that,
    and the anchor would drift further every night. So last night's weights go in only now.
    """
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Reporter(progress))
    if start is not None:
        set_peft_model_state_dict(trainer.model, load_peft_weights(str(start)))
    steps: int = trainer.train().global_step
    if not all(torch.isfinite(weight).all() for weight in trainer.model.parameters() if weight.requires_grad):
        raise ModelError("Training diverged, so its adapter was discarded. The next run starts afresh.")
    trainer.model.save_pretrained(out)
    trainer.model.unload()
    return steps


class _Reporter(TrainerCallback):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        memory.trim()
        if not self._progress(state.global_step, state.max_steps):
            control.should_training_stop = True
