"""The night's trainers do less work than TRL's own, and must learn the same."""

import pytest
import torch
from peft import LoraConfig, get_peft_model, load_peft_weights
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from trl import DPOTrainer, KTOTrainer

from core.learning import dpo, kto, lora, packing
from core.models import hub
from core.models.hardware import Hardware
from core.models.local import weights
from core.store.tables import Pair
from tests.drivers import tiny_model

ASK = [{"role": "user", "content": "Any suggestion for me?"}]
ASK_AGAIN = [{"role": "user", "content": "Any suggestion for a rainy afternoon at home?"}]
PAIRS = [
    Pair(prompt=ASK, chosen="Stand up and stretch.", rejected="Sit."),
    Pair(prompt=ASK, chosen="No", rejected="No, and a longer answer too."),
    Pair(prompt=ASK_AGAIN, chosen="Bake some bread.", rejected="Bake nothing."),
]
RATINGS = [
    Pair(prompt=ASK, chosen="Stand up and stretch.", rejected=""),
    Pair(prompt=ASK, chosen="", rejected="Sit."),
    Pair(prompt=ASK_AGAIN, chosen="Bake some bread.", rejected=""),
]
CLOSE = 0.02 if Hardware.detect().bfloat16 else 1e-3


def losses(module, kind, model, examples, out):
    torch.manual_seed(0)
    loaded = weights.load(model, "none", narrow=kind is module.Packed)
    made = module.prepare(kind, loaded, examples, None, out, 0)
    found, step = [], made.training_step
    made.training_step = lambda *given: found.append(step(*given)) or found[-1]
    steps = made.train().global_step
    return torch.stack(found).view(steps, -1).sum(1).tolist()  # On a GPU, a step's examples go one by one.


@pytest.mark.parametrize(
    ("module", "theirs", "examples"), [(dpo, DPOTrainer, PAIRS), (kto, KTOTrainer, RATINGS)]
)
def test_the_losses_are_those_of_trls_own_trainer(
    module, theirs, examples, shallow_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(kto, "FAR_ENOUGH", torch.inf)
    ours = losses(module, module.Packed, shallow_model, examples, tmp_path)
    assert ours == pytest.approx(
        losses(module, theirs, shallow_model, examples, tmp_path), abs=CLOSE, rel=CLOSE / 10
    )
    assert ours[-1] < ours[0] - 0.005


def test_a_sliding_window_is_kept(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(hub.fetch(tiny_model()))
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2}
    config = AutoConfig.for_model(
        "mistral",
        **sizes,
        vocab_size=len(tokenizer),
        num_hidden_layers=3,
        sliding_window=4,
        initializer_range=0.2,
    )
    folder = tmp_path / "windowed"
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    ours, theirs = (losses(dpo, kind, str(folder), PAIRS, tmp_path) for kind in (dpo.Packed, DPOTrainer))
    assert ours == pytest.approx(theirs, abs=CLOSE, rel=CLOSE / 10)
    assert ours[-1] < ours[0] - 0.005


def test_a_shared_start_is_read_once():
    ids = torch.tensor([[5, 6, 7, 8, 2], [5, 6, 7, 9, 2], [5, 3, 2, 0, 0]])
    answers = torch.tensor([[0, 0, 0, 1, 1], [0, 0, 0, 1, 1], [0, 0, 1, 0, 0]])
    tree = packing.Tree.of({"input_ids": ids, "attention_mask": ids > 0, "completion_mask": answers})
    assert tree.tokens.tolist() == [5, 6, 7, 8, 9, 3]
    assert tree.positions.tolist() == [0, 1, 2, 3, 3, 1]


def test_an_adapter_on_every_layer_goes_on_learning_on_all_of_them(shallow_model, tmp_path):
    config = LoraConfig(r=8, lora_alpha=16, target_modules="all-linear", task_type="CAUSAL_LM")
    get_peft_model(weights.load(shallow_model, "none").network, config).save_pretrained(tmp_path / "old")
    loaded = weights.load(shallow_model, "none", narrow=True)
    dpo.train(loaded, PAIRS, tmp_path / "old", tmp_path / "new", 0, lambda done, planned: True)
    old, new = (load_peft_weights(str(tmp_path / name)) for name in ("old", "new"))
    assert len(old) == 2 * 7 * len(lora.layers(loaded.network))
    assert old.keys() == new.keys()
    assert not any(torch.equal(old[name], new[name]) for name in old)
