"""Any model that transformers can run, on any device, with an adapter through peft."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, cast

import torch
from peft import PeftModel
from transformers import DynamicLayer

from core.models import memory
from core.models.local import network
from core.models.local.network import Cache, Logits
from core.models.local.weights import Weights

READ_AT_ONCE_ON_GPU = 2048  # Tokens


class EagerCache:
    def __init__(self, inner: Any) -> None:
        self.inner = inner

    @property
    def nbytes(self) -> int:
        return sum(layer.keys.nbytes + layer.values.nbytes for layer in self.inner.layers)

    @property
    def can_rewind(self) -> bool:
        return all(type(layer) is DynamicLayer for layer in self.inner.layers)

    def rewind(self, count: int) -> None:
        self.inner.crop(-count)

    def fork(self, length: int, rows: int = 1) -> "EagerCache":
        """A plain layer grows by making new tensors, so a copy can share the old ones."""
        if self.can_rewind:
            inner = copy.copy(self.inner)
            inner.layers = [copy.copy(layer) for layer in inner.layers]
            for layer in inner.layers:  # After a read that failed halfway, they differ in length.
                layer.keys, layer.values = layer.keys[..., :length, :], layer.values[..., :length, :]
        else:
            inner = copy.deepcopy(self.inner)  # It is never longer than `length`.
        if rows > 1:
            inner.batch_repeat_interleave(rows)
        return EagerCache(inner)


class EagerNetwork:
    def __init__(self, weights: Weights) -> None:
        self._network, hardware = weights.network, weights.hardware
        self._with_adapter: PeftModel | None = None
        self.context_length = _context_length(weights)
        self.read_at_once = network.READ_AT_ONCE if hardware.device == "cpu" else READ_AT_ONCE_ON_GPU
        self.holds_memory = not hardware.gpu_bytes

    def load_adapter(self, folder: Path) -> None:
        if self._with_adapter:
            self._with_adapter.unload()
        self._with_adapter = None
        self._with_adapter = PeftModel.from_pretrained(self._network, folder)

    @contextmanager
    def running(self, *, adapted: bool) -> Iterator[None]:
        plain = self._with_adapter.disable_adapter() if self._with_adapter and not adapted else nullcontext()
        with plain, torch.no_grad():
            yield

    def read(self, rows: list[list[int]], cache: Cache | None, wanted: int = 1) -> tuple[Logits, Cache]:
        tokens = torch.tensor(rows, device=self._network.device)
        inner = cache and cast(EagerCache, cache).inner
        passed = self._network(tokens, cache=inner, use_cache=True, logits_to_keep=wanted)
        return passed.logits.float().cpu().numpy(), EagerCache(passed.cache)


def _context_length(weights: Weights) -> int:
    """Return the model's own, or less: on a card, the cache and a copy of it must fit beside the weights."""
    config, hardware = weights.network.config.get_text_config(), weights.hardware
    room = network.SHORTEST_CONTEXT
    if hardware.device != "cpu":
        heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        bytes_a_token = 2 * config.num_hidden_layers * heads * width * hardware.dtype.itemsize
        room = max(room, memory.free(on_gpu=hardware.gpu_bytes > 0) // (3 * bytes_a_token))
    return min(room, network.LONGEST_CONTEXT, getattr(config, "max_position_embeddings", room))
