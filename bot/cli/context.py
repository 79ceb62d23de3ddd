"""What subcommands start with."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from bot.service import logs
from core.errors import TactError

if TYPE_CHECKING:
    from bot.service.home import Home
    from bot.service.settings import Settings
    from core.store import Turn

UserOption = Annotated[
    str | None, typer.Option(help="terminal, pipe, telegram:ID or discord:ID. Needed if there are several.")
]


def begin() -> "Settings":
    from bot.service.settings import load

    settings = load()
    logs.set_up(settings.secrets, timestamps=bool(settings.telegram_bot_token or settings.discord_bot_token))
    return settings


def model_name(settings: "Settings") -> str:
    if settings.model:
        return settings.model

    from core.models.local.ladder import Machine

    return Machine.detect().model


def adapter_model(settings: "Settings") -> str:
    """The model that adapters are trained on."""
    return settings.train_model or model_name(settings)


@contextmanager
def user_turn(settings: "Settings", name: str | None) -> Iterator[tuple["Turn", "Home"]]:
    from bot.service.home import Home

    home = Home.of(settings)
    store = home.open_store()
    users = store.users()
    if not users:
        raise TactError(f"Nobody has used the assistant in {home.path} yet. Start it with `tact run`.")
    matching = [user for user in users if name in (None, user.name, user.address)]
    if len({user.person for user in matching}) != 1:
        raise TactError(f"Pick a user with --user: {', '.join(user.name for user in users)}.")
    with store.turn(matching[0].person, datetime.now(UTC)) as turn:
        yield turn, home
