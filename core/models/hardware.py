"""Where torch computes on this machine, and in what precision."""

from dataclasses import dataclass
from typing import Literal

import torch

from core.models import Quantize


@dataclass(frozen=True)
class Hardware:
    device: Literal["cuda:0", "mps", "cpu"]
    bfloat16: bool
    gpu_bytes: int = 0  # Of a card with memory of its own.

    @classmethod
    def detect(cls, *, serving: bool = False) -> "Hardware":
        """Apple's GPU only serves. Training stays on the processor there."""
        if torch.cuda.is_available():
            bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
            return cls("cuda:0", bfloat16, torch.cuda.get_device_properties(0).total_memory)
        if serving and torch.backends.mps.is_available() and torch.backends.mps.is_macos_or_newer(14, 0):
            return cls("mps", bfloat16=True)
        # Emulated bfloat16 is several times slower than float32.
        return cls("cpu", torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())

    def __str__(self) -> str:
        return "the CPU" if self.device == "cpu" else "the GPU"

    @property
    def dtype(self) -> torch.dtype:
        if self.bfloat16:
            return torch.bfloat16
        return torch.float16 if self.gpu_bytes else torch.float32

    def wants_nf4(self, quantize: Quantize, weights_bytes: int) -> bool:
        """NF4 costs a small model much of its quality, so "auto" takes it only to fit a GPU."""
        if quantize == "auto":
            return 0 < self.gpu_bytes * 0.7 < weights_bytes
        return quantize == "nf4"
