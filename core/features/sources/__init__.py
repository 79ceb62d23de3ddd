"""/source: where Tact learns what the user is doing, and what the world has for them."""

from typing import get_args

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.sources.actions import ChangeSource, Follow, ShowSources, SourceName
from core.features.sources.setups import DISCORD, LABELS
from core.language.i18n import mark, tr
from core.language.text import first_word

__all__ = ["FEATURE", "LABELS"]


def _source(line: CommandLine) -> Action:
    name, setup = first_word(line.argument)
    name = name.removesuffix("s") if name in ("feeds", "calendars") else name
    if name not in get_args(SourceName):
        return ShowSources()
    if name == DISCORD and line.message.channel != DISCORD and not setup.casefold().startswith("off"):
        raise InputError(tr("Send this from Discord."))
    return ChangeSource.model_validate({"name": name, "setup": setup})


FEATURE = Feature(
    actions=[ChangeSource, Follow],
    commands=[Command("source", _source, mark("Connect a calendar, mailbox, feed, place or phone"))],
)
