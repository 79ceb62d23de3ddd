"""All that a user can ask for. Tools, the tagger's labels, commands and /help come from here."""

from typing import ClassVar

from core.actions import Action, Effect, Outcomes, Show
from core.actions.requests import Request
from core.actions.scene import Scene
from core.actions.waiting import Cancel, Pick
from core.features.base import Command, CommandLine, Feature
from core.language.i18n import mark, tr
from core.language.text import first_word
from core.store import Turn
from core.userdata import parts
from core.userdata.feature import FEATURE as USERDATA


class Help(Request):
    """List the commands, and explain nudges and ratings."""

    effect = Effect.READ
    label: ClassVar[str] = "help"
    only_shows: ClassVar[bool] = True
    command: ClassVar[str] = "help"
    purpose: ClassVar[str] = mark("How this works")

    def actions(self, scene: Scene) -> list[Action]:
        return [self]

    def run(self, turn: Turn) -> Outcomes:
        text = tr(
            "A few times a day I send a nudge, when I have a reason: a task that is due, a clash in your "
            "calendar, rain on a plan. Ordinary sentences work, by text or voice: "
            "“remind me tomorrow at 9 to call the bank”, “add milk to my shopping list”. "
            "Commands are short cuts:\n\n{commands}\n\n"
            "Rate a nudge and I learn from it. Tap All good, or Rate… to mark what was off:\n"
            "Preference – do you care about it?\n"
            "Frequency – are there the right number?\n"
            "Timing – was it a good moment?\n"
            "Communication – was it well put, and safe?\n\n"
            "Another gets you a different nudge, and Rewrite lets you show me how you would have put it.",
            commands="\n".join(f"/{name} – {tr(purpose)}" for name, purpose in MENU.items()),
        )
        return Show(text)


def _pick(line: CommandLine) -> Action:
    message, option = first_word(line.argument)
    return Pick(message=message, option=int(option) if option.isdecimal() and len(option) <= 2 else 0)


def _cancel(line: CommandLine) -> Action:
    return Cancel(message=line.argument if line.argument.startswith("#") else None)


_OWN = Feature(actions=[Help], commands=[Command("pick", _pick), Command("cancel", _cancel)])

PARTS = (*parts.PARTS, USERDATA, _OWN)
ACTIONS = [action for part in PARTS for action in part.actions]
FINISHERS = [part.finish for part in PARTS]
REQUESTS = {
    action.label: action for action in ACTIONS if issubclass(action, Request) and vars(action).get("label")
}
COMMANDS = {command.name: command for part in PARTS for command in part.all_commands}
MENU = {name: command.purpose for name, command in COMMANDS.items() if command.purpose}
