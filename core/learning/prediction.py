"""Training foresight: the likelihood of the user's real replies, alone or added to GRPO as in the paper."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import torch
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer  # type: ignore[attr-defined]

from core.learning import lora
from core.learning.lora import Progress
from core.models import TEMPLATE_OPTIONS, Chat
from core.models.local.weights import Weights
from core.nudging.candidates import MAX_TOKENS

GROUP = 4  # Nudges written for each prompt, among which GRPO compares.


class Example(NamedTuple):
    prompt: Chat
    reply: str


class Task(NamedTuple):
    prompt: Chat
    reward: Callable[[str], float]  # Only a simulated user can rate every draft.


def train(weights: Weights, examples: Sequence[Example], folder: Path, seed: int, progress: Progress) -> None:
    """Train the adapter in `folder` for one pass over the replies."""
    trainer = SFTTrainer(
        model=weights.network,
        args=SFTConfig(**lora.arguments(weights, folder, seed), num_train_epochs=1, max_length=None),
        train_dataset=Dataset.from_list([_tokens(weights, example) for example in examples]),
        processing_class=weights.tokenizer,
        peft_config=lora.shape(weights.network, folder),
    )
    lora.run(trainer, folder, folder, progress)


def train_jointly(
    weights: Weights,
    tasks: Sequence[Task],
    examples: Sequence[Example],
    start: Path | None,
    out: Path,
    seed: int,
    progress: Progress,
) -> int:
    """Each step's loss is GRPO's on one task, plus the negative log-likelihood of one real reply."""
    replies = cycle([_tokens(weights, example) for example in examples])

    def reward(completions: list[Chat], task: list[int], **_: Any) -> list[float]:
        return [
            tasks[number].reward(chat[0]["content"]) for chat, number in zip(completions, task, strict=True)
        ]

    class Joint(GRPOTrainer):
        def compute_loss(
            self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
        ) -> Any:
            loss = super().compute_loss(model, inputs)
            if reply := next(replies, None):
                tensors = {name: torch.tensor([ids], device=model.device) for name, ids in reply.items()}
                loss = loss + model(**tensors).loss
            return loss

    arguments = GRPOConfig(
        **lora.arguments(weights, out, seed, batch=GROUP),
        num_generations=GROUP,
        num_train_epochs=1,
        max_completion_length=MAX_TOKENS,
        chat_template_kwargs=TEMPLATE_OPTIONS,
    )
    rows = [{"prompt": weights.escape_chat(task.prompt), "task": number} for number, task in enumerate(tasks)]
    trainer = Joint(
        model=weights.network,
        reward_funcs=reward,  # type: ignore[arg-type]
        args=arguments,
        train_dataset=Dataset.from_list(rows),
        processing_class=weights.tokenizer,
        peft_config=lora.shape(weights.network, start),
    )
    return lora.run(trainer, start, out, progress)


def _tokens(weights: Weights, example: Example) -> dict[str, list[int]]:
    prompt = weights.encode(example.prompt)
    reply = weights.tokenizer.encode(weights.escape(example.reply), add_special_tokens=False)
    reply.append(weights.tokenizer.eos_token_id)
    return {"input_ids": prompt + reply, "labels": [-100] * len(prompt) + reply}
