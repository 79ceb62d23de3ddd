"""The log-probabilities of a batch's answers, with far less work than TRL does for them.

Prompts begin alike, and are many times as long as their answers. So a batch is read as one tree, in which
each shared token comes once. What the adapter cannot change is worked out only in the first epoch: the plain
model's scores, and the output of the layers below the adapter.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor

from core.learning import lora

KEEPS_ACTIVATIONS = 0.5e9  # Bytes, on a CPU. A larger tree has some activations computed again instead.


class Tree(NamedTuple):
    tokens: Tensor
    positions: Tensor
    sees: Tensor  # Each token sees itself and the tokens that lead to it.
    # These three have an entry for each token of each answer.
    targets: Tensor
    predicted_at: Tensor
    rows: Tensor

    @classmethod
    def of(cls, batch: dict[str, Tensor]) -> "Tree":
        places: dict[tuple[int, int], int] = {}  # By the place before, and the token.
        paths, answers = [], []
        for row, length in enumerate(batch["attention_mask"].sum(1).tolist()):
            ids, is_answer = (batch[name][row, :length].tolist() for name in ("input_ids", "completion_mask"))
            path = [-1]
            for token in ids[:-1]:
                path.append(places.setdefault((path[-1], token), len(places)))
            paths.append(torch.tensor(path[1:]))
            answers += [(ids[index], path[index], row) for index in range(length) if is_answer[index]]
        sees = torch.zeros(len(places), len(places), dtype=torch.bool)
        for members in paths:
            sees[members[:, None], members] = True
        sees = sees.tril()
        parts = torch.tensor([token for _, token in places]), sees.sum(1) - 1, sees, *torch.tensor(answers).T
        return cls(*(part.to(batch["input_ids"].device) for part in parts))


class _Unchanging(NamedTuple):
    plain: Tensor
    below: list[Any]  # The output of the last layer without an adapter. It is empty where none is kept.


class Scoring:
    """A mixin for TRL's trainers. It relies on each epoch having the same batches."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._known: dict[str, _Unchanging] = {}

    def scores(self, model: Any, batch: dict[str, Tensor]) -> Tensor:
        """Return the answers' log-probabilities: a row with the adapter, and a row without it."""
        config = model.config
        kinds = set(getattr(config, "layer_types", None) or ["full_attention"])
        if kinds == {"full_attention"} and getattr(config, "sliding_window", None) is None:
            return self._together(model, batch)
        # A tree's mask would override a sliding window, and means nothing to a recurrent layer.
        rows = range(len(batch["input_ids"]))
        return torch.cat(
            [self._together(model, {name: batch[name][[row]] for name in batch}) for row in rows], dim=1
        )

    def _together(self, model: Any, batch: dict[str, Tensor]) -> Tensor:
        tree, key = Tree.of(batch), str([batch[name].tolist() for name in ("input_ids", "completion_mask")])
        layers = lora.layers(model)
        adapted = [layer for layer in layers if any(one.requires_grad for one in layer.parameters())]
        # A GPU is short of memory, and not of speed.
        frozen = layers[: layers.index(adapted[0])] if model.device.type == "cpu" else []
        if key not in self._known:
            with torch.no_grad(), model.disable_adapter(), _recording(frozen[-1:]) as below:
                self._known[key] = _Unchanging(log_probabilities(model, tree), below)
        plain, below = self._known[key]
        _checkpoint(model, adapted, len(tree.tokens))
        with _replaying(frozen, below):
            return torch.stack([log_probabilities(model, tree), plain])


def log_probabilities(model: Any, tree: Tree) -> Tensor:
    """Return that of each row's answer."""
    mask = torch.zeros_like(tree.sees, dtype=model.dtype).masked_fill(~tree.sees, -torch.inf)
    logits = model(
        input_ids=tree.tokens[None],
        attention_mask=mask[None, None] if tree.rows.any() else None,
        position_ids=tree.positions[None],
        logits_to_keep=tree.predicted_at,
        use_cache=False,
    ).logits[0]
    each = -torch.nn.functional.cross_entropy(logits.float(), tree.targets, reduction="none")
    return each.new_zeros(int(tree.rows[-1]) + 1).index_add(0, tree.rows, each)


@contextmanager
def _recording(layers: list[Any]) -> Iterator[list[Any]]:
    outputs: list[Any] = []
    hooks = [one.register_forward_hook(lambda layer, given, output: outputs.append(output)) for one in layers]
    try:
        yield outputs
    finally:
        for hook in hooks:
            hook.remove()


@contextmanager
def _replaying(layers: list[Any], outputs: list[Any]) -> Iterator[None]:
    for layer in layers:
        layer.forward = lambda *given, **options: outputs[0]
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def _checkpoint(model: Any, layers: list[Any], tokens: int) -> None:
    """Turn on gradient checkpointing for as few layers as memory allows, since it doubles their work."""
    config = model.config
    width = 4 * getattr(config, "intermediate_size", 4 * config.hidden_size) + 12 * config.hidden_size
    kept = 0 if model.device.type != "cpu" else int(KEEPS_ACTIVATIONS / (4 * width * tokens))
    for number, layer in enumerate(layers):
        layer.gradient_checkpointing = number >= kept
