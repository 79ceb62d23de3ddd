"""Loading a local model, the same way for serving and for training."""

import logging
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from core.errors import ModelError, ShortOfMemoryError, first_line
from core.models import Chat, hub, memory, packed
from core.models.hardware import Hardware, Quantize

log = logging.getLogger(__name__)

TEMPLATE_OPTIONS = {"enable_thinking": False}


@dataclass
class Weights:
    network: Any
    tokenizer: Any
    hardware: Hardware

    def escape(self, text: str) -> str:
        """Keep text that spells a control token, such as the end of a turn, from acting as one."""
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special and token.content in text:
                text = text.replace(token.content, f"{token.content[0]} {token.content[1:]}")
        return text

    def escape_chat(self, chat: Chat) -> Chat:
        return [message | {"content": self.escape(message["content"])} for message in chat]

    def encode(self, chat: Chat) -> list[int]:
        ids: list[int] = self.tokenizer.apply_chat_template(
            self.escape_chat(chat), add_generation_prompt=True, return_dict=False, **TEMPLATE_OPTIONS
        )
        return ids

    def count_tokens(self, chat: Chat) -> int:
        return len(self.encode(chat))


def load(name: str, quantize: Quantize, *, serving: bool = False) -> Weights:
    """Weights that are only for `serving` may be laid out for speed, and need less room."""
    folder = hub.fetch(name)
    hardware = Hardware.detect()
    try:
        options: dict[str, Any] = {"dtype": hardware.dtype, "device_map": 0 if hardware.gpu_bytes else "cpu"}
        size: float = hub.weights_size(folder)
        quantized = hasattr(AutoConfig.from_pretrained(folder), "quantization_config")
        packs = False
        if not quantized and hardware.wants_nf4(quantize, int(size)):
            quantized = True
            size = memory.parameters(folder) * memory.NF4
            options["quantization_config"] = BitsAndBytesConfig(
                load_in_4bit=True,
                bnb_4bit_quant_type="nf4",
                bnb_4bit_use_double_quant=True,
                bnb_4bit_compute_dtype=hardware.dtype,
            )
        elif not quantized:
            packs = serving and hardware.dtype == torch.float32 and packed.available()
            bytes_each = 2.3 if packs else hardware.dtype.itemsize
            size = memory.parameters(folder) * bytes_each
        memory.require(name, size, on_gpu=hardware.gpu_bytes > 0, training=not serving)
        precision = "quantized" if quantized else str(hardware.dtype).removeprefix("torch.")
        log.info("Loading %s on %s, %s.", name, hardware, precision)
        tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        if packs:
            options["dtype"] = "auto"  # Packing starts from the weights as they were published.
        network = AutoModelForCausalLM.from_pretrained(folder, **options)
        if packs:
            packed.pack(network)
        return Weights(network, tokenizer, hardware)
    except ShortOfMemoryError:
        raise
    except Exception as error:
        raise ModelError(
            f"Cannot load the model {name} ({first_line(error)}). "
            "Set TACT_MODEL to an instruction-tuned model in safetensors that fits this machine's memory."
        ) from error
