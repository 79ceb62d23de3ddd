"""Sentence embeddings, always computed on this machine."""

import threading
from functools import cached_property, lru_cache
from typing import Any

from core.errors import ModelError, first_line
from core.models import Vector, hub

# Vectors are stored, so another model would need a migration that embeds everything again.
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 384


class LocalEmbedder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cached = lru_cache(4096)(self._embed)  # The scorer embeds the same situation on every tick.

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        folder = hub.fetch(EMBEDDING_MODEL)
        try:
            network = AutoModel.from_pretrained(folder).requires_grad_(False)
            return AutoTokenizer.from_pretrained(folder), network
        except Exception as error:
            raise ModelError(
                f"Cannot load {EMBEDDING_MODEL} ({first_line(error)}). Delete {folder} to download it again."
            ) from error

    def embed(self, text: str) -> Vector:
        return self._cached(text)

    def _embed(self, text: str) -> Vector:
        with self._lock:
            tokenizer, network = self._parts
            tokens = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
            mean = network(**tokens).last_hidden_state[0].mean(0).float()
        vector: Vector = (mean / mean.norm()).numpy()
        return vector
