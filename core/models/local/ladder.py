"""Which model this machine runs unless TACT_MODEL names one."""

import math
import platform
import re
import shutil
from pathlib import Path
from typing import Literal, NamedTuple

from core.models import hub, memory

LARGE_MODEL = "unsloth/Llama-3.3-70B-Instruct-bnb-4bit"  # Already in NF4: 40 GB to download, not 141.
MEDIUM_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"  # It writes only English.

Device = Literal["GPU", "Apple silicon", "CPU"]

SPARE = 2e9  # Bytes of a card that CUDA itself and a desktop take.
CAPABLE_FROM = 7e9  # Parameters


def _card_for(weights: float) -> int:
    """Return the GB of the smallest card that trains a model with so many bytes of weights."""
    return math.ceil((memory.needed_for(weights, training=True) + SPARE) / 1e9)


# Largest first, each with the GB that are enough to train it too. In main memory, the system needs its share.
_IN_MAIN_MEMORY = ((14, MEDIUM_MODEL), (0, SMALL_MODEL))
RUNGS: dict[Device, tuple[tuple[int, str], ...]] = {
    "GPU": (
        (_card_for(39.5e9), LARGE_MODEL),
        (max(_card_for(10e9), 22), "unsloth/Qwen3-14B-bnb-4bit"),
        (max(_card_for(5.7e9), 15), "unsloth/Meta-Llama-3.1-8B-Instruct-bnb-4bit"),
        (7, MEDIUM_MODEL),
        (0, SMALL_MODEL),
    ),
    "Apple silicon": _IN_MAIN_MEMORY,
    "CPU": _IN_MAIN_MEMORY,
}


class Machine(NamedTuple):
    device: Device
    gigabytes: float  # All of them, not those that are free, so that every process chooses the same model.

    @classmethod
    def detect(cls) -> "Machine":
        """Importing torch takes seconds, so it is asked only where there is a GPU's driver."""
        if shutil.which("nvidia-smi") or any(
            Path("/dev", one).exists() for one in ("nvidiactl", "kfd", "dxg")
        ):
            import torch

            if torch.cuda.is_available():
                return cls("GPU", torch.cuda.get_device_properties(0).total_memory / 1e9)
        is_apple = (platform.system(), platform.machine()) == ("Darwin", "arm64")
        return cls("Apple silicon" if is_apple else "CPU", memory.total() / 1e9)

    def __str__(self) -> str:
        return f"{'' if self.device == 'Apple silicon' else 'a '}{self.device} with {self.gigabytes:.0f} GB"

    @property
    def model(self) -> str:
        return next(model for needed, model in RUNGS[self.device] if needed <= self.gigabytes)

    @property
    def reason(self) -> str:
        larger = [rung for rung in RUNGS[self.device] if rung[0] > self.gigabytes]
        beyond = "{1} needs {0} GB".format(*larger[-1]) if larger else "TACT_MODEL can name a larger one"
        return f"{self.model} is the default for {self}; {beyond}."


def is_small(name: str, machine: Machine) -> bool:
    """Go by the size in its name, or else by its files. On a CPU, no model can read all the tools in time."""
    if machine.device == "CPU":
        return True
    if sizes := re.findall(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z])", Path(name).name.lower()):
        return max(map(float, sizes)) * 1e9 < CAPABLE_FROM
    folder = hub.on_disk(name)
    return folder is None or memory.parameters(folder) < CAPABLE_FROM
