"""A local model while it is in memory: transformers, with each user's LoRA adapter through peft."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel

from core.models import Chat, memory, output
from core.models.local.prefix_cache import PrefixCache
from core.models.local.weights import Weights

READ_AT_ONCE = 128  # Tokens, on a CPU. More are read no faster, and add 0.3 GB or more to the peak.


class Engine:
    """It serves one call at a time, inside `adapted`."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.prefix_cache = PrefixCache()
        self._with_adapter: PeftModel | None = None
        self._in_memory: Path | None = None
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
        loaded = self.weights
        prompt = loaded.encode(chat)
        endings = loaded.tokenizer.all_special_ids
        opened = output.open_tag(loaded.tokenizer.decode(prompt[-8:]))

        def text(row: list[int]) -> str:
            return opened + str(loaded.tokenizer.decode([one for one in row if one not in endings]))

        def enough(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            stop = progress is not None and not progress.wants_more(text(ids[0, len(prompt) :].tolist()))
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
        return [output.answer(text(row), cut_off=row[-1] not in endings) for row in rows]

    def read_ahead(self, prompt: list[int]) -> Any:
        """Return the attention cache of all but the prompt's last token."""
        known, cache = self.prefix_cache.longest(self._adapter, prompt[:-1])
        return cache if known == len(prompt) - 1 else self._extend(prompt[:-1])[1]

    def _extend(self, tokens: list[int]) -> tuple[torch.Tensor, Any]:
        """Return the logits of the next token and the attention cache, reading only what is not cached."""
        known, cache = self.prefix_cache.longest(self._adapter, tokens[:-1])
        step = READ_AT_ONCE if self.weights.hardware.device == "cpu" else len(tokens)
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
        self.prefix_cache.drop(adapter)  # The folder may hold other weights than when it was last read.
        self._with_adapter = PeftModel.from_pretrained(self.weights.network, adapter)
        self._in_memory = adapter
