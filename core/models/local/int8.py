"""8-bit linear layers for a model that is not compiled: half the memory of 16 bits, and so faster writing.

torch's own 8-bit layers have one scale for all activations, and a language model's few huge ones turn the
rest into noise. ONNX Runtime's have a scale for each block of weights and of activations.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import nn

from core.models import graphs, memory
from core.models.local.packed import FrozenLinear

BLOCK = 128  # Weights that share a scale.
ROWS_AT_ONCE = 8192  # Only so many are in 32 bits while a layer is converted.
MOST_THREADS = 8  # More would only wait for the memory.

_helpers = ThreadPoolExecutor(MOST_THREADS - 1, "int8")


class Int8Linear(FrozenLinear):
    """It has no gradient, so it serves and does not train."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        # Each thread has its share of the rows. ONNX Runtime would start threads of its own for every layer.
        shares = layer.weight.detach().chunk(min(torch.get_num_threads(), MOST_THREADS))
        self._sessions = [_session(rows) for rows in shares]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        feed = {"inputs": inputs.reshape(-1, self.in_features).numpy()}
        own, *others = self._sessions
        helped = [_helpers.submit(one.run, None, feed) for one in others]
        parts = [*own.run(None, feed), *(one.result()[0] for one in helped)]
        outputs = torch.from_numpy(np.concatenate(parts, 1)).view(*inputs.shape[:-1], -1)
        return outputs if self.bias is None else outputs + self.bias


class NarrowEmbedding(nn.Module):
    """Its table stays as it was published, in the file that it is mapped from."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.weight = layer.weight.detach()  # As a plain attribute, it escapes `network.float()`.

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        rows: torch.Tensor = self.weight[ids]
        return rows.float()


def quantize(network: nn.Module) -> None:
    """Convert layer by layer, so that the whole model is never in memory. Other layers become float32."""
    memory.return_large_blocks()
    layers = list(network.named_modules())
    for name, layer in reversed(layers):  # The huge output head goes first, while there is most room.
        if type(layer) is nn.Embedding:
            network.set_submodule(name, NarrowEmbedding(layer))
        elif type(layer) is nn.Linear:
            network.set_submodule(name, Int8Linear(layer))
            memory.page_out(layer.weight)
    network.float()
    memory.trim()


def _session(weight: torch.Tensor) -> Any:
    graph = graphs.Graph()
    inputs = graph.input("inputs", np.float32, [None, weight.shape[1]])
    parts = [graph.linear_in_8_bits(inputs, one.float().numpy(), BLOCK) for one in weight.split(ROWS_AT_ONCE)]
    return graph.session([graph.node("Concat", *parts, axis=1)])
