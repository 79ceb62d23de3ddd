"""The copies of the database that Tact keeps by itself: one a night, and one from before each upgrade."""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from core.store import Store, schema
from core.store.database import BEFORE_UPGRADE

log = logging.getLogger(__name__)

NIGHTLY = "nightly-{}.db"
KEPT = 7
TAKEN_AT = timedelta(hours=3)  # After midnight, or as soon after that as Tact runs.


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()  # A copy that is under way must not escape a deletion.

    def all(self) -> list[Path]:
        """Newest first."""
        return self._matching(NIGHTLY.format("*"), BEFORE_UPGRADE.format("*"))

    def take_if_due(self, store: Store, local: datetime) -> None:
        """A damaged database gives no copy, and so pushes out no sound one."""
        file = self._folder / NIGHTLY.format((local - TAKEN_AT).date())
        with self._lock:
            if not file.exists():
                self._folder.mkdir(mode=0o700, exist_ok=True)
                schema.snapshot(store.engine, file)
                for old in self._matching(NIGHTLY.format("*"))[KEPT:]:
                    schema.remove(old)
                self._remove_drafts()

    def delete_from(self, delete: Callable[[Store], None]) -> None:
        """Run a deletion on each copy. One in an older format is upgraded first, and a damaged one goes."""
        with self._lock:
            self._remove_drafts()
            for file in self.all():
                taken = file.stat().st_mtime
                try:
                    with closing(Store(file)) as copy:
                        delete(copy)
                        copy.compact()
                    os.utime(file, (taken, taken))
                except Exception:
                    log.exception("Could not delete from %s, so all of it is deleted.", file)
                    schema.remove(file)

    def _matching(self, *patterns: str) -> list[Path]:
        files = (file for pattern in patterns for file in self._folder.glob(pattern))
        return sorted(files, key=lambda file: (file.stat().st_mtime, file.name), reverse=True)

    def _remove_drafts(self) -> None:
        """A process that is killed while it copies leaves one."""
        for file in self._folder.glob("*.db.part*"):
            file.unlink()
