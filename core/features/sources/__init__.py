"""/source: where Tact learns what the user is doing, and what the world has for them."""

import re

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.sources.actions import ConnectSource, DisconnectSource, ShowSources
from core.features.sources.setups import DISCORD, LABELS, POLLED, WEBHOOK
from core.language.i18n import mark, tr
from core.language.text import first_word

__all__ = ["FEATURE", "LABELS"]


def _source(line: CommandLine) -> Action:
    name, setup = first_word(line.argument)
    name = name.removesuffix("s") if name in ("feeds", "calendars") else name
    if name not in (*POLLED, WEBHOOK, DISCORD):
        return ShowSources()
    if off := re.fullmatch(r"off(?: #?([0-9]{1,3}))?", setup, re.IGNORECASE):
        return DisconnectSource(name=name, number=int(off[1]) if off[1] else None)
    if name == DISCORD and line.message.channel != DISCORD:
        raise InputError(tr("Send this from Discord."))
    return ConnectSource(name=name, setup=line.message.secret if name == WEBHOOK else setup)


FEATURE = Feature(commands=[Command("source", _source, mark("Connect a calendar, feed, place or phone"))])
