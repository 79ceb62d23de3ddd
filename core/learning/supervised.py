"""Training an adapter to give set answers. Prompts that begin alike are read once, as a tree."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch.nn.utils.rnn import pad_sequence
from transformers import get_wsd_schedule

from core.learning import lora, packing
from core.models import Chat
from core.models.local import weights
from core.models.local.weights import Weights

log = logging.getLogger(__name__)

LEARNING_RATE = 4e-4
RANK = 4  # It keeps the file at 10 MB for a model of 3 billion parameters.
WARM_UP = 4  # Steps

Batch = Sequence[tuple[Chat, str]]  # Prompts, each with its answer.


def train(name: str, batches: Sequence[Batch], out: Path) -> None:
    """Take a step for each batch, and save the adapter in `out`. It has the top two thirds of the layers."""
    torch.manual_seed(0)
    loaded = weights.load(name, "none", narrow=True)
    count = len(lora.layers(loaded.network))
    shape = LoraConfig(
        r=RANK,
        lora_alpha=4 * RANK,
        target_modules=lora.shape(loaded.network).target_modules,
        layers_to_transform=list(range(count // 3, count)),
        task_type="CAUSAL_LM",
    )
    model: Any = get_peft_model(loaded.network, shape)
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(trained, LEARNING_RATE, betas=(0.8, 0.99), weight_decay=0)
    schedule = get_wsd_schedule(
        optimizer, WARM_UP, len(batches) // 2, len(batches), decay_type="linear", min_lr_ratio=0.1
    )
    for step, batch in enumerate(batches, start=1):
        tree = packing.Tree.of(_tensors(loaded, batch))
        loss = -packing.log_probabilities(model, tree).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        log.info("Step %d of %d: %d tokens, loss %.2f", step, len(batches), len(tree.tokens), loss.item())
    model.peft_config["default"].base_model_name_or_path = name  # Not its folder on this machine.
    model.to(torch.bfloat16).save_pretrained(out)
    (out / "README.md").unlink()
    (out / "adapter_model.safetensors").chmod(0o644)  # It is shipped, and saved for its owner alone.


def _tensors(loaded: Weights, batch: Batch) -> dict[str, torch.Tensor]:
    tokenizer, rows, marks = loaded.tokenizer, [], []
    for chat, answer in batch:
        prompt = loaded.encode(chat)
        written = [*tokenizer.encode(answer, add_special_tokens=False), tokenizer.eos_token_id]
        rows.append(torch.tensor(prompt + written))
        marks.append(torch.tensor([0] * len(prompt) + [1] * len(written)))
    columns = {
        "input_ids": rows,
        "completion_mask": marks,
        "attention_mask": list(map(torch.ones_like, rows)),
    }
    device = loaded.network.device
    return {name: pad_sequence(column, batch_first=True).to(device) for name, column in columns.items()}
