"""Rebuilds the letter tagger's weights from the examples."""

import random
from pathlib import Path

from core.learning.reader import corpus, training
from core.learning.reader.corpus import Example, Piece, Request
from core.models.letters import OWN, WEIGHTS

PASSES = 5
BORROWED = 600  # Of the tagger's examples, drawn at random, to teach what a user's own words sound like.
SEED = 0

_TO_TACT = ("remind", "add.", "move.", "cancel.", "plan.", "done.", "taste.", "fact.", "constraint.", "wish.")


def main() -> None:
    written = corpus.load(Path(__file__).with_name("examples"))
    said = [example for example in corpus.load().examples if example.requests[0].label.startswith(_TO_TACT)]
    written.examples += [
        Example(example.language, (Request(OWN, (Piece(example.text),)),))
        for example in random.Random(SEED).sample(said, BORROWED)
    ]
    training.rebuild(WEIGHTS, written, PASSES)


if __name__ == "__main__":
    main()
