"""A model behind any OpenAI-compatible server. It needs plain chat completions and nothing else."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from core.deadline import Deadline
from core.errors import ModelError
from core.models import TEMPLATE_OPTIONS, Chat, Listener, Meter, output, tool_text
from core.models.calling import Schema, Step, TooLongError, Transcript
from core.models.remote import abilities
from core.models.remote.abilities import Abilities
from core.models.remote.messages import Completion, size

if TYPE_CHECKING:
    from core.models.remote.completions import Completions

ROOM_TO_REASON = 2048  # Tokens
LEAST_TOKENS = 16  # Some hosted models refuse a lower limit.
DOUBT = 0.001  # The chance of an option that the model did not give, if the server tells no chances.
# Ollama and hosted services heed the first, or take the least effort that they know.
# llama.cpp and vLLM heed the second.
NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": TEMPLATE_OPTIONS}
TO_LIST = 10  # Seconds for a server's list of models.
LEAST_CONTEXT = 1024  # Tokens. No refusal is taken to mean less.


class Question(NamedTuple):
    chat: Transcript
    max_tokens: int
    temperature: float
    listener: Listener | None = None
    options: Sequence[str] = ()  # If there are any, the answer is to be one of them.
    tools: Sequence[Schema] | None = None  # For a step of the agent loop, even if there are none.

    @property
    def size(self) -> int:
        """The tokens that it and its answer may take."""
        return size(self.chat, self.tools or ()) + self.max_tokens


class RemoteModel:
    """`context` is the owner's figure for the model's context, which overrules the server's."""

    def __init__(
        self,
        name: str,
        base_url: str,
        api_key: str | None,
        timeout: float,
        meter: Meter | None = None,
        context: int | None = None,
    ) -> None:
        self.name = name
        self._server, self._timeout, self._meter = (base_url, api_key), timeout, meter
        self._root = base_url.rstrip("/").removesuffix("/v1")
        self._set_context = context
        self._own_options: dict[str, Any] = {}  # For a server or a model whose kind is known.
        # These are learned from the first answers.
        self._starts_in_reasoning: bool | None = None
        self._reasons = False
        self._abilities: Abilities | None = None
        self._accepted: int | None = None  # The context, going by what the server has refused.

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

    def look(self, instruction: str, picture: str, max_tokens: int) -> str:
        image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{picture}"}}
        chat = [{"role": "user", "content": [{"type": "text", "text": instruction}, image]}]
        return output.answer(self._ask(Question(chat, max_tokens, 0), None).text)

    def is_small(self) -> bool:
        return abilities.is_small(self.name)

    def context_length(self) -> int:
        return self._set_context or self._accepted or self.abilities().context or abilities.USUAL_CONTEXT

    def abilities(self) -> Abilities:
        """Ask the server, until it has answered once."""
        if self._abilities is None:
            with suppress(ModelError, ValueError):
                listed = self._completions.ask("/models", None, Deadline(min(self._timeout, TO_LIST)))
                self._abilities = abilities.of_model(self.name, json.loads(listed), self._request)
            if self._abilities and not self._abilities.tools:
                self._completions.takes_tools = False
        return self._abilities or Abilities()

    @property
    def takes_tools(self) -> bool:
        """Whether the server's own tool calls are in use. If not, calls are written into the text."""
        return self._completions.takes_tools is not False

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
        self.abilities()

        def listen(so_far: str) -> bool:
            words = tool_text.words(so_far)
            return listener(words) if words else True

        question = Question(chat, max_tokens, 0 if self.is_small() else 0.2, listen, tools=tools)
        try:
            completion = self._ask(question, adapter)
        except TooLongError as error:
            self._learn_context(question, error.limit)
            raise
        self._abilities = self._abilities or Abilities()  # It works, and has nothing to say of it.
        return completion.step(tools, len(chat))

    def _request(self, path: str, body: dict[str, Any] | None = None) -> str:
        """Get a path from the server's root, or post a body to it."""
        return self._completions.ask(self._root + path, body, Deadline(self._timeout))

    def _learn_context(self, refused: Question, limit: int | None) -> None:
        """Take the limit that the server names. If we had kept to that, its tokenizer counts more than we."""
        known = self.context_length()
        if limit is None or limit >= known:
            limit = min(known, refused.size) * 3 // 4
        self._accepted = min(known, max(limit, LEAST_CONTEXT))

    def _ask(self, question: Question, adapter: Path | None) -> Completion:
        return self._complete(self.name, question)

    def _complete(self, name: str, question: Question) -> Completion:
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
    ) -> Completion:
        request: dict[str, Any] = {"model": name, "temperature": question.temperature} | self._own_options
        room = ROOM_TO_REASON * has_room
        if question.tools is not None:
            request |= {"tools": question.tools} | (self._abilities or Abilities()).options
            if room:  # The loop has fitted its prompt without that room.
                room = min(room, max(0, self.context_length() - question.size))
        request["max_tokens"] = limit = max(question.max_tokens, LEAST_TOKENS) + room
        if question.options:
            request |= {"logprobs": True, "top_logprobs": 5}
        # Only a whole answer shows whether this model's first words are its reasoning.
        listener = question.listener if self._starts_in_reasoning is False else None
        completion = server.create(question.chat, request, listener, deadline)
        if not completion.cut_off and not self._starts_in_reasoning:
            self._starts_in_reasoning = output.starts_in_reasoning(completion.text)
        if completion.calls and completion.written == limit:  # vLLM calls this a normal end.
            return completion._replace(cut_off=True)
        return completion


def _is_unfinished(completion: Completion, question: Question) -> bool:
    if question.tools is not None and completion.words_and_calls(question.tools)[1]:
        return completion.cut_off
    if question.options:
        return completion.cut_off and _chosen(completion.text, question.options) is None
    return completion.cut_off and not output.answer(completion.text)


def _was_spent_on_thought(completion: Completion, question: Question) -> bool:
    """Whether reasoning, shown or hidden, has left no answer, or only the start of one."""
    answer = output.answer(completion.text)
    if completion.calls:
        return False
    if not answer:  # After a tool's result, there may be nothing left to say.
        return completion.cut_off or (bool(completion.thought) and question.chat[-1]["role"] != "tool")
    written = completion.written or question.max_tokens  # An answer that was cut off has used its limit.
    unseen = written - output.estimate_tokens(answer)
    return completion.cut_off and not question.options and unseen > max(written / 4, LEAST_TOKENS)


def _offered_beside(word: str, completion: Completion) -> list[tuple[str, float]]:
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
