"""llama.cpp's real server, on a model that is converted here."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import gguf
import httpx
import pytest
from safetensors.numpy import load_file

from tests.drivers import until


def convert(folder, file):
    """A float32 model with a byte-level tokenizer, whose output layer is its embeddings."""
    config = json.loads((folder / "config.json").read_bytes())
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(file, config["model_type"])
    writer.add_context_length(256)
    writer.add_block_count(layers)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_parameters"]["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())["model"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(tokenizer["vocab"], key=tokenizer["vocab"].get))
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["merges"]])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weights in load_file(folder / "model.safetensors").items():
        if "q_proj" in name or "k_proj" in name:
            size = config["hidden_size"] // heads
            rows = [row // size * size + row % size // 2 + row % 2 * size // 2 for row in range(len(weights))]
            weights = weights[rows]
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def llama_server(model, adapter):
    """Yields a function that gives the likeliest next tokens' log-probabilities, with the adapter scaled."""
    if not (program := shutil.which(os.environ.get("TEST_LLAMA_SERVER", "llama-server"))):
        pytest.skip("There is no llama-server. `.ci/run` installs one where it finds micromamba.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", model, "--lora", adapter, "--host", "127.0.0.1", "--port", str(port), "-t", "1"]
    with (
        subprocess.Popen(command) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):

        def is_up():
            assert process.poll() is None
            try:
                return client.get("/health").is_success
            except httpx.TransportError:
                return False

        def next_tokens(ids, scale):
            options = {"n_predict": 1, "n_probs": 10, "cache_prompt": False, "temperature": 0}
            request = {"prompt": ids, "lora": [{"id": 0, "scale": scale}]} | options
            (first,) = client.post("/completion", json=request).json()["completion_probabilities"]
            return {one["id"]: one["logprob"] for one in first["top_logprobs"]}

        try:
            until(is_up)
            yield next_tokens
        finally:
            process.kill()
