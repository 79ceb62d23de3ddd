"""Rebuilds the safety screen's weights from the examples."""

import logging

from core.learning.reader import training
from core.learning.screen import examples
from core.models.screen import WEIGHTS

PASSES = 4


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    draft = WEIGHTS.with_suffix(".new")  # So that a running Tact never loads half a file.
    training.train(examples.load(), PASSES).save(draft)
    draft.replace(WEIGHTS)


if __name__ == "__main__":
    main()
