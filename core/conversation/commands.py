"""Slash commands. A button carries one, so a tap and a typed line take the same path."""

import re

from core.actions import Action
from core.conversation.registry import COMMANDS
from core.errors import InputError
from core.events import Input
from core.features.base import CommandLine
from core.language.i18n import tr
from core.language.text import first_word
from core.store import Turn


def is_command(text: str) -> bool:
    return re.match(r"/\w+(@\w+)?(\s|$)", text) is not None


def name_of(command: str) -> str:
    return first_word(command.removeprefix("/"))[0].partition("@")[0]  # Telegram may add the bot's name.


def parse(turn: Turn, message: Input) -> Action:
    name, argument = name_of(message.text.strip()), first_word(message.text)[1]
    if name not in COMMANDS:
        raise InputError(tr("I don't know /{name}. /help lists the commands.", name=name[:40]))
    return COMMANDS[name].parse(CommandLine(argument, turn.local, message))


def pressed(turn: Turn, command: str) -> Action:
    """Return the action of a button."""
    return parse(turn, Input(user=turn.user.id, id="", at=turn.at, text=command))


def sentence_in(message: Input) -> str:
    """The user's own words that have to be read. Two commands are followed by a sentence."""
    text = "" if message.forwarded or message.calendar else message.text.strip()
    if not is_command(text):
        return text
    name, argument = name_of(text), first_word(text)[1]
    if name == "remind":
        return f"remind me {argument.removeprefix('me ')}"
    verb, rest = first_word(argument)
    return first_word(rest)[1] if (name, verb) == ("memory", "correct") else ""
