"""The rows of the speed table that are the running service's."""

import json
import os
import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import psutil

from benchmarks import retrieval as memories
from bot.lab.evaluation.rubric_judge import RubricJudge
from bot.lab.simulation import days, files
from bot.lab.simulation.human import Human, Role
from bot.lab.simulation.taps import Taps
from bot.service.home import Home
from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.assistant import Assistant
from core.events import CRITERIA, Event, Tick
from core.memory import stream
from core.memory.index import Index
from core.memory.recall import Recall
from core.models import hub
from core.models.embeddings import LocalEmbedder
from core.models.local.ladder import MEDIUM_MODEL
from core.profile import DAY
from core.store.tables import Kind
from tests.doubles.bot_api import TOKEN, BotApi, labels
from tests.doubles.feeds import FeedSite
from tests.doubles.imap import ImapServer, letter
from tests.doubles.models import ModelServer, ScriptedModel
from tests.doubles.radicale import radicale
from tests.doubles.sources import ActivityWatchServer, HomeAssistantServer, calendar
from tests.doubles.weather import WeatherServer
from tests.drivers import TACT, Person, until

RECORDS_A_YEAR = 5000


def year():
    """A persona's year with the real scorer, embeddings and disk, and a scripted writer."""
    persona, model, ticks, handle = files.load("animator"), ScriptedModel(), [], Assistant.handle

    def timed(assistant, event):
        calls, start = len(model.prompts), time.thread_time()
        messages = handle(assistant, event)
        if isinstance(event, Tick) and len(model.prompts) == calls:
            ticks.append(1000 * (time.thread_time() - start))
        return messages

    Assistant.handle = timed
    role = Role(
        persona,
        days.live(persona, 365, random.Random(0)),
        days.NO_MOVE,
        RubricJudge(persona.rubric),
        CRITERIA,
        Taps(),
    )
    with (
        tempfile.TemporaryDirectory() as home,
        open_runtime(Settings(home=home, train=False), model) as runtime,
    ):
        human = Human(role, runtime, random.Random(0))
        human.begin(statuses=True)
        for week in range(1, 53):
            ticks.clear()
            model.prompts.clear()
            human.live_until(days.START + timedelta(weeks=week))
            if week in (2, 4, 13, 26, 52):
                print(
                    f"year, week {week}: a tick takes {np.mean(ticks):.2f} ms of CPU, 95% under "
                    f"{np.quantile(ticks, 0.95):.1f}, 99% under {np.quantile(ticks, 0.99):.1f}. Longest "
                    f"prompt: "
                    f"{max(map(model.count_tokens, model.prompts))}. Memory: "
                    f"{psutil.Process().memory_info().rss / 1e6:.0f} MB. "
                    f"Database: {Path(home, 'tact.db').stat().st_size / 1e6:.0f} MB.",
                    flush=True,
                )


def retrieval():
    """A whole search, with its query's embedding. Later years repeat the first one's lines, with noise."""
    rng, lines, now = np.random.default_rng(0), memories.year_of_chat(random.Random(0)), memories.NOW
    vectors = list(map(LocalEmbedder().embed, lines))
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        store = home.open_store()
        user, stored = store.enrol("pipe", "", now, "UTC").id, 0
        for years in (1, 10):
            with store.turn(user, now) as turn:
                for number in range(stored, stored := years * RECORDS_A_YEAR):
                    record = stream.record(
                        turn, Kind.HEARD, lines[number % len(lines)], at=now - timedelta(hours=number)
                    )
                    vector = vectors[number % len(lines)] + 0.01 * rng.standard_normal(384, np.float32)
                    record.vector, record.unread = (vector / np.linalg.norm(vector)).tobytes(), False
            start = time.perf_counter()
            with closing(Index(store, home.index)) as index:
                opened, recall, times = time.perf_counter() - start, Recall(store, index, LocalEmbedder()), []
                for needle in memories.needles()[:61]:
                    start = time.perf_counter()
                    recall.search(Event(user=user, id="", at=now), needle["asked"], 5)
                    times.append(1000 * (time.perf_counter() - start))
            print(
                f"retrieval, {years} y: median {np.median(times[1:]):.1f} ms, 95% under "
                f"{np.quantile(times[1:], 0.95):.0f}. Index built in {opened:.1f} s, and that of words in "
                f"{times[0] / 1000:.1f} s.",
                flush=True,
            )


