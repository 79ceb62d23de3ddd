"""The channel for programs: one JSON object a line in, exactly one a line out, on a virtual clock."""

import json
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, Any, BinaryIO, TextIO

from pydantic import AwareDatetime, BaseModel, BeforeValidator, ConfigDict, ValidationError

from bot.channels import files
from bot.service.runtime import Runtime
from core.errors import InputError, StorageError
from core.events import CRITERIA, MAX_INPUT, Input, Rating, Status
from core.language.text import check_length
from core.status.situation import MAX_STATUS
from core.store import nudges
from core.store.tables import Delivery, User
from scheduler.clocks import VirtualClock

CHANNEL = "pipe"
STATUS_HOLDS = timedelta(hours=12)
LONGEST_STEP = timedelta(days=400)  # A mistyped year would otherwise keep the clock running for days.
MAX_LINE = 2**18  # Bytes. In JSON escapes, a character of a message takes up to twelve.


def _iso_time(value: object) -> datetime:
    try:
        at = datetime.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        at = None
    if at is None or at.tzinfo is None or not 1970 < at.year < 3000:
        raise ValueError("give an ISO time with its offset, such as 2026-03-02T09:45:00+01:00")
    return at


def _mark(value: object) -> object:
    if value not in (0, 1, None):
        raise ValueError("a mark is 0 or 1")
    return value


Mark = Annotated[bool | None, BeforeValidator(_mark)]


class Rate(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str
    preference: Mark = None
    frequency: Mark = None
    timing: Mark = None
    communication: Mark = None


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: Annotated[AwareDatetime, BeforeValidator(_iso_time)]
    status: str | None = None
    rate: Rate | None = None
    say: str | None = None
    file: str | None = None


class Pipe:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        runtime.watcher.patience = 3
        self._started: tuple[VirtualClock, User] | None = None
        self._messages: list[dict[str, object]] = []

    def serve(self, source: BinaryIO, sink: TextIO) -> None:
        for number, raw in enumerate(_lines(source), start=1):
            answer: dict[str, Any] = {}
            try:
                self._apply(_parse(raw))
            except (InputError, StorageError) as error:
                answer["error"] = f"line {number}: {error}"
            print(json.dumps({"messages": self._messages} | answer), file=sink, flush=True)
            self._messages = []

    def _apply(self, line: Line) -> None:
        clock, user = self._started or self._start(line.at)
        if line.at < clock.now():
            raise InputError(f"at: the clock is at {clock.now().isoformat()} and cannot go back")
        if line.at - clock.now() > LONGEST_STEP:
            raise InputError(f"at: the clock moves {LONGEST_STEP.days} days at most in one line")
        attached = (
            files.on_disk(line.file, self._runtime.store.user(user.id), line.at)
            if line.file is not None
            else {}
        )
        clock.move_to(line.at)
        self._runtime.catch_up(line.at)

        def header() -> dict[str, Any]:
            return {"user": user.id, "id": f"{CHANNEL}/{uuid.uuid4()}", "at": line.at}

        assistant = self._runtime.assistant
        if line.rate:
            with self._runtime.store.turn(user.id, line.at) as turn:
                nudge = nudges.get(turn, line.rate.id).message.id
            marks = {name: mark for name in CRITERIA if (mark := getattr(line.rate, name)) is not None}
            assistant.handle(Rating(**header(), nudge=nudge, marks=marks))
        if line.status is not None:
            assistant.handle(Status(**header(), text=line.status, source=CHANNEL, holds=STATUS_HOLDS))
        if line.say is not None or attached:
            self._runtime.receive(Input(**header(), text=line.say or "", **attached))
            self._runtime.work_off()

    def _start(self, at: datetime) -> tuple[VirtualClock, User]:
        clock, user = (
            VirtualClock(at),
            self._runtime.store.enrol(CHANNEL, "", at, self._runtime.settings.timezone),
        )
        self._started = clock, user
        self._runtime.start(clock, lambda one: one.id == user.id, lambda: self._collect(clock, user))
        self._runtime.work_off()
        self._collect(clock, user)
        return clock, user

    def _collect(self, clock: VirtualClock, user: User) -> None:
        while message := self._runtime.outbox.take([user.id], clock.now()):
            with self._runtime.store.turn(user.id, message.at) as turn:
                at = turn.local.isoformat()
            text = self._runtime.in_text(message)
            shown = {"id": str(message.id), "at": at, "kind": message.kind, "text": text}
            more = {"reason": message.reason, "about": message.about, "silent": message.silent}
            self._messages.append(shown | {key: value for key, value in more.items() if value})
            self._runtime.outbox.settle(message, Delivery.DONE)


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Of an over-long line, only the start is kept."""
    while line := source.readline(MAX_LINE + 1):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(MAX_LINE)
        yield line


def _parse(raw: bytes) -> Line:
    if len(raw) > MAX_LINE:
        raise InputError(f"a line is {MAX_LINE:,} bytes at most")
    try:
        line = Line.model_validate_json(raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("not UTF-8; encode the input as UTF-8") from None
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise InputError(
                'not a JSON object; send one a line, such as {"at": "2026-03-02T09:45:00Z"}'
            ) from None
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "unknown key; use " + ", ".join((Rate if len(problem["loc"]) > 1 else Line).model_fields)
        raise InputError(f"{'.'.join(map(str, problem['loc']))[:60]}: {cause}") from None
    for key, limit in (("status", MAX_STATUS), ("say", MAX_INPUT)):
        try:
            check_length(getattr(line, key) or "", limit)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    if line.rate and all(getattr(line.rate, name) is None for name in CRITERIA):
        raise InputError("rate: give 0 or 1 for at least one of " + ", ".join(CRITERIA))
    return line
