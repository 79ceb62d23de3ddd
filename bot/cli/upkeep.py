"""`tact backup`, `tact restore` and `tact health`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

from typer import Argument

from bot.cli import asking
from bot.cli.context import begin
from core.errors import TactError


def backup(file: Annotated[Path, Argument(help="A zip file to write.")]) -> None:
    """Save all data and adapters in one file. The bot can keep running."""
    settings = begin()

    from bot.service.backup import create
    from bot.service.home import Home

    print(create(Home.of(settings), file))


def restore(
    file: Annotated[Path | None, Argument(help="From `tact backup`. Without one, pick a snapshot.")] = None,
) -> None:
    """Bring back a backup, or one of the nightly snapshots. Stop the bot first."""
    settings = begin()

    from bot.service import backup
    from bot.service.home import Home
    from bot.wiring import index_place

    file = file or _pick_snapshot(Home.of(settings).backups, ZoneInfo(settings.timezone))
    place = index_place(settings)
    if not isinstance(place, Path):
        place.count()  # This fails if the server is down, before anything has changed.
    print(backup.restore(Home.of(settings), file, datetime.now(UTC)))
    if not isinstance(place, Path):
        place.clear()  # It is filled again at the next start.


def _pick_snapshot(folder: Path, zone: ZoneInfo) -> Path:
    from bot.service.snapshots import Snapshots

    files = Snapshots(folder).all()
    if not files:
        raise TactError(f"There is no snapshot in {folder}. Name a backup: tact restore FILE.")
    for number, file in enumerate(files, start=1):
        taken = datetime.fromtimestamp(file.stat().st_mtime, zone)
        print(f"{number}. {taken:%a %d %b %Y %H:%M}  {file} ({file.stat().st_size / 1e6:.1f} MB)")
    place = asking.place(asking.line("Which one shall I bring back? (Enter: none)") or "", len(files))
    if place is None:
        raise TactError("Nothing was changed. To restore, answer with a number from the list.")
    return files[place]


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
