"""/source: where Tact learns what the user is doing."""

import secrets

from bot import connectors as sources
from bot.commands.base import Input, split
from bot.connectors import DISCORD, LABELS, LAPTOP, WEBHOOK
from bot.connectors.fetching import Fetcher
from core import matters
from core.errors import InputError
from core.i18n import tr
from core.status import situation
from core.status.readings import Priority, Reading
from core.store import Turn


def source(turn: Turn, event: Input, argument: str) -> None:
    name, setup = split(argument)
    if name not in (*sources.POLLED, WEBHOOK, DISCORD):
        on = ", ".join(tr(LABELS[one]) for one in turn.user.sources) or tr("none")
        turn.say(
            tr(
                "Sources that you have set: {names}\n\n"
                "/source calendar URL\n/source activitywatch URL\n/source homeassistant URL TOKEN ENTITY…\n"
                "/source webhook\n/source discord\n\nTo stop one: /source calendar off",
                names=on,
            )
        )
    elif setup.casefold() == "off":
        _switch_off(turn, name)
    elif name == WEBHOOK:
        turn.user.sources = turn.user.sources | {name: (token := secrets.token_urlsafe(24))}
        turn.say(tr("Your webhook token, in place of any earlier one:\n{token}", token=token))
    else:
        if name in sources.POLLED:
            sources.POLLED[name](setup, Fetcher())  # It refuses what it cannot use.
        elif event.channel != DISCORD:
            raise InputError(tr("Send this from Discord."))
        turn.user.sources = turn.user.sources | {name: setup}
        turn.say(tr("{name} is on. In a minute, /status shows what it says.", name=tr(LABELS[name])))


def _switch_off(turn: Turn, name: str) -> None:
    if name not in turn.user.sources:
        raise InputError(tr("You have not set that source. One from the server's settings is changed there."))
    turn.user.sources = {other: setup for other, setup in turn.user.sources.items() if other != name}
    for slot in [name, LAPTOP] if name == WEBHOOK else [name]:
        situation.read(turn, slot, Reading("", turn.at, turn.at, Priority.ASIDE))
    matters.replace(turn, name, [])
    turn.say(tr("{name} is off.", name=tr(LABELS[name])))
