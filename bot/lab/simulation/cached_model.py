"""The model as a simulation sees it: each call is counted, and the plain model is asked nothing twice."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast

from core.models import Chat, LanguageModel, Listener

T = TypeVar("T")


class CachedModel:
    """Answers are kept in `folder`, so a run that was cut short soon catches up with where it was."""

    def __init__(self, model: LanguageModel, folder: Path) -> None:
        self.name = model.name
        self.count_tokens = model.count_tokens
        self.calls = 0
        self._model = model
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        return self._ask([chat, options], adapter, lambda: self._model.choose(chat, options, adapter=adapter))

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        return self._ask(
            [chat, count, max_tokens, seed],
            adapter,
            lambda: self._model.write(chat, count=count, max_tokens=max_tokens, seed=seed, adapter=adapter),
        )

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        return self.write(chat, count=1, max_tokens=max_tokens, seed=seed, adapter=adapter)[0]

    def _ask(self, question: object, adapter: Path | None, call: Callable[[], T]) -> T:
        self.calls += 1
        if adapter is not None:
            return call()
        key = json.dumps([self.name, question])
        file = self._folder / hashlib.sha256(key.encode()).hexdigest()[:32]
        try:
            return cast(T, json.loads(file.read_bytes()))
        except (FileNotFoundError, ValueError):  # Not asked yet, or cut short while it was saved.
            answer = call()
        file.write_text(json.dumps(answer), encoding="utf-8")
        return answer
