"""A second opinion on a label, from words and pairs of words alone.

On text unlike its examples, the encoder can be sure and wrong. This model makes other mistakes than that one,
so the two together are seldom sure of one.
"""

import zlib
from collections.abc import Sequence
from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

BUCKETS = 2**16
WIDTH = 24
STEM = 4  # Letters


class Wordwise(nn.Module):
    def __init__(self, labels: int, width: int = WIDTH) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(BUCKETS, width, mode="sum")
        self.head = nn.Linear(width, labels)
        nn.init.zeros_(self.features.weight)  # So a word that no example has says nothing.

    def forward(self, parts: Sequence[Sequence[str]]) -> Tensor:
        buckets = [_buckets(words) for words in parts]
        sizes = [len(its) for its in buckets]
        starts = torch.tensor([0, *accumulate(sizes[:-1])])
        sums = self.features(torch.tensor([one for its in buckets for one in its]), starts)
        logits: Tensor = self.head(sums / torch.tensor(sizes).sqrt()[:, None])
        return logits


def _buckets(words: Sequence[str]) -> list[int]:
    plain = ["0" if word[0].isdigit() else word.casefold().replace("’", "'") for word in words]
    pairs = map(" ".join, pairwise(["", *plain, ""]))
    features = [*plain, *(f"{word[:STEM]}-" for word in plain), *pairs]
    return [zlib.crc32(one.encode(errors="replace")) % BUCKETS for one in features]
