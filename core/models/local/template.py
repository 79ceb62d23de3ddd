"""Turning a chat into a local model's tokens, the same way for serving and for training."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from jinja2 import TemplateError
from transformers import AutoConfig, AutoTokenizer, GenerationConfig
from transformers.utils import GENERATION_CONFIG_NAME

from core.models import TEMPLATE_OPTIONS, Chat, tool_text, with_system_in_user
from core.models.calling import Schema, Step, Transcript

# SmolLM3's template obeys switches anywhere in the system message, which holds users' text too. Unless it is
# overridden, it also puts the machine's date first, which is not the user's and would spoil the prefix cache.
_OVERRIDE = "/system_override"
_SWITCH = re.compile("/(?=think|no_think|system_override)")
_CALL_FORMS = re.compile(r'<tool_call>\s*\{"name": "§4", "arguments"|\{"name": "§4", "parameters"')


class Template:
    def __init__(self, folder: Path) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, clean_up_tokenization_spaces=False)
        if not self.tokenizer.chat_template:
            raise ValueError("it has no chat template")
        self._folder = folder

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
        has_own = (self._folder / GENERATION_CONFIG_NAME).exists()
        own = (GenerationConfig if has_own else AutoConfig).from_pretrained(self._folder).eos_token_id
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
