"""The small multilingual encoder under both the embeddings and the tagger, run by ONNX Runtime.

The graph is built from the published weights, in 8 bits. Tact does not use a ready-made ONNX file, since the
tagger needs the inner layers and an adapter of its own.
"""

import json
import threading
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import safe_open

from core.errors import ModelError, first_line
from core.models import Vector, graphs, memory

# Vectors are stored, so another model would need a migration that embeds everything again.
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 384
BLOCK = 32  # Weights that share a scale. Vectors then have a cosine of 0.999 or more with the exact ones.
THREADS = 2
WORDS_KEPT = 2048  # Their vectors take 3 MB.

_START, _END, _UNKNOWN = 0, 2, 3  # The model's ids. Its others are SentencePiece's, plus one.
_WORDS = "embeddings.word_embeddings.weight"
_WEIGHTS, _GRAPH = "model.safetensors", "model.onnx"
_loading = threading.Lock()


class Tokens(NamedTuple):
    ids: list[int]
    places: dict[int, int]  # For each character's position, the first token that it is in.


class Encoder:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        # The `tokenizers` library would take 220 MB for this vocabulary, and SentencePiece takes 55.
        self._pieces: Any = SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))
        self._file = folder / _WEIGHTS
        self._session = _session(folder)
        self._no_adapter = graphs.no_adapter(self._session)
        self._word_vector = lru_cache(WORDS_KEPT)(self._read_word_vector)

    def tokenize(self, text: str, most: int) -> Tokens:
        found, places = self._pieces.encode_as_offset_mapping(text), dict[int, int]()
        ids = [one + 1 if one else _UNKNOWN for one in found["ids"][: most - 2]]
        for place, (start, end) in enumerate(found["offsets"][: most - 2], start=1):
            # The mark for a word's start can be a token by itself, and then stands for that word.
            for position in range(start, end + (found["pieces"][place - 1] == "▁")):
                places.setdefault(position, place)
        return Tokens([_START, *ids, _END], places)

    def word_vectors(self, ids: Sequence[int]) -> Vector:
        return np.concatenate([self._word_vector(one) for one in ids])

    def layers(self, words: Vector, adapter: Mapping[str, Vector] | None = None) -> list[Vector]:
        """Each token's vector before the first layer, and after each. `adapter` has LoRA matrices."""
        inputs = {**self._no_adapter, **(adapter or {}), "words": words[None]}
        return [one[0] for one in self._session.run(None, inputs | {"positions": np.arange(len(words))})]

    def _read_word_vector(self, number: int) -> Vector:
        """Their table is four fifths of the model, so it stays on the disk."""
        with safe_open(self._file, "numpy") as weights:
            vector: Vector = weights.get_slice(_WORDS)[number : number + 1]
            return vector


def shared() -> Encoder:
    with _loading:
        return _load()


@cache
def _load() -> Encoder:
    from core.models import built, hub  # Their library is slow to import.

    folder = hub.fetch(EMBEDDING_MODEL)
    try:
        encoder = Encoder(folder)
    except Exception as error:
        raise ModelError(
            f"Cannot load {EMBEDDING_MODEL} ({first_line(error)}). Delete {folder} and {built.root()}, "
            "and it is downloaded again."
        ) from error
    memory.trim()
    return encoder


def _session(folder: Path) -> Any:
    """The graph is kept on the disk, since the library that builds it takes 0.4 s to import."""
    import onnxruntime

    from core.models import built

    def layers(graph: graphs.Graph) -> list[str]:
        with safe_open(folder / _WEIGHTS, "numpy") as weights:
            return _Bert(graph, weights.get_tensor, json.loads((folder / "config.json").read_bytes())).layers

    def save(out: Path) -> None:
        graph = graphs.FileGraph(out / _GRAPH)
        graph.save(layers(graph))

    try:
        built.ensure(place := built.place(folder, __file__), save)
    except OSError:  # The disk is full, or the cache is mounted read-only.
        graph = graphs.Graph()
        return graph.session(layers(graph), THREADS)
    return onnxruntime.InferenceSession(place / _GRAPH, graphs.options(THREADS), graphs.ON_CPU)


class _Bert:
    def __init__(self, graph: graphs.Graph, weight: Any, config: dict[str, Any]) -> None:
        self._graph, self._weight, self._config = graph, weight, config
        table = weight("embeddings.position_embeddings.weight")
        table = self._graph.constant(table + weight("embeddings.token_type_embeddings.weight")[0])
        positions = self._graph.node("Gather", table, self._graph.input("positions", np.int64, [None]))
        words = self._graph.input("words", np.float32, [1, None, DIMENSIONS])
        self.layers = [self._normed_sum("embeddings", words, positions)]
        for number in range(config["num_hidden_layers"]):
            self.layers.append(self._layer(f"encoder.layer.{number}", self.layers[-1]))

    def _layer(self, name: str, tokens: str) -> str:
        heads = self._config["num_attention_heads"]
        parts = (self._linear(f"{name}.attention.self.{one}", tokens) for one in ("query", "key", "value"))
        attended = self._graph.node("Attention", *parts, q_num_heads=heads, kv_num_heads=heads)
        attended = self._linear(f"{name}.attention.output.dense", attended)
        tokens = self._normed_sum(f"{name}.attention.output", tokens, attended)
        widened = self._graph.node("Gelu", self._linear(f"{name}.intermediate.dense", tokens))
        return self._normed_sum(f"{name}.output", tokens, self._linear(f"{name}.output.dense", widened))

    def _linear(self, name: str, tokens: str) -> str:
        weight = self._weight(f"{name}.weight")
        plain = self._graph.linear_in_8_bits(tokens, weight, BLOCK)
        plain = self._graph.node("Add", plain, self._graph.constant(self._weight(f"{name}.bias")))
        for side, shape in (("A", [weight.shape[1], None]), ("B", [None, weight.shape[0]])):
            matrix = self._graph.input(f"{name}.lora_{side}", np.float32, shape)
            tokens = self._graph.node("MatMul", tokens, matrix)
        return self._graph.node("Add", plain, tokens)

    def _normed_sum(self, name: str, first: str, second: str) -> str:
        scale, shift = (
            self._graph.constant(self._weight(f"{name}.LayerNorm.{one}")) for one in ("weight", "bias")
        )
        total = self._graph.node("Add", first, second)
        return self._graph.node(
            "LayerNormalization", total, scale, shift, epsilon=self._config["layer_norm_eps"]
        )
