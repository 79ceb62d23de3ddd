"""Rebuilds the adapter with which the default model proposes calls, from the examples."""

import logging
import random

from core.conversation import tools
from core.conversation.small_model import examples, proposals, tuned
from core.conversation.small_model.examples import Example
from core.learning import supervised

WITH_A_DECOY = 0.12  # The share of examples that describe a tool which they do not need.
TWICE = ("en-crowded.txt", "en-texts.txt")  # Much in these needs no call, which is the hardest to learn.


def batches() -> list[supervised.Batch]:
    """Return a batch for each block, whose examples share what is stored, in a fixed random order."""
    files = sorted(set(examples.FOLDER.glob("*.txt")) - {examples.WORKED})
    files += [examples.FOLDER / name for name in TWICE]
    blocks = [block for file in files for block in examples.blocks(file)]
    chance = random.Random(0)
    chance.shuffle(blocks)
    return [
        [
            (proposals.prompt(each.context + _decoys(each, chance), each.message, is_tuned=True), each.answer)
            for each in block
        ]
        for block in blocks
    ]


def _decoys(example: Example, chance: random.Random) -> list[str]:
    """Without any, the model learns to call whichever tool is described to it."""
    needed = {*proposals.LEARNED, *(name for name, _ in example.calls)}
    others = [tool.schema for tool in tools.own() if tool.schema.name not in needed]
    return [proposals.signature(chance.choice(others))] if chance.random() < WITH_A_DECOY else []


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    supervised.train(tuned.MODEL, batches(), tuned.FOLDER)
