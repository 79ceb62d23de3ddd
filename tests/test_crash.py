"""kill -9, on the real process and the wall clock."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from core.store.tables import Feedback, Message
from tests.doubles.bot_api import TOKEN, labels
from tests.drivers import ALL_GOOD, TACT, rows, until

OWNER = 11


@contextmanager
def killed_afterwards():
    with Path("log").open("a") as log:
        process = subprocess.Popen([TACT, "run"], stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


@pytest.mark.slow
def test_nothing_acknowledged_is_lost_and_no_nudge_is_doubled(api, server, home, monkeypatch):
    monkeypatch.setenv("TACT_TICK_SECONDS", "0.2")

    def nudges():
        return [message for message in api.sent[OWNER] if "Rate…" in labels(message)]

    with killed_afterwards():  # While Telegram holds its response to a nudge that a real tick made.
        api.say(OWNER, "/quiet off")
        api.stall = lambda message: "Rate…" in labels(message)
        (nudge,) = until(nudges)

    with killed_afterwards():  # While the model is at work on a message that Telegram has been told we have.
        server.script = ["hang"]
        api.say(OWNER, "are you there")
        query = api.tap(OWNER, nudge, "All good")
        until(lambda: query in api.answers and not api.updates and not server.script)

    with killed_afterwards() as process:
        server.script = ["I am here."]
        until(lambda: api.sent[OWNER][-1]["text"] == "I am here.")
        process.terminate()
        assert process.wait(60) == 0

    assert len(nudges()) == 1
    assert rows(home, Feedback)[0].marks == ALL_GOOD
    assert [message.text for message in rows(home, Message) if message.kind == "heard"] == ["are you there"]
    log = Path("log").read_text()
    assert TOKEN not in log
    assert "Traceback" not in log
