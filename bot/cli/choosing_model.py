"""The part of `tact setup` that asks what to think with."""

import os
from contextlib import suppress
from typing import Any

import httpx

from bot.cli.asking import Answers
from core.errors import TactError
from core.models.ladder import Machine

HOSTED = {
    "OpenAI": "https://api.openai.com/v1",
    "Anthropic": "https://api.anthropic.com/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Groq": "https://api.groq.com/openai/v1",
    "Mistral": "https://api.mistral.ai/v1",
}
MOST_LISTED = 40


def choose(answers: Answers) -> None:
    if not (os.environ.get("OPENAI_BASE_URL") or os.environ.get("TACT_MODEL")):
        _choose_server(answers)
    url = os.environ.get("OPENAI_BASE_URL")
    if not url:
        return
    if url in HOSTED.values():  # It lists its models only to a key.
        answers.ask("OPENAI_API_KEY", "Its API key")
    if not os.environ.get("TACT_MODEL"):
        _choose_model(answers, url)
    if url not in (*HOSTED.values(), _ollama_url()):
        answers.ask("OPENAI_API_KEY", "Its API key (Enter: none)")


def offered(url: str) -> dict[str, dict[str, Any]]:
    """The server's models by name, or none if it does not list them."""
    key = os.environ.get("OPENAI_API_KEY", "none")
    headers = {"Authorization": f"Bearer {key}"}
    if url == HOSTED["Anthropic"]:  # Its list is not part of its compatible interface.
        headers = {"x-api-key": key, "anthropic-version": "2023-06-01"}
    with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError):
        answer = httpx.get(f"{url.rstrip('/')}/models", headers=headers, timeout=5)
        return {str(one["id"]): one for one in answer.json()["data"]}
    return {}


def _choose_server(answers: Answers) -> None:
    servers = {f"This machine: {Machine.detect().model}, private and free, and slow without a GPU": ""}
    if offered(_ollama_url()):
        servers[f"The Ollama at {httpx.URL(_ollama_url()).netloc.decode()}"] = _ollama_url()
    servers |= {f"{name}, which gets your prompts": url for name, url in HOSTED.items()}
    print("What shall Tact think with?")
    question = "A number, or the URL of another OpenAI-compatible server (Enter: 1)"
    answers.ask("OPENAI_BASE_URL", question, _menu(servers))


def _choose_model(answers: Answers, url: str) -> None:
    names = sorted(name for name in offered(url) if "embed" not in name)
    numbered = _menu({name: name for name in names[:MOST_LISTED]})
    if names[MOST_LISTED:]:
        print(f"  … and {len(names) - MOST_LISTED} more, which go by name.")
    for _ in range(3):
        answers.ask(
            "TACT_MODEL", "A number, or a model's name" if names else "A model's name there", numbered
        )
    if not os.environ.get("TACT_MODEL"):
        raise TactError("A server needs the name of one of its models. Nothing was saved; run this again.")


def _menu(options: dict[str, str]) -> dict[str, str]:
    """Print the labels, and return each value by its number."""
    for number, label in enumerate(options, start=1):
        print(f"  {number}. {label}")
    return {str(number): value for number, value in enumerate(options.values(), start=1)}


def _ollama_url() -> str:
    """OLLAMA_HOST is Ollama's own setting. It may lack the scheme and the port."""
    host = os.environ.get("OLLAMA_HOST", "127.0.0.1").replace("0.0.0.0", "127.0.0.1").rstrip("/")
    if "://" not in host:
        host = f"http://{host}" if ":" in host else f"http://{host}:11434"
    return f"{host}/v1"
