"""`tact setup`, with a script for its answers."""

import stat
from contextlib import closing
from pathlib import Path

import pytest

from bot.service import settings
from tests.doubles.bot_api import TOKEN
from tests.doubles.models import ModelServer
from tests.drivers import tact


@pytest.fixture(autouse=True)
def ollama(monkeypatch):
    """Until it is given models, it is not offered."""
    with closing(ModelServer()) as server:
        server.models = []
        monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
        yield server


def test_setup_asks_for_what_is_missing_and_keeps_the_rest(api, monkeypatch):
    monkeypatch.delenv("TELEGRAM_BOT_TOKEN")
    monkeypatch.delenv("TELEGRAM_ALLOWED_USERS")
    monkeypatch.delenv("TACT_TIMEZONE")
    Path(".env").write_text("# mine\nTACT_SEED=4\nTELEGRAM_BOT_TOKEN=")
    result = tact("setup", stdin=f"nonsense\n{TOKEN}\n11,22\nAsia/Tokyo\n\n")
    assert "@BotFather." in result.stdout
    assert settings.read_env_file() == {
        "TACT_SEED": "4",
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "TELEGRAM_ALLOWED_USERS": "11,22",
        "TACT_TIMEZONE": "Asia/Tokyo",
    }
    assert Path(".env").read_text().startswith("# mine")
    assert stat.S_IMODE(Path(".env").stat().st_mode) == 0o600
    assert "BotFather" not in tact("setup", stdin="\n").stdout


def test_setup_finds_a_webhook_and_removes_it_only_if_told_to(api):
    api.webhook = "https://old.example.org/secret-path"
    kept = tact("setup", stdin="n\n")
    assert "webhook at old.example.org" in kept.stdout
    assert "secret-path" not in kept.stdout + kept.stderr
    assert api.webhook
    assert "is removed" in tact("setup", stdin="y\n").stdout
    assert api.webhook == ""
    api.down()
    assert "Could not check" in tact("setup").stdout
    api.up()


def test_it_finds_an_ollama_tries_its_model_and_offers_the_sources(ollama):
    ollama.models = [{"id": "gemma3"}, {"id": "nomic-embed-text"}, {"id": "qwen3"}]
    answers = ["", "2", "2", "", "y", "", "99,999", "52.5,13.4", "https://example.org/feed"]
    shown = tact("setup", stdin="\n".join(answers)).stdout
    assert settings.read_env_file() == {
        "OPENAI_BASE_URL": f"{ollama.url}/v1",
        "TACT_MODEL": "qwen3",
        "TACT_WEATHER": "52.5,13.4",
        "TACT_FEEDS": "https://example.org/feed",
    }
    assert "at 09:00: call the bank" in shown
    assert shown.count("Tact, after") == 2
    assert "million tokens a month" in shown
    assert not Path("home/tact.db").exists()


def test_a_server_of_ones_own_takes_its_model_and_then_its_key_and_shows_its_price(ollama):
    with closing(ModelServer()) as server:
        server.models = [{"id": "big", "pricing": {"prompt": "0.000002"}}]
        shown = tact("setup", stdin=f"\n{server.url}/v1\nbig\nsk-not-a-real-key\n\ny\n").stdout
    assert settings.read_env_file()["OPENAI_API_KEY"] == "sk-not-a-real-key"
    assert "at this model's price" in shown
    assert "The Ollama" not in shown