@contextmanager
def running_bot(**settings):
    """`tact run`, against a local Bot API server."""
    with tempfile.TemporaryDirectory() as home, closing(BotApi()) as api:
        settings = {"TACT_HOME": home, "TACT_WEBHOOK_PORT": "0", "TELEGRAM_ALLOWED_USERS": "11"} | settings
        settings |= {"TELEGRAM_API_URL": api.url, "TELEGRAM_BOT_TOKEN": TOKEN}
        process = psutil.Popen([TACT, "run"], env=os.environ | settings, stderr=subprocess.DEVNULL, cwd=home)
        try:
            until(lambda: "getUpdates" in api.calls, 600)
            yield api, process, settings
        finally:
            process.terminate()
            process.wait()


def taps():
    """From the tap's arrival at the Bot API server to the answer's."""
    with running_bot() as (api, _, settings):

        def tap_while(busy, what):
            times = []
            while busy() and len(times) < 60:
                start, query = (
                    time.perf_counter(),
                    api.tap(11, nudge, random.choice(["👎 Timing", "👎 Frequency"])),
                )
                until(lambda query=query: query in api.answers)
                times.append(1000 * (time.perf_counter() - start))
                time.sleep(0.2)
            print(
                f"taps during {what}: {len(times)}, 95% within {np.quantile(times, 0.95):.0f} ms.", flush=True
            )

        api.say(11, "/pause")
        api.say(11, "/nudge")
        nudge = until(lambda: next((one for one in api.sent[11] if len(labels(one)) == 11), None), 600)
        api.say(11, "/rewrite Stand up and stretch.")
        until(lambda: "wording" in api.sent[11][-1]["text"])
        before = len(api.sent[11])
        api.say(11, "/nudge")
        tap_while(lambda: len(api.sent[11]) == before, "generation")
        with subprocess.Popen(
            [TACT, "train"], env=os.environ | settings, stderr=subprocess.PIPE, text=True
        ) as training:
            next(line for line in training.stderr if "Loading" in line)
            time.sleep(20)
            tap_while(lambda: training.poll() is None, "training")
            training.kill()


def crowd():
    """200 users with a nudge each, who tap it twice within 160 seconds, and so through a tick."""
    users, rng = range(1000, 1200), random.Random(0)
    own = {
        "TELEGRAM_ALLOWED_USERS": ",".join(map(str, users)),
        "TACT_MODEL": "remote",
    }
    with (
        closing(ModelServer()) as server,
        running_bot(OPENAI_BASE_URL=f"{server.url}/v1", **own) as (api, _, settings),
        ThreadPoolExecutor(50) as pool,
    ):

        def nudge_of(user):
            return next((one for one in api.sent[user] if "All good" in "".join(labels(one))), None)

        def tap(user):
            start, query = time.perf_counter(), api.tap(user, nudges[user], "All good")
            until(lambda: query in api.answers)
            return 1000 * (time.perf_counter() - start)

        for user in users:
            api.say(user, f"/list todo add errand {user} by today")
            api.say(user, "/nudge")
        until(lambda: all(map(nudge_of, users)), 600)
        nudges = {user: deepcopy(nudge_of(user)) for user in users}  # A tap changes the buttons.
        (heartbeat,) = Path(settings["TACT_HOME"], "health").glob("ticks-*")
        tapped, ticks = [], set()
        for user in rng.sample(users, len(users)) * 2:
            tapped.append(pool.submit(tap, user))
            ticks.add(heartbeat.stat().st_mtime)
            time.sleep(0.4)
        times = [one.result() for one in tapped]
    # Ticks are due at multiples of their interval. The first heartbeat may be the start's.
    lengths = ", ".join(f"{end % Settings().tick_seconds:.0f}" for end in sorted(ticks)[1:])
    print(f"crowd: 95% of {len(times)} taps in {np.quantile(times, 0.95):.0f} ms. A tick took {lengths} s.")


