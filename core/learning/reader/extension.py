"""Adding labels to trained weights, which stay as they are.

New labels and slots get rows in the heads, and their own convolution channels and wordwise features.
The old rows give those no weight, so their logits do not change.
"""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from core.learning.reader.corpus import Corpus, Example
from core.learning.reader.network import Network, convolved
from core.learning.reader.training import BATCH, SEED, places_of, tag_at
from core.learning.reader.variations import Variations
from core.learning.reader.wordwise import Wordwise
from core.models import hub
from core.models.encoder import EMBEDDING_MODEL
from core.models.tagger import words_of
from core.models.tagger.reading import NEVER, REPLY, tags_of

VARIATIONS = 3  # Of each new example.
HARD, ANY = 3000, 4000  # Old examples to encode: those worded most like the new ones, and some at random.
MARGIN = 3  # By which a new label has to lose on an old example, since the old labels know those by heart.
CHANNELS = 48
DROPOUT = 0.3
STEPS = 2000
LEARNING_RATE, FOR_WORDS, DECAY = 3e-3, 2e-2, 0.05


class NotAnExtensionError(ValueError):
    """The examples have no new label, or an old label has other slots."""


class Sample(NamedTuple):
    """One request of an example, as the trained network sees it."""

    label: str
    tags: list[str]
    vectors: Tensor
    layers: Tensor


class Addition(nn.Module):
    """Its layers have the names of the network's layers that they go on."""

    def __init__(self, network: Network, slots: dict[str, list[str]]) -> None:
        super().__init__()
        labels = [label for label in slots if label not in network.labels]
        tags = [tag for tag in tags_of(slots) if tag not in network.tags]
        self.slots, self.labels, self.tags = slots, network.labels + labels, network.tags + tags
        self.neighbours = nn.Conv1d(network.neighbours.in_channels, CHANNELS, kernel_size=3, padding=1)
        self.label_head = nn.Linear(network.label_head.in_features + CHANNELS, len(labels))
        self.tag_head = nn.Linear(network.tag_head.in_features + CHANNELS, len(tags))
        self.wordwise = Wordwise(len(labels), width=len(labels))


def extended(corpus: Corpus, file: Path) -> bytes:
    """The weights in the file, with the labels that only the corpus has."""
    torch.manual_seed(SEED)
    torch.set_flush_denormal(True)
    network, slots = Network.load(hub.fetch(EMBEDDING_MODEL), file), corpus.slots
    if slots == network.slots or slots != slots | network.slots:
        raise NotAnExtensionError("Only new labels can be added. Other changes need a full training.")
    addition, variations = Addition(network, slots), Variations(corpus, SEED)
    requests = [one for one in corpus.examples if not one.requests[0].label.startswith(REPLY)]
    old = [one for one in requests if all(label in network.slots for label, _ in one.requests)]
    new = [one for one in requests if any(label not in network.slots for label, _ in one.requests)]
    new += list(map(variations.of, new * VARIATIONS))

    _train_wordwise(network, addition, new + old)
    likeness = addition.wordwise([_words(one.text, words_of(one.text)) for one in old]).amax(1)
    hard = [old[at] for at in likeness.argsort(descending=True)[:HARD]]
    others = map(variations.of, random.Random(SEED).sample(old, min(ANY, len(old))))
    _train_heads(network, addition, _samples(network, [*new, *hard, *others]))
    return _joined(load_file(file), addition, network.languages)


def _train_wordwise(network: Network, addition: Addition, examples: list[Example]) -> None:
    """It needs no encoder, so it can see every example."""
    parts = [
        _words(example.text, [words[at] for at in places_of(words, part)])
        for example in examples
        for words in [words_of(example.text)]
        for part in example.parts
    ]
    wanted = torch.tensor([addition.labels.index(label) for one in examples for label, _ in one.requests])
    rivals = _rivals(network, network.wordwise(parts), wanted)

    def loss(batch: list[int]) -> Tensor:
        logits = addition.wordwise([parts[at] for at in batch])
        return cross_entropy(torch.cat([rivals[batch], logits], 1), wanted[batch])

    _fit(addition, loss, torch.randint(len(parts), (STEPS, 8 * BATCH)), FOR_WORDS)


