import json
from datetime import timedelta

import pytest

from core.store.tables import Feedback
from tests.drivers import rows

AT = '"at": "2026-03-02T09:00:00+01:00"'


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b"", "not a JSON object"),
        (b"[1]", "not a JSON object"),
        (b"[" * 5000, "not a JSON object"),
        (b"\xff\xfe", "UTF-8"),
        (b"x" * 300_000, "262,144 bytes"),
        ('{"say": "hi"}', "at: Field required"),
        ('{"at": "2026-03-02T09:00:00"}', "with its offset"),
        ('{"at": 5}', "with its offset"),
        ('{"at": "2026-03-01T09:00:00Z"}', "cannot go back"),
        ('{"at": "2062-03-02T09:00:00Z"}', "400 days"),
        (f'{{{AT}, "sya": "hi"}}', "sya: unknown key"),
        (f'{{{AT}, "say": 5}}', "say: "),
        (f'{{{AT}, "say": "\\ud800"}}', "not a JSON object"),
        (f'{{{AT}, "say": "{"x" * 20_001}"}}', "limit is 20,000"),
        (f'{{{AT}, "rate": {{"id": "99", "timing": 1}}}}', "no nudge has the id 99"),
        (f'{{{AT}, "rate": {{"id": "1", "timing": 2}}}}', "0 or 1"),
        (f'{{{AT}, "rate": {{"id": "1"}}}}', "at least one"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_line_gets_one_answer_and_the_pipe_goes_on(person, line, error):
    good = f'{{{AT}, "say": "/status"}}'.encode()
    first, bad, last = person.raw(
        b"\n".join([good, line if isinstance(line, bytes) else line.encode(), good])
    )
    assert bad["messages"] == []
    assert bad["error"].startswith("line 2: ")
    assert error in bad["error"]
    assert len(first["messages"]) == len(last["messages"]) == 1


def test_a_file_from_windows_reads(person):
    (answer,) = person.raw(f'\ufeff{{{AT}, "say": "/status café"}}\r\n'.encode())
    assert "café" in answer["messages"][0]["text"]


def test_a_nudge_has_the_documented_shape_and_the_time_of_its_tick(person):
    (nudge,) = person.wait(hours=1)
    assert nudge.pop("text")
    assert nudge == {"id": "1", "at": "2026-03-02T09:02:30+01:00", "kind": "nudge", "reason": "idea"}


def test_nudges_on_the_way_to_a_bad_rating_are_not_lost(person):
    person.send()
    (answer,) = person.raw(
        json.dumps({"at": "2026-03-02T10:00+01:00", "rate": {"id": 9, "timing": 1}}).encode()
    )
    assert len(answer["messages"]) == 1
    assert "error" in answer


def test_a_status_holds_for_twelve_hours(person):
    person.send(status="sketching", say="/pause")
    person.wait(hours=11, minutes=59)
    assert "sketching" in person.say("/status")
    person.wait(minutes=1)
    assert "sketching" not in person.say("/status")


def test_a_restart_is_downtime_for_the_same_user(person, model):
    nudge = person.nudge()
    person.restart()
    person.now += timedelta(days=3)
    person.rate(nudge, timing=0)
    assert len(model.prompts) == 1
    assert rows(person.runtime, Feedback)[0].marks == {"timing": False}
