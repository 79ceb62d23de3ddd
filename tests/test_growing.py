"""Many users in one process, a year of one, and the signs of life."""

import os
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from bot.service.health import Health
from bot.service.settings import Settings
from bot.service.work_queue import WorkQueue
from bot.wiring import open_runtime
from core.events import Input, Night, Rating, Request, Status, Text, Tick
from core.store.tables import Message
from scheduler import clocks
from scheduler.clocks import VirtualClock, WallClock
from scheduler.jobs import job_table
from tests.doubles.gates import Eager
from tests.doubles.models import WordEmbedder, sentence
from tests.drivers import MONDAY, rows, running_bot, tact, until


def test_no_user_and_no_nudge_waits_behind_one_users_flood():
    queue = WorkQueue()
    backlog = [
        Text(user=user, id=str(number), at=MONDAY, text="") for number, user in enumerate([1] * 5 + [2, 3])
    ]
    queue.propose(4)
    order = []
    while work := queue.take(backlog.copy):
        order.append(work[0])
        backlog = [event for event in backlog if event is not work[1]]
        queue.release(work[0])
    assert order[0] == 1
    assert sorted(order[1:4]) == [2, 3, 4]


def test_200_users_ticks_go_on_while_the_model_is_busy_and_each_is_then_served(model):
    clock = VirtualClock(MONDAY)
    clock.waits = False  # As on the wall clock.
    with open_runtime(Settings(), model, WordEmbedder(), gate=Eager()) as runtime, runtime.working():
        runtime.store.forgo_durability()
        users = [runtime.store.enrol("telegram", str(number), MONDAY, "UTC").id for number in range(200)]
        runtime.start(clock, lambda user: True, lambda: None)
        model.free.clear()
        clock.move_to(MONDAY + timedelta(seconds=300))
        assert runtime.receive(
            Input(user=200, id="tap", at=clock.now(), text="/rate all", tapped=True)
        ).notice
        assert until(lambda: len(model.prompts)) == 1
        model.free.set()
        until(lambda: len(model.prompts) >= 400 and len(rows(runtime, Message)) >= 200)
        assert sorted(one.user_id for one in rows(runtime, Message)) == users


def test_scenario_4_after_a_year_the_prompts_are_no_longer_than_after_a_month(model):
    with open_runtime(Settings(), model, WordEmbedder(), gate=Eager()) as runtime:
        runtime.store.forgo_durability()
        user, handle, longest = (
            runtime.store.enrol("pipe", "", MONDAY, "UTC").id,
            runtime.assistant.handle,
            [],
        )
        for day in range(365):

            def event(kind, hours, day=day, **fields):
                return handle(
                    kind(user=user, id=f"{day}/{hours}", at=MONDAY + timedelta(day, hours=hours), **fields)
                )

            event(Status, 1, text=sentence(-day), source="test", holds=timedelta(hours=9))
            for nudge in event(Tick, 2) or event(Request, 3):
                event(Rating, 4, nudge=nudge.id, marks={"timing": day % 3 > 0})
            if day % 7 == 0:
                event(Text, 5, text=sentence(day + 0.5))
            if day % 30 == 0:
                event(Night, 20)
            longest.append(max(map(model.count_tokens, model.prompts)))
            model.prompts.clear()
    assert max(longest[-30:]) <= 1.1 * max(longest[:30])
    assert max(longest) <= Settings().prompt_tokens


def test_the_health_check_fails_when_polling_or_ticks_stall(api, model, home):
    assert "not started" in tact("health").stderr
    with running_bot(api, Settings(), model):
        assert tact("health").stdout == "Healthy.\n"
        for part in ("ticks", "polling of Telegram"):
            (file,) = home.glob(f"health/{part}-*")
            os.utime(file, (0, time.time() - 1000))
            assert part in " ".join(Health(home).stalled())
        assert tact("health").returncode == 1
        api.say(11, "hello")
        until(lambda: len(Health(home).stalled()) == 1)
        (home / "health" / "ticks-360").touch()
    assert "not running" in tact("health").stderr


def test_jobs_go_on_after_the_clock_is_set_back(monkeypatch):
    monkeypatch.setattr(clocks, "WATCH_SECONDS", 0.05)
    ran = []
    with closing(WallClock()) as clock:
        clock.start(job_table(0.1), lambda job, at: ran.append(at))
        for job in clock._scheduler.get_jobs():  # What a clock that was a day ahead leaves behind.
            job.modify(next_run_time=datetime.now(UTC) + timedelta(days=1))
        ran.clear()
        assert until(lambda: len(ran) > 3)


def test_reminders_outlast_a_clock_that_was_a_year_ahead(person):
    person.say("/pause")
    person.say("remind me every day at 6pm to stretch")
    person.say("remind me tomorrow at 11am to call the bank")
    person.come_back(days=365)
    person.send(status="in a meeting")
    person.come_back(days=-365)
    assert [one["at"][8:16] for one in person.wait(hours=30)] == ["02T18:00", "03T11:00"]
    assert "don't know what you are doing" in person.say("/status")
