"""The folder of all stored data."""

import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from sqlalchemy import make_url

import core.features  # noqa: F401  The features declare their tables, and a new database needs them all.
from core.errors import TactError
from core.store import Store
from core.store.adapters import Adapters
from core.store.database import BEFORE_UPGRADE

if TYPE_CHECKING:
    from bot.service.settings import Settings


class Home:
    @classmethod
    def of(cls, settings: "Settings") -> "Home":
        return cls(
            settings.home, settings.database_url.get_secret_value().strip() if settings.database_url else None
        )

    def __init__(self, path: Path, database_url: str | None = None) -> None:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if path.stat().st_mode & stat.S_ISVTX:
                raise TactError(f"{path} is shared between users. Set TACT_HOME to a folder of Tact's own.")
            path.chmod(0o700)
        except OSError as error:
            raise TactError(
                f"Cannot use {path} ({error.strerror}). Set TACT_HOME to a folder that you can write to."
            ) from error
        self.path = path
        self.index = path / "index"
        self.adapters = Adapters(path / "adapters")
        self.backups = path / "backups"
        self.hurry = path / "hurry"  # While this exists, training stops at its next step.
        url = make_url(database_url or "sqlite://")
        self.database = url if url.get_backend_name() != "sqlite" else Path(url.database or path / "tact.db")

    def open_store(self) -> Store:
        # Opening the file a second time would release this process's SQLite locks.
        if isinstance(self.database, Path) and not self.database.exists():
            self.database.touch(mode=0o600)
        return Store(self.database, self.backups)

    def export(self, user: int) -> Path:
        """Where it is saved by a channel that cannot attach a file."""
        return self.path / f"export-{user}.json"

    def sweep(self, user: int) -> None:
        """Remove the files that may still hold what the user has had deleted."""
        for file in (
            self.export(user),
            self.path / "stats.png",
            *self.backups.glob(BEFORE_UPGRADE.format("*")),
        ):
            file.unlink(missing_ok=True)

    def running(self) -> AbstractContextManager[None]:
        return self.lock(
            "run", f"Tact is already running on {self.path}. Stop it first, or set another TACT_HOME."
        )

    @contextmanager
    def lock(self, job: str, refusal: str) -> Iterator[None]:
        """The system frees it when the process ends, however that happens."""
        lock = FileLock(self.path / f"{job}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise TactError(refusal) from None
        try:
            yield
        finally:
            lock.release()
