"""/source: where Tact learns what the user is doing."""

from core.actions import Action
from core.errors import InputError
from core.features.base import Command, CommandLine, Feature
from core.features.sources.actions import ConnectSource, DisconnectSource, ShowSources
from core.features.sources.setups import DISCORD, LABELS, POLLED, WEBHOOK
from core.i18n import mark, tr
from core.text import first_word

__all__ = ["FEATURE", "LABELS"]


def _source(line: CommandLine) -> Action:
    name, setup = first_word(line.argument)
    if name not in (*POLLED, WEBHOOK, DISCORD):
        return ShowSources()
    if setup.casefold() == "off":
        return DisconnectSource(name=name)
    if name == DISCORD and line.message.channel != DISCORD:
        raise InputError(tr("Send this from Discord."))
    return ConnectSource(name=name, setup=line.message.secret if name == WEBHOOK else setup)


FEATURE = Feature(commands=[Command("source", _source, mark("Connect a calendar, phone or computer"))])
