"""Loading a local model, the same way for serving and for training."""

import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

from core.errors import ModelError, ShortOfMemoryError, first_line
from core.models import TEMPLATE_OPTIONS, Chat, Quantize, hub, memory, tool_text, with_system_in_user
from core.models.calling import Schema, Step, Transcript
from core.models.hardware import Hardware
from core.models.local import int8, packed

log = logging.getLogger(__name__)

INT8_FROM = 10**9  # Parameters. A smaller model has little memory to save, and more quality to lose.
# SmolLM3's template obeys switches anywhere in the system message, which holds users' text too. Unless it is
# overridden, it also puts the machine's date first, which is not the user's and would spoil the prefix cache.
_OVERRIDE = "/system_override"
_SWITCH = re.compile("/(?=think|no_think|system_override)")
_CALL_FORMS = re.compile(r'<tool_call>\s*\{"name": "§4", "arguments"|\{"name": "§4", "parameters"')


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
        chat = [message | {"content": self.escape(message["content"])} for message in chat]
        if _OVERRIDE in self.tokenizer.chat_template and chat[0]["role"] == "system":
            chat[0]["content"] = _SWITCH.sub("/ ", chat[0]["content"]) + _OVERRIDE
        return chat if self._has_system_role else with_system_in_user(chat)

    @cached_property
    def _has_system_role(self) -> bool:
        """Some templates refuse a system message, and some leave it out without a word."""
        chat = [{"role": "system", "content": "§1"}, {"role": "user", "content": "§2"}]
        try:
            return "§1" in self.tokenizer.apply_chat_template(chat, tokenize=False, **TEMPLATE_OPTIONS)
        except TemplateError:
            return False

    @cached_property
    def endings(self) -> list[int]:
        """The tokens that end an answer, or are no part of one."""
        own = self.network.generation_config.eos_token_id
        return [*self.tokenizer.all_special_ids, *(own if isinstance(own, list) else [own])]

    def encode(self, chat: Chat, **options: object) -> list[int]:
        ids: list[int] = self.tokenizer.apply_chat_template(
            self.escape_chat(chat),
            add_generation_prompt=True,
            return_dict=False,
            **TEMPLATE_OPTIONS,
            **options,
        )
        return ids

    def encode_with_tools(self, transcript: Transcript, tools: Sequence[Schema]) -> list[int]:
        """Use the template's own tool calls if it has them, and else write them into the text."""
        if tools and self._has_tool_calls:
            return self._encode_natively(transcript, tools)
        return self.encode(tool_text.as_chat(transcript, tools))

    def _encode_natively(self, transcript: Transcript, tools: Sequence[Schema]) -> list[int]:
        functions = [{"type": "function", "function": tool._asdict()} for tool in tools]
        return self.encode(self._one_call_a_turn(transcript), tools=functions)

    def _one_call_a_turn(self, transcript: Transcript) -> Transcript:
        """Put each result after its call, as Llama's template demands, and give arguments as objects."""
        turns: Transcript = []
        waiting: Transcript = []
        for message in transcript:
            text = tool_text.escape(message.get("content") or "")
            if message["role"] == "tool":
                turns += [*waiting[:1], {"role": "tool", "content": text}]
                del waiting[:1]
            elif calls := Step(message).calls:
                waiting = [self._calling(call.name, call.arguments) for call in calls]
                waiting[0]["content"] = text
            else:
                turns.append({"role": message["role"], "content": text})
        return turns

    def _calling(self, name: str, arguments: str) -> dict[str, Any]:
        function: dict[str, Any] = {"name": name, "arguments": {}}
        with suppress(ValueError):
            function["arguments"] = json.loads(self.escape(tool_text.escape(arguments)))
        return {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"type": "function", "function": function}],
        }

    @cached_property
    def _has_tool_calls(self) -> bool:
        """Whether the template prints tools, results, and calls in a form that we can read back."""
        chat = [
            {"role": "system", "content": "§1"},
            {"role": "user", "content": "§2"},
            tool_text.parse(tool_text.written("§4", "{}"), 0).message,
            {"role": "tool", "content": "§5"},
        ]
        try:
            ids = self._encode_natively(chat, [Schema("§4", "§3", {"type": "object", "properties": {}})])
        except (TemplateError, TypeError):
            return False
        text = self.tokenizer.decode(ids)
        return "§3" in text and "§5" in text and bool(_CALL_FORMS.search(text))

    def count_tokens(self, chat: Chat) -> int:
        return len(self.encode(chat))


def load(name: str, quantize: Quantize, *, serving: bool = False, narrow: bool = False) -> Weights:
    """Weights that are only for `serving` may be laid out for speed, and need less room.

    `narrow` ones train in less room, but write slowly.
    """
    folder = hub.fetch(name)
    hardware = Hardware.detect(serving=serving)
    try:
        options: dict[str, Any] = {"dtype": hardware.dtype, "device_map": hardware.device}
        size: float = hub.weights_size(folder)
        quantized = hasattr(AutoConfig.from_pretrained(folder), "quantization_config")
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
        elif not quantized and serving and hardware.device == "cpu" and _wants_int8(quantize, folder):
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
        tokenizer: Any = AutoTokenizer.from_pretrained(folder, clean_up_tokenization_spaces=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template")
        if shrink:
            options["dtype"] = "auto"  # Packing starts from the weights as they were published.
        network = AutoModelForCausalLM.from_pretrained(folder, **options)
        network.generation_config.use_cache = True  # Some models are published with it off.
        if shrink:
            shrink(network)
        return Weights(network, tokenizer, hardware)
    except ShortOfMemoryError:
        raise
    except Exception as error:
        raise ModelError(
            f"Cannot load the model {name} ({first_line(error)}). "
            "Set TACT_MODEL to an instruction-tuned model in safetensors that fits this machine's memory."
        ) from error


def _wants_int8(quantize: Quantize, folder: Path) -> bool:
    """It has been measured on x86 only."""
    if quantize == "auto":
        return packed.available() and memory.parameters(folder) >= INT8_FROM
    return quantize == "int8"
