"""A local model while it is in memory: transformers, with each user's LoRA adapter through peft."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import torch
from llguidance import LLTokenizer, hf
from peft import PeftModel

from core.models import Chat, memory, output, tool_text
from core.models.calling import Schema, Transcript
from core.models.local.constrained import Decoder
from core.models.local.prefix_cache import PrefixCache
from core.models.local.weights import Weights

READ_AT_ONCE = 128  # Tokens, on a CPU. More are read no faster, and add 0.3 GB or more to the peak.
READ_AT_ONCE_ON_GPU = 2048
# Tokens of context. On a CPU, reading the shortest takes minutes already.
SHORTEST_CONTEXT, LONGEST_CONTEXT = 4096, 32768


class Engine:
    """It serves one call at a time, inside `adapted`."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.prefix_cache = PrefixCache()
        self._with_adapter: PeftModel | None = None
        self._in_memory: Path | None = None
        self._written: dict[Path, int] = {}  # When each adapter that has been read was saved.
        self._adapter: Path | None = None  # That of the call under way.

    @contextmanager
    def adapted(self, adapter: Path | None) -> Iterator[None]:
        if adapter is not None and adapter != self._in_memory:
            self._swap(adapter)
        self._adapter = adapter
        plain = self._with_adapter.disable_adapter() if self._with_adapter and not adapter else nullcontext()
        with plain, torch.no_grad():
            yield

    def log_likelihoods(self, chat: Chat, answers: Sequence[str]) -> list[float]:
        loaded, prompt = self.weights, self.weights.encode(chat)
        opening, cache = self._extend(prompt)
        of_first_token = opening.float().log_softmax(-1)
        totals = []
        for answer in answers:
            first, *rest = loaded.tokenizer.encode(loaded.escape(answer), add_special_tokens=False)
            total = of_first_token[first]  # An answer of one token needs no other pass.
            if rest:
                logits = loaded.network(self._tensor([first, *rest[:-1]]), cache=cache).logits[0]
                total = total + logits.float().log_softmax(-1)[range(len(rest)), rest].sum()
                cache.crop(-len(rest))
            totals.append(total.item())
        return totals

    def generate(
        self, chat: Chat, count: int, max_tokens: int, seed: int, progress: output.Progress | None
    ) -> list[str]:
        written = self._sample(self.weights.encode(chat), count, max_tokens, seed, progress)
        return [output.answer(raw, cut_off=cut_off) for raw, cut_off in written]

    def act(
        self, chat: Transcript, tools: Sequence[Schema], max_tokens: int, seed: int, progress: output.Progress
    ) -> tuple[str, bool]:
        """Return a capable model's raw answer, and whether it was cut off."""
        return self._sample(self.weights.encode_with_tools(chat, tools), 1, max_tokens, seed, progress)[0]

    def act_constrained(
        self, chat: Transcript, tools: Sequence[Schema], max_tokens: int, progress: output.Progress
    ) -> tuple[str, bool]:
        """Return the same of a small model. Its chat describes the tools, and their schemas constrain it."""
        prompt = self.weights.encode(tool_text.as_chat(chat, ()))
        logits, cache = self._extend(prompt)

        def read(tokens: list[int]) -> torch.Tensor:
            passed = self.weights.network(self._tensor(tokens), cache=cache, use_cache=True, logits_to_keep=1)
            return cast(torch.Tensor, passed.logits[0, 0])

        decoder = Decoder(
            self.weights.tokenizer, self._guide, logits, read, is_tuned=self._adapter is not None
        )
        if tools and (chat[-1]["content"].endswith(tool_text.MUST_CALL) or decoder.wants_call()):
            calls, is_whole = decoder.calls(tools, max_tokens)
            return self.weights.tokenizer.decode(calls), not is_whole
        if tools and self._adapter:
            return "", False  # It is tuned to write nothing but calls.
        is_whole = decoder.words(
            self.weights.endings, max_tokens, lambda tokens: progress.wants_more(self._text(prompt, tokens))
        )
        return self._text(prompt, decoder.tokens), not is_whole

    @cached_property
    def context_length(self) -> int:
        """The model's own, or less: on a card, the cache and a copy of it have to fit beside the weights."""
        config, hardware = self.weights.network.config.get_text_config(), self.weights.hardware
        room = SHORTEST_CONTEXT
        if hardware.device != "cpu":
            heads = getattr(config, "num_key_value_heads", config.num_attention_heads)
            width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
            bytes_a_token = 2 * config.num_hidden_layers * heads * width * hardware.dtype.itemsize
            room = max(room, memory.free(on_gpu=hardware.gpu_bytes > 0) // (3 * bytes_a_token))
        return min(room, LONGEST_CONTEXT, getattr(config, "max_position_embeddings", LONGEST_CONTEXT))

    @cached_property
    def _guide(self) -> LLTokenizer:
        return hf.from_tokenizer(self.weights.tokenizer)

    def _text(self, prompt: list[int], written: list[int]) -> str:
        decode, endings = self.weights.tokenizer.decode, self.weights.endings
        opened = output.open_tag(decode(prompt[-8:]))
        return opened + str(decode([token for token in written if token not in endings]))

    def _sample(
        self, prompt: list[int], count: int, max_tokens: int, seed: int, progress: output.Progress | None
    ) -> list[tuple[str, bool]]:
        loaded = self.weights

        def enough(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            written = ids[0, len(prompt) :].tolist()
            stop = progress is not None and not progress.wants_more(self._text(prompt, written))
            return torch.full((count,), stop, device=ids.device)

        cache = self.read_ahead(prompt)  # All the answers share one pass over the prompt.
        cache.batch_repeat_interleave(count)
        inputs = self._tensor(prompt).repeat(count, 1)
        torch.manual_seed(seed)
        rows = loaded.network.generate(
            inputs,
            attention_mask=torch.ones_like(inputs),
            cache=cache,
            max_new_tokens=max_tokens,
            do_sample=True,
            temperature=0.5,
            top_p=0.9,
            pad_token_id=loaded.tokenizer.eos_token_id,
            stopping_criteria=[enough],
        )[:, len(prompt) :].tolist()
        return [(self._text(prompt, row), row[-1] not in loaded.endings) for row in rows]

    def read_ahead(self, prompt: list[int]) -> Any:
        """Return the attention cache of all but the prompt's last token."""
        known, cache = self.prefix_cache.longest(self._adapter, prompt[:-1])
        return cache if known == len(prompt) - 1 else self._extend(prompt[:-1])[1]

    def _extend(self, tokens: list[int]) -> tuple[torch.Tensor, Any]:
        """Return the logits of the next token and the attention cache, reading only what is not cached."""
        known, cache = self.prefix_cache.longest(self._adapter, tokens[:-1])
        step = READ_AT_ONCE if self.weights.hardware.device == "cpu" else READ_AT_ONCE_ON_GPU
        for start in range(known, len(tokens), step):
            part = self._tensor(tokens[start : start + step])
            read = self.weights.network(part, cache=cache, use_cache=True, logits_to_keep=1)
            cache = read.cache
            memory.trim()
        self.prefix_cache.keep(self._adapter, tokens, cache)
        return read.logits[0, 0], cache

    def _tensor(self, ids: list[int]) -> torch.Tensor:
        return torch.tensor([ids], device=self.weights.network.device)

    def _swap(self, adapter: Path) -> None:
        """One adapter is in memory at a time: reading one costs far less than a nudge does."""
        if self._with_adapter:
            self._with_adapter.unload()
        self._with_adapter = self._in_memory = None
        written = max(file.stat().st_mtime_ns for file in adapter.glob("adapter_*"))
        if (
            self._written.get(adapter) != written
        ):  # The folder holds other weights than when it was last read.
            self.prefix_cache.drop(adapter)
        self._written[adapter] = written
        self._with_adapter = PeftModel.from_pretrained(self.weights.network, adapter)
        self._in_memory = adapter
