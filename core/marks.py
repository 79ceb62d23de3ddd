"""Marks of 0 or 1 on a few criteria, as nudges and coaching both show them."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from core.language.i18n import tr

Name = TypeVar("Name", bound=str)


def describe_marks(marks: Mapping[Name, bool]) -> str:
    return tr("Noted: {marks}", marks=", ".join(f"{tr(name)} {_thumb(good)}" for name, good in marks.items()))


def mark_buttons(
    command: str, criteria: Iterable[Name], marks: Mapping[Name, bool]
) -> list[list[tuple[str, str]]]:
    """A row for each criterion. The mark that it has is ticked."""

    def button(name: Name, good: bool) -> tuple[str, str]:
        label = f"{_thumb(good)} {tr(name).capitalize()}"
        return f"✓ {label}" if marks.get(name) == good else label, f"{command} {name} {good:d}"

    return [[button(name, True), button(name, False)] for name in criteria]


def _thumb(good: bool) -> str:
    return "👍" if good else "👎"
