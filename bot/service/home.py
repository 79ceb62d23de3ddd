"""The folder of all stored data."""

import logging
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from sqlalchemy import make_url

import core.features  # noqa: F401  The features declare their tables, and a new database needs them all.
from core.errors import StorageError, TactError
from core.store import Store, schema
from core.store.adapters import Adapters

if TYPE_CHECKING:
    from bot.service.settings import Settings

log = logging.getLogger(__name__)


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
        file = self.database
        if isinstance(file, Path) and not file.exists():
            return self._create_store(file)
        # SQLite would take an empty file for a new database, and delete the log beside it.
        if isinstance(file, Path) and not file.stat().st_size:
            raise StorageError(
                f"{file} is empty, as after a crash or a failed copy. Run `tact restore` to bring back a "
                "snapshot or a backup, or delete the file to start afresh."
            )
        return Store(file, self.backups)

    def _create_store(self, file: Path) -> Store:
        if any(self.backups.glob("*.db")):
            log.warning("%s is missing, so Tact starts afresh. `tact restore` offers the snapshots.", file)
        file.touch(mode=0o600)
        try:
            return Store(file)
        except StorageError:
            schema.remove(file)  # Or the next start would take it for one that has lost its data.
            raise

    def export(self, user: int) -> Path:
        """Where it is saved by a channel that cannot attach a file."""
        return self.path / f"export-{user}.json"

    def sweep(self, user: int) -> None:
        """Remove the files that may still hold what the user has had deleted."""
        for file in (self.export(user), self.path / "stats.png"):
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
