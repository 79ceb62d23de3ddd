"""A model behind vLLM, which serves each user's adapter under a name of its own."""

import hashlib
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from core.deadline import Deadline
from core.errors import ModelError
from core.models import TEMPLATE_OPTIONS, Meter
from core.models.remote import Question, RemoteModel
from core.models.remote.completions import FAILURES
from core.models.remote.messages import Completion
from core.models.remote.refusals import NoSuchModelError, explain
from core.models.serving_lock import ServingLock

log = logging.getLogger(__name__)

_OURS = re.compile(r"tact-(\d+)-(\d+)-[0-9a-f]{8}")


class VllmModel(RemoteModel):
    """`adapters` is their folder here, and `shared` the same folder as the server sees it."""

    def __init__(
        self,
        name: str,
        base_url: str,
        api_key: str | None,
        timeout: float,
        adapters: Path,
        shared: str | None,
        meter: Meter | None = None,
        context: int | None = None,
    ) -> None:
        super().__init__(name, base_url, api_key, timeout, meter, context)
        self._own_options = {"chat_template_kwargs": TEMPLATE_OPTIONS}
        self._adapters = adapters
        self._shared = PurePosixPath(shared or adapters)
        self._serving_lock = ServingLock()
        self._loading = threading.Lock()
        self._may_sleep = True  # A process that was killed in the night has left the server asleep.

    @contextmanager
    def offloaded(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        with self._serving_lock.paused(on_waiting):
            self._may_sleep = True
            try:
                self._post("/sleep?level=1")
            except NoSuchModelError:
                raise ModelError(
                    "vLLM cannot make room. Start it with --enable-sleep-mode and VLLM_SERVER_DEV_MODE=1."
                ) from None
            try:
                yield
            finally:
                with suppress(ModelError):  # The next call tries again.
                    self._wake()

    def sweep(self) -> None:
        for name, user, version in self._loaded():
            if not (self._adapters / user / version).exists():
                self._post("/v1/unload_lora_adapter", lora_name=name)

    def _ask(self, question: Question, adapter: Path | None) -> Completion:
        """An adapter is loaded when the server does not know it, which also covers the server's restarts."""
        with self._serving_lock.call():
            self._wake()
            if adapter is not None:
                with suppress(NoSuchModelError):
                    return self._complete(_name(adapter), question)
            name = self._load(adapter) if adapter else self.name
            return self._complete(name, question)

    def _load(self, adapter: Path) -> str:
        """Return the name to ask for. It is the plain model's if the server will not take the adapter."""
        name = _name(adapter)
        place = self._shared / adapter.parent.name / adapter.name
        try:
            with self._loading:
                theirs = [other for other, user, _ in self._loaded() if user == adapter.parent.name]
                if name not in theirs:
                    self._post("/v1/load_lora_adapter", lora_name=name, lora_path=str(place))
                for other in set(theirs) - {name}:
                    self._post("/v1/unload_lora_adapter", lora_name=other)
        except ModelError:
            log.warning(
                "vLLM did not load %s, so the plain model answers. It needs --enable-lora, "
                "VLLM_ALLOW_RUNTIME_LORA_UPDATING=True, and that folder: see TACT_VLLM_ADAPTERS.",
                place,
            )
            return self.name
        return name

    def _loaded(self) -> list[tuple[str, str, str]]:
        """Return the name, user and version of each adapter that the server holds."""
        client = self._completions.client

        async def names() -> list[str]:
            return [model.id async for model in client.models.list()]

        try:
            found = [_OURS.fullmatch(name) for name in Deadline(self._timeout).wait(names())]
        except FAILURES as error:
            raise explain(error) from None
        return [(match[0], match[1], match[2]) for match in found if match]

    def _wake(self) -> None:
        if self._may_sleep:
            with suppress(NoSuchModelError):  # Without sleep mode, it is awake.
                self._post("/wake_up")
            self._may_sleep = False

    def _post(self, path: str, **body: Any) -> None:
        self._request(path, body)


def _name(adapter: Path) -> str:
    """The name includes the file's time and size: vLLM caches by name, and a restore reuses versions."""
    try:
        file = (adapter / "adapter_model.safetensors").stat()
    except OSError:
        raise ModelError("The adapter was removed just now. Please try again.") from None
    stamp = hashlib.sha256(f"{file.st_mtime_ns}/{file.st_size}".encode()).hexdigest()[:8]
    return f"tact-{adapter.parent.name}-{adapter.name}-{stamp}"
