"""/link."""

from core.actions import Action
from core.actions.limits import Limit
from core.features.accounts.actions import Link, OfferLink, Unlink, most_in_one_app
from core.features.base import Command, CommandLine, Feature
from core.language.i18n import mark

CODE_LENGTH = 10


def _link(line: CommandLine) -> Action:
    if not line.argument:
        return OfferLink(code=line.message.secret[:CODE_LENGTH])
    if line.argument.casefold() == "off":
        return Unlink()
    return Link(code=line.argument.upper())


FEATURE = Feature(
    commands=[Command("link", _link, mark("Join your Telegram and Discord accounts"))],
    limits=[Limit(1, most_in_one_app, mark("one account in each app"))],
)
