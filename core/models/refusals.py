"""What a model server's error means: a request to put another way, or something for the owner to mend."""

import re
from typing import NamedTuple

import openai

from core.errors import ModelError, SetUpError

_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|many tokens)|maximum (number of tokens|model length)", re.I
)
_NO_CREDIT = re.compile(r"insufficient[ _](quota|credit|balance|funds)|credit balance|billing", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|not a valid) model|model.{0,80}not (exist|found)", re.I
)
_WRONG_KEY = re.compile(
    r"(invalid|incorrect|valid) api[ _-]?key|api[ _-]?key (is )?(not valid|invalid)", re.I
)


class NoSuchModelError(SetUpError):
    pass


class Dialect(NamedTuple):
    """What a server takes. Each is given up if the server refuses it."""

    chat_template_kwargs: bool = True
    reasoning_effort: bool = True
    logprobs: bool = True
    temperature: bool = True
    max_tokens: bool = True  # Or it wants `max_completion_tokens`.
    system: bool = True

    def after(self, error: openai.APIStatusError, sent: set[str]) -> "Dialect | None":
        """The one to try after this refusal, if any. Some servers do not say what they refuse."""
        if isinstance(explain(error), SetUpError):
            return None
        left = [name for name in self._fields if name in sent]
        named = [name for name in left if name in str(error.body).casefold()]
        if error.status_code in (400, 422):
            suspects = named or [name for name in left if name != "system"]
        else:  # A chat template that raises an error makes it a 500.
            suspects = [name for name in named if name == "system" and error.status_code == 500]
        return self._replace(**{suspects[0]: False}) if suspects else None


def explain(error: Exception) -> ModelError:
    """The server's own words are left out: some repeat the API key."""
    if isinstance(error, openai.APIStatusError):
        return _explain_status(error.status_code, str(error.body))
    if isinstance(error, openai.APITimeoutError):
        problem = "did not answer in time. Check its load, or raise TACT_MODEL_TIMEOUT"
    elif isinstance(error, openai.APIConnectionError):
        problem = "cannot be reached. Check that it is running at OPENAI_BASE_URL"
    else:
        problem = "sent something other than a chat completion. Check OPENAI_BASE_URL"
    return ModelError(f"The model server {problem}.")


def _explain_status(status: int, words: str) -> ModelError:
    # A limit on the rate can link to the billing page too, and says when to try again.
    is_rate = status == 429 and re.search("rate.limit|try again|retry", words, re.IGNORECASE)
    if status == 402 or (_NO_CREDIT.search(words) and not is_rate):
        return SetUpError("The model server says that the account has no credit. Top it up at the provider.")
    if status in (401, 403) or _WRONG_KEY.search(words):
        return SetUpError("The model server refused the key. Check OPENAI_API_KEY.")
    if status == 404 or _NO_MODEL.search(words):
        return NoSuchModelError(
            "The model server has no such model or path. Check TACT_MODEL, and that OPENAI_BASE_URL ends "
            "in /v1."
        )
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        return SetUpError(
            "The prompt does not fit the model's context. Give the server a longer one, or lower "
            "TACT_PROMPT_TOKENS.",
            comes_and_goes=True,
        )
    if status == 429:
        return ModelError("The model server is limiting requests (429). Wait, or check your quota.")
    return ModelError(f"The model server answered with error {status}. See its log.")
