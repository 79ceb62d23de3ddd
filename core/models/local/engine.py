"""A local model while it is in memory: reading prompts, and writing answers with each user's adapter."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from llguidance import LLTokenizer, hf

from core.models import Chat, Quantize, hub, log_softmax, memory, output, tool_text
from core.models.calling import Schema, Transcript
from core.models.local import compiled, sampling, weights
from core.models.local.constrained import Decoder
from core.models.local.network import Cache, Logits, Network
from core.models.local.prefix_cache import PrefixCache
from core.models.local.template import Template

log = logging.getLogger(__name__)


def load(name: str, quantize: Quantize) -> "Engine":
    folder = hub.fetch(name)
    with weights.explained(name):
        if weights.wants_int8(quantize, folder) and compiled.is_possible(folder):
            memory.require(name, memory.parameters(folder) * memory.INT8, on_gpu=False, training=False)
            log.info("Loading %s on the CPU, int8.", name)
            return Engine(Template(folder), compiled.CompiledNetwork(folder))
    from core.models.local.eager import EagerNetwork  # peft is slow to import.

    loaded = weights.load(name, quantize, serving=True)
    return Engine(loaded, EagerNetwork(loaded))


class Engine:
    """It serves one call at a time, inside `adapted`."""

    def __init__(self, template: Template, network: Network) -> None:
        self.template, self.network = template, network
        self.prefix_cache = PrefixCache()
        self._in_memory: Path | None = None
        self._written: dict[Path, int] = {}  # When each adapter that has been read was saved.
        self._adapter: Path | None = None  # That of the call under way.

    @contextmanager
    def adapted(self, adapter: Path | None) -> Iterator[None]:
        if adapter is not None and adapter != self._in_memory:
            self._swap(adapter)
        self._adapter = adapter
        with self.network.running(adapted=adapter is not None):
            yield

    def log_likelihoods(self, chat: Chat, answers: Sequence[str]) -> list[float]:
        template = self.template
        prompt = template.encode(chat)
        opening, cache = self.read(prompt)
        of_first_token = log_softmax(opening)
        totals = []
        for answer in answers:
            first, *rest = template.tokenizer.encode(template.escape(answer), add_special_tokens=False)
            total = of_first_token[first]  # An answer of one token needs no other pass.
            if rest:
                logits, _ = self.network.read([[first, *rest[:-1]]], cache.fork(len(prompt)), len(rest))
                total += log_softmax(logits[0])[range(len(rest)), rest].sum()
            totals.append(float(total))
        return totals

    def generate(
        self, chat: Chat, count: int, max_tokens: int, seed: int, progress: output.Progress | None
    ) -> list[str]:
        written = self._sample(self.template.encode(chat), count, max_tokens, seed, progress)
        return [output.answer(raw, cut_off=cut_off) for raw, cut_off in written]

    def act(
        self, chat: Transcript, tools: Sequence[Schema], max_tokens: int, seed: int, progress: output.Progress
    ) -> tuple[str, bool]:
        """Return a capable model's raw answer, and whether it was cut off."""
        return self._sample(self.template.encode_with_tools(chat, tools), 1, max_tokens, seed, progress)[0]

    def act_constrained(
        self, chat: Transcript, tools: Sequence[Schema], max_tokens: int, progress: output.Progress
    ) -> tuple[str, bool]:
        """Return the same of a small model. Its chat describes the tools, and their schemas constrain it."""
        prompt, tokenizer = self.template.encode(tool_text.as_chat(chat, ())), self.template.tokenizer
        logits, cache = self.read(prompt)

        def read(tokens: list[int]) -> Logits:
            passed: Logits = self.network.read([tokens], cache)[0][0, 0]
            return passed

        decoder = Decoder(tokenizer, self._guide, logits, read, is_tuned=self._adapter is not None)
        if tools and (chat[-1]["content"].endswith(tool_text.MUST_CALL) or decoder.wants_call()):
            calls, is_whole = decoder.calls(tools, max_tokens)
            return tokenizer.decode(calls), not is_whole
        if tools and self._adapter:
            return "", False  # It is tuned to write nothing but calls.
        is_whole = decoder.words(
            self.template.endings, max_tokens, lambda tokens: progress.wants_more(self._text(prompt, tokens))
        )
        return self._text(prompt, decoder.tokens), not is_whole

    def read_ahead(self, prompt: list[int]) -> None:
        if self.prefix_cache.longest(self._adapter, prompt)[0] < len(prompt):
            self.read(prompt)

    def read(self, tokens: list[int]) -> tuple[Logits, Cache]:
        """Return the logits of the next token and the attention cache, reading only what is not cached."""
        known, kept = self.prefix_cache.longest(self._adapter, tokens[:-1])
        cache, step = kept.fork(known) if kept and known else None, self.network.read_at_once
        for start in range(known, len(tokens), step):
            logits, cache = self.network.read([tokens[start : start + step]], cache)
            memory.trim()
        assert cache
        self.prefix_cache.keep(self._adapter, tokens, cache)
        return logits[0, 0], cache

    @cached_property
    def _guide(self) -> LLTokenizer:
        return hf.from_tokenizer(self.template.tokenizer)

    def _text(self, prompt: list[int], written: list[int]) -> str:
        decode, endings = self.template.tokenizer.decode, self.template.endings
        opened = output.open_tag(decode(prompt[-8:]))
        return opened + str(decode([token for token in written if token not in endings]))

    def _sample(
        self, prompt: list[int], count: int, max_tokens: int, seed: int, progress: output.Progress | None
    ) -> list[tuple[str, bool]]:
        def wants_more(written: list[int]) -> bool:
            is_wanted = progress is None or progress.wants_more(self._text(prompt, written))
            return is_wanted and len(written) < max_tokens

        endings, (logits, cache) = self.template.endings, self.read(prompt)
        rows = sampling.sample(
            self.network,
            prompt,
            logits,
            cache,
            count=count,
            seed=seed,
            endings=endings,
            wants_more=wants_more,
        )
        return [(self._text(prompt, row), row[-1] not in endings) for row in rows]

    def _swap(self, adapter: Path) -> None:
        self._in_memory = None
        written = max(file.stat().st_mtime_ns for file in adapter.glob("adapter_*"))
        if self._written.get(adapter) != written:  # It holds other weights than when it was last read.
            self.prefix_cache.drop(adapter)
        self._written[adapter] = written
        self.network.load_adapter(adapter)
        self._in_memory = adapter
