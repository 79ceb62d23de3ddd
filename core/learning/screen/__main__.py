"""Rebuilds the safety screen's weights from the examples."""

from core.learning.reader import training
from core.learning.screen import examples
from core.models.screen import WEIGHTS

PASSES = 4


def main() -> None:
    training.rebuild(WEIGHTS, examples.load(), PASSES)


if __name__ == "__main__":
    main()
