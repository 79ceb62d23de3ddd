"""Ways for a test to be the user: through the pipe, through Telegram, or through the `tact` command."""

import asyncio
import io
import json
import os
import shutil
import subprocess
import sys
import threading
import time
import uuid
import warnings
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sqlmodel import SQLModel, select

from bot.channels.pipe import Pipe
from bot.service.home import Home
from bot.service.settings import Settings
from bot.wiring import open_runtime, serve_chats
from core.errors import ModelError
from core.events import Text
from core.models import hub
from core.store import engines, schema
from core.store.tables import Message
from scheduler.clocks import VirtualClock
from tests.doubles.bot_api import labels
from tests.doubles.models import WordEmbedder

MONDAY = datetime.fromisoformat("2026-03-02T09:00:00+01:00")
TACT = str(Path(sys.executable).with_name("tact"))
ALL_GOOD = {"preference": 1, "frequency": 1, "timing": 1, "communication": 1}


@cache
def tiny_model():
    """The smallest real model that can be had."""
    try:
        hub.fetch(name := "HuggingFaceTB/SmolLM2-135M-Instruct")
    except ModelError as error:
        hub.fetch(name := "HuggingFaceTB/SmolLM2-360M-Instruct")
        warnings.warn(f"Testing with {name}. {error}", stacklevel=1)
    return name


def times(messages):
    return [datetime.fromisoformat(message["at"]) for message in messages]


def reasons(messages):
    return [message["reason"] for message in messages if "reason" in message]


def until(condition, seconds=120):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return result


def rows(source, table):
    """All of a table, from a runtime or from a home folder."""
    store = Home(source).open_store() if isinstance(source, Path) else source.store
    with store.session() as db:
        return list(db.exec(select(table)))


def everything(runtime):
    """Each table's rows, as dictionaries."""
    with runtime.store.engine.connect() as connection:
        return {
            name: [
                dict(row)
                for row in connection.execute(table.select().order_by(*table.primary_key)).mappings()
            ]
            for name, table in SQLModel.metadata.tables.items()
        }


def holding(runtime, word):
    """Every table and column that has the word."""
    return {
        (name, column)
        for name, table in everything(runtime).items()
        for row in table
        for column, value in row.items()
        if word.casefold() in str(value).casefold()
    }


def snapshot(runtime):
    """All that is stored, but for the record of what was said and when."""
    tables = everything(runtime)
    for name in ("message", "document", "receipt", "undostep", "editable"):
        del tables[name]
    for user in tables["user"]:
        for column in ("talked_at", "answered_at", "answers", "awaiting", "locale"):
            del user[column]
    return tables


def unpack_home(archive, revision, home, database):
    """Put a stored home in place, as its release left it, in SQLite or in PostgreSQL."""
    shutil.unpack_archive(archive, home)
    if database == "postgresql":
        server, file = engines.connect(Home.of(Settings()).database), engines.connect(home / "tact.db")
        with server.begin() as target, file.connect() as source:
            schema.migrate(target, revision)
            schema.fill(target, source)


def promote(person, saved, model="scripted"):
    """An adapter that is readable and nothing more."""
    folder = saved.workspace(1)
    save_file({"weight": np.ones(1)}, folder / "adapter_model.safetensors")
    (folder / "adapter_config.json").write_text("{}")
    with person.turn() as turn:
        return saved.folder(saved.promote(turn, folder, model, 1, {}))


def tune(person, welcomes, likes=lambda sample: True):
    """Answer /tune to its end. Returns the questions and the summary."""
    asked, (message,) = [], person.send(say="/tune")
    while about := message.get("about"):
        asked.append(message)
        good = (
            likes(about["sample"])
            if "sample" in about
            else welcomes(datetime.fromisoformat(about["at"]), about["status"])
        )
        (message,) = person.send(say="yes" if good else "no")
    return asked, message["text"]


def tact(*arguments, stdin="", **environment):
    return subprocess.run(
        [TACT, *arguments],
        input=stdin,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )


