"""Which model this machine can run, and in what precision."""

from dataclasses import dataclass
from typing import Literal

import torch

from core.models import memory

LARGE_MODEL = "unsloth/Llama-3.3-70B-Instruct-bnb-4bit"  # Already in NF4: 40 GB to download, not 141.
MEDIUM_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # It writes only English.
LARGE_MODEL_NEEDS = 46e9  # Bytes on one GPU, for the weights and for room to generate.
# These are enough to train it too. In main memory, the bot and the system need their share.
MEDIUM_MODEL_NEEDS_ON_GPU = 10e9
MEDIUM_MODEL_NEEDS_ON_CPU = 14e9

Quantize = Literal["auto", "nf4", "none"]


@dataclass(frozen=True)
class Hardware:
    gpu_bytes: int  # This is 0 without a GPU.
    bfloat16: bool
    main_bytes: int  # All of it, not what is free, so that every process chooses the same model.

    @classmethod
    def detect(cls) -> "Hardware":
        if torch.cuda.is_available():
            gpu_bytes = torch.cuda.get_device_properties(0).total_memory
            return cls(gpu_bytes, torch.cuda.is_bf16_supported(including_emulation=False), memory.total())
        # Emulated bfloat16 is several times slower than float32.
        bfloat16 = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
        return cls(0, bfloat16, memory.total())

    def __str__(self) -> str:
        if self.gpu_bytes:
            return f"a {self.gpu_bytes / 1e9:.0f} GB GPU"
        return f"the CPU with {self.main_bytes / 1e9:.0f} GB of memory"

    @property
    def default_model(self) -> str:
        if self.gpu_bytes >= LARGE_MODEL_NEEDS:
            return LARGE_MODEL
        if self.gpu_bytes:
            return MEDIUM_MODEL if self.gpu_bytes >= MEDIUM_MODEL_NEEDS_ON_GPU else SMALL_MODEL
        return MEDIUM_MODEL if self.main_bytes >= MEDIUM_MODEL_NEEDS_ON_CPU else SMALL_MODEL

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
