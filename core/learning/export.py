"""An adapter as a GGUF file, which llama.cpp loads beside the same model."""

import json
from pathlib import Path

import gguf
import torch
from safetensors.torch import load_file

from core.errors import InputError

# By the model's type in transformers. llama.cpp lays out the attention of all of these as Llama's.
ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}


def to_gguf(adapter: Path, model: Path, file: Path) -> None:
    """`model` is the folder of the model that the adapter was trained on."""
    config = json.loads((model / "config.json").read_bytes())
    architecture = ARCHITECTURES.get(config["model_type"])
    if architecture is None:
        raise InputError(
            f"Tact exports adapters for Llama and SmolLM models, and this one is {config['model_type']}. "
            f"llama.cpp's convert_lora_to_gguf.py converts its folder, {adapter}."
        )
    if file.exists() and not _is_adapter(file):
        raise InputError(f"{file} exists, and is no GGUF adapter. Give another name.")

    writer = gguf.GGUFWriter(file, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    alpha = json.loads((adapter / "adapter_config.json").read_bytes())["lora_alpha"]
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, alpha)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, weights in load_file(adapter / "adapter_model.safetensors").items():
        layer, half, _ = name.removeprefix("base_model.model.").rsplit(".", 2)
        if half == "lora_B" and (count := heads.get(layer.rpartition(".")[2])):
            weights = _interleave(weights, count)
        writer.add_tensor(f"{names[layer]}.weight.{half.lower()}", weights.float().numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleave(weights: torch.Tensor, heads: int) -> torch.Tensor:
    """Within a head, transformers rotates row i with row i + half, and llama.cpp each row with the next."""
    return torch.unflatten(weights, 0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)


def _is_adapter(file: Path) -> bool:
    """A model is a GGUF file too, and must not be overwritten."""
    try:
        return gguf.Keys.Adapter.TYPE in gguf.GGUFReader(file).fields
    except (OSError, ValueError, IndexError):
        return False
