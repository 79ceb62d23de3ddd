"""The `tact` command, as a process."""

import json
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from bot.service import settings
from tests.doubles.bot_api import TOKEN
from tests.drivers import MONDAY, tact

ROOT = Path(__file__).parent.parent


def test_help_imports_nothing_heavy():
    code = "import sys, bot.cli; print({'torch', 'sqlalchemy', 'openai', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert "doctor" in tact("--help").stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TACT_TICK_SECONDS", "soon"),
        ("TACT_TICK_SECONDS", "nan"),
        ("TACT_TIMEZONE", "Mars/Olympus"),
        ("TACT_TRAIN", "maybe"),
        ("TACT_HOME", __file__),
        ("TELEGRAM_ALLOWED_USERS", "@me"),
        ("TELEGRAM_BOT_TOKEN", "half a secret"),
        ("OPENAI_BASE_URL", "localhost:8000"),
        ("OPENAI_BASE_URL", "http://127.0.0.1:8000/v1"),
    ],
)
def test_a_bad_setting_gets_one_line_that_names_it(name, value):
    result = tact("pipe", **{name: value})
    (line,) = result.stderr.splitlines()
    assert name in line
    assert "half a secret" not in line
    assert (result.returncode, result.stdout) == (1, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_env_files_as_editors_save_them(encoding):
    Path(".env").write_bytes(
        'TACT_SEED = 4\r\n\r\n# note\r\nexport TACT_MODEL="a b" # why\r\n'.encode(encoding)
    )
    assert settings.read_env_file() == {"TACT_SEED": "4", "TACT_MODEL": "a b"}


def test_a_bad_line_in_the_env_file_is_named():
    Path(".env").write_text("TACT_SEED=1\n\nTACT_TRAIN false\n")
    assert tact("pipe").stderr.startswith("Line 3 of .env")


def test_the_example_and_the_docs_list_every_setting():
    for file in (".env.example", "docs/settings.md"):
        text = (ROOT / file).read_text()
        assert [
            name for name in map(settings.variable, settings.Settings.model_fields) if name not in text
        ] == []


@pytest.mark.slow
def test_doctor_passes_and_fails_with_remedies(api, server):
    healthy = tact("doctor")
    assert healthy.returncode == 0
    assert "@tact_test_bot" in healthy.stdout
    server.script = [(401, {})]
    ill = tact("doctor", TELEGRAM_BOT_TOKEN="1:wrong-token", TACT_TICKS="5")
    failures = [line for line in ill.stdout.splitlines() if line.startswith("FAIL")]
    for line, remedy in zip(failures, ["TACT_TICKS", "@BotFather", "OPENAI_API_KEY"], strict=True):
        assert remedy in line
    assert ill.returncode == 1
    assert "wrong-token" not in ill.stdout + ill.stderr


def test_the_terminal_gives_a_nudge_and_takes_its_rating(server):
    server.script = ["Open a \x1b[2Jwindow for two minutes."] * 2
    result = tact("run", stdin="/b\n/a\n/5\n/9\n/1\n")
    assert "💡 Open a [2Jwindow" in result.stdout
    assert "Noted: preference 👍, frequency 👍, timing 👎, communication 👍" in result.stdout
    assert result.returncode == 0


@pytest.mark.slow
def test_a_terminal_without_unicode_still_works(server):
    assert "? Another" in tact("run", stdin="/nudge\n", PYTHONIOENCODING="ascii").stdout


def test_the_pipe_prints_only_its_answers_and_the_home_is_private(server, home):
    home.mkdir(mode=0o755)
    result = tact("pipe", stdin=json.dumps({"at": MONDAY.isoformat(), "say": "/nudge"}) + "\nnonsense\n")
    nudge, error = map(json.loads, result.stdout.splitlines())
    assert nudge["messages"][0]["kind"] == "nudge"
    assert error["error"].startswith("line 2")
    assert stat.S_IMODE(home.stat().st_mode) == 0o700


def test_a_second_instance_is_refused_in_one_line(person):
    result = tact("run")
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert "already running" in result.stderr


def test_secrets_are_struck_from_any_log_line_and_telemetry_is_off(monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY")
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", TOKEN)
    code = f"""
import logging, bot.cli.context
bot.cli.context.begin()
logging.getLogger("httpx").error("POST /bot%s", "{TOKEN}", exc_info=ValueError("{TOKEN}"))
from huggingface_hub import constants
print(constants.HF_HUB_DISABLE_TELEMETRY)
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.count("<secret>") == 2
    assert result.stdout == "True\n"
