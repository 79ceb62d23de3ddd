"""Which model this machine can run, and in what precision."""

from dataclasses import dataclass
from typing import Literal

import torch

LARGE_MODEL = "unsloth/Llama-3.3-70B-Instruct-bnb-4bit"  # Already in NF4: 40 GB to download, not 141.
SMALL_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
LARGE_MODEL_NEEDS = 46e9  # Bytes on one GPU, for the weights and for room to generate.

Quantize = Literal["auto", "nf4", "none"]


@dataclass(frozen=True)
class Hardware:
    gpu_bytes: int  # This is 0 without a GPU.
    bfloat16: bool

    @classmethod
    def detect(cls) -> "Hardware":
        if torch.cuda.is_available():
            memory = torch.cuda.get_device_properties(0).total_memory
            return cls(memory, torch.cuda.is_bf16_supported(including_emulation=False))
        # Emulated bfloat16 is several times slower than float32.
        return cls(0, torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())

    def __str__(self) -> str:
        return f"a {self.gpu_bytes / 1e9:.0f} GB GPU" if self.gpu_bytes else "the CPU"

    @property
    def default_model(self) -> str:
        return LARGE_MODEL if self.gpu_bytes >= LARGE_MODEL_NEEDS else SMALL_MODEL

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
