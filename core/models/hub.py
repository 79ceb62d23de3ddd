"""Getting a model's files onto the disk."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, list_repo_files, snapshot_download
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import build_hf_headers, filter_repo_objects  # type: ignore[attr-defined]

from core.errors import ModelError, first_line

log = logging.getLogger(__name__)

# Repositories often hold the same weights again in other formats, in folders or beside these.
_WANTED = ["*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors"]
_UNWANTED = ["*/*"]
_WEIGHTS = "model*.safetensors"


def on_disk(name: str) -> Path | None:
    """Return the model's folder if no download is needed. This makes no request."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    try:
        folder = Path(
            snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=True)
        )
    except (OSError, ValueError):
        return None
    # An interrupted download leaves a folder too. Shards are named model-00001-of-00008.safetensors.
    weights = [file.stem for file in folder.glob(_WEIGHTS)]
    whole = weights == ["model"] or any(stem.endswith(f"-of-{len(weights):05}") for stem in weights)
    return folder if whole and (folder / "tokenizer_config.json").exists() else None


def download_size(name: str) -> int:
    """Return the size in bytes. It is an error if there is no such model, or no room for it."""
    try:
        files = filter_repo_objects(list_repo_files(name), allow_patterns=_WANTED, ignore_patterns=_UNWANTED)
        size = sum(get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in files)
    except Exception as error:
        raise _unavailable(name, error) from error
    cache = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(nearest_folder(cache)).free
    if free < size:
        raise ModelError(
            f"{name} needs {size / 1e9:.1f} GB and {cache} has {free / 1e9:.1f} GB free. "
            "Make room, or set HF_HOME to a larger disk."
        )
    return size


def fetch(name: str) -> Path:
    if folder := on_disk(name):
        return folder
    log.info("Downloading %s: %.1f GB, once.", name, download_size(name) / 1e9)
    try:
        blobs = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"), "blobs")
        for file in filter_repo_objects(
            list_repo_files(name), allow_patterns=_WEIGHTS, ignore_patterns=_UNWANTED
        ):
            about = get_hf_file_metadata(url := hf_hub_url(name, file))
            resume(url, blobs / Path(str(about.etag)).name, about.size)
        return Path(snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED))
    except Exception as error:
        raise _unavailable(name, error) from error


def resume(url: str, file: Path, size: int | None) -> None:
    """Put a large file in the library's cache. By itself, the library starts over after an interruption."""
    file.parent.mkdir(parents=True, exist_ok=True)
    part = file.with_suffix(".part")
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            with part.open("ab") as handle:
                http_get(
                    url, handle, resume_size=handle.tell(), headers=build_hf_headers(), expected_size=size
                )
            part.replace(file)


def nearest_folder(path: Path) -> Path:
    """Return the path, or the nearest folder above it that exists."""
    return next(folder for folder in (path, *path.absolute().parents) if folder.exists())


def weights_size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob(_WEIGHTS))


def _unavailable(name: str, error: Exception) -> ModelError:
    return ModelError(
        f"Cannot download the model {name} ({first_line(error)}). Check the network and the disk, that "
        "TACT_MODEL is a Hugging Face id or a folder, and HF_TOKEN if the model is gated."
    )
