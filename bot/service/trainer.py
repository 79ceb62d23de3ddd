"""Training in a process of its own, so that chat and taps go on and its memory is given back."""

import logging
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Never

from pydantic import BaseModel
from tqdm import tqdm

from bot.service import logs
from bot.service.home import Home
from bot.service.settings import Settings
from core.config import Config
from core.errors import ModelError, ShortOfMemoryError, TactError, first_line
from core.models import Offloadable

log = logging.getLogger("bot.service.trainer")

STEPS_SHARE = 0.8  # Of the time budget. The rest is for the no-harm check.
GRACE_SECONDS = 1800  # Past the budget, the process is killed. On two cores the check can need most of this.
SHORT_OF_MEMORY = 3  # The process's exit code.


class TrainingRequest(BaseModel):
    """What the bot tells its trainer. It holds no secret."""

    user: int
    at: datetime
    interruptible: bool
    settings: dict[str, object]


def train(
    settings: Settings, user: int, at: datetime, *, progress_bar: bool, interruptible: bool = False
) -> str:
    """Train in this process, and return the outcome. If `interruptible`, stop when the bot needs memory."""
    deadline = time.monotonic() + settings.train_minutes * 60 * STEPS_SHARE
    home = Home.of(settings)
    bar: tqdm[Never] | None = None

    def progress(done: int, planned: int) -> bool:
        nonlocal bar
        if bar is None or done == 1:
            bar = tqdm(desc="Training", total=planned, unit="step", delay=0, disable=not progress_bar)
        bar.update()
        interrupted = interruptible and home.hurry.exists()
        go_on = time.monotonic() < deadline and not interrupted
        if done == planned or not go_on:
            bar.close()
        return go_on

    with home.lock("train", "Training is already under way in this home. Wait for it to end."):
        import core.assistant  # noqa: F401 - A waiting offer is read back, and can hold any action.
        from core.learning.training import train_user

        return train_user(
            home.open_store(),
            home.adapters,
            settings,
            user,
            at,
            model_name=settings.train_model or settings.model,
            quantize=settings.quantize,
            progress=progress,
        )


class TrainerProcess:
    def __init__(self, settings: Settings, serving: object = None) -> None:
        """If memory is short and the `serving` model can be offloaded, it takes turns with training."""
        self._settings = settings
        self._serving = serving
        self._process: subprocess.Popen[str] | None = None

    def run(self, user: int, at: datetime) -> str | None:
        """Wait for the outcome, which is None if the process was killed or failed."""
        code, outcome = self._attempt(user, at)
        if code == SHORT_OF_MEMORY and isinstance(self._serving, Offloadable):
            hurry = Home.of(self._settings).hurry
            hurry.unlink(missing_ok=True)
            try:
                with self._serving.offloaded(hurry.touch):
                    code, outcome = self._attempt(user, at, interruptible=True)
            except ModelError as error:
                outcome = f"{outcome} {error}"
        return outcome if code in (0, SHORT_OF_MEMORY) else None

    def close(self) -> None:
        if self._process:
            self._process.kill()

    def _attempt(self, user: int, at: datetime, interruptible: bool = False) -> tuple[int, str]:
        settings = self._settings
        fields = {*Config.model_fields, "home", "model", "train_model", "quantize"}
        request = TrainingRequest(
            user=user,
            at=at,
            interruptible=interruptible,
            settings=settings.model_dump(mode="json", include=fields),
        )
        # -P keeps a folder named `bot` or `core` in the current directory from being imported.
        command = [sys.executable, "-P", "-m", "bot.service.trainer"]
        database = settings.database_url.get_secret_value() if settings.database_url else ""
        environment = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "DATABASE_URL": database}
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        try:
            output, _ = process.communicate(
                request.model_dump_json(), settings.train_minutes * 60 + GRACE_SECONDS
            )
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            return 0, "Stopped: it ran past its time budget. Raise TACT_TRAIN_MINUTES."
        lines = output.splitlines()
        return process.returncode, lines[-1] if lines else ""


def _main() -> int:
    request = TrainingRequest.model_validate_json(sys.stdin.read())
    settings = Settings(**request.settings)  # type: ignore[arg-type]
    logs.set_up(settings.secrets)
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError):  # If Linux runs out of memory, it is to kill this process and not the bot.
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        print(
            train(settings, request.user, request.at, progress_bar=False, interruptible=request.interruptible)
        )
    except ShortOfMemoryError as error:
        print(f"Not trained. {error}")
        return SHORT_OF_MEMORY
    except TactError as error:
        log.warning("%s", error)
        return 1
    except (MemoryError, OSError, RuntimeError) as error:
        if isinstance(error, MemoryError) or re.search("out of memory|allocate memory", str(error)):
            print(
                "Not trained: it ran out of memory. Lower TACT_PROMPT_TOKENS, or choose a smaller TACT_MODEL."
            )
            return SHORT_OF_MEMORY
        log.warning("Training failed (%s). Check free memory and disk with `tact doctor`.", first_line(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main())
