"""Loading a local model into torch, the same way for serving and for training."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, BitsAndBytesConfig

from core.errors import ModelError, first_line
from core.models import Quantize, hub, memory
from core.models.hardware import Hardware
from core.models.local import int8, packed
from core.models.local.template import Template

log = logging.getLogger(__name__)

INT8_FROM = 10**9  # Parameters. A smaller model has little memory to save, and more quality to lose.


class Weights(Template):
    def __init__(self, folder: Path, hardware: Hardware, **options: Any) -> None:
        super().__init__(folder)
        self.hardware = hardware
        self.network: Any = AutoModelForCausalLM.from_pretrained(
            folder, device_map=hardware.device, **options
        )
        self.network.generation_config.use_cache = True  # Some models are published with it off.


def load(name: str, quantize: Quantize, *, serving: bool = False, narrow: bool = False) -> Weights:
    """Weights that are only for `serving` may be laid out for speed, and need less room.

    `narrow` ones train in less room, but write slowly.
    """
    folder = hub.fetch(name)
    hardware = Hardware.detect(serving=serving)
    with explained(name):
        options: dict[str, Any] = {"dtype": hardware.dtype}
        size: float = hub.weights_size(folder)
        quantized = _is_quantized(folder)
        shrink = None
        if not quantized and hardware.wants_nf4(quantize, int(size)):
            quantized = True
            size = memory.parameters(folder) * memory.NF4
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_use_double_quant=True,
                bnb_4bit_compute_dtype=hardware.dtype,
            )
        elif serving and wants_int8(quantize, folder):
            shrink, size = int8.quantize, memory.parameters(folder) * memory.INT8
        elif not quantized:
            if hardware.dtype == torch.float32 and serving and packed.available():
                shrink = packed.pack
            elif hardware.dtype == torch.float32 and narrow:
                shrink = packed.narrow
            bytes_each = memory.PACKED if shrink else hardware.dtype.itemsize
            size = memory.parameters(folder) * bytes_each
        memory.require(name, size, on_gpu=hardware.gpu_bytes > 0, training=not serving)
        precision = "quantized" if quantized else str(hardware.dtype).removeprefix("torch.")
        log.info("Loading %s on %s, %s.", name, hardware, "int8" if shrink is int8.quantize else precision)
        if shrink:
            options["dtype"] = "auto"  # Packing starts from the weights as they were published.
        loaded = Weights(folder, hardware, **options)
        if shrink:
            shrink(loaded.network)
        return loaded


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a failure to load a model into an error that says what to do."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            f"Cannot load the model {name} ({first_line(error)}). "
            "Set TACT_MODEL to an instruction-tuned model in safetensors that fits this machine's memory."
        ) from error


def wants_int8(quantize: Quantize, folder: Path) -> bool:
    """Say whether to serve in 8 bits. That is for a CPU, and has been measured on x86 only."""
    if Hardware.detect(serving=True).device != "cpu" or _is_quantized(folder):
        return False
    if quantize == "auto":
        return packed.available() and memory.parameters(folder) >= INT8_FROM
    return quantize == "int8"


def _is_quantized(folder: Path) -> bool:
    return hasattr(AutoConfig.from_pretrained(folder), "quantization_config")
