"""A model behind any OpenAI-compatible server. It relies on plain chat completions and nothing else."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openai

from core.errors import ModelError
from core.models import Chat, Listener, output

log = logging.getLogger(__name__)

RETRIES = 2  # The client backs off between them, and honours Retry-After.
ROOM_TO_REASON = 2048  # Tokens
NO_STREAMING = (400, 422, 501)  # The statuses with which servers refuse it.


class NoSuchModelError(ModelError):
    pass


class RemoteModel:
    def __init__(self, name: str, base_url: str, api_key: str | None, timeout: float) -> None:
        self.name = name
        self._client = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=RETRIES
        )
        # These are learned from the server's first answers.
        self._streams = True
        self._starts_in_reasoning: bool | None = None
        self._reasons = False
        self._takes_sampling_options = True

    def count_tokens(self, chat: Chat) -> int:
        """Estimate on the high side, since the server's tokenizer is unknown."""
        return sum(len(message["content"].encode()) // 3 + 5 for message in chat)

    def choose(self, chat: Chat, options: Sequence[str], *, adapter: Path | None) -> list[float]:
        text, _ = self._ask(chat, 8, 0, adapter)
        word = re.match(r"\W*(?:answer\W+)?(\w*)", text.casefold())
        return [float(word is not None and word[1] == option.casefold()) for option in options]

    def write(self, chat: Chat, *, count: int, max_tokens: int, seed: int, adapter: Path | None) -> list[str]:
        completions = [self._ask(chat, max_tokens, 0.7, adapter) for _ in range(count)]
        return [output.answer(text, cut_off=cut_off) for text, cut_off in completions]

    def stream(
        self, chat: Chat, listener: Listener, *, max_tokens: int, seed: int, adapter: Path | None
    ) -> str:
        text, cut_off = self._ask(chat, max_tokens, 0.7, adapter, listener)
        return output.answer(text, cut_off=cut_off)

    def _ask(
        self,
        chat: Chat,
        max_tokens: int,
        temperature: float,
        adapter: Path | None,
        listener: Listener | None = None,
    ) -> tuple[str, bool]:
        """Return the answer, and whether the token limit cut it off."""
        return self._complete(self.name, chat, max_tokens, temperature, listener)

    def _complete(
        self, name: str, chat: Chat, max_tokens: int, temperature: float, listener: Listener | None
    ) -> tuple[str, bool]:
        limit = max_tokens + ROOM_TO_REASON if self._reasons else max_tokens
        options: dict[str, Any] = {"model": name, "messages": chat}
        if self._takes_sampling_options:
            options |= {"max_tokens": limit, "temperature": temperature}
        else:
            options |= {"max_completion_tokens": limit}
        try:
            # Only a whole answer shows whether this model's first words are its reasoning.
            if listener and self._streams and self._starts_in_reasoning is False:
                raw, cut_off = self._streamed(options, listener)
            else:
                raw, cut_off = self._whole(options)
            text = output.answer(raw)
        except openai.BadRequestError as error:
            if self._takes_sampling_options and error.param in ("max_tokens", "temperature"):
                self._takes_sampling_options = False
                return self._complete(name, chat, max_tokens, temperature, listener)
            raise explain(error) from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise explain(error) from None
        if not cut_off and not self._starts_in_reasoning:
            self._starts_in_reasoning = output.starts_in_reasoning(raw)
        if cut_off and not text and not self._reasons:
            self._reasons = True
            return self._complete(name, chat, max_tokens, temperature, listener)
        return text, cut_off

    def _whole(self, options: dict[str, Any]) -> tuple[str, bool]:
        choice = self._client.chat.completions.create(**options).choices[0]
        return choice.message.content or "", choice.finish_reason == "length"

    def _streamed(self, options: dict[str, Any], listener: Listener) -> tuple[str, bool]:
        """If the stream is refused or breaks off, the answer is asked for whole."""
        try:
            chunks = self._client.chat.completions.create(**options, stream=True)
        except openai.APIStatusError as error:
            if error.status_code not in NO_STREAMING:
                raise
            whole = self._whole(options)
            self._streams = False
            return whole
        try:
            with chunks:
                return _read(chunks, output.Progress(listener))
        except Exception as error:  # The client lets its HTTP library's errors through here.
            log.warning("The model server's stream broke off (%s).", type(error).__name__)
        return self._whole(options)


def _read(chunks: Any, progress: output.Progress) -> tuple[str, bool]:
    """To the end, even if the listener has had enough: a late tag can show that it all was reasoning."""
    if "json" in chunks.response.headers.get("content-type", ""):  # The server has ignored `stream`.
        choice = json.loads(chunks.response.read())["choices"][0]
        return choice["message"]["content"] or "", choice.get("finish_reason") == "length"
    raw = ""
    for chunk in chunks:
        for choice in chunk.choices:
            raw += choice.delta.content or ""
            if choice.finish_reason:
                return raw, choice.finish_reason == "length"
            progress.wants_more(raw)
    raise EOFError


def explain(error: Exception) -> ModelError:
    """The server's own words are left out: some repeat the API key."""
    match error:
        case openai.APITimeoutError():
            problem = "did not answer in time. Check its load, or raise TACT_MODEL_TIMEOUT"
        case openai.APIConnectionError():
            problem = "cannot be reached. Check that it is running at OPENAI_BASE_URL"
        case openai.AuthenticationError() | openai.PermissionDeniedError():
            problem = "refused the key. Check OPENAI_API_KEY"
        case openai.NotFoundError():
            return NoSuchModelError(
                "The model server has no such model or path. Check TACT_MODEL, and that OPENAI_BASE_URL ends "
                "in /v1."
            )
        case openai.RateLimitError():
            problem = "is limiting requests (429). Wait, or check your quota"
        case openai.APIStatusError():
            problem = f"answered with error {error.status_code}. See its log"
        case _:
            problem = "sent something other than a chat completion. Check OPENAI_BASE_URL"
    return ModelError(f"The model server {problem}.")
