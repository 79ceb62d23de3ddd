"""What a model server's error means: a request to put another way, or something for the owner to mend."""

import re
from typing import NamedTuple

import openai

from core.errors import ModelError, SetUpError
from core.models.calling import TooLongError

EFFORTS = ("none", "minimal", "low")  # Of reasoning. Each family of models takes other ones.

_SPENT_LIMIT = re.compile(r"could not finish the message|model output limit was reached", re.I)
_FLAGGED = re.compile(r"flagged|requires moderation|content[ _](filter|policy|management policy)", re.I)
_DATA_POLICY = re.compile(r"data policy|matching your guardrail", re.I)
_SPENDING_LIMIT = re.compile(
    r"usage limits?\b|spend(ing)?[ _](limit|cap)|key limit exceeded|hard[ _]limit", re.I
)
_OVER_A_MINUTES_TOKENS = re.compile(r"request too large.{0,200}(tokens per min|\bTPM\b)", re.I)
_REGION = re.compile(r"unsupported_country|not (available|supported) in your (region|country)", re.I)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|too (long|many tokens)|reduce the length"
    r"|maximum (number of tokens|(model|prompt) length)",
    re.I,
)
_LIMIT = re.compile(r"(?:n_ctx|(?:context|model|prompt) length (?:is|of)|tokens allowed|tokens >)\W+(\d{3,})")
_BAD_CALL = re.compile(r"tool_use_failed|failed to (parse|call a function)", re.I)
_ABOUT_TOOLS = re.compile(r"\btool|function[ _]call", re.I)
_NO_CREDIT = re.compile(r"insufficient[ _](quota|credit|balance|funds)|credit balance|billing", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|(invalid|unknown|not a valid) model|model.{0,80}not (exist|found)", re.I
)
_WRONG_KEY = re.compile(
    r"(invalid|incorrect|valid) api[ _-]?key|api[ _-]?key (is )?(not valid|invalid)", re.I
)


class NoSuchModelError(SetUpError):
    pass


class WrongKeyError(SetUpError):
    pass


class FlaggedError(ModelError):
    """The provider's moderation has refused this one prompt."""


class Dialect(NamedTuple):
    """What a server takes. Each is given up if the server refuses it."""

    chat_template_kwargs: bool = True
    reasoning_effort: int = len(EFFORTS)  # How many of them are left to try.
    logprobs: bool = True
    temperature: bool = True
    max_tokens: bool = True  # Or it wants `max_completion_tokens`.
    system: bool = True
    effort_with_tools: int = 2  # 2: as without tools. 1: "none", as GPT-5.6 demands. 0: never sent.
    calls_together: bool = True  # Several in one turn.

    def after(self, error: openai.APIStatusError, sent: set[str]) -> "Dialect | None":
        """The one to try after this refusal, if any. Some servers do not say what they refuse."""
        left = [name for name in self._fields if name in sent]
        words = str(error.body).casefold().replace("reasoning.effort", "reasoning_effort")
        named = [name for name in left if name in words]
        cause = explain(error)
        about_tools = "tools" in sent and _ABOUT_TOOLS.search(words)
        if about_tools and "single tool" in words and self.calls_together:
            return self._replace(calls_together=False)
        if "tools" in sent and "reasoning_effort" in words and (about_tools or self.effort_with_tools == 1):
            effort = self.effort_with_tools
            return self._replace(effort_with_tools=effort - 1) if effort else None
        if isinstance(cause, WrongKeyError) and error.status_code == 403:  # So OpenAI refuses `logprobs`.
            suspects = named
        elif isinstance(cause, SetUpError | FlaggedError):
            return None
        elif error.status_code in (400, 422):
            suspects = named or [name for name in left if name != "system" and not about_tools]
        else:  # A chat template that raises an error makes it a 500.
            suspects = [name for name in named if name == "system" and error.status_code == 500]
        if not suspects or not getattr(self, suspects[0]):
            return None
        return self._replace(**{suspects[0]: getattr(self, suspects[0]) - 1})


