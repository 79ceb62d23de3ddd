"""A model behind any OpenAI-compatible server. It needs plain chat completions and nothing else."""

import math
import re
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from core.deadline import Deadline
from core.errors import ModelError
from core.models import TEMPLATE_OPTIONS, Chat, Listener, Meter, output

if TYPE_CHECKING:
    from core.models.remote.completions import Completion, Completions

ROOM_TO_REASON = 2048  # Tokens
LEAST_TOKENS = 16  # Some hosted models refuse a lower limit.
DOUBT = 0.001  # The chance of an option that the model did not give, if the server tells no chances.
# Ollama and hosted services heed the first, or take the least effort that they know.
# llama.cpp and vLLM heed the second.
NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": TEMPLATE_OPTIONS}


class Question(NamedTuple):
    chat: Chat
    max_tokens: int
    temperature: float
    listener: Listener | None = None
    options: Sequence[str] = ()  # If there are any, the answer is to be one of them.


class RemoteModel:
    def __init__(
        self, name: str, base_url: str, api_key: str | None, timeout: float, meter: Meter | None = None
    ) -> None:
        self.name = name
        self._server, self._timeout, self._meter = (base_url, api_key), timeout, meter
        self._own_options: dict[str, Any] = {}  # For a server or a model whose kind is known.
        # These are learned from the first answers.
        self._starts_in_reasoning: bool | None = None
        self._reasons = False

    @cached_property
    def _completions(self) -> "Completions":
        from core.models.remote.completions import Completions  # The client takes most of a second to import.

        return Completions(*self._server, self._meter)

    def count_tokens(self, chat: Chat) -> int:
        return output.estimate_tokens(*(message["content"] for message in chat))

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        completion = self._ask(Question(chat, LEAST_TOKENS, 0, options=options), adapter)
        word = _chosen(completion.text, options)
        if word is None:
            return [0.0] * len(options)
        offered = _offered_beside(word, completion)
        weights = [
            sum(math.exp(logprob) for token, logprob in offered if _first_word(token) == option)
            or (1 if option == word else DOUBT)
            for option in map(str.casefold, options)
        ]
        return [one / sum(weights) for one in weights]

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        completions = [self._ask(Question(chat, max_tokens, 0.7), adapter) for _ in range(count)]
        return [output.answer(one.text, cut_off=one.cut_off) for one in completions]

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        completion = self._ask(Question(chat, max_tokens, 0.7, listener), adapter)
        return output.answer(completion.text, cut_off=completion.cut_off)

    def _ask(self, question: Question, adapter: Path | None) -> "Completion":
        return self._complete(self.name, question)

    def _complete(self, name: str, question: Question) -> "Completion":
        """A model that spends its tokens on thought is asked not to, and failing that, given room for it."""
        once = partial(self._once, self._completions, name, question, Deadline(self._timeout))
        has_room, was_asked = self._reasons, self._own_options == NO_THINKING
        completion = once(has_room)
        if _was_spent_on_thought(completion, question) and not was_asked:
            self._own_options = NO_THINKING
            completion = once(has_room)
        thinks = _was_spent_on_thought(completion, question)
        if not has_room and (_is_unfinished(completion, question) or (thinks and completion.cut_off)):
            completion = once(has_room=True)
            # One that is merely long-winded gets the room only when it needs it.
            self._reasons = self._reasons or thinks or output.starts_in_reasoning(completion.text)
        if question.options and _is_unfinished(completion, question):
            raise ModelError("The model thinks for too long to give a verdict. Choose one that thinks less.")
        return completion

    def _once(
        self, server: "Completions", name: str, question: Question, deadline: Deadline, has_room: bool
    ) -> "Completion":
        limit = max(question.max_tokens, LEAST_TOKENS) + ROOM_TO_REASON * has_room
        request: dict[str, Any] = {"model": name, "max_tokens": limit, "temperature": question.temperature}
        request |= self._own_options
        if question.options:
            request |= {"logprobs": True, "top_logprobs": 5}
        # Only a whole answer shows whether this model's first words are its reasoning.
        listener = question.listener if self._starts_in_reasoning is False else None
        completion = server.create(question.chat, request, listener, deadline)
        if not completion.cut_off and not self._starts_in_reasoning:
            self._starts_in_reasoning = output.starts_in_reasoning(completion.text)
        return completion


def _is_unfinished(completion: "Completion", question: Question) -> bool:
    if question.options:
        return completion.cut_off and _chosen(completion.text, question.options) is None
    return completion.cut_off and not output.answer(completion.text)


def _was_spent_on_thought(completion: "Completion", question: Question) -> bool:
    """Whether reasoning, shown or hidden, has left no answer, or only the start of one."""
    answer = output.answer(completion.text)
    if not answer:
        return completion.cut_off or bool(completion.thought)
    written = completion.written or question.max_tokens  # An answer that was cut off has used its limit.
    unseen = written - output.estimate_tokens(answer)
    return completion.cut_off and not question.options and unseen > max(written / 4, LEAST_TOKENS)


def _offered_beside(word: str, completion: "Completion") -> list[tuple[str, float]]:
    """The likeliest tokens where the answer begins. The word may also be in the reasoning, or come again."""
    tokens = [token for token, _ in completion.logprobs]
    start = "".join(tokens).rfind(output.answer(completion.text))
    for end, (token, offered) in zip(accumulate(map(len, tokens)), completion.logprobs, strict=True):
        if end > start and _first_word(token) == word:
            return offered
    return []


def _chosen(text: str, options: Sequence[str]) -> str | None:
    word = _first_word(output.answer(text))
    return word if word in map(str.casefold, options) else None


def _first_word(text: str) -> str:
    match = re.match(r"\W*(?:answer\W+)?(\w*)", text.casefold())
    return match[1] if match else ""
