"""A user's adapters: numbered folders that never change, and a row that says which one serves."""

import json
import logging
import os
import shutil
from itertools import dropwhile
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from sqlmodel import col, select

from core.errors import InputError
from core.store import Turn
from core.store.tables import Adapter

log = logging.getLogger(__name__)

KEEP = 10  # Each is tens of megabytes for a small model, and hundreds for a large one.


class Adapters:
    def __init__(self, root: Path) -> None:
        self.root = root

    def folder(self, adapter: Adapter) -> Path:
        return self.root / str(adapter.user_id) / str(adapter.version)

    def all(self, turn: Turn) -> list[Adapter]:
        """Return the user's adapters, newest first."""
        query = select(Adapter).where(Adapter.user_id == turn.user.id).order_by(col(Adapter.version).desc())
        return list(turn.db.exec(query))

    def serving(self, turn: Turn, model: str) -> Adapter | None:
        """Return the adapter in use, or the last readable one before it, among those for this model."""
        fitting = (one for one in self.all(turn) if one.model == model)
        for adapter in dropwhile(lambda one: not one.serving, fitting):
            if self.readable(adapter):
                return adapter
            log.warning("Passing over the damaged adapter in %s.", self.folder(adapter))
        return None

    def readable(self, adapter: Adapter) -> bool:
        folder = self.folder(adapter)
        try:
            json.loads((folder / "adapter_config.json").read_bytes())
            with safe_open(folder / "adapter_model.safetensors", "numpy"):
                return True
        except (OSError, ValueError, SafetensorError):
            return False

    def workspace(self, user: int) -> Path:
        """Return an empty folder to train in. Whatever an interrupted run left there is removed."""
        folder = self.root / str(user) / "training"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def promote(self, turn: Turn, trained: Path, model: str, pairs: int, check: dict[str, Any]) -> Adapter:
        """The files reach the disk before the row that points to them does."""
        older = self.all(turn)
        turn.user.adapters_made = max([turn.user.adapters_made, *(one.version for one in older)]) + 1
        adapter = Adapter(
            user_id=turn.user.id,
            version=turn.user.adapters_made,
            model=model,
            created_at=turn.at,
            pairs=pairs,
            serving=True,
            check=check,
        )
        for file in trained.iterdir():
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())
        # A process that was killed before it stored the row may have left this folder behind.
        shutil.rmtree(self.folder(adapter), ignore_errors=True)
        trained.rename(self.folder(adapter))
        for one in older:
            if one.model == model:
                one.serving = False
        turn.db.add(adapter)
        return adapter

    def prune(self, turn: Turn) -> None:
        self._discard(turn, [one for one in self.all(turn)[KEEP:] if not one.serving])

    def discard_tainted(self, turn: Turn) -> None:
        """A model cannot be made to unlearn one thing. So it starts afresh, on the pairs that are left."""
        self._discard(turn, [one for one in self.all(turn) if one.tainted])

    def sweep(self, turn: Turn) -> None:
        """Remove the folders that no row points to."""
        known = {self.folder(one) for one in self.all(turn)}
        for folder in set((self.root / str(turn.user.id)).glob("[0-9]*")) - known:
            shutil.rmtree(folder)

    def _discard(self, turn: Turn, adapters: list[Adapter]) -> None:
        for adapter in adapters:
            turn.user.adapters_made = max(turn.user.adapters_made, adapter.version)
            shutil.rmtree(self.folder(adapter), ignore_errors=True)
            turn.db.delete(adapter)

    def roll_back(self, turn: Turn, model: str, version: int | None) -> Adapter | None:
        """Serve this version, or else the one before the present one. Version 0 is the plain model."""
        adapters = self.all(turn)
        fitting = [one for one in adapters if one.model == model]
        if version is None:
            current = next((one for one in fitting if one.serving), None)
            if current is None:
                raise InputError("No adapter is serving, so there is nothing to roll back.")
            version = next((one.version for one in fitting if one.version < current.version), 0)
        target = next((one for one in adapters if one.version == version), None)
        if target is None and version != 0:
            raise InputError(f"There is no adapter {version}. `tact adapters list` shows those there are.")
        if target and target.model != model:
            raise InputError(f"Adapter {version} does not fit {model}. Set TACT_MODEL={target.model} first.")
        for one in fitting:
            one.serving = one is target
        return target


def left_behind(turn: Turn, model: str | None) -> Adapter | None:
    """Return the adapter that served on an earlier model, until this model has one of its own."""
    adapters = turn.all(Adapter)
    if model is None or any(one.model == model for one in adapters):
        return None
    return max((one for one in adapters if one.serving), key=lambda one: one.version, default=None)


def taint(turn: Turn) -> bool:
    """Mark the user's adapters as having to unlearn something. False if there are none."""
    adapters = turn.all(Adapter)
    for adapter in adapters:
        adapter.tainted = True
    return bool(adapters)
