"""A model in this process. Nothing of torch is imported until it is first used."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from core.errors import ModelError, first_line
from core.models import Chat, Listener, Quantize, memory, output, tool_text
from core.models.calling import Schema, Step, Transcript
from core.models.local import ladder
from core.models.local.ladder import Machine
from core.models.serving_lock import ServingLock

if TYPE_CHECKING:
    from core.models.local.engine import Engine

log = logging.getLogger(__name__)

IDLE_SECONDS = 15 * 60


class LocalModel:
    """The model loads on first use, and unloads after `idle_seconds` with no answer. Threads take turns.

    With 0 it stays. With None it goes after a while, if it holds memory that other programs could use.
    """

    def __init__(self, name: str | None, quantize: Quantize = "auto", idle_seconds: float | None = 0) -> None:
        if name is None:
            machine = Machine.detect()
            name = machine.model
            log.info("Chose %s for %s. TACT_MODEL picks another.", name, machine)
        self.name = name
        self._quantize = quantize
        self._engine: Engine | None = None
        self._lock = threading.RLock()
        self._serving_lock = ServingLock()
        self._idle_seconds = idle_seconds
        self._idling: threading.Timer | None = None

    @property
    def is_loaded(self) -> bool:
        return self._engine is not None

    def count_tokens(self, chat: Chat) -> int:
        with self._loaded() as engine:
            return engine.template.count_tokens(chat)

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        scores = np.array(self.log_likelihoods(chat, options, adapter=adapter))
        chances: list[float] = np.exp(scores - np.logaddexp.reduce(scores)).tolist()
        return chances

    def log_likelihoods(self, chat: Chat, answers: Sequence[str], *, adapter: Path | None) -> list[float]:
        """Return the log-probability that the model's answer starts with each of these."""
        with self._using(adapter) as engine:
            return engine.log_likelihoods(chat, answers)

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        with self._using(adapter) as engine:
            return engine.generate(chat, count, max_tokens, seed, None)

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        with self._using(adapter) as engine:
            return engine.generate(chat, 1, max_tokens, seed, output.Progress(listener))[0]

    def is_small(self) -> bool:
        return self._is_small

    @cached_property
    def _is_small(self) -> bool:
        return ladder.is_small(self.name, Machine.detect())

    def context_length(self) -> int:
        with self._loaded() as engine:
            return engine.network.context_length

    def act(
        self,
        chat: Transcript,
        tools: Sequence[Schema],
        listener: Listener,
        *,
        max_tokens: int,
        seed: int,
        adapter: Path | None,
    ) -> Step:
        progress = output.Progress(lambda text: not (words := tool_text.words(text)) or listener(words))
        with self._using(adapter) as engine:
            if self.is_small():
                raw, cut_off = engine.act_constrained(chat, tools, max_tokens, progress)
            else:
                raw, cut_off = engine.act(chat, tools, max_tokens, seed, progress)
        return tool_text.parse(output.answer(raw), len(chat), cut_off=cut_off)

    def warm(self, chat: Chat, *, adapter: Path | None) -> None:
        with self._using(adapter, is_answer=False) as engine:
            engine.read_ahead(engine.template.encode(chat))

    @contextmanager
    def offloaded(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        with self._serving_lock.paused(on_waiting):
            self.unload()
            yield

    def sweep(self) -> None:
        with self._lock:
            if self._engine:
                self._engine.prefix_cache.clear()

    def unload(self) -> None:
        with self._lock:
            if self._engine:
                self._engine = None
                memory.release()

    @contextmanager
    def _loaded(self, *, is_answer: bool = False) -> Iterator["Engine"]:
        """Only an answer starts the idle time anew, since prompts are counted and read ahead at each tick."""
        with self._serving_lock.call(), self._lock:
            if self._idling and (is_answer or self._engine is None):
                self._idling.cancel()
                self._idling = None
            if self._engine is None:
                from core.models.local import engine

                self._engine = engine.load(self.name, self._quantize)
            idle = self._idle_seconds
            if idle is None and self._engine.network.holds_memory:
                idle = IDLE_SECONDS
            try:
                yield self._engine
            finally:
                if idle and self._idling is None:
                    self._idling = threading.Timer(idle, self.unload)
                    self._idling.daemon = True
                    self._idling.start()

    @contextmanager
    def _using(self, adapter: Path | None, *, is_answer: bool = True) -> Iterator["Engine"]:
        with self._loaded(is_answer=is_answer) as engine:
            try:
                with engine.adapted(adapter):
                    yield engine
            except Exception as error:
                raise ModelError(
                    f"The model {self.name} failed ({first_line(error)}). Run `tact doctor`."
                ) from error
            finally:
                memory.trim()
