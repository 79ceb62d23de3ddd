from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import httpx
import pytest

from bot.channels.webhook import PER_MINUTE, Webhook
from tests.doubles.sources import ActivityWatchServer
from tests.drivers import tact


@pytest.fixture
def hook(person):
    token = person.say("/source webhook").split()[-1]
    person.say("/pause")
    headers = {"Authorization": f"Bearer {token}"}
    with (
        Webhook(person.runtime, SimpleNamespace(now=lambda: person.now)).serving() as url,
        httpx.Client(headers=headers, trust_env=False) as client,
    ):
        yield SimpleNamespace(url=url, token=token, post=lambda **options: client.post(url, **options))


def test_a_post_sets_the_status_until_it_expires(person, hook):
    assert hook.url.startswith("http://127.0.0.1:")
    assert hook.post(json={"status": "driving", "minutes": 30}).status_code == 200
    assert "“driving” (since 09:00, until 09:30). That counts as busy" in person.say("/status")
    person.wait(minutes=30)
    assert "don't know" in person.say("/status")


def test_only_the_latest_token_works(person, hook):
    for authorization in ("", "Bearer ", "Bearer wrong", "Basic !!!", "Basic Og=="):
        assert (
            hook.post(json={"status": "x"}, headers={"Authorization": authorization.strip()}).status_code
            == 401
        )
    person.say("/source webhook")
    assert hook.post(json={"status": "x"}).status_code == 401


@pytest.mark.parametrize(
    ("body", "code", "error"),
    [
        (b"driving", 400, "Send JSON"),
        (b"[" * 5000, 400, "Send JSON"),
        (b"[]", 400, "body"),
        (b'{"status": "x", "minutes": 0}', 400, "minutes"),
        (b'{"state": "x"}', 400, "status"),
        (b'{"_type": "location"}', 400, "tst"),
        (b" " * 20_000, 413, "16384 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_post_is_explained(hook, body, code, error):
    response = hook.post(content=body)
    assert response.status_code == code
    assert error in response.json()["error"]


def test_the_rate_is_limited(person, hook):
    assert [hook.post().status_code for _ in range(PER_MINUTE + 1)][-2:] == [200, 429]
    person.wait(minutes=1)
    assert hook.post().status_code == 200


def test_owntracks_posts_count_in_the_order_of_their_stamps(person, hook):
    def post(ago, **fields):
        stamp = int((person.now - timedelta(minutes=ago)).timestamp())
        assert (
            hook.post(json={"tst": stamp, "lat": 1, "lon": 2} | fields, auth=("me", hook.token)).json() == []
        )
        return person.say("/status")

    assert "driving" in post(10, _type="location", motionactivities=["automotive"])
    assert "at a place: “Gym”" in post(2, _type="transition", event="enter", desc="Gym")
    assert "at a place: “Gym”" in post(5, _type="location", vel=80)
    assert "at a place: “Gym”" in post(1, _type="waypoint")
    assert "out and about" in post(0, _type="transition", event="leave", desc="Gym")

    person.wait(hours=6)
    ping = {"_type": "location", "t": "p", "created_at": int(person.now.timestamp())}
    assert "at a place: “Home”" in post(5 * 60, **ping, inregions=["Home"], vel=60)


def test_push_reports_a_laptop_without_its_window_titles(person, hook):
    with closing(ActivityWatchServer()) as laptop:
        laptop.saw("currentwindow", datetime.now(UTC), 60, app="Code", title="diary.txt")
        arguments = "push", hook.url, "--activitywatch", laptop.url, "--once"
        assert "TACT_PUSH_TOKEN" in tact(*arguments, TACT_PUSH_TOKEN="wrong").stderr
        assert tact(*arguments, TACT_PUSH_TOKEN=hook.token).returncode == 0
    assert 'Your status: “at the computer: "Code"”' in person.say("/status")
