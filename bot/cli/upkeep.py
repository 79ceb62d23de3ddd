"""`tact backup`, `tact restore` and `tact health`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument

from bot.cli.context import begin
from core.errors import TactError


def backup(file: Annotated[Path, Argument(help="A zip file to write.")]) -> None:
    """Save all data and adapters in one file. The bot can keep running."""
    settings = begin()

    from bot.service.backup import create
    from bot.service.home import Home

    print(create(Home.of(settings), file))


def restore(file: Annotated[Path, Argument(help="From `tact backup`.")]) -> None:
    """Bring back a backup. Stop the bot first."""
    settings = begin()

    from bot.service import backup
    from bot.service.home import Home
    from bot.wiring import index_place

    place = index_place(settings)
    if not isinstance(place, Path):
        place.count()  # This fails if the server is down, before anything has changed.
    print(backup.restore(Home.of(settings), file, datetime.now(UTC)))
    if not isinstance(place, Path):
        place.clear()  # It is filled again at the next start.


def health() -> None:
    """Fail unless the bot is running, ticking and in touch with its chat services."""
    settings = begin()

    from filelock import FileLock, Timeout

    from bot.service.health import Health

    if stalled := Health(settings.home).stalled():
        raise TactError(" ".join(stalled))
    try:
        with FileLock(settings.home / "run.lock", blocking=False):
            raise TactError(f"Tact is not running on {settings.home}. Start it with `tact run`.")
    except Timeout:
        print("Healthy.")
