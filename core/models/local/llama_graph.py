"""A model of Llama's design as one ONNX graph in 8 bits, with an adapter and the attention cache as inputs.

Integer products are fast only with one scale for each token and for each row of weights. A language model's
few huge activations would then turn the rest into noise. So both sides are first rotated, which spreads those
out and leaves the product as it was (QuaRot, arXiv 2404.00456).
"""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from core.models import graphs, memory
from core.models.local.network import LONGEST_CONTEXT

ROWS_AT_ONCE = 8192  # Only so many are in 32 bits while a layer is converted.


def fits(config: Any) -> bool:
    """Say whether a model with this configuration is of that design."""
    return (
        config.model_type in ("llama", "smollm3", "granite")
        and config.hidden_act == "silu"
        and config.rope_parameters["rope_type"] in ("default", "llama3")
        and not getattr(config, "use_sliding_window", False)
    )


class LlamaGraph(graphs.FileGraph):
    """It is built from the model as transformers loads it."""

    def __init__(self, network: Any, file: Path) -> None:
        super().__init__(file)
        self._config, body = network.config, network.model
        self._names = {layer: name for name, layer in network.named_modules()}
        self._lengths = self.input("last", np.int32, [None]), self.input("total", np.int32, [1])
        positions = torch.arange(min(self._config.max_position_embeddings, LONGEST_CONTEXT))
        angles = body.rotary_emb(torch.empty(0), positions[None])
        self._angles = [self.constant(one[0].chunk(2, -1)[0].numpy()) for one in angles]
        self._caches: list[str] = []

        table = self.constant(body.embed_tokens.weight.detach().half().numpy())
        words = self.node("Gather", table, self.input("tokens", np.int64, [None, None]))
        state = self._times(self.node("Cast", words, to=self._onnx.TensorProto.FLOAT), "embedding_multiplier")
        for number, layer in enumerate(body.layers):
            attended = self._attention(number, layer.self_attn, self._normed(layer.input_layernorm, state))
            state = self.node("Add", state, self._times(attended, "residual_multiplier"))
            fed = self._feed_forward(layer.mlp, self._normed(layer.post_attention_layernorm, state))
            state = self.node("Add", state, self._times(fed, "residual_multiplier"))
        state = self.node("Gather", state, self.input("wanted", np.int64, [None]), axis=1)
        state = self._times(self._normed(body.norm, state), "logits_scaling", power=-1)
        (logits,) = self._linears(state, network.lm_head)
        self.save([self.node("Identity", logits, outputs=["logits"]), *self._caches])

    def _attention(self, number: int, layer: Any, state: str) -> str:
        heads = self._config.num_key_value_heads
        sides = f"keys.{number}", f"values.{number}"
        past = [self.input(side, np.float32, [None, heads, None, layer.head_dim]) for side in sides]
        present = [f"present.{side}" for side in sides]
        self._caches += present
        attended = self.node(
            "GroupQueryAttention",
            *self._linears(state, layer.q_proj, layer.k_proj, layer.v_proj),
            *past,
            *self._lengths,
            *self._angles,
            outputs=[f"attended.{number}", *present],
            domain="com.microsoft",
            num_heads=self._config.num_attention_heads,
            kv_num_heads=heads,
            scale=layer.scaling,
            do_rotary=int(getattr(layer, "use_rope", True)),
        )
        return self._linears(attended, layer.o_proj)[0]

    def _feed_forward(self, layer: Any, state: str) -> str:
        gate, up = self._linears(state, layer.gate_proj, layer.up_proj)
        silu = self.node("QuickGelu", gate, domain="com.microsoft", alpha=1.0)
        return self._linears(self.node("Mul", silu, up), layer.down_proj)[0]

    def _normed(self, layer: Any, state: str) -> str:
        scale = self.constant(layer.weight.detach().float().numpy())
        return self.node("RMSNormalization", state, scale, epsilon=layer.variance_epsilon)

    def _times(self, state: str, setting: str, power: int = 1) -> str:
        """Granite differs from Llama by a few factors."""
        factor = getattr(self._config, setting, 1) ** power
        return state if factor == 1 else self.node("Mul", state, self._number(factor))

    def _linears(self, state: str, *layers: Any) -> list[str]:
        """Return each layer's output. They share the rotating and rounding of their input."""
        left, right = _rotations(layers[0].in_features)
        grid = self.node("Reshape", state, self.constant(np.array([0, 0, len(left), len(right)])))
        grid = self.node("MatMul", self.constant(left), self.node("MatMul", grid, self.constant(right)))
        rotated = self.node("Reshape", grid, self.constant(np.array([0, 0, -1])))
        largest = self.node("ReduceMax", self.node("Abs", rotated), self.constant(np.array([-1])))
        largest = self.node("Add", largest, self._number(1e-12))
        step, zero = self._number(1 / 127), self.constant(np.array(128, np.uint8))
        levels = self.node("QuantizeLinear", self.node("Div", rotated, largest), step, zero)
        outputs = []
        for layer in layers:
            weights, scales = _rounded(layer.weight.detach())
            factors = levels, self.constant(weights), step, self.constant(scales), zero
            product = self.node("MatMulIntegerToFloat", *factors, domain="com.microsoft")
            product = self.node("Mul", product, largest)
            if layer.bias is not None:
                product = self.node("Add", product, self.constant(layer.bias.detach().float().numpy()))
            outputs.append(self._adapted(layer, state, product))
        return outputs

    def _adapted(self, layer: Any, state: str, plain: str) -> str:
        down = self.input(f"{self._names[layer]}.lora_A", np.float32, [layer.in_features, None])
        up = self.input(f"{self._names[layer]}.lora_B", np.float32, [None, layer.out_features])
        return self.node("Add", plain, self.node("MatMul", self.node("MatMul", state, down), up))

    def _number(self, value: float) -> str:
        return self.constant(np.array(value, np.float32))


@cache
def _rotations(size: int) -> list[NDArray[np.float32]]:
    """Return two Hartley matrices, orthogonal and symmetric, whose Kronecker product has this size."""
    rows = max(one for one in range(1, math.isqrt(size) + 1) if size % one == 0)
    spectra = (np.fft.fft(np.eye(one), norm="ortho") for one in (rows, size // rows))
    return [(one.real - one.imag).astype(np.float32) for one in spectra]


def _rounded(weight: torch.Tensor) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return the rotated weights in 8 bits, transposed, and each row's scale."""
    left, right = map(torch.from_numpy, _rotations(weight.shape[1]))
    levels, scales = [], []
    for rows in weight.split(ROWS_AT_ONCE):
        rotated = (left @ (rows.float().view(len(rows), len(left), -1) @ right)).flatten(1)
        scales.append(rotated.abs().amax(1).div_(127).clamp_(min=1e-12))
        levels.append(rotated.div_(scales[-1][:, None]).round_().to(torch.int8))
    memory.page_out(weight)
    return torch.cat(levels).T.contiguous().numpy(), torch.cat(scales).numpy()
