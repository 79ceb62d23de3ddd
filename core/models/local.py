"""A model in this process: transformers, with each user's LoRA adapter through peft."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel

from core.errors import ModelError, first_line
from core.models import Chat, Listener, memory, output, weights
from core.models.hardware import Hardware, Quantize
from core.models.prefix_cache import PrefixCache
from core.models.serving_lock import ServingLock

log = logging.getLogger(__name__)


class LocalModel:
    """The model loads on first use, and unloads after `idle_seconds` without one. Threads take turns."""

    def __init__(self, name: str | None, quantize: Quantize = "auto", idle_seconds: float = 0) -> None:
        if name is None:
            hardware = Hardware.detect()
            name = hardware.default_model
            log.info("Chose %s for %s. TACT_MODEL picks another.", name, hardware)
        self.name = name
        self._quantize = quantize
        self._lock = threading.RLock()
        self._adapted: PeftModel | None = None
        self._adapter: Path | None = None
        self._prefix_cache = PrefixCache()
        self._serving_lock = ServingLock()
        self._idle_seconds = idle_seconds
        self._idling: threading.Timer | None = None

    @cached_property
    def _weights(self) -> weights.Weights:
        return weights.load(self.name, self._quantize, serving=True)

    @property
    def is_loaded(self) -> bool:
        return "_weights" in self.__dict__

    def count_tokens(self, chat: Chat) -> int:
        with self._loaded() as loaded:
            return loaded.count_tokens(chat)

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        return torch.tensor(self.log_likelihoods(chat, options, adapter=adapter)).softmax(0).tolist()

    def log_likelihoods(self, chat: Chat, answers: Sequence[str], *, adapter: Path | None) -> list[float]:
        """Return the log-probability that the model's answer starts with each of these."""
        with self._using(adapter) as loaded:
            prompt = loaded.encode(chat)
            known, cache = self._prefix_cache.longest(adapter, prompt[:-1])
            read = loaded.network(self._tensor(prompt[known:]), cache=cache, use_cache=True, logits_to_keep=1)
            cache = read.cache
            self._prefix_cache.keep(adapter, prompt, cache)

            def after(ids: list[int]) -> Any:
                return loaded.network(self._tensor(ids), cache=cache).logits[0].float().log_softmax(-1)

            opening = read.logits[0, 0].float().log_softmax(-1)  # Answers of one token need no other pass.
            totals = []
            for answer in answers:
                first, *rest = loaded.tokenizer.encode(loaded.escape(answer), add_special_tokens=False)
                total = opening[first]
                if rest:
                    total = total + after([first, *rest[:-1]])[range(len(rest)), rest].sum()
                    cache.crop(-len(rest))
                totals.append(total.item())
            return totals

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        return self._generate(chat, count, max_tokens, seed, adapter, None)

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        return self._generate(chat, 1, max_tokens, seed, adapter, output.Progress(listener))[0]

    def warm(self, chat: Chat, *, adapter: Path | None) -> None:
        with self._using(adapter) as loaded:
            self._read(loaded.encode(chat), adapter)

    @contextmanager
    def offloaded(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        with self._serving_lock.paused(on_waiting):
            self.unload()
            yield

    def sweep(self) -> None:
        with self._lock:
            self._prefix_cache = PrefixCache()

    def unload(self) -> None:
        with self._lock:
            self.__dict__.pop("_weights", None)
            self._adapted = None
            self._adapter = None
            self._prefix_cache = PrefixCache()
            memory.release()

    def _generate(
        self,
        chat: Chat,
        count: int,
        max_tokens: int,
        seed: int,
        adapter: Path | None,
        progress: output.Progress | None,
    ) -> list[str]:
        with self._using(adapter) as loaded:
            prompt = loaded.encode(chat)
            endings = loaded.tokenizer.all_special_ids
            opened = output.open_tag(loaded.tokenizer.decode(prompt[-8:]))

            def text(row: list[int]) -> str:
                return opened + str(loaded.tokenizer.decode([one for one in row if one not in endings]))

            def enough(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
                stop = progress is not None and not progress.wants_more(text(ids[0, len(prompt) :].tolist()))
                return torch.full((count,), stop, device=ids.device)

            cache = self._read(prompt, adapter)  # All the answers share one pass over the prompt.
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

    def _read(self, prompt: list[int], adapter: Path | None) -> Any:
        """Return the attention cache of all but the prompt's last token."""
        known, cache = self._prefix_cache.longest(adapter, prompt[:-1])
        if rest := prompt[known:-1]:
            network = self._weights.network
            cache = network(self._tensor(rest), cache=cache, use_cache=True, logits_to_keep=1).cache
            self._prefix_cache.keep(adapter, prompt[:-1], cache)
        return cache

    def _tensor(self, ids: list[int]) -> torch.Tensor:
        return torch.tensor([ids], device=self._weights.network.device)

    @contextmanager
    def _loaded(self) -> Iterator[weights.Weights]:
        with self._serving_lock.call(), self._lock:
            if self._idling:
                self._idling.cancel()
            try:
                yield self._weights
            finally:
                if self._idle_seconds:
                    self._idling = threading.Timer(self._idle_seconds, self.unload)
                    self._idling.daemon = True
                    self._idling.start()

    @contextmanager
    def _using(self, adapter: Path | None) -> Iterator[weights.Weights]:
        with self._loaded() as loaded:
            try:
                if adapter is not None and adapter != self._adapter:
                    self._swap(adapter)
                plain = self._adapted.disable_adapter() if self._adapted and not adapter else nullcontext()
                with plain, torch.no_grad():
                    yield loaded
            except Exception as error:
                raise ModelError(
                    f"The model {self.name} failed ({first_line(error)}). Run `tact doctor`."
                ) from error

    def _swap(self, adapter: Path) -> None:
        """One adapter is in memory at a time: reading one costs far less than a nudge does."""
        if self._adapted:
            self._adapted.unload()
        self._adapted = self._adapter = None
        self._prefix_cache.drop(adapter)  # The folder may hold other weights than when it was last read.
        self._adapted = PeftModel.from_pretrained(self._weights.network, adapter)
        self._adapter = adapter
