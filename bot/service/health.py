"""Heartbeat files. The running bot touches them in its home, and `tact health` reads them."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

POLLING_LIMIT = 180  # Seconds. A long poll is answered within 25.


class Health:
    def __init__(self, home: Path) -> None:
        self._folder = home / "health"
        self._files: dict[str, Path] = {}

    def reset(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(exist_ok=True)

    def expect(self, part: str, seconds: float) -> None:
        """From now on, the part is to beat at least this often."""
        self._files[part] = self._folder / f"{part}-{seconds:.0f}"
        self.beat(part)

    def beat(self, part: str) -> None:
        with suppress(OSError):  # The check then fails, as it should.
            if file := self._files.get(part):
                file.touch()

    def stalled(self) -> list[str]:
        """Return a line for each part that has stalled."""
        files = sorted(self._folder.glob("*-*"))
        if not files:
            return ["Tact has not started serving. See the log."]
        found = []
        for file in files:
            part, _, limit = file.name.rpartition("-")
            age = abs(time.time() - file.stat().st_mtime)
            if age > int(limit):
                found.append(f"The {part} stalled {age:.0f} s ago. See the log, and restart Tact.")
        return found