def may_be_about_tools(error: openai.APIStatusError) -> bool:
    """Say whether the same request may pass with its tools written into the text."""
    words, cause = str(error.body), explain(error)
    if error.status_code in (404, 500, 501):  # As OpenRouter and llama.cpp refuse them.
        return bool(_ABOUT_TOOLS.search(words)) or is_bad_call(error)
    return error.status_code in (400, 422) and not isinstance(cause, SetUpError | FlaggedError)


def is_bad_call(error: openai.APIStatusError) -> bool:
    """Say whether the server takes tools, and only could not read the call that its model wrote."""
    return bool(_BAD_CALL.search(str(error.body)))


def is_spent_limit(error: openai.APIStatusError) -> bool:
    """Whether a reasoning model has thought until its token limit. OpenAI can make that a 400."""
    return error.status_code == 400 and bool(_SPENT_LIMIT.search(str(error.body)))


def explain(error: Exception) -> ModelError:
    """The server's own words are left out: some repeat the API key."""
    if isinstance(error, openai.APIStatusError):
        return _explain_status(error.status_code, str(error.body))
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        problem = "did not answer in time. Check its load, or raise TACT_MODEL_TIMEOUT"
    elif isinstance(error, openai.APIConnectionError):
        problem = "cannot be reached. Check that it is running at OPENAI_BASE_URL"
    else:
        problem = "sent something other than a chat completion. Check OPENAI_BASE_URL"
    return ModelError(f"The model server {problem}.")


def _explain_status(status: int, words: str) -> ModelError:
    if status in (400, 403) and _FLAGGED.search(words):  # First, since such an error quotes the prompt.
        return FlaggedError(
            "The model's provider has refused this under its content rules. Another model may answer it."
        )
    return _account_trouble(status, words) or _request_trouble(status, words)


def _account_trouble(status: int, words: str) -> SetUpError | None:
    if _OVER_A_MINUTES_TOKENS.search(words):
        return TooLongError(
            "The prompt has more tokens than the account may use in a minute. Lower TACT_PROMPT_TOKENS, "
            "or take a larger plan at the provider."
        )
    # A limit on the rate can link to the billing page too, and says when to try again.
    is_rate = status == 429 and re.search("rate.limit|try again|retry", words, re.IGNORECASE)
    if _SPENDING_LIMIT.search(words) and not re.search("try again|retry", words, re.IGNORECASE):
        return SetUpError("The account has reached its spending limit. Raise it at the provider.")
    if status == 402 or (_NO_CREDIT.search(words) and not is_rate):
        return SetUpError("The model server says that the account has no credit. Top it up at the provider.")
    if _DATA_POLICY.search(words):
        return SetUpError(
            "The account's privacy settings rule out every provider of this model. Change them at the "
            "service, or choose another TACT_MODEL."
        )
    if _REGION.search(words):
        return SetUpError("The provider does not offer this model in your country. Choose another one.")
    if status == 401 or (status == 403 and not _NO_MODEL.search(words)) or _WRONG_KEY.search(words):
        return WrongKeyError("The model server refused the key. Check OPENAI_API_KEY.")
    return None


def _request_trouble(status: int, words: str) -> ModelError:
    if status == 404 or _NO_MODEL.search(words):
        return NoSuchModelError(
            "The model server has no such model or path. Check TACT_MODEL, and that OPENAI_BASE_URL ends "
            "in /v1."
        )
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        limit = _LIMIT.search(words)
        return TooLongError(
            "The prompt does not fit the model's context. Give the server a longer one, or lower "
            "TACT_PROMPT_TOKENS.",
            int(limit[1]) if limit else None,
        )
    if status == 429:
        return ModelError("The model server is limiting requests (429). Wait, or check your quota.")
    remedy = "Try again later, or see its log" if status >= 500 else "See its log"
    return ModelError(f"The model server answered with error {status}. {remedy}.")