def start():
    """From the command to the answer of a command that waits, with a server and with the local default."""
    with closing(ModelServer()) as server:
        remote = {"OPENAI_BASE_URL": f"{server.url}/v1", "TACT_MODEL": "remote"}
        for name, settings in (("remote", remote), ("local", {})):
            started = time.perf_counter()
            with running_bot(**settings) as (api, _, _):
                times = []
                for line in ("/today", "add milk to my shopping list", "/nudge")[: 3 if settings else 2]:
                    before = max(len(api.sent[11]), 1)  # A greeting comes first.
                    api.say(11, line)
                    until(lambda: len(api.sent[11]) > before)  # noqa: B023
                    times.append(f"{line}: {time.perf_counter() - started:.1f} s")
            print(f"start, {name} model:", "; ".join(times), flush=True)


def tokens():
    """What a server is sent for a message, in SmolLM3's tokens."""
    from transformers import AutoTokenizer

    count = AutoTokenizer.from_pretrained(hub.fetch(MEDIUM_MODEL)).encode
    cases = Path(__file__).with_name("cases").joinpath("requests.jsonl").read_text("utf-8").splitlines()
    requests = [line for case in cases[::2] for line in json.loads(case)["say"]]
    chat = [needle["asked"] for needle in memories.needles()[:40]]
    for name, lines in (("requests", requests), ("questions", chat)):
        with tempfile.TemporaryDirectory() as home, closing(ModelServer()) as server:
            settings = Settings(home=home, OPENAI_BASE_URL=f"{server.url}/v1", model="remote")
            with closing(Person(settings, None, LocalEmbedder())) as person:
                sent = []
                for line in lines:
                    server.requests.clear()
                    person.send(say=line)
                    texts = (one["content"] for request in server.requests for one in request["messages"])
                    sent.append(sum(len(count(text)) for text in texts))
        print(f"tokens, {len(lines)} {name}: {np.mean(sent):.0f} a message, and {max(sent)} at most.")


@contextmanager
def every_source():
    """Yield the settings for a local server of each kind."""
    with ExitStack() as stack:
        folder, today = Path(stack.enter_context(tempfile.TemporaryDirectory())), datetime.now(UTC).date()
        servers = FeedSite(), ImapServer(), ActivityWatchServer(), HomeAssistantServer()
        feed, mail, watch, house, sky = (
            stack.enter_context(closing(one)) for one in (*servers, WeatherServer(today, today + 5 * DAY))
        )
        dav = stack.enter_context(radicale(folder))
        dav.put(dav.calendar("Home"), "Holiday", today + DAY, today + 2 * DAY)
        (folder / "work.ics").write_bytes(calendar(f"SUMMARY:Review|DTSTART:{today + DAY:%Y%m%d}T100000Z"))
        feed.publish("The library opens on Sundays")
        mail.deliver(letter("ana@example.org", "Picnic", "Could you bring a rug?", at=datetime.now(UTC)))
        house.states["person.me"] = "home"
        yield {
            "TACT_CALENDAR": str(folder / "work.ics"),
            "TACT_CALDAV": f"{dav.url} {dav.user} {dav.password}",
            "TACT_FEEDS": feed.feed_url,
            "TACT_MAIL": mail.url,
            "TACT_WEATHER": "52.52,13.41",
            "TACT_WEATHER_URL": sky.url,
            "TACT_ACTIVITYWATCH": watch.url,
            "TACT_HOMEASSISTANT": f"{house.url} {house.TOKEN} person.me",
        }
        assert feed.requests, "The sources were never read."


def idle():
    for name, sources in (("no source", nullcontext({})), ("every source", every_source())):
        with (
            sources as given,
            closing(ModelServer()) as server,
            running_bot(OPENAI_BASE_URL=f"{server.url}/v1", TACT_MODEL="remote", **given) as (
                api,
                process,
                _,
            ),
        ):
            for line in ("/status cooking", "/nudge", "hello there, how are you", "/stats"):
                api.say(11, line)
            until(lambda: len(api.sent[11]) >= 5)
            time.sleep(170 if given else 5)  # The first tick fetches them all.
            share = process.cpu_percent(150)
            print(f"idle, {name}: {share:.1f}% of a core, {process.memory_info().rss / 1e6:.0f} MB.")