def _train_heads(network: Network, addition: Addition, samples: list[Sample]) -> None:
    wanted = torch.tensor([addition.labels.index(one.label) for one in samples])
    pooled = torch.stack([network.pooled(one.vectors) for one in samples])
    rivals = _rivals(network, network.label_head(pooled), wanted)
    barred = {
        label: NEVER * torch.tensor([tag != "O" and tag[2:] not in its for tag in addition.tags])
        for label, its in addition.slots.items()
        if label not in network.slots
    }

    def loss(batch: list[int]) -> Tensor:
        its = [samples[at] for at in batch]
        layers = torch.cat([pad(one.layers, (0, 0, 0, 1)) for one in its])  # With an empty word after each.
        layers *= (torch.rand(layers.shape[1]) > DROPOUT) / (1 - DROPOUT)
        found = [
            one[:-1]
            for one in convolved(addition.neighbours, layers).split([len(one.tags) + 1 for one in its])
        ]
        logits = addition.label_head(
            torch.cat([pooled[batch], torch.stack([one.amax(0) for one in found])], 1)
        )
        total = cross_entropy(torch.cat([rivals[batch], logits], 1), wanted[batch])
        for one, more in zip(its, found, strict=True):
            if one.label in barred:
                both = network.tag_head(one.vectors), addition.tag_head(torch.cat([one.vectors, more], 1))
                tags = torch.tensor([addition.tags.index(tag) for tag in one.tags])
                total = total + 4 * cross_entropy(torch.cat(both, 1) + barred[one.label], tags) / len(its)
        return total

    _fit(addition, loss, torch.randint(len(samples), (STEPS, 2 * BATCH)), LEARNING_RATE)


def _rivals(network: Network, logits: Tensor, wanted: Tensor) -> Tensor:
    """The logits of the old labels, as the new ones are up against them."""
    of_replies = torch.tensor([label.startswith(REPLY) for label in network.labels])
    return logits + NEVER * of_replies - MARGIN * (wanted < len(network.labels))[:, None]


def _fit(model: nn.Module, loss: Callable[[list[int]], Tensor], batches: Tensor, rate: float) -> None:
    """What the loss does not depend on stays as it is."""
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches.tolist():
        torch.autograd.backward(loss(batch))
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def _samples(network: Network, examples: list[Example]) -> list[Sample]:
    examples = sorted(examples, key=lambda one: len(network.tokenizer.tokenize(one.text)))  # Less padding.
    samples = []
    for start in range(0, len(examples), BATCH):
        batch = examples[start : start + BATCH]
        words = [words_of(one.text) for one in batch]
        encoded = network.encode([one.text for one in batch], words)
        for row, example in enumerate(batch):
            for part in example.parts:
                (label, _, spans), places = part.guesses[0], places_of(words[row], part)
                tags = [tag_at(words[row][at][0], spans) for at in places]
                samples.append(Sample(label, tags, encoded.words[row][places], encoded.layers[row][places]))
    return samples


def _joined(saved: dict[str, Tensor], addition: Addition, languages: list[str]) -> bytes:
    saved["start_head.weight"] = pad(saved["start_head.weight"], (0, CHANNELS))
    for name, added in addition.half().state_dict().items():
        if name == "wordwise.features.weight":
            saved[name] = torch.cat([saved[name], added], 1)
        elif name == "wordwise.head.weight":
            saved[name] = torch.block_diag(saved[name], added)
        else:
            rows = pad(saved[name], (0, CHANNELS)) if name.endswith("_head.weight") else saved[name]
            saved[name] = torch.cat([rows, added])
        if name.startswith("tag_head"):
            saved[name] = saved[name][[addition.tags.index(tag) for tag in tags_of(addition.slots)]]
    shape = {
        "slots": {label: addition.slots[label] for label in addition.labels},
        "languages": languages,
        "channels": len(saved["neighbours.weight"]),
        "by_word": saved["wordwise.features.weight"].shape[1],
    }
    return save(saved, {"shape": json.dumps(shape)})


def _words(text: str, words: Sequence[tuple[int, int]]) -> list[str]:
    return [text[start:end] for start, end in words]
