"""A model behind any OpenAI-compatible server. It relies on plain chat completions and nothing else."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openai

from core.errors import ModelError
from core.models import Chat, output

RETRIES = 2  # The client backs off between them, and honours Retry-After.
ROOM_TO_REASON = 2048  # Tokens


class NoSuchModelError(ModelError):
    pass


class RemoteModel:
    def __init__(self, name: str, base_url: str, api_key: str | None, timeout: float) -> None:
        self.name = name
        self._client = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=RETRIES
        )
        # Both are learned from the server's first answers.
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

    def _ask(self, chat: Chat, max_tokens: int, temperature: float, adapter: Path | None) -> tuple[str, bool]:
        """Return the answer, and whether the token limit cut it off."""
        return self._complete(self.name, chat, max_tokens, temperature)

    def _complete(self, name: str, chat: Chat, max_tokens: int, temperature: float) -> tuple[str, bool]:
        limit = max_tokens + ROOM_TO_REASON if self._reasons else max_tokens
        options: dict[str, Any] = {"model": name, "messages": chat}
        if self._takes_sampling_options:
            options |= {"max_tokens": limit, "temperature": temperature}
        else:
            options |= {"max_completion_tokens": limit}
        try:
            choice = self._client.chat.completions.create(**options).choices[0]
            text = output.answer(choice.message.content or "")
            cut_off = choice.finish_reason == "length"
        except openai.BadRequestError as error:
            if self._takes_sampling_options and error.param in ("max_tokens", "temperature"):
                self._takes_sampling_options = False
                return self._complete(name, chat, max_tokens, temperature)
            raise explain(error) from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise explain(error) from None
        if cut_off and not text and not self._reasons:
            self._reasons = True
            return self._complete(name, chat, max_tokens, temperature)
        return text, cut_off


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
