"""What kind of thing a few words name, going by their nearest example in `examples.toml`."""

import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from importlib.resources import files

Closeness = Callable[[str, str], float]  # The cosine of two texts' meanings.

# Words that are further than this from every example are of no kind. Short statuses are all rather alike.
_LEAST = {
    "wish": 0.4,
    "job": 0.5,
    "status": 0.6,
    "setting": 0.4,
    "stakes": 0.5,
    "page": 0.45,
    "deed": 0.35,
    "tone": 0.6,
    "remark": 0.6,
}


def kind_of(text: str, question: str, closeness: Closeness) -> str | None:
    """`question` is a table of the file, and the answer is one of its keys."""
    nearest, kind = max((likeness(text, its, closeness), kind) for kind, its in _examples()[question].items())
    return kind if nearest >= _LEAST[question] else None


def likeness(text: str, examples: Iterable[str], closeness: Closeness) -> float:
    return max(closeness(text, one) for one in examples)


@cache
def _examples() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))
