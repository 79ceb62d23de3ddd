"""Living a week through the pipe, as its person."""

import io
import json
import os
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.weeks import judge
from benchmarks.weeks.record import Entry, Record
from benchmarks.weeks.week import BEGINS, Week
from benchmarks.weeks.world import World
from bot.channels.pipe import Pipe
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.models import Embedder, LanguageModel

# A week must not reach the operator's own database or sources.
UNSET = dict.fromkeys(
    ("DATABASE_URL", "QDRANT_URL", "TACT_ACTIVITYWATCH", "TACT_HOMEASSISTANT", "TACT_CARDDAV"), ""
)


class Counted:
    """A model that counts what it is asked."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self.calls = model, 0

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._model, name)
        if name not in ("choose", "write", "stream"):
            return found

        def counted(*arguments: Any, **options: Any) -> Any:
            self.calls += 1
            return found(*arguments, **options)

        return counted


class Person:
    def __init__(self, week: Week, pipe: Pipe, record: Record) -> None:
        self._week, self._pipe, self._record = week, pipe, record
        self._read = 0  # Nudges

    def live(self, now: datetime, world: World) -> None:
        """They rate what has come since the last scripted moment, and then do what this one holds."""
        week, nudges = self._week, self._record.nudges
        for number in range(self._read, len(nudges)):
            if week.rates and number % week.rates == 0:
                self.send(now, rate={"id": nudges[number].id} | judge.marks(week, nudges[: number + 1]))
        self._read = len(nudges)
        for line in week.lines:
            if line.at == now:
                self.send(now, say=line.text)
        for letter in week.letters:
            if letter.at == now:
                self.send(now, file=world.file(letter.text))
                if self._record.entries[-1].kind == "question":
                    self.send(now, say="ja" if week.language == "de" else "yes")
        for status in week.statuses:
            if now in status.moments:
                self.send(now, status=status.text)

    def send(self, now: datetime, **line: object) -> None:
        sink = io.StringIO()
        self._pipe.serve(io.BytesIO(json.dumps({"at": now.isoformat(), **line}).encode()), sink)
        answer = json.loads(sink.getvalue())
        if "error" in answer:
            raise RuntimeError(f"Week {self._week.number}, {now:%a %H:%M}: {answer['error']}")
        self._record.entries += [Entry(at=now, kind=key, text=str(value)) for key, value in line.items()]
        self._record.entries += [Entry(**message) for message in answer["messages"]]


def play(week: Week, model: LanguageModel, embedder: Embedder) -> Record:
    counted, record = Counted(model), Record(week=week.number, model=model.name)
    with tempfile.TemporaryDirectory() as folder:
        world = World(week, Path(folder))
        own = {"TACT_HOME": f"{folder}/home", "TACT_TIMEZONE": week.zone, "TACT_TRAIN": "false"}
        with (
            world.served() as variables,
            patch.dict(os.environ, UNSET | own | variables),
            open_runtime(Settings(), counted, embedder) as runtime,
        ):
            runtime.store.forgo_durability()
            person, changes = Person(week, Pipe(runtime), record), world.changes()
            for now in _moments(week, changes):
                person.send(now)  # Before the world moves, or Tact would see a change early.
                if now in changes:
                    world.move_to(now)
                if now in week.midnights:
                    record.calls.append(counted.calls - sum(record.calls))
                else:
                    person.live(now, world)
    return record


def _moments(week: Week, changes: set[datetime]) -> list[datetime]:
    moments = {*changes, *week.midnights, *(line.at for line in (*week.lines, *week.letters))}
    moments |= {at for status in week.statuses for at in status.moments}
    return sorted(at for at in moments if week.midnights[0] + BEGINS <= at <= week.midnights[-1])
