"""The compiled 8-bit graph and the sampling loop, against transformers' own results."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from peft import LoraConfig, get_peft_model
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from core.errors import ModelError
from core.models import hub
from core.models.local import LocalModel, compiled, engine, sampling
from tests.drivers import tiny_model, until

HELLO = [{"role": "user", "content": "Hello"}]
ROUNDING = 0.1  # The relative error that 8 bits may make. Random weights magnify it.
SIZES = {
    "hidden_size": 96, "intermediate_size": 172, "num_hidden_layers": 4, "num_attention_heads": 6,
    "num_key_value_heads": 2, "vocab_size": 49152, "initializer_range": 0.1,
    "bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 2,
}  # fmt: skip
DESIGNS = {
    "llama": {"attention_bias": True, "mlp_bias": True},
    "smollm3": {"no_rope_layers": [0, 1, 0, 1]},
    "granite": {
        "attention_multiplier": 0.1, "embedding_multiplier": 6, "residual_multiplier": 0.3,
        "logits_scaling": 2,
    },
}  # fmt: skip


def random_model(folder, design, **settings):
    """Save one whose norms and biases matter too, and return it."""
    torch.manual_seed(0)
    network = AutoModelForCausalLM.from_config(AutoConfig.for_model(design, **SIZES | settings)).eval()
    for weight in network.parameters():
        if weight.dim() == 1:
            weight.data += 0.2 * torch.randn_like(weight)
    network.save_pretrained(folder)
    AutoTokenizer.from_pretrained(hub.fetch(tiny_model())).save_pretrained(folder)
    return network


def exact(network, tokens):
    with torch.no_grad():
        return network(torch.tensor([tokens])).logits[0, -1].numpy()


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def graphs():
    return list(Path(constants.HF_ASSETS_CACHE).rglob(compiled.GRAPH))


@pytest.mark.parametrize(("design", "settings"), DESIGNS.items())
def test_each_design_gives_what_transformers_gives(tmp_path, design, settings):
    network, tokens = random_model(tmp_path, design, **settings), list(range(100, 400))
    loaded = engine.load(str(tmp_path), "int8")
    assert isinstance(loaded.network, compiled.CompiledNetwork)
    with loaded.adapted(None):
        for prompt in (tokens, tokens[:200] + [7] * 150, tokens):  # The later ones start from the cache.
            logits, cache = loaded.read(prompt)
            assert error(logits, exact(network, prompt)) < ROUNDING
        rows, _ = loaded.network.read([[5], [6]], cache.fork(len(tokens), rows=2))
    for last, (logits,) in zip((5, 6), rows, strict=True):
        assert error(logits, exact(network, [*tokens, last])) < ROUNDING


def test_an_adapter_applies_to_its_calls_alone(tmp_path):
    network, tokens = random_model(tmp_path / "model", "smollm3"), list(range(100, 130))
    plain = exact(network, tokens)
    shape = LoraConfig(r=4, lora_alpha=8, target_modules="all-linear", init_lora_weights=False)
    get_peft_model(network, shape).save_pretrained(tmp_path / "adapter")
    adapted, loaded = exact(network, tokens), engine.load(str(tmp_path / "model"), "int8")
    assert error(adapted, plain) > 0.3
    for adapter, expected in ((tmp_path / "adapter", adapted), (None, plain)):
        with loaded.adapted(adapter):
            assert error(loaded.read(tokens)[0], expected) < ROUNDING


def test_a_model_is_compiled_once_and_again_when_its_weights_change(tmp_path):
    random_model(tmp_path / "model", "llama")
    engine.load(str(tmp_path / "model"), "int8")
    (first,) = graphs()
    written = first.stat().st_mtime_ns
    engine.load(str(tmp_path / "model"), "int8")
    assert first.stat().st_mtime_ns == written

    changed = random_model(tmp_path / "model", "llama", initializer_range=0.05)
    loaded = engine.load(str(tmp_path / "model"), "int8")
    (second,) = graphs()
    assert second != first
    with loaded.adapted(None):
        assert error(loaded.read([5, 6, 7])[0], exact(changed, [5, 6, 7])) < ROUNDING


def test_a_damaged_compiled_model_names_the_folder_to_delete(tmp_path):
    random_model(tmp_path / "model", "llama")
    engine.load(str(tmp_path / "model"), "int8")
    (graph,) = graphs()
    graph.write_bytes(graph.read_bytes()[:500])
    with pytest.raises(ModelError, match=f"Delete {graph.parents[2]} to compile"):
        engine.load(str(tmp_path / "model"), "int8")


@pytest.mark.parametrize(("design", "free"), [("qwen2", 10**12), ("llama", 10**6)])
def test_another_design_or_a_full_disk_still_serves_in_eight_bits(tmp_path, monkeypatch, design, free):
    network = random_model(tmp_path / "model", design)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=free))
    loaded = engine.load(str(tmp_path / "model"), "int8")
    with loaded.adapted(None):
        assert 0.001 < error(loaded.read([5, 6, 7])[0], exact(network, [5, 6, 7])) < ROUNDING
    assert graphs() == []


def test_by_default_only_a_model_that_holds_memory_leaves(shallow_model, monkeypatch):
    monkeypatch.setattr("core.models.local.IDLE_SECONDS", 0.01)
    mapped, held = (LocalModel(shallow_model, quantize, None) for quantize in ("int8", "none"))
    for model in (mapped, held):
        model.count_tokens(HELLO)
    until(lambda: not held.is_loaded)
    assert mapped.is_loaded


def test_guessing_from_the_prompt_saves_passes_and_changes_no_word(monkeypatch):
    text = "Mrs Okonkwo brings the blue folder to the harbour office on the ninth of May."
    chat = [{"role": "user", "content": f"Repeat this sentence exactly: {text}"}]
    loaded, passes, answers = engine.load(tiny_model(), "int8"), [], []
    read = loaded.network.read
    monkeypatch.setattr(loaded.network, "read", lambda *given: passes[-1].append(1) or read(*given))
    for guessed in (sampling.GUESSED, 0):
        monkeypatch.setattr(sampling, "GUESSED", guessed)
        passes.append([])
        with loaded.adapted(None):
            answers.append([loaded.generate(chat, 1, 40, seed, None) for seed in range(3)])
    assert answers[0] == answers[1]
    assert len(passes[0]) < 0.8 * len(passes[1])


def test_a_model_with_a_sliding_window_writes_and_scores(tmp_path):
    network = random_model(tmp_path, "mistral", sliding_window=8)
    model, answers = LocalModel(str(tmp_path), "none"), ["one two three", "four five"]
    scores = model.log_likelihoods(HELLO, answers, adapter=None)
    template = model._engine.template
    prompt, last = template.encode(HELLO), template.tokenizer.encode(answers[1], add_special_tokens=False)
    steps = [
        torch.tensor(exact(network, prompt + last[:n])).log_softmax(0)[last[n]] for n in range(len(last))
    ]
    assert scores[1] == pytest.approx(sum(steps).item(), abs=0.3)
    for count in (1, 2):
        assert len(model.write(HELLO, count=count, max_tokens=12, seed=0, adapter=None)) == count


def test_tokens_are_drawn_by_their_sharpened_odds_and_never_from_the_tail():
    logits = np.full(1000, -20, np.float32)
    logits[[3, 500, 900]] = np.log([0.5, 0.35, 0.15])
    generator = np.random.default_rng(0)
    drawn = [sampling.draw(logits, generator) for _ in range(3000)]
    assert set(drawn) == {3, 500}
    assert drawn.count(3) / 3000 == pytest.approx(0.5**2 / (0.5**2 + 0.35**2), abs=0.03)
