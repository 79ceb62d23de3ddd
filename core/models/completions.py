"""One chat completion from a server, in whatever form that server takes."""

import logging
from typing import Any, NamedTuple

import openai
from openai.types.chat import ChatCompletion

from core.models import Chat, Listener, Meter, output, with_system_in_user
from core.models.refusals import Dialect, explain

log = logging.getLogger(__name__)

RETRIES = 2  # The client backs off between them, and honours Retry-After.
NO_STREAMING = (400, 422, 501)  # The statuses with which servers refuse it.


class Completion(NamedTuple):
    text: str
    cut_off: bool
    thought: str = ""  # Reasoning that the server gives apart from the text.
    tokens: int | None = None  # Of the prompt and the answer, if the server says.
    logprobs: tuple[tuple[str, list[tuple[str, float]]], ...] = ()  # Each token, and the likeliest there.


class Completions:
    def __init__(self, base_url: str, api_key: str | None, timeout: float, meter: Meter | None) -> None:
        self.client = openai.OpenAI(
            base_url=base_url, api_key=api_key or "none", timeout=timeout, max_retries=RETRIES
        )
        self._meter = meter
        # These two are learned from the server's refusals.
        self._dialect = Dialect()
        self._streams = True

    def create(self, chat: Chat, request: dict[str, Any], listener: Listener | None) -> Completion:
        """Any failure is a `ModelError`."""
        if self._meter:
            self._meter.before_call()
        try:
            completion = self._negotiate(chat, request, listener)
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            explained = explain(error)
            if self._meter:
                self._meter.after_failure(explained)
            raise explained from None
        if self._meter:
            texts = [*(one["content"] for one in chat), completion.thought + completion.text]
            self._meter.after_call(completion.tokens or output.estimate_tokens(*texts))
        return completion

    def _negotiate(self, chat: Chat, request: dict[str, Any], listener: Listener | None) -> Completion:
        """What was given up is remembered only once a request without it has succeeded."""
        dialect = self._dialect
        while True:
            options = _in_dialect(dialect, chat, request)
            try:
                completion = self._streamed(options, listener) if listener else self._whole(options)
            except openai.APIStatusError as error:
                sent = {*options, *options["extra_body"], options["messages"][0]["role"]}
                plainer = dialect.after(error, sent)
                if plainer is None:
                    raise
                dialect = plainer
            else:
                self._dialect = Dialect(*map(min, dialect, self._dialect))
                return completion

    def _whole(self, options: dict[str, Any]) -> Completion:
        return _completion(self.client.chat.completions.create(**options))

    def _streamed(self, options: dict[str, Any], listener: Listener) -> Completion:
        """If the stream is refused or breaks off, the answer is asked for whole."""
        if not self._streams:
            return self._whole(options)
        try:
            chunks = self.client.chat.completions.create(**options, stream=True)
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


def _in_dialect(dialect: Dialect, chat: Chat, request: dict[str, Any]) -> dict[str, Any]:
    options = request | {"messages": chat if dialect.system else with_system_in_user(chat)}
    template = options.pop("chat_template_kwargs", None)  # OpenAI's client has no such argument.
    options["extra_body"] = (
        {"chat_template_kwargs": template} if template and dialect.chat_template_kwargs else {}
    )
    if not dialect.reasoning_effort:
        options.pop("reasoning_effort", None)
    if not dialect.logprobs:
        options = {name: value for name, value in options.items() if "logprobs" not in name}
    if not dialect.temperature:
        del options["temperature"]
    if not dialect.max_tokens:
        options["max_completion_tokens"] = options.pop("max_tokens")
    return options


def _completion(response: Any) -> Completion:
    choice = response.choices[0]
    if not isinstance(text := choice.message.content or "", str):
        raise TypeError
    tokens = (choice.logprobs and choice.logprobs.content) or []
    return Completion(
        text,
        choice.finish_reason == "length",
        _thought(choice.message),
        response.usage and response.usage.total_tokens,
        tuple((one.token, [(its.token, its.logprob) for its in one.top_logprobs or []]) for one in tokens),
    )


def _read(chunks: Any, progress: output.Progress) -> Completion:
    """To the end, even if the listener has had enough: a late tag can show that it all was reasoning."""
    if "json" in chunks.response.headers.get("content-type", ""):  # The server has ignored `stream`.
        chunks.response.read()
        return _completion(ChatCompletion.construct(**chunks.response.json()))
    text = thought = ""
    for chunk in chunks:
        for choice in chunk.choices:
            text, thought = text + (choice.delta.content or ""), thought + _thought(choice.delta)
            if choice.finish_reason:
                return Completion(text, choice.finish_reason == "length", thought)
            progress.wants_more(text)
    raise EOFError


def _thought(message: Any) -> str:
    return str(getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None) or "")
