"""Sentence embeddings, always computed on this machine."""

from functools import lru_cache

import numpy as np

from core.models import Vector, encoder

MOST_TOKENS = 128


class LocalEmbedder:
    def __init__(self) -> None:
        self._cached = lru_cache(4096)(_embed)  # The scorer embeds the same situation on every tick.

    def embed(self, text: str) -> Vector:
        return self._cached(text)

    def closeness(self, one: str, other: str) -> float:
        return float(self.embed(one) @ self.embed(other))


def _embed(text: str) -> Vector:
    model = encoder.shared()
    mean = model.layers(model.word_vectors(model.tokenize(text, MOST_TOKENS).ids))[-1].mean(0)
    vector: Vector = mean / np.linalg.norm(mean)
    return vector
