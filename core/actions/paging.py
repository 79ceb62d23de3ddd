"""Long lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar

from core.language.i18n import tr
from core.store.tables import Keyboard

SIZE = 20  # With a button for each item and those to turn the page, this is within Discord's 25.

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    number: int
    pages: int

    @classmethod
    def of(cls, items: Sequence[T], number: int, size: int = SIZE) -> "Page[T]":
        """A number past the end gives the last page, since a list can shrink under an old button."""
        pages = max(ceil(len(items) / size), 1)
        number = min(max(number, 1), pages)
        return cls(items[(number - 1) * size : number * size], number, pages)

    def footer(self, command: str) -> list[str]:
        if self.pages == 1:
            return []
        line = tr("Page {n} of {pages}.", n=self.number, pages=self.pages)
        if self.number < self.pages:
            line += " " + tr("Next: {command}", command=f"{command} page {self.number + 1}")
        return ["", line]

    def buttons(self, command: str) -> Keyboard:
        row = []
        if self.number > 1:
            row.append((tr("◀ Back"), f"{command} page {self.number - 1}"))
        if self.number < self.pages:
            row.append((tr("More ▶"), f"{command} page {self.number + 1}"))
        return [row] if row else []


def first_lines(lines: Sequence[str], most: int) -> str:
    more = [tr("… and {n} more", n=len(lines) - most)] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])


def split(argument: str) -> tuple[str, int]:
    """A command's argument without the "page 3" at its end, and that number."""
    match argument.split():
        case [*rest, "page" | "Seite" | "seite", number] if number.isdecimal() and len(number) < 6:
            return " ".join(rest), int(number)
    return argument, 1
