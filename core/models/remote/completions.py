"""One chat completion from a server, in whatever form that server takes."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import openai
from openai.types.chat import ChatCompletion

from core.deadline import Deadline
from core.models import Chat, Listener, Meter, output, with_system_in_user
from core.models.remote.refusals import EFFORTS, Dialect, explain, is_spent_limit

log = logging.getLogger(__name__)

RETRIES = 2  # The client backs off between them, and honours Retry-After.
NO_STREAMING = (400, 422, 501)  # The statuses with which servers refuse it.
FAILURES = (openai.OpenAIError, TimeoutError, AttributeError, LookupError, TypeError, ValueError)


class Completion(NamedTuple):
    text: str
    cut_off: bool
    thought: str = ""  # Reasoning that the server gives apart from the text.
    tokens: int | None = None  # Of the prompt and the answer, if the server says.
    written: int | None = None  # Those of the answer, with any reasoning that the server hides.
    logprobs: tuple[tuple[str, list[tuple[str, float]]], ...] = ()  # Each token, and the likeliest there.


class Completions:
    def __init__(self, base_url: str, api_key: str | None, meter: Meter | None) -> None:
        self.client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=api_key or "none",
            timeout=None,  # Each call has a deadline.
            max_retries=RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(event_hooks={"response": [_take_status_from_body]}),
        )
        self._meter = meter
        # These two are learned from the server's refusals.
        self._dialect = Dialect()
        self._streams = True

    def create(
        self, chat: Chat, request: dict[str, Any], listener: Listener | None, deadline: Deadline
    ) -> Completion:
        """Ask the server, and count the tokens. Any failure is a `ModelError`."""
        if self._meter:
            self._meter.before_call()
        try:
            completion = self._negotiate(chat, request, listener, deadline)
        except FAILURES as error:
            explained = explain(error)
            if self._meter:
                self._meter.after_failure(explained)
            raise explained from None
        if self._meter:
            texts = [*(one["content"] for one in chat), completion.thought + completion.text]
            self._meter.after_call(completion.tokens or output.estimate_tokens(*texts))
        return completion

    def _negotiate(
        self, chat: Chat, request: dict[str, Any], listener: Listener | None, deadline: Deadline
    ) -> Completion:
        """Give up options until the server takes the request. They are remembered only once it has."""
        dialect = self._dialect
        while True:
            options = _in_dialect(dialect, chat, request)
            try:
                if listener and self._streams:
                    completion = self._streamed(options, listener, deadline)
                else:
                    completion = self._whole(options, deadline)
            except openai.APIStatusError as error:
                if not is_spent_limit(error):
                    sent = {*options, *options["extra_body"], options["messages"][0]["role"]}
                    if (plainer := dialect.after(error, sent)) is None:
                        raise
                    dialect = plainer
                    continue
                completion = Completion("", cut_off=True)
            self._dialect = Dialect._make(map(min, dialect, self._dialect))
            return completion

    def _whole(self, options: dict[str, Any], deadline: Deadline) -> Completion:
        return _completion(deadline.wait(self.client.chat.completions.create(**options)))

    def _streamed(self, options: dict[str, Any], listener: Listener, deadline: Deadline) -> Completion:
        """If the stream is refused or breaks off, the answer is asked for whole."""
        try:
            stream = deadline.wait(self.client.chat.completions.create(**options, stream=True))
        except openai.APIStatusError as error:
            if error.status_code not in NO_STREAMING or is_spent_limit(error):
                raise
            whole = self._whole(options, deadline)
            self._streams = False
            return whole
        try:
            return _read(stream, output.Progress(listener), deadline)
        except Exception as error:  # The client lets its HTTP library's errors through here.
            log.warning("The model server's stream broke off (%s).", type(error).__name__)
        finally:
            deadline.clean_up(stream.close())
        return self._whole(options, deadline)


async def _take_status_from_body(response: Any) -> None:
    """Turn a 200 with an error in it, as OpenRouter sends, into an error that is retried and explained."""
    if response.status_code != 200 or not _is_json(response):
        return
    await response.aread()
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        body = response.json()
        if error := body.get("error") or body["choices"][0]["error"]:
            code = error.get("code") if isinstance(error, dict) else None
            response.status_code = code if code in range(400, 600) else 502


def _is_json(response: Any) -> bool:
    return "json" in response.headers.get("content-type", "")


def _in_dialect(dialect: Dialect, chat: Chat, request: dict[str, Any]) -> dict[str, Any]:
    options = request | {"messages": chat if dialect.system else with_system_in_user(chat)}
    template = options.pop("chat_template_kwargs", None)  # OpenAI's client has no such argument.
    options["extra_body"] = (
        {"chat_template_kwargs": template} if template and dialect.chat_template_kwargs else {}
    )
    if options.pop("reasoning_effort", None) and dialect.reasoning_effort:
        options["reasoning_effort"] = EFFORTS[-dialect.reasoning_effort]
    if not dialect.logprobs:
        options = {name: value for name, value in options.items() if "logprobs" not in name}
    if not dialect.temperature:
        del options["temperature"]
    if not dialect.max_tokens:
        options["max_completion_tokens"] = options.pop("max_tokens")
    return options


def _completion(response: Any) -> Completion:
    choice, usage = response.choices[0], response.usage
    text, thought = _text_and_thought(choice.message)
    tokens = (choice.logprobs and choice.logprobs.content) or []
    total, prompt = (usage.total_tokens, usage.prompt_tokens) if usage else (None, None)
    return Completion(
        text,
        choice.finish_reason == "length",
        thought,
        total,
        total - prompt if total and prompt else None,  # Gemini's `completion_tokens` leaves reasoning out.
        tuple((one.token, [(its.token, its.logprob) for its in one.top_logprobs or []]) for one in tokens),
    )


def _read(stream: Any, progress: output.Progress, deadline: Deadline) -> Completion:
    """Read to the end, even if the listener has had enough: a late tag can show that it all was reasoning."""
    if _is_json(stream.response):  # The server has ignored `stream`.
        return _completion(ChatCompletion.construct(**stream.response.json()))
    text = thought = ""
    for choice in _choices(stream, deadline):
        more_text, more_thought = _text_and_thought(choice.delta)
        text, thought = text + more_text, thought + more_thought
        if choice.finish_reason == "error":
            break
        if choice.finish_reason:
            return Completion(text, choice.finish_reason == "length", thought)
        progress.wants_more(text)
    raise EOFError


def _choices(stream: Any, deadline: Deadline) -> Iterator[Any]:
    async def next_chunk() -> Any:
        return await anext(stream, None)

    while (chunk := deadline.wait(next_chunk())) is not None:
        yield from chunk.choices


def _text_and_thought(message: Any) -> tuple[str, str]:
    thought = str(getattr(message, "reasoning", None) or getattr(message, "reasoning_content", None) or "")
    return _joined(message.content, "text"), thought + _joined(message.content, "thinking")


def _joined(content: Any, kind: str) -> str:
    """Return the chunks of one kind. Mistral gives a list of "text" and "thinking" where others give text."""
    if isinstance(content, list):
        return "".join(_joined(chunk[kind], "text") for chunk in content if chunk["type"] == kind)
    if not isinstance(content, str | None):
        raise TypeError
    return (content or "") if kind == "text" else ""
