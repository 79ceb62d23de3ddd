"""DPO on the real 135M model, and what happens to its result."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

from bot import trainer
from bot.home import Home
from bot.settings import Settings
from core.errors import InputError
from core.learning import adapters, check, dpo
from core.models.local import LocalModel
from core.store.tables import Adapter, Decision, NightRun, Pair
from tests.doubles.bot_api import labels
from tests.doubles.http import Eavesdropper
from tests.drivers import Person, promote, rows, running_bot, tact, tiny_model, until

OWNER = 11


@pytest.fixture(autouse=True)
def _tiny(home, monkeypatch):
    monkeypatch.setenv("TACT_MODEL", tiny_model())


@pytest.fixture
def taught(model):
    """A user with one rewrite to learn from."""
    with closing(Person(Settings(), model)) as person:
        person.wait(minutes=5)
        person.say("/rewrite Stand up and stretch.")
        yield person


def margin(model, pair, adapter):
    chosen, rejected = model.log_likelihoods(pair.prompt, [pair.chosen, pair.rejected], adapter=adapter)
    return chosen - rejected


def ask_for_a_nudge(bot):
    """The 135M model writes much that is unfit to send."""
    answers = (bot.wait(seconds=1) or bot.say(OWNER, "/nudge") for _ in range(10))
    return next(answer for answer in answers if labels(answer))


def test_from_the_interview_to_a_nudge_from_the_new_adapter(api, home, monkeypatch):
    monkeypatch.setenv("TACT_TRAIN", "true")
    monkeypatch.setenv("TACT_MIN_NEW_PAIRS", "2")
    with running_bot(api, Settings()) as bot:
        bot.say(OWNER, "/start", 2)
        bot.say(OWNER, "Lisbon")
        bot.press(OWNER, bot.say(OWNER, "desk job, free evenings"), "23:00-07:00")
        bot.say(OWNER, "jazz")
        tone = bot.press(OWNER, bot.say(OWNER, "run a 10k"), "5 a day")
        assert "All set" in bot.press(OWNER, tone, "warm")["text"]
        assert "working" in bot.press(OWNER, bot.say(OWNER, "/status"), "Working")["text"]
        nudge = ask_for_a_nudge(bot)
        bot.tap(OWNER, nudge, "👎 Communication")
        bot.say(OWNER, "/pause")

    with running_bot(api, Settings(), at=bot.clock.now()) as bot:
        assert "communication 👎" in bot.tap(OWNER, nudge, "Rest is good")
        bot.press(OWNER, nudge, "Rewrite")
        bot.say(OWNER, "Stand up and stretch.")
        with ThreadPoolExecutor() as pool:
            night = pool.submit(bot.wait, hours=20)
            until(lambda: rows(bot.runtime, NightRun))
            assert "Noted" in bot.tap(OWNER, nudge, "👍 Timing")
            assert not night.done()
            night.result()
        assert rows(bot.runtime, NightRun)[0].outcome == "Promoted adapter 1, trained on 2 pairs."
        ask_for_a_nudge(bot)
        assert rows(bot.runtime, Decision)[-1].adapter == 1
        assert "Your adapter 1 wrote it" in bot.say(OWNER, "/why")["text"]

        (rewrite,) = [pair for pair in rows(bot.runtime, Pair) if pair.source == "rewrite"]
        serving = bot.runtime.assistant.conversation.model
        assert margin(serving, rewrite, home / "adapters/1/1") > margin(serving, rewrite, None)


def test_the_commands_train_in_nf4_with_no_request_then_list_roll_back_and_export(taught, monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY")
    monkeypatch.delenv("USE_HUB_KERNELS")
    monkeypatch.delenv("CI", raising=False)  # TRL sends no telemetry from CI.
    with closing(Eavesdropper()) as site:
        trained = tact("train", TACT_QUANTIZE="nf4", HF_ENDPOINT=site.url)
    assert site.paths == []
    assert trained.stdout == "Promoted adapter 1, trained on 1 pair.\n", trained.stderr
    assert "Training: 100%" in trained.stderr
    assert "(serving)" in tact("adapters", "list").stdout
    assert tact("adapters", "rollback").stdout == "The plain model now serves.\n"
    assert "(serving)" not in tact("adapters").stdout
    pair = json.loads(tact("pairs").stdout)
    assert pair["chosen"] == [{"role": "assistant", "content": "Stand up and stretch."}]
    assert pair["source"] == "rewrite"


def test_a_second_night_builds_on_the_first_and_the_budget_stops_it(taught, home, monkeypatch):
    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))
    steps, train = [], dpo.train
    monkeypatch.setattr(
        dpo,
        "train",
        lambda *args: train(*args[:-1], lambda done, of: steps.append(done) or args[-1](done, of)),
    )
    for minutes in (60, 1e-6):
        trainer.train(Settings(train_minutes=minutes), 1, taught.now, progress_bar=False)
    assert steps == [1, 2, 1]
    (pair,), model = rows(taught.runtime, Pair), LocalModel(tiny_model())
    plain, first, second = (margin(model, pair, one) for one in (None, *sorted(home.glob("adapters/1/*"))))
    assert plain < first < second
    assert margin(model, pair, None) == plain
    assert not pair.new


def test_a_broken_adapter_is_not_promoted(taught, home, monkeypatch):
    def train_and_wreck(weights, pairs, start, out, *rest):
        seen = train(weights, pairs, start, out, *rest)
        file = out / "adapter_model.safetensors"
        save_file({name: torch.randn_like(weight) for name, weight in load_file(file).items()}, file)
        return seen

    train = dpo.train
    monkeypatch.setattr(dpo, "train", train_and_wreck)
    assert trainer.train(Settings(), 1, taught.now, progress_bar=False).startswith("Not promoted")
    assert rows(taught.runtime, Adapter) == list(home.glob("adapters/1/*")) == []


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"well_formed": 0.5}, "its nudges are malformed"),
        ({"variety": 0.25}, "it repeats one phrase"),
        ({"speaks": 0.01}, "it has fallen silent"),
        ({"general": 0.7}, "it lost general ability"),
        ({"held_out": 0.45}, "it does worse on held-out pairs"),
        ({"speaks": 0.3, "general": 0.85}, None),
    ],
)
def test_each_harm_is_caught(change, finding):
    plain = check.Measures(well_formed=1, variety=0.9, speaks=0.8, general=0.9, held_out=0.6)
    assert check.harm(replace(plain, **change), plain, serving_held_out=0.6) == finding


def test_the_last_good_adapter_for_this_model_serves(taught, model, home):
    shelf = Home(home).adapters
    first, second, third = (promote(taught, shelf) for _ in range(3))
    promote(taught, shelf, "another model")

    def serving():
        taught.nudge()
        return model.adapters[-1]

    assert serving() == third
    (third / "adapter_model.safetensors").write_bytes(b"half a file")
    assert serving() == second
    with taught.turn() as turn:
        shelf.roll_back(turn, 1)
        with pytest.raises(InputError, match="no adapter 9"):
            shelf.roll_back(turn, 9)
    assert serving() == first


def test_old_adapters_are_removed(taught, home):
    shelf = Home(home).adapters
    folders = [promote(taught, shelf) for _ in range(adapters.KEEP + 1)]
    with taught.turn() as turn:
        shelf.prune(turn)
    assert [folder for folder in folders if folder.exists()] == folders[1:]
