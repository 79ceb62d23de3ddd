"""`tact setup`, with a script for its answers."""

import io
import os
import re
import stat
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from bot.cli import choosing_model, choosing_sources
from bot.cli.asking import Answers
from bot.service import settings
from core.models import tool_text
from tests.doubles.bot_api import TOKEN
from tests.doubles.feeds import FeedSite
from tests.doubles.models import ModelServer
from tests.doubles.sources import calendar
from tests.doubles.weather import WeatherServer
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


def test_it_finds_an_ollama_tries_its_model_and_then_each_source(ollama):
    ollama.models = [{"id": "gemma3"}, {"id": "nomic-embed-text"}, {"id": "qwen3"}]
    remind = tool_text.written("remind", '{"what": "call the bank", "when": "in two hours"}')
    ollama.script = ["Hello.", remind]
    today = datetime.now(UTC).date()
    with closing(FeedSite()) as site, closing(WeatherServer(today, today)) as weather:
        answers = ["", "2", "2", "", "y", "", "99,999", "Paris", site.url]
        shown = tact("setup", stdin="\n".join(answers), TACT_WEATHER_URL=weather.url).stdout
    assert settings.read_env_file() == {
        "OPENAI_BASE_URL": f"{ollama.url}/v1",
        "TACT_MODEL": "qwen3",
        "TACT_WEATHER": "Paris",
        "TACT_FEEDS": site.url,
    }
    assert re.search(r"I.ll remind you .*: call the bank", shown)
    assert "set no reminder" not in shown
    assert shown.count("Tact, after") == 2
    assert "million tokens a month" in shown
    assert "a forecast for Paris" in shown
    assert "Feeds: 1" in shown
    assert not Path("home/tact.db").exists()


def test_a_number_that_is_not_on_a_list_is_asked_again_and_a_city_gives_the_zone(ollama, monkeypatch):
    monkeypatch.delenv("TACT_TIMEZONE")
    ollama.models = [{"id": "gemma3"}]
    shown = tact("setup", stdin="\nAtlantis\nnew york\n12\nollama\n2.\n5\n1\n").stdout
    assert shown.count("Give a number from 1 to 7") == 2
    assert "No model has the number 5" in shown
    assert settings.read_env_file() == {
        "TACT_TIMEZONE": "America/New_York",
        "OPENAI_BASE_URL": f"{ollama.url}/v1",
        "TACT_MODEL": "gemma3",
    }


def test_a_model_that_fails_its_trial_is_named_once_and_can_be_replaced(ollama):
    ollama.models = [{"id": "gemma3"}]
    ollama.script = [(404, {"error": {"message": "model 'gema' not found"}})]
    failed = tact("setup", stdin="\n2\ngema\n\ny\n")
    assert (failed.stdout + failed.stderr).count("no such model") == 1
    assert "tact setup --model" in failed.stdout
    assert tact("setup", "--model", stdin="2\n").returncode == 1
    assert settings.read_env_file()["TACT_MODEL"] == "gema"
    tact("setup", "--model", stdin="2\n1\n")
    assert settings.read_env_file()["TACT_MODEL"] == "gemma3"
    tact("setup", "--model", stdin="1\n")
    assert not any(settings.read_env_file().values())
    assert "Unset it first" in tact("setup", "--model", TACT_MODEL="other").stderr


@pytest.mark.parametrize(("answers", "key"), [("\n1\n", "sk-old"), ("y\n1\nsk-new\n", "sk-new")])
def test_another_model_on_the_same_server_keeps_the_key_unless_it_has_changed(answers, key):
    with closing(ModelServer()) as server:
        url = f"{server.url}/v1"
        Path(".env").write_text(
            f"OPENAI_BASE_URL={url}\nOPENAI_API_KEY=sk-old\nTACT_MODEL=old\nTACT_VLLM=true"
        )
        shown = tact("setup", "--model", stdin=f"{url}\n{answers}").stdout
    saved = settings.read_env_file()
    assert (saved["TACT_MODEL"], saved["OPENAI_API_KEY"]) == ("served-model", key)
    assert "No longer set: TACT_VLLM." in shown


def test_a_hosted_service_that_refuses_the_key_asks_for_it_again(monkeypatch, capsys):
    class Hosted(ModelServer):
        def respond(self, path, headers, body):
            is_right = headers["Authorization"] == "Bearer sk-whole"
            return super().respond(path, headers, body) if is_right else (401, {})

    with closing(Hosted()) as service:
        monkeypatch.setattr(choosing_model, "HOSTED", choosing_model.HOSTED | {"OpenAI": f"{service.url}/v1"})
        monkeypatch.setattr(os, "environ", dict(os.environ))
        monkeypatch.setattr(sys, "stdin", io.StringIO("2\nsk-wh\nsk-whole\n1\n"))
        choosing_model.choose(answers := Answers())
    assert "refused that key" in capsys.readouterr().out
    assert (answers["OPENAI_API_KEY"], answers["TACT_MODEL"]) == ("sk-whole", "served-model")


@pytest.mark.parametrize(("keep", "kept"), [("y", "gone.ics"), ("\nmine.ics", "mine.ics")])
def test_a_person_decides_whether_to_keep_a_source_that_fails(monkeypatch, capsys, keep, kept):
    Path("mine.ics").write_bytes(calendar())
    typed = io.StringIO(f"gone.ics\n{keep}\n\n\n\n")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    given = settings.Settings()
    monkeypatch.setattr(os, "environ", dict(os.environ))
    choosing_sources.choose(answers := Answers(), given)
    assert "cannot be read" in capsys.readouterr().out
    assert answers == {"TACT_CALENDAR": kept}


@pytest.mark.parametrize(
    ("typed", "feeds"),
    [
        ("example.org", ["https://example.org"]),
        ("www.example.org/blog,example.net ,", ["https://www.example.org/blog", "https://example.net"]),
        ("mine.opml, http://example.org/rss?tags=a,b", ["mine.opml", "http://example.org/rss?tags=a,b"]),
    ],
)
def test_a_site_needs_no_scheme(typed, feeds):
    Path("mine.opml").touch()
    assert settings.Settings(feeds=choosing_sources.with_schemes(typed)).sources["feed"] == feeds


def test_a_server_of_ones_own_takes_its_model_and_then_its_key_and_shows_its_price(ollama):
    with closing(ModelServer()) as server:
        server.models = [{"id": "big", "pricing": {"prompt": "0.000002"}}]
        shown = tact("setup", stdin=f"\n{server.url}/v1\nbig\nsk-not-a-real-key\n\ny\n").stdout
    assert settings.read_env_file()["OPENAI_API_KEY"] == "sk-not-a-real-key"
    assert "at this model's price" in shown
    assert "has no chat model" in shown
