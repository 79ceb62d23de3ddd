"""A home that was trained on one model, and starts with another."""

from contextlib import closing

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, SmolLM3Config

from bot.cli import learning
from bot.service import trainer
from bot.service.home import Home
from bot.service.settings import Settings
from core.errors import InputError
from core.learning import check, distilling, pairs
from core.models.local import LocalModel
from core.nudging.voice.liking import Liking
from core.store.tables import Adapter, Pair
from tests.drivers import Person, promote, rows

OLD = "scripted"


@pytest.fixture
def nights(monkeypatch):
    nights = []
    monkeypatch.setenv("TACT_TRAIN", "true")
    monkeypatch.setattr(trainer.TrainerProcess, "run", lambda self, user, at: nights.append(at) or "Done.")
    return nights


@pytest.fixture
def veteran(nights, model, home):
    """Their one pair has trained an adapter, in a home from before users had a model."""
    with closing(Person(Settings(), model)) as person:
        person.wait(minutes=5)
        person.say("/rewrite Stand up and stretch.")
        person.say("/pause")
        person.adapter = promote(person, Home(home).adapters, OLD)
        learn_all(person)
        with person.turn() as turn:
            turn.user.model = None
        yield person


@pytest.fixture
def start_with(veteran, model, monkeypatch):
    def start(name):
        model.name = name
        monkeypatch.setenv("TACT_MODEL", name)
        veteran.restart()

    return start


@pytest.fixture
def smollm3(shallow_model, tmp_path):
    """The default's architecture and settings, a few numbers wide."""
    tokenizer, folder = AutoTokenizer.from_pretrained(shallow_model), tmp_path / "smollm3"
    config = SmolLM3Config(
        vocab_size=len(tokenizer),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        use_cache=False,
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def learn_all(person):
    with person.turn() as turn:
        turn.user.taught = distilling.voice_to_teach(Liking.of(turn))
        for pair in pairs.refresh(turn):
            pair.new = False


def test_with_the_same_model_nothing_changes(veteran, start_with, model, nights):
    start_with(OLD)
    veteran.wait(hours=24)
    assert nights == []
    assert "adapter" not in veteran.say("/stats")
    veteran.nudge()
    assert model.adapters[-1] == veteran.adapter


def test_the_old_adapter_serves_only_the_old_model(veteran, start_with, model):
    for name, adapter in (("new", None), (OLD, veteran.adapter)):
        start_with(name)
        veteran.nudge()
        assert model.adapters[-1] == adapter


def test_old_pairs_make_a_night_due_once(veteran, start_with, nights):
    start_with("new")
    veteran.wait(hours=24)
    assert len(nights) == 1
    learn_all(veteran)  # As a night does, even if its adapter fails the check.
    start_with("new")
    veteran.wait(hours=24)
    assert len(nights) == 1


def test_the_user_is_told(veteran, start_with, home, capsys):
    start_with("new")
    assert f"made for {OLD}, so new writes without it" in veteran.say("/stats")
    learning.list_adapters()
    listed = capsys.readouterr().out
    assert f"{OLD}  (for another model)" in listed
    assert f"TACT_MODEL={OLD} brings back adapter 1" in listed
    promote(veteran, Home(home).adapters, "new")
    assert "adapter" not in veteran.say("/stats")
    learning.list_adapters()
    assert capsys.readouterr().out.count("(serving)") == 1


def test_a_rollback_stays_with_the_present_model(veteran, start_with, home):
    start_with("new")
    promote(veteran, Home(home).adapters, "new")
    with pytest.raises(InputError, match=f"Set TACT_MODEL={OLD}"):
        learning.rollback(1)
    learning.rollback()
    assert [one.model for one in rows(veteran.runtime, Adapter) if one.serving] == [OLD]


def test_old_pairs_train_the_new_model(veteran, smollm3, home, monkeypatch):
    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))
    outcome = trainer.train(Settings(model=smollm3), 1, veteran.now, progress_bar=False)
    assert outcome == "Promoted adapter 2, trained on 1 pair."
    assert [(one.model, one.serving) for one in rows(veteran.runtime, Adapter)] == [
        (OLD, True),
        (smollm3, True),
    ]
    (pair,), model = rows(veteran.runtime, Pair), LocalModel(smollm3)
    plain, trained = (
        model.log_likelihoods(pair.prompt, [pair.chosen, pair.rejected], adapter=one)
        for one in (None, home / "adapters/1/2")
    )
    assert trained[0] - trained[1] > plain[0] - plain[1]
    assert not pair.new
