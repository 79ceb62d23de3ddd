"""An adapter for a model that a server runs: trained here, and exported for llama.cpp."""

from contextlib import closing
from pathlib import Path

import pytest
import torch
from peft import get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from bot.service import settings, trainer
from bot.service.settings import Settings
from core.errors import InputError, TactError
from core.learning import check, export, lora
from core.models import hub
from core.store.tables import Adapter, Pair
from tests.doubles.llama_cpp import adapted_server, convert
from tests.drivers import Person, rows, tact, tiny_model

SIZES = {"hidden_size": 128, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}


def random_model(kind):
    """Saves it in `model` and an adapter in `adapter`. The weights are large, so that any slip shows."""
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(hub.fetch(tiny_model()))
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2}
    config = AutoConfig.for_model(
        kind, **SIZES, **tokens, num_hidden_layers=4, initializer_range=0.1, tie_word_embeddings=True
    )
    network = AutoModelForCausalLM.from_config(config)
    network.save_pretrained("model")
    tokenizer.save_pretrained("model")
    adapted = get_peft_model(network, lora.shape(network))
    for name, weight in adapted.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    adapted.save_pretrained("adapter")
    return adapted.eval(), tokenizer


@pytest.mark.parametrize("kind", export.ARCHITECTURES)
def test_llama_cpp_computes_with_the_exported_adapter_what_peft_does(kind):
    adapted, tokenizer = random_model(kind)
    convert(Path("model"), "model.gguf")
    export.to_gguf(Path("adapter"), Path("model"), Path("adapter.gguf"))
    ids = tokenizer.encode("Remember to return the hire van by tomorrow, and then")

    def ours(tokens):
        expected = adapted(torch.tensor([ids])).logits[0, -1].log_softmax(-1)
        return pytest.approx({token: expected[token].item() for token in tokens}, abs=0.03)

    with adapted_server("model.gguf", "adapter.gguf") as next_tokens:
        plain, tuned = next_tokens(ids, scale=0), next_tokens(ids, scale=1)
    assert tuned == ours(tuned)
    with adapted.disable_adapter():
        assert plain == ours(plain)
        assert tuned != ours(tuned)


def test_only_an_adapter_is_overwritten_and_another_kind_of_model_is_named():
    random_model("llama")
    convert(Path("model"), "model.gguf")
    Path("notes.txt").write_text("Mine")
    for _ in range(2):
        export.to_gguf(Path("adapter"), Path("model"), Path("adapter.gguf"))
    for name in ("model.gguf", "notes.txt", "adapter"):
        with pytest.raises(InputError, match="Give another name"):
            export.to_gguf(Path("adapter"), Path("model"), Path(name))
    Path("model/config.json").write_text('{"model_type": "mamba"}')
    with pytest.raises(InputError, match="this one is mamba"):
        export.to_gguf(Path("adapter"), Path("model"), Path("other.gguf"))


def test_a_user_of_a_server_trains_a_copy_of_its_model_and_exports_the_adapter(
    server, shallow_model, monkeypatch
):
    monkeypatch.setenv("TACT_TRAIN_MODEL", shallow_model)
    monkeypatch.setattr(check, "measure", lambda *given: check.Measures(1, 1, 1, 1, 1))
    with closing(Person(Settings(), None)) as person:
        person.wait(minutes=5)
        person.say("/rewrite Stand up and stretch.")
        assert trainer.train(Settings(), 1, person.now, progress_bar=False).startswith("Promoted adapter 1")
        person.restart()
        assert [one.model for one in rows(person.runtime, Adapter)] == [shallow_model]
        assert not any(one.new for one in rows(person.runtime, Pair))
        person.nudge()
    assert server.requests[-1]["model"] == "served-model"
    exported = tact("adapters", "export", "mine.gguf")
    assert "--lora mine.gguf" in exported.stdout, exported.stderr
    assert Path("mine.gguf").read_bytes().startswith(b"GGUF")


def test_a_model_to_train_needs_a_server(monkeypatch):
    monkeypatch.setenv("TACT_TRAIN_MODEL", "some/model")
    with pytest.raises(TactError, match="TACT_MODEL"):
        settings.load()
