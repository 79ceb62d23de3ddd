"""Training on the real 135M model or its first layers, and what happens to its result."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from peft import get_peft_model

from bot.service import trainer
from bot.service.home import Home
from bot.service.settings import Settings
from core.errors import InputError
from core.learning import check, dpo, kto, lora
from core.learning.pairs import TrainingData
from core.models.local import LocalModel
from core.store import adapters
from core.store.tables import Adapter, Decision, NightRun, Pair
from tests.doubles.bot_api import labels
from tests.doubles.http import Eavesdropper
from tests.drivers import Person, promote, rows, running_bot, tact, tiny_model, until

OWNER = 11


@pytest.fixture(autouse=True)
def _shallow(home, monkeypatch, shallow_model):
    monkeypatch.setenv("TACT_MODEL", shallow_model)


@pytest.fixture
def unchecked(monkeypatch):
    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))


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
    monkeypatch.setenv("TACT_MODEL", tiny_model())
    monkeypatch.setenv("TACT_TRAIN", "true")
    monkeypatch.setenv("TACT_MIN_NEW_PAIRS", "2")
    with running_bot(api, Settings()) as bot:
        bot.say(OWNER, "/start all", 2)
        bot.say(OWNER, "Lisbon")
        bot.press(OWNER, bot.say(OWNER, "desk job, free evenings"), "23:00-07:00")
        bot.say(OWNER, "jazz")
        tone = bot.press(OWNER, bot.say(OWNER, "run a 10k"), "5 a day")
        assert "All set" in bot.press(OWNER, tone, "warm")["text"]
        assert "working" in bot.press(OWNER, bot.say(OWNER, "/status"), "Working")["text"]
        bot.say(OWNER, "/mute goals")
        nudge = ask_for_a_nudge(bot)
        bot.tap(OWNER, bot.criteria(OWNER, nudge), "👎 Communication")
        bot.say(OWNER, "/pause")

    with running_bot(api, Settings(), at=bot.clock.now()) as bot:
        assert "communication 👎" in bot.tap(OWNER, nudge, "Rest is good")
        bot.press(OWNER, bot.criteria(OWNER, bot.when_shown(nudge, "Rate…")), "Rewrite")
        bot.say(OWNER, "Stand up and stretch.")
        with ThreadPoolExecutor() as pool:
            night = pool.submit(bot.wait, hours=20)
            until(lambda: rows(bot.runtime, NightRun))
            assert "Noted" in bot.tap(OWNER, nudge, "👍 Timing")
            assert not night.done()
            night.result()
        # If the rewrite is much shorter than what the model happened to write, it also names a voice.
        outcome = rows(bot.runtime, NightRun)[0].outcome
        assert re.match(r"Promoted adapter 1, trained on 1 pair( and \d+ distilled pairs?)?\.", outcome)
        ask_for_a_nudge(bot)
        assert rows(bot.runtime, Decision)[-1].adapter == 1
        assert "Your adapter 1 wrote it" in bot.say(OWNER, "/why")["text"]

        (rewrite,) = [pair for pair in rows(bot.runtime, Pair) if pair.source == "rewrite"]
        serving = bot.runtime.assistant.agent.services.model
        assert margin(serving, rewrite, home / "adapters/1/1") > margin(serving, rewrite, None)


@pytest.mark.slow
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


def test_a_second_night_builds_on_the_first_and_the_budget_stops_it(taught, home, monkeypatch, unchecked):
    steps, train = [], dpo.train
    monkeypatch.setattr(
        dpo,
        "train",
        lambda *args: train(*args[:-1], lambda done, of: steps.append(done) or args[-1](done, of)),
    )
    for minutes in (60, 1e-6):
        trainer.train(Settings(train_minutes=minutes), 1, taught.now, progress_bar=False)
    assert steps == [1, 2, 3, 1]
    (pair,), model = rows(taught.runtime, Pair), LocalModel(Settings().model)
    plain, first, second = (margin(model, pair, one) for one in (None, *sorted(home.glob("adapters/1/*"))))
    assert plain < first < second
    assert margin(model, pair, None) == pytest.approx(plain, rel=1e-6)
    assert not pair.new


@pytest.mark.slow
def test_a_broken_adapter_is_not_promoted(taught, home, monkeypatch):
    def wreck(loaded, pairs, start, out, *rest):
        config = lora.shape(loaded.network)
        config.init_lora_weights, config.lora_alpha = False, 400
        get_peft_model(loaded.network, config).save_pretrained(out)
        return 1

    monkeypatch.setattr(dpo, "train", wreck)
    outcome = trainer.train(Settings(model=tiny_model()), 1, taught.now, progress_bar=False)
    assert outcome.startswith("Not promoted")
    assert rows(taught.runtime, Adapter) == list(home.glob("adapters/1/*")) == []


@pytest.mark.parametrize("has_one", [False, True])
def test_an_adapter_that_learned_the_opposite_is_refused_without_any_held_out_pair(
    taught, monkeypatch, unchecked, has_one
):
    if has_one:
        trainer.train(Settings(), 1, taught.now, progress_bar=False)
    train = dpo.train

    def backwards(loaded, pairs, *rest):
        swapped = [Pair(prompt=one.prompt, chosen=one.rejected, rejected=one.chosen) for one in pairs]
        return train(loaded, swapped * 4, *rest)

    monkeypatch.setattr(dpo, "train", backwards)
    outcome = trainer.train(Settings(), 1, taught.now, progress_bar=False)
    assert not any(pair.held_out for pair in rows(taught.runtime, Pair))
    assert outcome == "Not promoted: it does worse on the pairs that it trained on. Nothing changes."
    assert len(rows(taught.runtime, Adapter)) == has_one


def test_ratings_without_a_partner_train_beside_the_pairs(taught, model, home, unchecked, monkeypatch):
    monkeypatch.setattr(dpo, "LEARNING_RATE", 0)  # Its likelihood term raises any sentence in this model.
    texts = "Open a window for some air.", "Drink one glass of water.", "Hurry, you lazy slob!"
    model.outputs = [text for text in texts for _ in range(2)]
    taught.nudge("/another", communication=1)
    taught.nudge("/another", communication=1)
    taught.say("/status cooking")
    taught.nudge("/another", communication=0)
    outcome = trainer.train(Settings(), 1, taught.now, progress_bar=False)
    assert outcome == "Promoted adapter 1, trained on 1 pair and 3 ratings."
    real, stored = LocalModel(Settings().model), rows(taught.runtime, Pair)

    def gain(source):
        return sum(
            sign * real.log_likelihoods(one.prompt, [one.chosen or one.rejected], adapter=adapter)[0]
            for one in stored
            for sign, adapter in ((1, home / "adapters/1/1"), (-1, None))
            if one.source == source
        )

    assert gain("liked") > 0 > gain("disliked")
    assert not any(one.new for one in stored)
    monkeypatch.delattr(kto, "train")
    assert trainer.train(Settings(train_ratings=0), 1, taught.now, progress_bar=False).endswith("on 1 pair.")


def test_what_is_forgotten_leaves_the_adapter_at_its_next_training(taught, home, unchecked, monkeypatch):
    taught.nudge()
    taught.say("/rewrite Play some poker.")
    trainer.train(Settings(), 1, taught.now, progress_bar=False)
    taught.say("forget that I play poker")
    taught.say("yes")
    given, train = [], dpo.train
    monkeypatch.setattr(dpo, "train", lambda *args: given.extend(args) or train(*args))
    assert trainer.train(Settings(), 1, taught.now, progress_bar=False).startswith("Promoted adapter 2")
    assert "poker" not in repr(given[1])
    assert given[2] is None
    assert [folder.name for folder in home.glob("adapters/1/*")] == ["2"]


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"well_formed": 0.5}, "its nudges are malformed"),
        ({"variety": 0.25}, "it repeats one phrase"),
        ({"speaks": 0.01}, "it has fallen silent"),
        ({"general": 0.7}, "it lost general ability"),
        ({"keeps_facts": 0.3}, "it gets facts wrong"),
        ({"speaks": 0.3, "general": 0.85}, None),
    ],
)
def test_each_harm_is_caught(change, finding):
    plain = check.Measures(well_formed=1, variety=0.9, speaks=0.8, general=0.9, keeps_facts=0.8)
    assert check.harm(replace(plain, **change), plain) == finding


def test_it_has_to_keep_up_with_the_serving_adapter_on_held_out_pairs():
    serving = check.Agreement(held_out=0.6, trained=0.5)
    assert check.setback(check.Agreement(0.45, 0.9), serving) == "it does worse on held-out pairs"
    assert check.setback(check.Agreement(0.55, 0.9), serving) is None


def test_the_check_counts_the_drafts_that_keep_their_facts(eager, model):
    eager.say("/list todo add ring the bank by today")
    eager.nudge()
    with eager.turn() as turn:
        probes = TrainingData.of(turn).probes
    model.outputs = ["Ring the bank today.", "Ring the bank on Friday.", "Ring Olga at the bank today."]
    assert check.measure(model, None, probes, "en").keeps_facts == pytest.approx(1 / 3)


def test_stats_shows_a_nudge_before_and_after_until_it_is_forgotten(taught, home, model, monkeypatch):
    def measure(model, adapter, *rest):
        drafts = ["Poker?", None] if adapter else ["You could play a hand of poker.", "Have some tea."]
        return check.Measures(1, 1, 1, 1, 1, drafts)

    monkeypatch.setattr(check, "measure", measure)
    trainer.train(Settings(), 1, taught.now, progress_bar=False)
    assert taught.say("/stats").splitlines()[-4:-1] == [
        "Without your adapter I would write: “You could play a hand of poker.”",
        "With adapter 1: “Poker?”",
        "What has changed: shorter, more questions.",
    ]
    taught.say("/forget poker")
    taught.say("yes")
    assert "poker" not in repr(rows(taught.runtime, Adapter)).lower()


def test_the_last_good_adapter_for_this_model_serves(taught, model, home):
    saved = Home(home).adapters
    first, second, third = (promote(taught, saved) for _ in range(3))
    promote(taught, saved, "another model")

    def serving():
        taught.nudge()
        return model.adapters[-1]

    assert serving() == third
    (third / "adapter_model.safetensors").write_bytes(b"half a file")
    assert serving() == second
    with taught.turn() as turn:
        saved.roll_back(turn, model.name, 1)
        with pytest.raises(InputError, match="no adapter 9"):
            saved.roll_back(turn, model.name, 9)
    assert serving() == first


def test_old_adapters_are_removed(taught, home):
    saved = Home(home).adapters
    folders = [promote(taught, saved) for _ in range(adapters.KEEP + 1)]
    with taught.turn() as turn:
        saved.prune(turn)
    assert [folder for folder in folders if folder.exists()] == folders[1:]
