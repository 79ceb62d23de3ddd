"""A model server's bill and its faults, as the owner meets them."""

import subprocess
import sys
from contextlib import closing

import pytest

from bot.service.settings import Settings
from tests.doubles.gates import Eager
from tests.drivers import Person


def warnings(messages):
    return [one["text"] for one in messages if one["text"].startswith("⚠️")]


@pytest.mark.parametrize(
    ("status", "words", "remedy"),
    [
        (401, "Incorrect API key provided: sk-not-a-real-key", "OPENAI_API_KEY"),
        (429, "insufficient_quota", "no credit"),
        (400, "Your credit balance is too low to access the API", "no credit"),
        (402, "", "no credit"),
        (404, "model 'x' not found", "TACT_MODEL"),
        (400, "x is not a valid model ID", "TACT_MODEL"),
        (400, "the request exceeds the available context size", "TACT_PROMPT_TOKENS"),
    ],
)
def test_a_lasting_fault_reaches_the_owner_once(server, status, words, remedy):
    server.script = [(status, {"error": {"message": words}})] * 100
    with closing(Person(Settings(), None, gate=Eager())) as person:
        (told,) = warnings(person.wait(hours=3))
    assert remedy in told
    assert "sk-" not in told


def test_a_fault_that_a_reply_named_is_told_again_only_after_it_was_mended(server):
    refusals = [(401, {})] * 100
    with closing(Person(Settings(), None, gate=Eager())) as person:
        server.script = refusals.copy()
        assert "OPENAI_API_KEY" in person.say("why is the sky blue?")
        assert warnings(person.wait(hours=1)) == []
        server.script = []
        person.nudge()
        server.script = refusals.copy()
        assert len(warnings(person.wait(hours=5))) == 1


def test_stats_count_the_month_and_the_cap_holds_until_midnight(server):
    with closing(Person(Settings(daily_tokens=1), None)) as person:
        person.say("/pause")
        person.say("why is the sky blue?")
        assert "TACT_DAILY_TOKENS" in person.say("why is grass green?")
        assert len(server.requests) == 1
        assert "I'll remind you" in person.say("remind me at 5pm to stretch")
        person.come_back(days=1)
        person.send(say="why is snow white?")
        assert f"this month: calls {len(server.requests)}, tokens " in person.say("/stats")
        assert len(server.requests) > 1
        person.come_back(days=31)
        assert "this month" not in person.say("/stats")


def test_with_a_server_nothing_imports_torch(server):
    lines = ("add milk to my shopping list", "why is the sky blue?", "/nudge", "/stats")
    stdin = "".join(f'{{"at": "2026-03-02T09:00:00Z", "say": "{line}"}}\n' for line in lines)
    program = "from bot.cli import serve; import sys; serve.pipe(); print('torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], input=stdin, capture_output=True, text=True)
    assert "Added to shopping: milk" in done.stdout
    assert done.stdout.endswith("False\n")
