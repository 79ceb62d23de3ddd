"""Each feature through each interface, for a heavy user's data and for ten times as much.

The model is a server that answers at once, so the times are Tact's own. Each is the median of three, in
milliseconds, from the input to the first message of its answer.
"""

import asyncio
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import simcord

from benchmarks import agenda
from benchmarks.speed.service import running_bot
from bot.channels.discord.channel import DiscordChannel
from bot.service.home import Home
from bot.service.settings import Settings
from bot.wiring import open_runtime
from scheduler.clocks import VirtualClock
from tests.doubles.llama_cpp import free_port
from tests.doubles.models import ModelServer, ScriptedModel
from tests.drivers import TACT, Person, tact, until

REPEATS = 3
SIZES = {"heavy": 0.1, "tenfold": 1}  # As shares of the agenda's limits, and of 20,000 messages.
SIMCORD_STARTS = datetime(2026, 1, 1, tzinfo=UTC)
LINES = (
    "/today", "/week", "/list todo", "/reminders", "/habit", "/mail", "/documents", "/routine", "/memory",
    "/status", "/why", "/help", "/stats", "/nudge", "/list groceries add rye flour {n}", "/undo",
    "remind me on Friday at 4 to ring optician {n}", "I've finished job 1{n}", "what have I got on tomorrow?",
    "how do I get candle wax out of tablecloth {n}?",
)  # fmt: skip
COMMANDS = ("--help",), ("health",), ("adapters",), ("pairs",), ("backup", "copy-{n}.zip")


def filled(home, share, now):
    with closing(Person(Settings(home=home, train=False), ScriptedModel())) as person:
        person.now = now
        agenda.fill_history(person, share)
        agenda.fill_agenda(person, share)
        person.say("/pause")
        return person.say("/source webhook")


def link(store, channel, address, now):
    """Make this account the filled user's."""
    with store.turn(store.enrol(channel, address, now, "UTC").id, now) as turn:
        turn.user.same_as, turn.user.paired = 1, True


def join(home, *account):
    with closing(Home(Path(home)).open_store()) as store:
        link(store, *account)


def timed(send, answers):
    """`answers` returns how many messages have come."""
    before, start = answers(), time.perf_counter()
    send()
    while answers() == before:
        assert time.perf_counter() - start < 30
        time.sleep(0.001)
    seconds = time.perf_counter() - start
    time.sleep(0.05)  # For the rest of the answer.
    return seconds


@contextmanager
def process(command, environment, is_answer):
    """Yield a function that times a line on the program's standard input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([TACT, command], env=os.environ | environment, text=True, **pipes) as program:
        answers = []
        threading.Thread(
            target=lambda: answers.extend(filter(is_answer, program.stdout)), daemon=True
        ).start()
        try:
            yield lambda line: timed(partial(print, line, file=program.stdin, flush=True), answers.__len__)
        finally:
            program.kill()


def pipe(environment, now, lines):
    with process("pipe", environment, bool) as ask:
        return [ask(json.dumps({"at": now.isoformat(), "say": line})) for line in lines]


def terminal(environment, now, lines):
    with closing(Home(Path(environment["TACT_HOME"])).open_store()) as store, store.turn(1, now) as turn:
        turn.user.channel = "terminal"  # It cannot be a second account.
    with process("run", environment, lambda line: line.startswith(("Tact:", "💡"))) as ask:
        return list(map(ask, lines))


def telegram(environment, now, lines):
    join(environment["TACT_HOME"], "telegram", "11", now)
    with running_bot(**environment) as (api, _, _):
        return [timed(partial(api.say, 11, line), api.sent[11].__len__) for line in lines]


def discord(environment, now, lines):
    """SimCord runs in the bot's own process, so its work is in these times too."""
    settings = Settings(
        home=environment["TACT_HOME"],
        model=environment["TACT_MODEL"],
        OPENAI_BASE_URL=environment["OPENAI_BASE_URL"],
        DISCORD_BOT_TOKEN="not-a-real-token",
    )

    async def talk(runtime):
        async with simcord.run(DiscordChannel(runtime, VirtualClock(now)), settle_timeout=60) as env:
            user, times = env.create_user("owner"), []
            link(runtime.store, "discord", str(user.id), now)
            for line in lines:
                start = time.perf_counter()
                await user.send_dm(line)
                runtime.work_off()
                await env.bot.outbox_worker.deliver()
                times.append(time.perf_counter() - start)
            return times

    with open_runtime(settings) as runtime:
        return asyncio.run(talk(runtime))


def webhook(environment, now, token):
    join(environment["TACT_HOME"], "telegram", "11", now)
    port = str(free_port())
    with running_bot(**environment | {"TACT_WEBHOOK_PORT": port}) as (api, _, _), httpx.Client() as client:
        api.say(11, "what have I got on tomorrow?")
        until(lambda: api.sent[11])
        for number in range(REPEATS):
            answer = client.post(
                f"http://127.0.0.1:{port}/status",
                json={"status": f"on bus {number}"},
                headers={"Authorization": f"Bearer {token}"},
            )
            yield answer.raise_for_status().elapsed.total_seconds()


def command(words, environment, folder):
    for number in range(REPEATS):
        start = time.perf_counter()
        tact(*words[:1], *(str(folder / word.format(n=number)) for word in words[1:]), **environment)
        yield time.perf_counter() - start


def measure(share, folder, server):
    """Yield each interface and input, with its times."""
    now = datetime.now(UTC)
    token = filled(folder / "now", share, now).splitlines()[-1]
    filled(folder / "discord", share, SIMCORD_STARTS)

    def environment(name):
        home = folder / name if name == "discord" else shutil.copytree(folder / "now", folder / name)
        return {"TACT_HOME": str(home), "TACT_MODEL": "remote", "OPENAI_BASE_URL": f"{server.url}/v1"}

    lines = [line.format(n=number) for number in range(REPEATS + 1) for line in LINES]
    for interface in (pipe, terminal, telegram, discord):
        name = interface.__name__
        times = interface(environment(name), SIMCORD_STARTS if interface is discord else now, lines)
        # The first round loads what is loaded once, and is left out.
        yield from ((name, line, times[place :: len(LINES)][1:]) for place, line in enumerate(LINES))
    yield "other", "the webhook", list(webhook(environment("webhook"), now, token))
    own = environment("commands")
    for words in COMMANDS:
        yield "other", f"tact {words[0]}", list(command(words, own, folder))


def table():
    cells = defaultdict(lambda: defaultdict(list))
    for share in SIZES.values():
        with tempfile.TemporaryDirectory() as folder, closing(ModelServer()) as server:
            for interface, line, seconds in measure(share, Path(folder), server):
                cells[line][interface].append(f"{1000 * median(seconds):.0f}")
    print("Each cell:", " / ".join(SIZES))
    for line, row in cells.items():
        print(f"| {line} |", *(f"{name} {' / '.join(times)} |" for name, times in row.items()))
