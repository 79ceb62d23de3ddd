"""Spreading runs over a Ray cluster. Its machines need Tact installed, and share no files with this one."""

import logging
import os
import socket
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr

from bot.lab.evaluation.run import Models
from bot.service import logs
from bot.service.settings import Settings
from core.errors import TactError, first_line

T = TypeVar("T")

_KEYS = {"openai_api_key", "judge_api_key"}  # The only secrets that a worker needs.
_loaded: dict[str, Models] = {}  # A worker keeps its models here from one task to the next.


def for_workers(settings: Settings) -> Settings:
    fields = {name: getattr(settings, name) for name in Settings.model_fields}
    shared = {
        name: value for name, value in fields.items() if name in _KEYS or not isinstance(value, SecretStr)
    }
    return Settings.model_construct(**shared)


def run_tasks(
    address: str,
    settings: Settings,
    judge: str | None,
    task: Callable[..., T],
    calls: Sequence[tuple[Any, ...]],
) -> Iterator[tuple[int, T]]:
    """Run `task(models, *call)` for each call, and yield its index and result as it finishes."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError:
        raise TactError("--ray needs Ray. Install it with: .venv/bin/pip install -e '.[ray]'") from None
    try:
        _reach(address)
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, OSError, ValueError) as error:
        raise TactError(
            f"No Ray cluster answers at {address} ({first_line(error)}). Start one with `ray start --head`."
        ) from None
    try:
        needs_gpu = not settings.openai_base_url and "GPU" in ray.cluster_resources()
        remote: Any = ray.remote(num_gpus=1 if needs_gpu else 0, max_calls=0)(_run)
        pending = {}
        for index, call in enumerate(calls):
            future = remote.remote(for_workers(settings), judge, task, call)
            pending[future] = index
        while pending:
            (done,), _ = ray.wait(list(pending))
            try:
                yield pending.pop(done), ray.get(done)
            except ray.exceptions.RayError as error:
                cause = getattr(error, "cause", error)
                raise TactError(
                    f"A task failed on the cluster: {first_line(cause)}. Its machines need this Tact."
                ) from None
    finally:
        ray.shutdown()


def _reach(address: str) -> None:
    """Fail at once if nothing listens there, since Ray itself would keep trying for minutes."""
    url = urlsplit(address if "://" in address else f"//{address}")
    if url.port:
        socket.create_connection((url.hostname, url.port), timeout=10).close()


def _run(settings: Settings, judge: str | None, task: Callable[..., T], call: tuple[Any, ...]) -> T:
    logs.set_up(settings.secrets)
    key = f"{settings.model_dump_json()}{judge}"
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = Models.of(settings, judge)
    return task(_loaded[key], *call)
