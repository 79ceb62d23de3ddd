"""Linear layers for a processor without bfloat16 instructions.

Writing a token reads every weight once, so its speed is that of the memory. FBGEMM keeps the weights in
16 bits, as they were published, and computes in 32: the same results from half the bytes. Training
needs gradients, which FBGEMM lacks, so there each layer is widened only while it is in use.
"""

import platform
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import nn

from core.models import memory


def available() -> bool:
    has_kernels = "fbgemm" in torch.backends.quantized.supported_engines
    return has_kernels and platform.machine().lower() in ("x86_64", "amd64")


class FrozenLinear(nn.Linear):
    """It replaces a layer, and keeps its weights in another form. To peft it is an ordinary linear layer."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer.in_features, layer.out_features, bias=False, device="meta")
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)  # peft reads its dtype and device.
        self.bias = layer.bias


class PackedLinear(FrozenLinear):
    """It has no gradient, so it serves and does not train."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        bias = None if layer.bias is None else layer.bias.float()
        self._packed = torch.ops.quantized.linear_prepack_fp16(layer.weight.float(), bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
        return outputs


def pack(network: nn.Module) -> None:
    """Convert layer by layer, so that the whole model is never in 32 bits. Other layers become float32."""

    def convert(name: str) -> None:
        layer: Any = network.get_submodule(name)
        network.set_submodule(name, PackedLinear(layer))
        memory.page_out(layer.weight)

    names = [name for name, layer in network.named_modules() if type(layer) is nn.Linear]
    with ThreadPoolExecutor(min(torch.get_num_threads(), 4)) as pool:
        list(pool.map(convert, names))  # Reading the results raises any thread's error.
    network.float()


class NarrowLinear(FrozenLinear):
    """Its own weights are frozen, but gradients pass through it to an adapter."""

    def __init__(self, layer: Any) -> None:
        super().__init__(layer)
        self._narrow = layer.weight.detach()  # As a plain attribute, it escapes `network.float()`.

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = _Widened.apply(inputs, self._narrow)  # type: ignore[no-untyped-call]
        return outputs if self.bias is None else outputs + self.bias


class _Widened(torch.autograd.Function):
    """Autograd by itself would keep every layer's 32-bit copy for the backward pass."""

    @staticmethod
    def forward(context: Any, inputs: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        context.weight = weight
        return nn.functional.linear(inputs, weight.float())

    @staticmethod
    def backward(context: Any, *gradients: Any) -> tuple[torch.Tensor, None]:
        return gradients[0] @ context.weight.float(), None


def narrow(network: Any) -> None:
    """The output head becomes float32 with the other layers, since trainers read its weights directly."""
    head = network.get_output_embeddings()
    for name, layer in list(network.named_modules()):
        if type(layer) is nn.Linear and layer is not head:
            network.set_submodule(name, NarrowLinear(layer))
    network.float()
