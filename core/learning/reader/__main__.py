"""Rebuilds the tagger's weights from the examples."""

import zlib

from core.learning.reader import corpus, training
from core.models.tagger import WEIGHTS
from core.models.tagger.reading import Tagger

PASSES = 6
HELD_OUT = 40  # One example in so many.


def main() -> None:
    written = corpus.load()
    held_out = {one for one in written.examples if zlib.crc32(one.text.encode()) % HELD_OUT == 0}
    written.examples = [one for one in written.examples if one not in held_out]
    training.rebuild(WEIGHTS, written, PASSES)
    counts = training.check(Tagger(WEIGHTS), list(held_out))
    print(
        "Of {examples} held out, {labels} get the right labels, and {spans} the spans too.".format(**counts)
    )


if __name__ == "__main__":
    main()