class Person:
    """The user of a pipe."""

    def __init__(self, settings, model, embedder=None, gate=None):
        self.now = MONDAY
        self._gate = gate
        self._opening = settings, model, embedder or WordEmbedder()
        self._open = ExitStack()
        self.restart()

    def restart(self):
        self.close()
        self.runtime = self._open.enter_context(open_runtime(*self._opening, gate=self._gate))
        self._pipe = Pipe(self.runtime)

    def come_back(self, **downtime):
        self.now += timedelta(**downtime)
        self.restart()

    def close(self):
        self._open.close()

    def raw(self, data):
        sink = io.StringIO()
        self._pipe.serve(io.BytesIO(data), sink)
        return [json.loads(line) for line in sink.getvalue().splitlines()]

    def send(self, **line):
        (answer,) = self.raw(json.dumps({"at": self.now.isoformat(), **line}).encode())
        assert "error" not in answer
        return answer["messages"]

    def say(self, text):
        """The text of the one answer."""
        (message,) = self.send(say=text)
        return message["text"]

    def hand_on(self, text):
        """The answers to a message that goes straight to the agent loop, whatever the tagger makes of it."""
        self.send()
        self.runtime.assistant.handle(Text(user=1, id=str(uuid.uuid4()), at=self.now, text=text))
        self.runtime.work_off()
        self._pipe._collect(*self._pipe._started)
        return self.send()

    def nudge(self, command="/nudge", **marks):
        (message,) = self.send(say=command)
        assert message["kind"] == "nudge"
        if marks:
            self.rate(message, **marks)
        return message

    def rate(self, message, **marks):
        self.send(rate={"id": message["id"], **marks})

    def wait(self, **duration):
        messages = self.send()  # The clock starts at the first line.
        self.now += timedelta(**duration)
        return messages + self.send()

    def turn(self):
        return self.runtime.store.turn(1, self.now)


class RunningBot:
    def __init__(self, api, runtime, clock):
        self.api, self.runtime, self.clock = api, runtime, clock

    def exchange(self, user, act, count=1):
        """Do something, and return the last of the `count` messages that follow."""
        before = len(self.api.sent[user])
        act()
        until(lambda: len(self.api.sent[user]) >= before + count)
        return self.api.sent[user][-1]

    def say(self, user, text, count=1, **fields):
        return self.exchange(user, lambda: self.api.say(user, text, **fields), count)

    def press(self, user, message, label):
        """Tap a button that brings a message."""
        return self.exchange(user, lambda: self.api.tap(user, message, label))

    def tap(self, user, message, label):
        """Tap a button, and return the notice."""
        query = self.api.tap(user, message, label)
        until(lambda: query in self.api.answers)
        return self.api.answers[query]

    def when_shown(self, message, label):
        """The message, once an edit has given it this button."""
        until(lambda: any(label in one for one in labels(message)))
        return message

    def criteria(self, user, nudge):
        """The nudge, once a tap on its last button has opened the criteria."""
        self.tap(user, nudge, labels(nudge)[-1])
        return self.when_shown(nudge, "👎")

    def wait(self, **duration):
        """Tick by tick, with time to deliver after each, as on the wall clock."""
        end = self.clock.now() + timedelta(**duration)
        while self.clock.now() < end:
            self.clock.move_to(min(end, self.clock.now() + timedelta(seconds=150)))
            self.settle()

    def settle(self):
        until(lambda: all(message.delivery != "pending" for message in rows(self.runtime, Message)))

    def delivered(self):
        """Wait until nothing is on its way, since that would pass for the next answer."""
        until(lambda: all(one.delivery in ("done", "dropped") for one in rows(self.runtime, Message)))


@contextmanager
def running_bot(api, settings, model=None, embedder=None, at=MONDAY, gate=None, loads=False):
    """The real channel, in a thread, on a virtual clock. If it `loads`, it starts as `tact run` does."""
    clock, loop = VirtualClock(at), asyncio.new_event_loop()
    api.now = lambda: clock.now().timestamp()
    with open_runtime(settings, model, embedder or (model and WordEmbedder()), gate=gate) as runtime:
        task = loop.create_task(serve_chats(runtime, clock, loads=loads))

        def serve():
            with suppress(asyncio.CancelledError):
                loop.run_until_complete(task)

        polls = api.calls.count("getUpdates")
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        try:
            until(lambda: api.calls.count("getUpdates") > polls)
            yield RunningBot(api, runtime, clock)
            assert thread.is_alive()
            # A reply that is in flight at a stop is sent again, which would put the next run's count out.
            until(
                lambda: all(
                    one.delivery != "sending" or one.kind == "nudge" for one in rows(runtime, Message)
                )
            )
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join(30)
            loop.close()
