"""vLLM, a Qdrant server, and a model that does not fit."""

import shutil
import threading
from contextlib import closing

import pytest

from bot.service import trainer
from bot.service.settings import Settings
from core.errors import ShortOfMemoryError, TactError
from core.models import memory
from core.models.local import LocalModel
from core.nudging.tuning import Tune
from core.store.tables import Kind, NightRun
from tests.doubles.engines import Qdrant, Vllm
from tests.drivers import Person, promote, rows, until

HELLO = [{"role": "user", "content": "Hello"}]
SHORT = trainer.SHORT_OF_MEMORY, "Not trained. It is 20 GB short."


@pytest.fixture
def vllm(monkeypatch):
    with closing(Vllm("llama")) as server:
        for name, value in {
            "OPENAI_BASE_URL": f"{server.url}/v1",
            "TACT_MODEL": "llama",
            "TACT_VLLM": "1",
        }.items():
            monkeypatch.setenv(name, value)
        with closing(Person(Settings(train=True, min_new_pairs=1), None)) as server.person:
            server.person.say("/pause")
            yield server


@pytest.fixture
def qdrant(monkeypatch):
    with closing(Qdrant()) as server:
        monkeypatch.setenv("QDRANT_URL", server.url)
        monkeypatch.setenv("QDRANT_API_KEY", "qdrant-key")
        yield server


def test_each_promoted_adapter_is_loaded_under_its_own_name_and_requested(vllm, home):
    person, asked = vllm.person, []
    for change in (None, "promote", "promote", vllm.adapters.clear):  # The last is a restart of vLLM.
        if change:
            promote(person, person.runtime.home.adapters, "llama") if change == "promote" else change()
        person.nudge()
        asked.append(vllm.requests[-1]["model"])
    assert [name[:8] for name in asked] == ["llama", "tact-1-1", "tact-1-2", "tact-1-2"]
    assert "date_string" in vllm.requests[-1]["chat_template_kwargs"]
    assert vllm.adapters == {asked[-1]: str(home / "adapters/1/2")}
    person.say("/erase")
    person.say("/erase confirm")
    assert vllm.adapters == {}


def test_the_agent_loop_gives_vllm_its_tools_under_the_users_adapter(vllm):
    vllm.takes.add("tools")
    promote(vllm.person, vllm.person.runtime.home.adapters, "llama")
    vllm.person.hand_on("why is the sea salty?")
    request = vllm.requests[-1]
    assert request["model"].startswith("tact-1-1")
    assert request["tools"]
    assert request["chat_template_kwargs"]["tools_in_user_message"] is False


def test_a_server_that_takes_no_adapter_still_answers(vllm, caplog):
    vllm.updates_allowed = vllm.sleep_mode = False
    promote(vllm.person, vllm.person.runtime.home.adapters, "llama")
    vllm.person.nudge()
    assert vllm.requests[-1]["model"] == "llama"
    assert "VLLM_ALLOW_RUNTIME_LORA_UPDATING" in caplog.text


@pytest.mark.parametrize(("sleep_mode", "outcome"), [(True, "Promoted."), (False, "--enable-sleep-mode")])
def test_on_one_card_vllm_sleeps_while_the_night_trains(vllm, monkeypatch, sleep_mode, outcome):
    vllm.sleep_mode = sleep_mode
    monkeypatch.setattr(
        trainer.TrainerProcess, "_attempt", lambda *_, **__: (0, "Promoted.") if vllm.asleep else SHORT
    )
    vllm.person.nudge()
    vllm.person.wait(days=1)
    assert outcome in rows(vllm.person.runtime, NightRun)[0].outcome
    assert not vllm.asleep


def test_a_server_that_was_left_asleep_is_woken(vllm):
    vllm.asleep = True
    vllm.person.nudge()
    assert not vllm.asleep


def test_a_model_that_does_not_fit_names_the_shortfall(shallow_model, monkeypatch):
    monkeypatch.setattr(memory, "free", lambda on_gpu: 0.1e9)
    with pytest.raises(ShortOfMemoryError, match=r"takes 0.3 GB .*, and 0.1 GB is free: 0.2 GB short"):
        LocalModel(shallow_model).count_tokens(HELLO)


