"""The stories that hold a thing that is to be forgotten."""

from functools import partial

from core.features.news.tables import Story
from core.memory.target import Item, Role, Target
from core.status.defanging import defanged
from core.store import Turn


def holding(turn: Turn, target: Target) -> list[Item]:
    """A story is named with its topic, since it was kept only for that."""
    return [
        Item(
            f"story#{story.id}",
            Role.RECORD,
            story.title,
            f"📰 {defanged(story.title)}",
            partial(turn.db.delete, story),
            named=story.topic in target.things,
        )
        for story in turn.all(Story)
        if target.found_in([story.title, story.topic, story.feed, story.link])
    ]
