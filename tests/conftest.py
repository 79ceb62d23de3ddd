import os
import uuid
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import make_url

from bot.service.settings import Settings
from core.models import hub
from core.models.embeddings import LocalEmbedder
from core.models.encoder import EMBEDDING_MODEL
from tests.doubles.bot_api import TOKEN, BotApi
from tests.doubles.gates import Eager
from tests.doubles.http import Eavesdropper
from tests.doubles.models import ModelServer, ScriptedAgent, ScriptedModel
from tests.doubles.pages import Pages
from tests.drivers import Person, tiny_model

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "PTB_TIMEDELTA": "1", "USE_HUB_KERNELS": "NO"}
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system, it keeps Ray on the loopback address.


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Once, before the workers would race for them."""
    hub.fetch(EMBEDDING_MODEL)
    tiny_model()


@pytest.fixture(scope="session")
def no_weather():
    """It stands where Open-Meteo would, so that no test reaches the real service."""
    with closing(Eavesdropper()) as server:
        yield server


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, no_weather):
    """No test sees the developer's own settings or data."""
    for name in list(os.environ):
        if name.startswith(("TACT_", "TELEGRAM_", "DISCORD_", "OPENAI_", "DATABASE_URL", "QDRANT_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setenv("TACT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TACT_TIMEZONE", "Europe/Berlin")
    monkeypatch.setenv("TACT_TRAIN", "false")
    monkeypatch.setenv("TACT_WEBHOOK_PORT", "0")
    monkeypatch.setenv("TACT_WEATHER_URL", no_weather.url)
    return tmp_path / "home"


@pytest.fixture
def postgresql(home, monkeypatch):
    """An empty database on the server at TEST_POSTGRES_URL."""
    if not (url := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("TEST_POSTGRES_URL names no server. `.ci/run` starts one.")
    name = f"tact_test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        monkeypatch.setenv("DATABASE_URL", make_url(url).set(database=name).render_as_string(False))
        yield
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, home):
    """Name it before any fixture that opens the store."""
    if request.param == "postgresql":
        request.getfixturevalue("postgresql")
    return request.param


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def person(model):
    with closing(Person(Settings(), model)) as person:
        yield person


@pytest.fixture
def agent():
    return ScriptedAgent()


@pytest.fixture
def assisted(agent):
    """A person whose assistant has a capable model."""
    with closing(Person(Settings(), agent)) as person:
        yield person


@pytest.fixture
def eager(model):
    """A person whom only the rules protect."""
    with closing(Person(Settings(), model, gate=Eager())) as person:
        yield person


@pytest.fixture(scope="session")
def embedder():
    return LocalEmbedder()


@pytest.fixture(scope="session")
def shallow_model(tmp_path_factory):
    """The tiny model's first two layers. It writes nonsense, and trains in a tenth of the time."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    source, folder = hub.fetch(tiny_model()), tmp_path_factory.mktemp("shallow")
    AutoModelForCausalLM.from_pretrained(source, num_hidden_layers=2).save_pretrained(folder)
    AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def api(monkeypatch):
    with closing(BotApi()) as api:
        monkeypatch.setenv("TELEGRAM_API_URL", api.url)
        monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
        monkeypatch.setenv("TELEGRAM_ALLOWED_USERS", "11, 22")
        yield api
        assert api.violations == []


@pytest.fixture
def server(monkeypatch):
    with closing(ModelServer()) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
        monkeypatch.setenv("TACT_MODEL", "served-model")
        yield server


@pytest.fixture
def pages(monkeypatch):
    """Name it before any fixture that reads the settings."""
    with closing(Pages()) as server:
        monkeypatch.setenv("TACT_PRIVATE_HOSTS", f"127.0.0.1:{server.port}")
        yield server
