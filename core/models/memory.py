"""Checking that a model fits before it is loaded, since the system would kill a process that overran."""

import ctypes
import gc
import json
import math
import mmap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from core.errors import ShortOfMemoryError

if TYPE_CHECKING:
    import torch

NF4 = 0.56  # Bytes a parameter, with the scales and the layers that stay in 16 bits.
INT8 = 1.05  # The same for 8-bit linear layers, with their scales.
PACKED = 2.3  # The same for 16-bit linear layers, with the other layers in 32 bits.
# Each of these is the room needed on top of the weights: a share of their size, and a fixed number of bytes.
TO_SERVE = 0.12, 0.2e9
TO_TRAIN = 0.4, 0.6e9
LARGE_BLOCK = 2**20  # Bytes
M_MMAP_THRESHOLD = -3  # glibc's number for it.
MADV_PAGEOUT = 21  # Linux's number for it, which Python does not have.


def parameters(folder: Path) -> int:
    """Count them from the files' headers. For a quantized model, this counts the packed bytes."""
    total = 0
    for file in folder.glob("model*.safetensors"):
        with file.open("rb") as handle:
            header_size = int.from_bytes(handle.read(8), "little")
            header = json.loads(handle.read(min(header_size, 10**8)))
        total += sum(math.prod(tensor["shape"]) for tensor in header.values() if "shape" in tensor)
    return total


def total() -> int:
    """Return the main memory of the machine, or of the container if that is less."""
    installed = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        return min(installed, int((_control_group() / "memory.max").read_text()))
    return installed


def free(on_gpu: bool) -> int:
    if on_gpu:
        import torch

        return torch.cuda.mem_get_info(0)[0] + torch.cuda.memory_reserved(0) - torch.cuda.memory_allocated(0)
    available = psutil.virtual_memory().available
    with suppress(OSError, ValueError, KeyError):  # A container may have a lower limit than the machine.
        group = _control_group()
        used = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())["anon"]
        available = min(available, int((group / "memory.max").read_text()) - int(used))
    return available


def needed_for(weights: float, *, training: bool) -> float:
    """Return the bytes that it takes to run or train a model whose weights have that many."""
    share, fixed = TO_TRAIN if training else TO_SERVE
    return weights * (1 + share) + fixed


def require(name: str, weights: float, *, on_gpu: bool, training: bool) -> None:
    needed = needed_for(weights, training=training)
    available = free(on_gpu)
    if needed > available:
        raise ShortOfMemoryError(
            f"To {'train' if training else 'run'} {name} takes {needed / 1e9:.1f} GB of "
            f"{'GPU memory' if on_gpu else 'memory'}, and {available / 1e9:.1f} GB is free: "
            f"{(needed - available) / 1e9:.1f} GB short. Free some, or choose a smaller TACT_MODEL."
        )


def release() -> None:
    """Neither torch nor the C library returns freed memory to the system unasked."""
    import torch

    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    trim()


def trim() -> None:
    """Return the C heap's free pages to the system. Otherwise the holes that training steps leave add up."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def return_large_blocks() -> None:
    """From now on, a large block goes back to the system when it is freed, and leaves no hole in the heap."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK)


def page_out(weight: "torch.Tensor") -> None:
    """Weights are mapped from their file, and the system keeps what was read until the last of them goes."""
    start = weight.data_ptr() - weight.data_ptr() % mmap.PAGESIZE
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").madvise(ctypes.c_void_p(start), ctypes.c_size_t(weight.nbytes), MADV_PAGEOUT)


def _control_group() -> Path:
    return Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().rpartition("::/")[2].strip())
