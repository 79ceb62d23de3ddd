"""One chat completion from a server, in whatever form that server takes."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from core.deadline import Deadline
from core.models import Listener, Meter, output, tool_text, with_system_in_user
from core.models.calling import TooLongError, Transcript
from core.models.remote import messages, refusals
from core.models.remote.messages import Answer, Completion, Json, size
from core.models.remote.refusals import EFFORTS, Dialect, explain, is_spent_limit

log = logging.getLogger(__name__)

RETRIES = 2  # The client backs off between them, and honours Retry-After.
NO_STREAMING = (400, 422, 501)  # The statuses with which servers refuse it.
FAILURES = (openai.OpenAIError, TimeoutError, AttributeError, LookupError, TypeError, ValueError)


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
        # These are learned from the server's refusals.
        self._dialect = Dialect()
        self._streams = True
        self.takes_tools: bool | None = None

    def create(
        self, chat: Transcript, request: Json, listener: Listener | None, deadline: Deadline
    ) -> Completion:
        """Ask the server, and count the tokens. Any failure is a `ModelError`."""
        if self._meter:
            self._meter.before_call()
        try:
            ask = self._with_tools if "tools" in request else self._negotiate
            completion = ask(chat, request, listener, deadline)
        except FAILURES as error:
            explained = explain(error)
            is_fitted_again = "tools" in request and isinstance(explained, TooLongError)
            if self._meter and not is_fitted_again:
                self._meter.after_failure(explained)
            raise explained from None
        if self._meter:
            written = {"content": completion.thought + completion.text, "tool_calls": completion.calls}
            self._meter.after_call(completion.tokens or size([*chat, written], request.get("tools", ())))
        return completion

    def ask(self, url: str, body: Json | None, deadline: Deadline) -> str:
        """Get something other than a completion, or post a body. Any failure is a `ModelError`."""
        if body is None:
            call = self.client.get(url, cast_to=str, options={"max_retries": 0})
        else:
            call = self.client.post(url, cast_to=str, body=body or None)
        try:
            return deadline.wait(call)
        except FAILURES as error:
            raise explain(error) from None

    def _with_tools(
        self, chat: Transcript, request: Json, listener: Listener | None, deadline: Deadline
    ) -> Completion:
        """Use the server's own tool calls, or else write them into the text.

        A server that has taken tools before gets them again at the next step.
        """
        tools, lasts = request["tools"], False
        if tools and self.takes_tools is not False:
            try:
                native = request | {"tools": messages.declared(tools)}
                completion = self._negotiate(messages.sendable(chat), native, listener, deadline)
            except openai.APIStatusError as error:
                if not refusals.may_be_about_tools(error):
                    raise
                lasts = self.takes_tools is None and not refusals.is_bad_call(error)
            else:
                self.takes_tools = True
                return completion
        plain = {name: value for name, value in request.items() if "tool" not in name}
        completion = self._negotiate(tool_text.as_chat(chat, tools), plain, listener, deadline)
        if lasts:
            log.warning(
                "The model server refuses tools, so they are written into the text. See `tact doctor`."
            )
            self.takes_tools = False
        return completion

    def _negotiate(
        self, chat: Transcript, request: Json, listener: Listener | None, deadline: Deadline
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

    def _whole(self, options: Json, deadline: Deadline) -> Completion:
        return _completion(deadline.wait(self.client.chat.completions.create(**options)))

    def _streamed(self, options: Json, listener: Listener, deadline: Deadline) -> Completion:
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


def _in_dialect(dialect: Dialect, chat: Transcript, request: Json) -> Json:
    chat = chat if dialect.calls_together else messages.one_call_a_turn(chat)
    options = request | {"messages": chat if dialect.system else with_system_in_user(chat)}
    template = options.pop("chat_template_kwargs", None)  # OpenAI's client has no such argument.
    options["extra_body"] = (
        {"chat_template_kwargs": template} if template and dialect.chat_template_kwargs else {}
    )
    thinks_least = options.pop("reasoning_effort", None)
    if "tools" in options and dialect.effort_with_tools < Dialect().effort_with_tools:
        options |= {"reasoning_effort": "none"} if dialect.effort_with_tools else {}
    elif thinks_least and dialect.reasoning_effort:
        options["reasoning_effort"] = EFFORTS[-dialect.reasoning_effort]
    if not dialect.logprobs:
        options = {name: value for name, value in options.items() if "logprobs" not in name}
    if not dialect.temperature:
        del options["temperature"]
    if not dialect.max_tokens:
        options["max_completion_tokens"] = options.pop("max_tokens")
    return options


def _completion(response: Any) -> Completion:
    choice, answer = response.choices[0], Answer()
    answer.add(choice.message.to_dict(warnings=False), whole=True)
    tokens = (choice.logprobs and choice.logprobs.content) or []
    logprobs = tuple(
        (token.token, [(other.token, other.logprob) for other in token.top_logprobs or []])
        for token in tokens
    )
    return _finished(answer, choice.finish_reason, response.usage)._replace(logprobs=logprobs)


def _read(stream: Any, progress: output.Progress, deadline: Deadline) -> Completion:
    """Read to the end, even if the listener has had enough: a late tag can show that it all was reasoning."""
    if _is_json(stream.response):  # The server has ignored `stream`.
        return _completion(ChatCompletion.construct(**stream.response.json()))
    answer, reasons, usage = Answer(), [], None
    for chunk in _chunks(stream, deadline):
        usage = chunk.usage or usage
        for choice in chunk.choices or ():
            answer.add(choice.delta.to_dict(warnings=False) if choice.delta else {})
            if choice.finish_reason:  # More calls can follow it, and so can the usage.
                reasons.append(choice.finish_reason)
            elif not reasons:
                progress.wants_more(answer.text)
    if not reasons or "error" in reasons:
        raise EOFError
    return _finished(answer, "length" if "length" in reasons else reasons[-1], usage)


def _chunks(stream: Any, deadline: Deadline) -> Iterator[Any]:
    async def next_chunk() -> Any:
        return await anext(stream, None)

    while (chunk := deadline.wait(next_chunk())) is not None:
        yield chunk


def _finished(answer: Answer, reason: str | None, usage: Any) -> Completion:
    total, prompt = (usage.total_tokens, usage.prompt_tokens) if usage else (None, None)
    written = (
        total - prompt if total and prompt else None
    )  # Gemini's `completion_tokens` leaves reasoning out.
    return Completion(
        answer.text,
        reason == "length",
        answer.thought,
        total,
        written,
        calls=answer.calls,
        signed=answer.signed,
    )
