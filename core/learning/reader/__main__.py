"""Trains the tagger.

python -m core.learning.reader                   rebuilds its weights
python -m core.learning.reader '*-near-misses'   goes on for one pass, with weight on those files
"""

import logging
import sys
import zlib

from core.learning.reader import corpus, training
from core.models.tagger import WEIGHTS

PASSES = 7
REPEATS = 5  # Of new examples, in their one pass.
HELD_OUT = 40  # One example in so many.


def main(new_files: str = "") -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    written = corpus.load()
    held_out = {one for one in written.examples if zlib.crc32(one.text.encode()) % HELD_OUT == 0}
    written.examples = [one for one in written.examples if one not in held_out]
    if new_files:
        written.examples += [one for one in corpus.load(new_files).examples if one not in held_out] * REPEATS
    network = training.train(written, 1, WEIGHTS, seed=1) if new_files else training.train(written, PASSES)
    network.save(WEIGHTS)
    counts = training.check(network, list(held_out))
    print(
        "Of {examples} held out, {labels} get the right labels, and {spans} the spans too.".format(**counts)
    )


if __name__ == "__main__":
    main(*sys.argv[1:2])
