"""Training in a process of its own, so that chat and taps go on and its memory is given back."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Never

from pydantic import BaseModel
from tqdm import tqdm

from bot import logs
from bot.home import Home
from bot.settings import Settings
from core.config import Config
from core.errors import TactError, first_line
from core.learning.pairs import Material

if TYPE_CHECKING:
    from core.learning.prediction import Task

log = logging.getLogger("bot.trainer")

STEPS_SHARE = 0.8  # Of the time budget. The rest is for the no-harm check.
GRACE_SECONDS = 600  # Past the budget, the process is killed.


class Order(BaseModel):
    """What the bot tells its trainer. It holds no secret."""

    user: int
    at: datetime
    settings: dict[str, object]


def train(
    settings: Settings,
    user: int,
    at: datetime,
    *,
    progress_bar: bool,
    material: Material | None = None,
    tasks: Sequence["Task"] = (),
) -> str:
    """Train in this process, and return the outcome."""
    deadline = time.monotonic() + settings.train_minutes * 60 * STEPS_SHARE
    home = Home(settings.home)
    bar: tqdm[Never] | None = None

    def progress(done: int, planned: int) -> bool:
        nonlocal bar
        if bar is None or done == 1:
            bar = tqdm(desc="Training", total=planned, unit="step", delay=0, disable=not progress_bar)
        bar.update()
        go_on = time.monotonic() < deadline
        if done == planned or not go_on:
            bar.close()
        return go_on

    with home.lock("train", "Training is already under way in this home. Wait for it to end."):
        from core.learning.training import train_user

        return train_user(
            home.open_store(),
            home.adapters,
            settings,
            user,
            at,
            model_name=settings.model,
            quantize=settings.quantize,
            progress=progress,
            material=material,
            tasks=tasks,
        )


class TrainerProcess:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[str] | None = None

    def run(self, user: int, at: datetime) -> str | None:
        """Wait for the outcome. None if the process was killed or failed."""
        fields = {*Config.model_fields, "home", "model", "quantize"}
        order = Order(user=user, at=at, settings=self._settings.model_dump(mode="json", include=fields))
        # -P keeps a folder named `bot` or `core` in the current directory from being imported.
        command = [sys.executable, "-P", "-m", "bot.trainer"]
        environment = os.environ | {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        try:
            limit = self._settings.train_minutes * 60 + GRACE_SECONDS
            output, _ = process.communicate(order.model_dump_json(), timeout=limit)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()
            return "Stopped: it ran past its time budget. Raise TACT_TRAIN_MINUTES."
        return output.splitlines()[-1] if process.returncode == 0 else None

    def close(self) -> None:
        if self._process:
            self._process.kill()


def _main() -> int:
    order = Order.model_validate_json(sys.stdin.read())
    settings = Settings(**order.settings)  # type: ignore[arg-type]
    logs.set_up(settings.secrets)
    if sys.platform != "win32":
        os.nice(10)
    try:
        print(train(settings, order.user, order.at, progress_bar=False))
    except TactError as error:
        log.warning("%s", error)
        return 1
    except (MemoryError, OSError, RuntimeError) as error:
        log.warning("Training failed (%s). Check free memory and disk with `tact doctor`.", first_line(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main())
