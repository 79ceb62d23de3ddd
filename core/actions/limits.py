"""Keeping to the limits when rows come back or change hands, which no action's own check covers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from core.errors import InputError
from core.language.i18n import tr
from core.store import Turn


class Limit(NamedTuple):
    """The most of something that a user can have."""

    most: int
    count: Callable[[Turn], int]
    name: str  # A marked phrase, such as "{n} lists".


@contextmanager
def within(turn: Turn, limits: Sequence[Limit]) -> Iterator[None]:
    """Raise an `InputError` if what is done inside takes the user past a limit, or further past it."""
    before = [limit.count(turn) for limit in limits]
    yield
    turn.db.flush()
    for limit, earlier in zip(limits, before, strict=True):
        if limit.count(turn) > max(limit.most, earlier):
            refusal = tr(
                "That would make more than {limit}, so I have changed nothing. Remove some, and try again.",
                limit=tr(limit.name, n=limit.most),
            )
            raise InputError(refusal)
