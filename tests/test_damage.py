"""A database that is damaged, emptied or cannot be written, and the snapshots that mend it."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import event

from bot.service import backup
from bot.service.home import Home
from bot.service.settings import Settings
from core.errors import TactError
from core.features.agenda import Task
from tests.drivers import MONDAY, rows, running_bot, tact, until

LINE = '{"at": "2026-03-05T09:00:00+01:00", "say": "/list todo"}\n'


def nightly(home):
    return sorted(file.name[8:18] for file in home.glob("backups/nightly-*"))


def holders(home, word):
    return [file.name for file in home.rglob("*") if file.is_file() and word in file.read_bytes()]


def damage_messages(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'message'").fetchone()
    with file.open("r+b") as handle:
        handle.seek((page - 1) * 4096)
        handle.write(b"\xff" * 4096)


@pytest.fixture
def lived(person):
    person.say("/pause")
    person.say("/list todo add paint")
    person.wait(days=1)
    return person


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (damage_messages, "is damaged"),
        (lambda file: file.write_bytes(b""), "is empty"),
        (lambda file: file.write_bytes(file.read_bytes()[:10_000]), "is damaged"),
    ],
    ids=["a page", "emptied", "cut short"],
)
def test_harm_is_named_nothing_is_overwritten_and_a_snapshot_mends_it(lived, home, harm, cause):
    lived.close()
    lived.runtime.store.close()
    harm(home / "tact.db")
    harmed = (home / "tact.db").read_bytes()
    refused = tact("pipe", stdin=LINE)
    (line,) = refused.stderr.splitlines()[-1:]
    assert (refused.returncode, cause in line, "`tact restore`" in line) == (1, True, True)
    assert "Traceback" not in refused.stderr

    assert "Nothing was changed" in tact("restore", stdin="\n").stderr
    assert (home / "tact.db").read_bytes() == harmed
    restored = tact("restore", stdin="1\n").stdout
    assert restored.startswith("1. ")
    assert "nightly-2026-03-03.db" in restored.splitlines()[0]
    assert [file.read_bytes() for file in home.glob("backups/before-restore-*/tact.db")] == [harmed]
    lived.restart()
    assert lived.say("/list todo") == "• paint"


@pytest.mark.parametrize(
    ("pragma", "remedy"), [("query_only=ON", "writable"), ("max_page_count=1", "Free some space")]
)
def test_a_disk_that_takes_no_more_is_named_and_loses_nothing(lived, pragma, remedy):
    store = lived.runtime.store
    store.compact()

    def restrict(connection, _record):
        connection.execute(f"PRAGMA {pragma}")

    event.listen(store.engine, "connect", restrict)
    store.close()
    for number in range(100):
        line = {"at": lived.now.isoformat(), "say": f"/list notes add {number} {'x' * 400}"}
        (answer,) = lived.raw(json.dumps(line).encode())
        if "error" in answer:
            break
    assert remedy in answer["error"]
    event.remove(store.engine, "connect", restrict)
    store.close()
    assert len(rows(lived.runtime, Task)) == 1 + number
    assert lived.say("/list todo") == "• paint"


def test_seven_nights_are_kept_and_a_damaged_database_pushes_none_out(lived, home, caplog):
    lived.wait(days=8)
    kept = [f"2026-03-{day:02}" for day in range(5, 12)]
    assert nightly(home) == kept
    lived.runtime.store.close()
    damage_messages(home / "tact.db")
    lived.raw(b'{"at": "2026-03-12T03:10:00+01:00"}')
    assert nightly(home) == kept
    assert "Could not take the nightly snapshot" in caplog.text


def test_forgetting_reaches_the_snapshots_and_leaves_the_rest_in_them(database, lived, home):
    lived.say("I love zithers")
    lived.say("/list todo add tune the zither")
    lived.wait(days=2)
    lived.say("/list todo done zither")
    assert len(holders(home / "backups", b"zither")) == 2
    lived.say("/forget zither")
    lived.say("yes")
    assert holders(home, b"zither") == []
    assert len(nightly(home)) == 4
    lived.close()
    backup.restore(Home.of(Settings()), home / "backups/nightly-2026-03-05.db", MONDAY)
    lived.restart()
    assert lived.say("/list todo") == "• paint"


def test_erasing_reaches_the_snapshots_and_spares_the_others(api, model, home):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "/list todo add zither", 2)
        bot.say(22, "/list todo add oboe", 2)
        bot.wait(minutes=31)
        (home / "backups/before-upgrade-0008.db").write_bytes(b"zither")
        (home / "backups/nightly-2026-01-01.db").write_bytes(b"a damaged zither" * 100)
        bot.press(11, bot.say(11, "/erase"), "Erase everything")
        until(lambda: not bot.runtime.waiting())
    assert holders(home, b"zither") == []
    assert holders(home / "backups", b"oboe") == ["nightly-2026-03-02.db"]


def test_a_backup_replaces_only_a_backup(lived):
    with zipfile.ZipFile(report := Path("report.docx"), "w") as archive:
        archive.writestr("word/document.xml", "mine")
    before = report.read_bytes()
    with pytest.raises(TactError, match="is no backup"):
        backup.create(lived.runtime.home, report)
    assert report.read_bytes() == before
    for _ in range(2):
        assert backup.create(lived.runtime.home, Path("saved.zip")).startswith("Saved")
