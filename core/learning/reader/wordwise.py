"""The tagger's two models that go by words alone, in their form for training."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from core.models.tagger import wordwise

WIDTH = 24
POLARITY_WIDTH = 4


class Wordwise(nn.Module):
    def __init__(self, labels: int, width: int = WIDTH) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(wordwise.BUCKETS, width, mode="sum")
        self.head = nn.Linear(width, labels)
        nn.init.zeros_(self.features.weight)  # So a word that no example has says nothing.

    def forward(self, parts: Sequence[Sequence[str]]) -> Tensor:
        buckets = [wordwise.buckets(words) for words in parts]
        sizes = [len(its) for its in buckets]
        starts = torch.tensor([0, *accumulate(sizes[:-1])])
        sums = self.features(torch.tensor([one for its in buckets for one in its]), starts)
        logits: Tensor = self.head(sums / torch.tensor(sizes).sqrt()[:, None])
        return logits


class Polarity(Wordwise):
    """Its logits are for "against" and for "like"."""

    def __init__(self) -> None:
        super().__init__(2, POLARITY_WIDTH)