def test_a_local_model_takes_turns_with_training_and_asks_it_to_hurry(shallow_model, home, monkeypatch):
    model, answers = LocalModel(shallow_model), []
    model.count_tokens(HELLO)
    chat = threading.Thread(target=lambda: answers.append(model.count_tokens(HELLO)))

    def attempt(self, user, at, interruptible=False):
        if model.is_loaded:
            return SHORT
        chat.start()
        until((home / "hurry").exists)
        assert answers == []
        return 0, "Promoted."

    monkeypatch.setattr(trainer.TrainerProcess, "_attempt", attempt)
    assert trainer.TrainerProcess(Settings(), model).run(1, None) == "Promoted."
    assert until(lambda: answers)


def test_the_trainers_own_process_reads_an_offer_that_waits_for_a_tap(person, shallow_model):
    person.say("/pause")
    with person.turn() as turn:
        turn.say("Shall we tune?", kind=Kind.QUESTION).offers = [Tune().dump()]
    outcome = trainer.TrainerProcess(Settings(model=shallow_model)).run(1, person.now)
    assert outcome.startswith("Skipped: there are no pairs")


def test_a_night_that_runs_out_of_memory_leaves_the_bot_serving(model, shallow_model, tmp_path):
    """The real trainer, on weights whose header claims a trillion parameters."""
    folder = shutil.copytree(shallow_model, tmp_path / "huge")
    header = b'{"weight": {"shape": [1000000, 1000000]}}'
    (folder / "model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header)
    with closing(
        Person(Settings(model=str(folder), train=True, min_new_pairs=1, quantize="none"), model)
    ) as person:
        person.say("/pause")
        person.nudge()
        person.wait(days=1)
        assert "GB short" in rows(person.runtime, NightRun)[0].outcome
        person.nudge()


def test_an_idle_model_unloads_and_comes_back(shallow_model):
    model = LocalModel(shallow_model, idle_seconds=0.05)
    count = model.count_tokens(HELLO)
    until(lambda: not model.is_loaded)
    assert model.count_tokens(HELLO) == count


def test_reading_ahead_at_each_tick_does_not_keep_an_idle_model_in_memory(shallow_model):
    model = LocalModel(shallow_model, idle_seconds=2)
    model.count_tokens(HELLO)

    def has_left():
        return not model.is_loaded or (model.count_tokens(HELLO) and model.warm(HELLO, adapter=None))

    assert until(has_left, 30)


def test_a_qdrant_server_holds_the_index_is_refilled_and_forgets(qdrant, model, home):
    with closing(Person(Settings(), model)) as person:
        person.say("my sister plays the oboe")
        person.say("my brother plays poker")
        assert "oboe" in person.say("what did I tell you about my sister?")
        assert qdrant.engine.count("tact").count == 2
        assert not (home / "index").exists()

        qdrant.engine.delete_collection("tact")
        assert person.say("hello there").startswith("Try")
        assert "oboe" in person.say("what did I tell you about my sister?")
        before = qdrant.engine.count("tact").count
        person.say("forget what I said about poker")
        person.say("yes")
        assert qdrant.engine.count("tact").count == before - 1


def test_a_qdrant_server_that_refuses_or_is_down_is_named(qdrant, model, monkeypatch):
    monkeypatch.setenv("QDRANT_API_KEY", "wrong")
    with pytest.raises(TactError, match="Check QDRANT_API_KEY"):
        Person(Settings(), model)
    qdrant.down()
    with pytest.raises(TactError, match="runs at QDRANT_URL"):
        Person(Settings(), model)
    qdrant.up()


@pytest.mark.parametrize("headers", [[], [("Retry-After", "0")]])
def test_qdrants_429_is_retried_and_then_named(qdrant, model, headers):
    qdrant.limited = [headers] * 2
    with closing(Person(Settings(), model)) as person:
        assert qdrant.engine.collection_exists("tact")
        qdrant.limited = [headers] * 4
        with pytest.raises(TactError, match="Raise its rate limit"):
            person.restart()
