"""A model that is compiled once, and then mapped from the disk.

It loads in seconds, and never has to leave: the system takes its memory back when something else needs that.
"""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModelForCausalLM

from core.errors import ModelError, first_line
from core.models import built, graphs, hub, memory
from core.models.local import llama_graph, network
from core.models.local.network import Cache, Logits

log = logging.getLogger(__name__)

GRAPH = "model.onnx"
# Bytes of disk for a parameter. ONNX Runtime saves each weight as it came, and laid out for this CPU.
WHILE_COMPILING, COMPILED = 3.5, 2.2
SPARE_TOKENS = 128  # Room that a cache has to grow in.


class CompiledCache:
    """Its array is by layer, side, row, head, token and place, and the graph writes into it."""

    can_rewind = True

    def __init__(self, array: NDArray[np.float32], length: int) -> None:
        self.array, self.length = array, length

    @property
    def nbytes(self) -> int:
        return self.array.nbytes

    def rewind(self, count: int) -> None:
        self.length -= count

    def fork(self, length: int, rows: int = 1) -> "CompiledCache":
        return CompiledCache(self._copied(length, rows, length + SPARE_TOKENS), length)

    def make_room(self, count: int) -> None:
        _, _, rows, _, room, _ = self.array.shape
        if self.length + count > room:
            self.array = self._copied(self.length, rows, (self.length + count) * 9 // 8 + SPARE_TOKENS)

    def _copied(self, length: int, rows: int, room: int) -> NDArray[np.float32]:
        layers, sides, _, heads, _, width = self.array.shape
        array = np.zeros((layers, sides, rows, heads, room, width), np.float32)
        array[..., :length, :] = self.array[..., :length, :]
        return array


class CompiledNetwork:
    read_at_once = network.READ_AT_ONCE
    holds_memory = False

    def __init__(self, folder: Path) -> None:
        config = AutoConfig.from_pretrained(folder)
        self.context_length = min(network.SHORTEST_CONTEXT, config.max_position_embeddings)
        self._vocabulary: int = config.vocab_size
        self._session = _opened(folder)
        shapes = {one.name: one.shape for one in self._session.get_inputs()}
        _, heads, _, width = shapes["keys.0"]
        self._empty = np.zeros((config.num_hidden_layers, 2, 1, heads, 0, width), np.float32)
        self._no_adapter = graphs.no_adapter(self._session)
        self._adapter: dict[str, NDArray[np.float32]] = {}
        self._binding: Any = None  # The inputs and outputs of the call under way.
        self._bound: NDArray[np.float32] | None = None  # The cache among them.

    def load_adapter(self, folder: Path) -> None:
        shape = json.loads((folder / "adapter_config.json").read_bytes())
        self._adapter = {}
        for key, matrix in load_file(folder / "adapter_model.safetensors").items():
            name = key.removeprefix("base_model.model.").removesuffix(".weight")
            scale = shape["lora_alpha"] / shape["r"] if name.endswith("lora_B") else 1
            self._adapter[name] = np.ascontiguousarray(matrix.float().numpy().T * scale)

    @contextmanager
    def running(self, *, adapted: bool) -> Iterator[None]:
        self._binding = self._session.io_binding()
        for name, matrix in (self._no_adapter | (self._adapter if adapted else {})).items():
            self._binding.bind_cpu_input(name, matrix)
        try:
            yield
        finally:
            self._binding = self._bound = None

    def read(self, rows: list[list[int]], cache: Cache | None, wanted: int = 1) -> tuple[Logits, Cache]:
        own = cast(CompiledCache, cache or CompiledCache(self._empty, 0))
        own.make_room(len(rows[0]))
        if own.array is not self._bound:
            self._bind(own.array)
        total = own.length + len(rows[0])
        inputs = {
            "tokens": np.array(rows, np.int64),
            "last": np.full(len(rows), total - 1, np.int32),
            "total": np.array([total], np.int32),
            "wanted": np.arange(-wanted, 0, dtype=np.int64),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        logits = np.empty((len(rows), wanted, self._vocabulary), np.float32)
        self._binding.bind_ortvalue_output("logits", onnxruntime.OrtValue.ortvalue_from_numpy(logits))
        self._session.run_with_iobinding(self._binding)
        own.length = total
        return logits, own

    def _bind(self, cache: NDArray[np.float32]) -> None:
        """Make the cache both input and output, so that a token is added without copying the others."""
        for number, layer in enumerate(cache):
            for side, array in zip(("keys", "values"), layer, strict=True):
                value = onnxruntime.OrtValue.ortvalue_from_numpy(array)
                self._binding.bind_ortvalue_input(f"{side}.{number}", value)
                self._binding.bind_ortvalue_output(f"present.{side}.{number}", value)
        self._bound = cache


def is_possible(folder: Path) -> bool:
    """Say whether the model in this folder is compiled, or can be."""
    if not llama_graph.fits(AutoConfig.from_pretrained(folder)):
        return False
    place, needed = _place(folder), memory.parameters(folder) * WHILE_COMPILING
    if place.exists():
        return True
    disk = hub.nearest_folder(place)
    free = shutil.disk_usage(disk).free + sum(file.stat().st_size for file in place.parent.glob("*/*"))
    if os.access(disk, os.W_OK) and free > needed:
        return True
    log.warning("The model would be much faster if Tact could write %.0f GB to %s.", needed / 1e9, disk)
    return False


def _place(folder: Path) -> Path:
    return built.place(folder, llama_graph.__file__)


def _opened(folder: Path) -> Any:
    built.ensure(place := _place(folder), partial(_compile, folder))
    memory.release()
    options = graphs.options(torch.get_num_threads(), is_large=True)
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # It has been.
    try:
        return onnxruntime.InferenceSession(place / GRAPH, options, graphs.ON_CPU)
    except Exception as error:
        raise ModelError(
            f"Cannot load the compiled model ({first_line(error)}). Delete {built.root()} to compile anew."
        ) from error


def _compile(folder: Path, out: Path) -> None:
    size = memory.parameters(folder) * COMPILED / 1e9
    log.info("Compiling the model, once. It takes a minute or so, and %.1f GB in %s.", size, built.root())
    with tempfile.TemporaryDirectory(dir=out) as plain:
        llama_graph.LlamaGraph(AutoModelForCausalLM.from_pretrained(folder, dtype="auto"), Path(plain, GRAPH))
        memory.release()
        options = graphs.options(torch.get_num_threads(), is_large=True)
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(out / GRAPH)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "weights")
        options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
        onnxruntime.InferenceSession(Path(plain, GRAPH), options, graphs.ON_CPU)
