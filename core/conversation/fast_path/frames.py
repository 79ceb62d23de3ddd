"""Which words frame each request in the tagger's examples.

Counting them takes most of a second, so the counts are shipped. After a change to the examples, run
`python -m core.conversation.fast_path`.
"""

import json
import re
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from core.language import words
from core.learning.reader import corpus

FILE = Path(__file__).with_suffix(".json")
STEM = 5  # Letters
OTHER_LANGUAGES = 3  # Their examples are few, so each counts so many times.

# Without these, a request can mean the opposite: sets, exceptions, conditions and negations.
_QUALIFIER = re.compile(
    f"{words.SET}|each|every|whatever|whenever|except|excluding|but|apart|besides|aside|others?|rest|if|unless|not"
    "|ausser|ausgenommen|aber|wenn|falls|nicht|кроме|но|если|не|excepto|salvo|menos|sauf|si|tranne|eccetto"
    "|behalve|tenzij"
)
WORD = re.compile(r"[^\W\d_]+|\d+")


class Counts(NamedTuple):
    frames: dict[str, Counter[str]]  # By request, the examples with each stem.
    qualifiers: dict[str, Counter[str]]  # By label.
    requests: Counter[str]  # How many each stem frames.
    items: set[str]


@cache
def counts() -> Counts:
    saved = json.loads(FILE.read_bytes())
    frames, used = (
        defaultdict(Counter, {key: Counter(each) for key, each in saved[name].items()})
        for name in ("frames", "qualifiers")
    )
    requests = Counter(stem for frame in frames.values() for stem in frame)
    return Counts(frames, used, requests, set(saved["items"]))


def counted() -> str:
    """Count the examples anew, and return the file's text."""
    written = corpus.load()
    frames: dict[str, Counter[str]] = defaultdict(Counter)
    used: dict[str, Counter[str]] = defaultdict(Counter)
    items = [value for key, values in written.values.items() if "item" in key for value in values]
    for example in written.examples:
        weight = 1 if example.language == "en" else OTHER_LANGUAGES
        for label, pieces in example.requests:
            if (family := label.partition(".")[0]) in ("chat", "reply"):
                continue
            frame = words_in(" ".join(text for text, slot in pieces if not slot))
            frames[family].update(dict.fromkeys((word[:STEM] for word in frame), weight))
            used[label].update(dict.fromkeys(qualifiers(frame), weight))
            items += [text for text, slot in pieces if slot == "item"]
    listed = sorted({" ".join(words.every(item)) for item in items})
    return json.dumps({"frames": frames, "qualifiers": used, "items": listed}, ensure_ascii=False) + "\n"


def words_in(text: str) -> list[str]:
    """Return its folded words, with 0 for every number."""
    return ["0" if word.isdigit() else word for word in WORD.findall(words.fold(text))]


def qualifiers(frame: list[str]) -> list[str]:
    """Return each qualifier of a frame, and each pair of them. One that opens a clause only links it."""
    found = sorted({word for word in frame[frame[:1] == ["but"] :] if _QUALIFIER.fullmatch(word)})
    return [*found, *map(" ".join, combinations(found, 2))]
