"""Logging to standard error, with secrets redacted."""

import logging
import sys
from collections.abc import Sequence

from bot.service import libraries
from core import credentials
from core.errors import TactError


class Handler(logging.Handler):
    """This redacts the secrets, in tracebacks and in other libraries' lines too."""

    def __init__(self, secrets: Sequence[str], timestamps: bool) -> None:
        super().__init__()
        self._secrets: list[str] = []
        for secret in secrets:
            # The part of a token after its colon is a secret on its own too.
            after_colon = secret.rpartition(":")[2]
            self._secrets += [part for part in (secret, after_colon) if len(part) > 3]
        layout = "%(asctime)s %(message)s" if timestamps else "%(message)s"
        self.setFormatter(logging.Formatter(layout, "%Y-%m-%d %H:%M:%S"))

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(error := record.exc_info[1], TactError):  # It explains itself.
            record = logging.makeLogRecord({"msg": f"{record.getMessage()} {error}"})
        line = self.format(record)
        for secret in self._secrets:
            line = line.replace(secret, "<secret>")
        line = credentials.redact(line)
        print(line, file=sys.stderr, flush=True)  # The terminal chat swaps sys.stderr, so it is not cached.


def set_up(secrets: Sequence[str] = (), timestamps: bool = False) -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[Handler(secrets, timestamps)], force=True)
    logging.captureWarnings(True)
    for ours in ("bot", "core"):
        logging.getLogger(ours).setLevel(logging.INFO)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # It warns whenever a job is still running.
    logging.getLogger("discord.client").setLevel(logging.ERROR)  # It warns that it cannot join voice calls.
    logging.getLogger("bitsandbytes").setLevel(logging.ERROR)
    libraries.configure()
