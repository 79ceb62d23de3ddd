"""The rules hold over any events, in any time zone, with a model that always wants to speak."""

import tempfile
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, available_timezones

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.service.settings import Settings
from bot.wiring import open_runtime
from core.events import Input, Tick
from tests.doubles.gates import Eager
from tests.doubles.models import ScriptedModel, WordEmbedder

ODD_ZONES = ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Apia"]
# Each is a day or so before the clocks change in one of those.
STARTS = [
    datetime(2026, month, day, tzinfo=UTC) for month, day in [(3, 28), (4, 4), (9, 5), (10, 3), (10, 24)]
]

zones = st.sampled_from(ODD_ZONES) | st.sampled_from(sorted(available_timezones()))
clocks = st.builds(time, st.integers(0, 23), st.sampled_from([0, 30, 45]))
lines = st.one_of(
    st.sampled_from(["/resume", "/pause 1h", "/status cooking", "/status in a meeting", "/rate all", "/why"]),
    zones.map("/profile timezone {}".format),
    st.integers(1, 8).map("/profile frequency {}".format),
    st.tuples(clocks, clocks).map(lambda pair: f"/quiet {pair[0]:%H:%M}-{pair[1]:%H:%M}"),
)
# The minutes between ticks, how many ticks, and what the user then says.
stretches = st.lists(
    st.tuples(st.sampled_from([2.5, 11, 29, 31, 97]), st.integers(1, 25), lines), min_size=3, max_size=8
)


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(zones, st.sampled_from(STARTS), stretches)
def test_quiet_hours_the_cap_and_the_gap(zone, now, stretches):
    with (
        tempfile.TemporaryDirectory() as home,
        open_runtime(Settings(home=home), ScriptedModel(), WordEmbedder(), gate=Eager()) as runtime,
    ):
        runtime.store.forgo_durability()
        user, sent = runtime.store.enrol("pipe", "", now, zone).id, []
        for minutes, ticks, line in stretches:
            profile = runtime.store.user(user).profile
            here, (start, end) = (
                ZoneInfo(profile["timezone"]),
                (time.fromisoformat(profile["quiet"][0][edge]) for edge in ("start", "end")),
            )
            for _ in range(ticks):
                now += timedelta(minutes=minutes)
                if runtime.assistant.handle(Tick(user=user, id=str(now), at=now)):
                    sent.append(now)
                    local = now.astimezone(here)
                    assert (local.time() < start) ^ (local.time() < end) ^ (start < end)
                    assert (
                        Counter(at.astimezone(here).date() for at in sent)[local.date()] <= profile["per_day"]
                    )
            runtime.assistant.handle(Input(user=user, id=f"said {now}", at=now, text=line))
    assert all(later - earlier >= timedelta(minutes=30) for earlier, later in pairwise(sent))
    assert all(ninth - first >= timedelta(days=1) for first, ninth in zip(sent, sent[8:], strict=False))
