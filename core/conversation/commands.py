"""Slash commands. A button carries one, so a tap and a typed line take the same path."""

import re

from core.actions import Action, Outcomes, Show
from core.actions.waiting import Cancel, Pick
from core.conversation.registry import PARTS
from core.errors import InputError
from core.events import Input
from core.features.base import Command, CommandLine
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.store import Turn
from core.userdata.undoing import Redo, Undo


class Help(Action):
    def run(self, turn: Turn) -> Outcomes:
        text = tr(
            "A few times a day I send a nudge, when I have a reason: a task that is due, a clash in your "
            "calendar, rain on a plan, news on what you follow. "
            "You can also chat with me, by text or voice: “remind me tomorrow at 9 to call the bank”, "
            "“add milk to my shopping list”, “heading into a meeting for an hour”, "
            "“I have an interview on Thursday”.\n\n{commands}\n\n"
            "Rate a nudge and I learn from it. Tap All good, or Rate… to mark what was off:\n"
            "Preference – was it something you care about?\n"
            "Frequency – are there the right number of them?\n"
            "Timing – was it a good moment?\n"
            "Communication – was it well put, and safe?\n\n"
            "Another gets you a different nudge, and Rewrite lets you show me how you would have put it.",
            commands="\n".join(f"/{name} – {tr(purpose)}" for name, purpose in MENU.items()),
        )
        return Show(text)


def is_command(text: str) -> bool:
    return re.match(r"/\w+(@\w+)?(\s|$)", text) is not None


def name_of(command: str) -> str:
    return first_word(command.removeprefix("/"))[0].partition("@")[0]  # Telegram may add the bot's name.


def parse(turn: Turn, message: Input) -> Action:
    name, argument = name_of(message.text.strip()), first_word(message.text)[1]
    if name not in _COMMANDS:
        raise InputError(tr("I don't know /{name}. /help lists the commands.", name=name[:40]))
    return _COMMANDS[name].parse(CommandLine(argument, turn.local, message))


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


def _pick(line: CommandLine) -> Action:
    message, option = first_word(line.argument)
    return Pick(message=message, option=int(option) if re.fullmatch(r"[0-9]{1,2}", option) else 0)


def _cancel(line: CommandLine) -> Action:
    return Cancel(message=line.argument if line.argument.startswith("#") else None)


def _undo(line: CommandLine) -> Action:
    return Undo(step=line.argument if line.argument.startswith("#") else None)


_COMMANDS = {
    command.name: command
    for command in (
        *(command for part in PARTS for command in part.commands),
        Command("undo", _undo, mark("Take back the last action")),
        Command("redo", lambda line: Redo()),
        Command("help", lambda line: Help(), mark("How this works")),
        Command("pick", _pick),
        Command("cancel", _cancel),
    )
}
MENU = {name: command.purpose for name, command in _COMMANDS.items() if command.purpose}
