"""The part of `tact setup` that asks what to think with."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import httpx

from bot.cli import asking
from bot.cli.asking import Answers
from bot.service.settings import check
from core.deadline import Deadline
from core.errors import TactError
from core.models.local.ladder import Machine

HOSTED = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Groq": "https://api.groq.com/openai/v1",
    "Mistral": "https://api.mistral.ai/v1",
}
SETTINGS = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "TACT_MODEL", "TACT_VLLM", "TACT_TRAIN_MODEL")
EXAMPLE_URL = "http://127.0.0.1:8080/v1"
MOST_LISTED = 40
TIMEOUT = 10  # Seconds

_NOT_FOR_CHAT = re.compile(
    "embed|rerank|whisper|tts|transcribe|audio|orpheus|dall-e|image|moderation|guard|realtime|-ocr"
    # These of OpenAI's take only its other interfaces.
    r"|^(babbage|davinci|sora|codex|computer-use)|turbo-instruct|^(gpt-[\d.]+|o\d)(-mini)?-(pro|codex|deep-research)"
)
_DATE = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8}|\d{4})$")


class KeyRefusedError(TactError):
    pass


def choose(answers: Answers) -> None:
    if not (os.environ.get("OPENAI_BASE_URL") or os.environ.get("TACT_MODEL")):
        _choose_server(answers)
    if url := os.environ.get("OPENAI_BASE_URL"):
        _set_up_server(answers, url)


def choose_again(answers: Answers) -> None:
    """What belonged to the last choice is emptied, but the same server can keep its key."""
    last = {name: value for name in SETTINGS if (value := os.environ.pop(name, ""))}
    answers.update(dict.fromkeys(last, ""))
    _choose_server(answers)
    if url := os.environ.get("OPENAI_BASE_URL"):
        has_key = url == last.get("OPENAI_BASE_URL") and "OPENAI_API_KEY" in last
        if has_key and not asking.agrees("Has its API key changed?"):
            answers.keep("OPENAI_API_KEY", last["OPENAI_API_KEY"])
        _set_up_server(answers, url)
    if emptied := [name for name in last if not answers[name]]:
        print(f"No longer set: {', '.join(emptied)}.")


def _set_up_server(answers: Answers, url: str) -> None:
    if url in HOSTED.values():
        answers.ask("OPENAI_API_KEY", "Its API key", partial(_accepted_key, url))
    if not os.environ.get("TACT_MODEL"):
        _choose_model(answers, url)
    if url not in (*HOSTED.values(), _ollama_url()):
        answers.ask("OPENAI_API_KEY", "Its API key (Enter: none)")


def offered(url: str, key: str | None = None) -> dict[str, dict[str, Any]]:
    """The server's models by name. It is an error if it gives no list."""
    try:
        return {str(one["id"]): one for one in _get(url, "models", key).json()["data"] or []}
    except (ValueError, LookupError, TypeError):
        raise TactError("The server gives no list of models. Most addresses end in /v1.") from None


def _get(url: str, path: str, key: str | None) -> httpx.Response:
    headers = {"Authorization": f"Bearer {key or 'none'}"}
    if url == HOSTED["Anthropic"]:  # Its list is not part of its compatible interface.
        headers = {"x-api-key": key or "", "anthropic-version": "2023-06-01"}

    async def request() -> httpx.Response:
        async with httpx.AsyncClient(headers=headers) as client:
            return await client.get(f"{url.rstrip('/')}/{path}")

    try:
        answer = Deadline(TIMEOUT).wait(request())
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, UnicodeError):
        raise TactError("The server does not answer. Check that it runs, and the network.") from None
    if answer.status_code == 401:
        raise KeyRefusedError("The server refused the key." if key else "The server wants a key.")
    return answer


def _choose_server(answers: Answers) -> None:
    servers = {f"This machine: {Machine.detect().model}, private and free, and slow without a GPU": ""}
    with suppress(TactError):
        ollama = f"The Ollama at {httpx.URL(_ollama_url()).netloc.decode()}"
        if _for_chat(offered(_ollama_url())):
            servers[ollama] = _ollama_url()
        else:
            print(f"{ollama} has no chat model. To use it, `ollama pull` one and run this again.")
    servers |= {f"{name}, which gets your prompts": url for name, url in HOSTED.items()}

    def read(answer: str) -> str:
        if (place := asking.place(answer, len(servers))) is not None:
            return list(servers.values())[place]
        if "://" not in answer:
            raise TactError(f"Give a number from 1 to {len(servers)}, or a URL such as {EXAMPLE_URL}.")
        return answer

    print("What shall Tact think with?")
    _show_numbered(servers)
    answers.ask(
        "OPENAI_BASE_URL", "A number, or the URL of another OpenAI-compatible server (Enter: 1)", read
    )


def _accepted_key(url: str, key: str) -> str:
    check("OPENAI_API_KEY", key)
    try:
        _get(url, "key" if url == HOSTED["OpenRouter"] else "models", key)  # OpenRouter's list is public.
    except KeyRefusedError:
        raise TactError("The service refused that key. Copy all of it, and paste it again.") from None
    except TactError:
        pass  # The next step says why there is no list.
    return key


def _choose_model(answers: Answers, url: str) -> None:
    try:
        names = _for_chat(offered(url, os.environ.get("OPENAI_API_KEY")))
    except TactError as error:
        print(error)
        names = []
    listed = names[:MOST_LISTED]

    def read(answer: str) -> str:
        if (place := asking.place(answer, len(listed))) is not None:
            return listed[place]
        if answer.isdigit() and answer not in names:
            raise TactError(f"No model has the number {answer}.")
        return answer  # A server may know more names than it lists.

    _show_numbered(listed)
    if len(names) > len(listed):
        print(f"  … and {len(names) - len(listed)} older ones, which go by name.")
    for _ in range(3):
        answers.ask("TACT_MODEL", "A number, or a model's name" if names else "A model's name there", read)
    if not os.environ.get("TACT_MODEL"):
        raise TactError("A server needs the name of one of its models. Look one up, and run this again.")


def _for_chat(models: dict[str, dict[str, Any]]) -> list[str]:
    """Return the names of the chat models, newest first, without their dated copies."""

    def made(name: str) -> float:
        created = models[name].get("created")
        return created if isinstance(created, int | float) else 0

    copies = {name for name in models if _DATE.search(name) and _DATE.sub("", name) in models}
    names = [name for name, model in models.items() if name not in copies and _is_for_chat(name, model)]
    return sorted(names, key=made, reverse=True)


def _is_for_chat(name: str, model: dict[str, Any]) -> bool:
    match model:
        case {"capabilities": {"completion_chat": False}}:  # Mistral says so.
            return False
        case {"architecture": {"output_modalities": list(outputs)}} if outputs != ["text"]:  # OpenRouter
            return False
    return not _NOT_FOR_CHAT.search(name)


def _show_numbered(labels: Iterable[str]) -> None:
    for number, label in enumerate(labels, start=1):
        print(f"  {number}. {label}")


def _ollama_url() -> str:
    """OLLAMA_HOST is Ollama's own setting. It may lack the scheme and the port."""
    host = os.environ.get("OLLAMA_HOST", "127.0.0.1").replace("0.0.0.0", "127.0.0.1").rstrip("/")
    if "://" not in host:
        host = f"http://{host}" if ":" in host else f"http://{host}:11434"
    return f"{host}/v1"
