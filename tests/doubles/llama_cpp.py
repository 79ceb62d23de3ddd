"""The real servers of llama.cpp and Ollama, on a model that is converted here."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import gguf
import httpx
import pytest
import torch
from safetensors.torch import load_file

from tests.drivers import until

# The tiny model's chat format, with tools added: in Jinja for llama.cpp, and in Go's language for Ollama.
_HOW = 'To use one, answer <tool_call>\n{"name": NAME, "arguments": OBJECT}\n</tool_call>'
JINJA_WITH_TOOLS = (
    "{% if tools %}<|im_start|>system\nThe tools:\n{% for tool in tools %}{{ tool | tojson }}\n{% endfor %}"
    + _HOW
    + "<|im_end|>\n{% endif %}"
    "{% for m in messages %}<|im_start|>{{ 'user' if m.role == 'tool' else m.role }}\n{{ m.content or '' }}"
    '{% for call in m.tool_calls or [] %}<tool_call>\n{"name": "{{ call.function.name }}", "arguments": '
    "{{ call.function.arguments | tojson }}}\n</tool_call>{% endfor %}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
GO_WITH_TOOLS = (
    "{{ if .Tools }}<|im_start|>system\nThe tools:\n{{ range .Tools }}{{ json . }}\n{{ end }}"
    + _HOW
    + "<|im_end|>\n{{ end }}"
    '{{ range .Messages }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}\n'
    '{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>\n{"name": "{{ .Function.Name }}", '
    '"arguments": {{ .Function.Arguments }}}\n</tool_call>{{ end }}{{ end }}<|im_end|>\n{{ end }}'
    "<|im_start|>assistant\n"
)


def convert(folder, file, dtype=torch.float32):
    """A model with a byte-level tokenizer, whose output layer is its embeddings."""
    config = json.loads((folder / "config.json").read_bytes())
    heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(file, config["model_type"])
    writer.add_context_length(8192)
    writer.add_block_count(layers)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config.get("rope_parameters", config)["rope_theta"])
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())
    added = {one["content"]: one["id"] for one in vocabulary["added_tokens"]}
    tokens, special = vocabulary["model"]["vocab"] | added, set(added.values())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smaug-bpe" if config["model_type"] == "smollm3" else "smollm")
    writer.add_token_list(sorted(tokens, key=tokens.get))
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if one in special else kinds.NORMAL for one in range(config["vocab_size"])]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, weights in (
        one for part in folder.glob("model*.safetensors") for one in load_file(part).items()
    ):
        if "q_proj" in name or "k_proj" in name:
            size = config["hidden_size"] // heads
            rows = [row // size * size + row % size // 2 + row % 2 * size // 2 for row in range(len(weights))]
            weights = weights[rows]
        weights = weights.to(dtype if weights.dim() > 1 else torch.float32)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def program(name):
    if not (found := shutil.which(os.environ.get(f"TEST_{name.upper().replace('-', '_')}", name))):
        pytest.skip(f"There is no {name}. `.ci/run` installs one where it finds micromamba.")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(command, port, environment=None):
    """Yields a client, once the server lists its models."""
    with (
        subprocess.Popen(command, env=environment) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):

        def is_up():
            assert process.poll() is None
            try:
                return client.get("/v1/models").is_success
            except httpx.TransportError:
                return False

        try:
            until(is_up)
            yield client
        finally:
            process.terminate()


def llama_server(model, *options):
    port = free_port()
    address = "--host", "127.0.0.1", "--port", str(port)
    return serving([program("llama-server"), "-m", model, *address, "-t", "1", *options], port)


@contextmanager
def ollama(model, template=None, context=4096):
    """Serve the model under the name of its file."""
    port, folder = free_port(), model.parent
    environment = os.environ | {
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "HOME": str(folder),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(context),
    }
    own = f'TEMPLATE """{template}"""\n' if template else ""
    (folder / "Modelfile").write_text(f"FROM {model}\nPARAMETER num_thread 1\n{own}")
    with serving([program("ollama"), "serve"], port, environment) as client:
        subprocess.run([program("ollama"), "create", model.stem], cwd=folder, env=environment, check=True)
        yield client


@contextmanager
def adapted_server(model, adapter):
    """Yields a function that gives the likeliest next tokens' log-probabilities, with the adapter scaled."""
    with llama_server(model, "--lora", adapter) as client:

        def next_tokens(ids, scale):
            options = {"n_predict": 1, "n_probs": 10, "cache_prompt": False, "temperature": 0}
            request = {"prompt": ids, "lora": [{"id": 0, "scale": scale}]} | options
            (first,) = client.post("/completion", json=request).json()["completion_probabilities"]
            return {one["id"]: one["logprob"] for one in first["top_logprobs"]}

        yield next_tokens
