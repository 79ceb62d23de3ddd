"""What the profile holds of a thing that is to be forgotten. Goals are tasks, and interests are beliefs."""

from functools import partial

from core.features.profile import fields
from core.language.i18n import tr
from core.language.text import digest
from core.memory.target import Item, Role, Target
from core.store import Turn


def holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(
            f"{name}#{digest(part)}",
            Role.RECORD,
            part,
            f"{tr(fields.named(name).label)}: {part}",
            partial(_delete, turn, name, part),
        )
        for name in ("routine", "tone", "avoid")
        for part in filter(target.found_in, _parts(turn, name))
    ]


def _parts(turn: Turn, name: str) -> list[str]:
    value = getattr(turn.profile, name)
    return value.split(", ") if isinstance(value, str) else list(value)


def _delete(turn: Turn, name: str, part: str) -> None:
    rest = [other for other in _parts(turn, name) if other != part]
    turn.edit_profile(**{name: ", ".join(rest) if isinstance(getattr(turn.profile, name), str) else rest})
