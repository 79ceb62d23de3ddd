"""A second opinion on a label, from words and pairs of words alone.

On text unlike its examples, the encoder can be sure and wrong. This model makes other mistakes than that one,
so the two together are seldom sure of one.
"""

import zlib
from collections.abc import Sequence
from itertools import pairwise

BUCKETS = 2**16
STEM = 4  # Letters


def buckets(words: Sequence[str]) -> list[int]:
    plain = ["0" if word[0].isdigit() else word.casefold().replace("’", "'") for word in words]
    pairs = map(" ".join, pairwise(["", *plain, ""]))
    features = [*plain, *(f"{word[:STEM]}-" for word in plain), *pairs]
    return [zlib.crc32(one.encode(errors="replace")) % BUCKETS for one in features]
