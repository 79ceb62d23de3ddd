"""Graphs that are built from a model's weights once, and kept beside the Hub's cache."""

import hashlib
import os
import shutil
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants


def root() -> Path:
    """Messages name this folder, since the log would take a digest for a secret and hide the path."""
    return Path(constants.HF_ASSETS_CACHE, "tact")


def place(model: Path, recipe: str) -> Path:
    """Return a graph's folder. Its name changes with the weights, the code in `recipe` and the runtime."""
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in model.glob("*.*"))
    stamp = repr((files, Path(recipe).read_bytes(), version("onnxruntime")))
    is_from_hub = model.parent.name == "snapshots"  # Then a new revision replaces the old.
    owner = (model.parents[1] if is_from_hub else model).resolve()
    return root() / f"{owner.name}-{_digest(str(owner))}" / _digest(stamp)


def ensure(folder: Path, build: Callable[[Path], None]) -> None:
    """Unless it exists, have `build` fill the folder. It appears whole or not at all."""
    if folder.exists():
        return
    with FileLock(f"{folder.parent}.lock"):
        if folder.exists():
            return
        shutil.rmtree(folder.parent, ignore_errors=True)  # What an older version or an interruption has left.
        (draft := folder.parent / "draft").mkdir(parents=True)
        try:
            build(draft)
            for file in draft.iterdir():
                with file.open("ab") as handle:
                    os.fsync(handle)  # After a power cut, damaged weights would give wrong answers silently.
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
