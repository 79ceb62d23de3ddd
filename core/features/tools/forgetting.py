"""The watches that hold a thing that is to be forgotten."""

from functools import partial

from core.features.tools.actions import describe
from core.features.tools.tables import Watch
from core.features.tools.toolbox import spelled
from core.memory.target import Item, Role, Target
from core.store import Turn


def holding(turn: Turn, target: Target) -> list[Item]:
    return [
        Item(
            f"watch#{watch.id}",
            Role.IN_USE,
            spelled(watch.tool, watch.arguments),
            f"/watch {describe(watch)}",
            partial(turn.db.delete, watch),
        )
        for watch in turn.all(Watch)
        if target.found_in(watch.arguments)
    ]


def scrub(turn: Turn, target: Target) -> None:
    for watch in turn.all(Watch):
        if target.found_in(watch.news):
            watch.news = "\n".join(line for line in watch.news.splitlines() if not target.found_in(line))
