"""Whether a model fits, found out before it is loaded. The system's own answer is to kill the process."""

import ctypes
import gc
import json
import math
from contextlib import suppress
from pathlib import Path

import psutil
import torch

from core.errors import ShortOfMemoryError

NF4 = 0.56  # Bytes a parameter, with the scales and the layers that stay in 16 bits.
TO_SERVE = 0.12, 0.2e9  # On top of the weights: a share of them, and a fixed amount.
TO_TRAIN = 0.4, 0.6e9


def parameters(folder: Path) -> int:
    """From the headers of the files. Those of a quantized model count its packed bytes."""
    total = 0
    for file in folder.glob("model*.safetensors"):
        with file.open("rb") as handle:
            header = json.loads(handle.read(min(int.from_bytes(handle.read(8), "little"), 10**8)))
        total += sum(math.prod(tensor["shape"]) for tensor in header.values() if "shape" in tensor)
    return total


def free(on_gpu: bool) -> int:
    if on_gpu:
        return torch.cuda.mem_get_info(0)[0] + torch.cuda.memory_reserved(0) - torch.cuda.memory_allocated(0)
    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):  # A container's limit is not the machine's.
        group = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
        used = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())["anon"]
        available = min(available, int((group / "memory.max").read_text()) - int(used))
    return available


def require(name: str, weights: float, *, on_gpu: bool, training: bool) -> None:
    share, fixed = TO_TRAIN if training else TO_SERVE
    needed, there = weights * (1 + share) + fixed, free(on_gpu)
    if needed > there:
        raise ShortOfMemoryError(
            f"To {'train' if training else 'run'} {name} takes {needed / 1e9:.1f} GB of "
            f"{'GPU memory' if on_gpu else 'memory'}, and {there / 1e9:.1f} GB is free: "
            f"{(needed - there) / 1e9:.1f} GB short. Free some, or choose a smaller TACT_MODEL."
        )


def give_back() -> None:
    """Neither torch nor the C library returns freed memory to the system unasked."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    trim()


def trim() -> None:
    """The C library's part. Without it, the holes that a training step leaves in the heap add up."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
