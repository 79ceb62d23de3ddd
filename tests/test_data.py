"""Backups, /export and /erase."""

import json
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlmodel import SQLModel, func, select

from bot.service import backup
from bot.service.home import Home
from bot.service.settings import Settings
from core.errors import TactError
from tests.drivers import MONDAY, Person, promote, running_bot, tact


def live_a_little(person):
    person.say("/profile interests zither")
    person.send(status="tuning the zither")
    person.nudge(timing=0)
    person.say("/rewrite Play the zither.")
    person.say("my sister is called Mira")
    person.say("remind me tomorrow at 9 to oil the zither")
    person.say("/project zither: restrung it")
    person.say("/coach played the zither")
    promote(person, person.runtime.home.adapters)


def counts(store):
    with store.session() as db:
        return {
            name: db.scalar(select(func.count()).select_from(table))
            for name, table in SQLModel.metadata.tables.items()
        }


def test_a_backup_of_a_running_bot_brings_back_everything(database, person, model, home):
    live_a_little(person)
    before = counts(person.runtime.store)
    assert "Users: 1. Adapters: 1." in backup.create(person.runtime.home, Path("saved.zip"))
    with pytest.raises(TactError, match="already running"):
        backup.restore(Home.of(Settings()), Path("saved.zip"), MONDAY)
    person.say("/erase")
    person.say("/erase confirm")
    person.close()

    assert "What was there before is in" in backup.restore(Home.of(Settings()), Path("saved.zip"), MONDAY)
    person.restart()
    assert counts(person.runtime.store) == before
    assert "Mira" in person.say("what did I tell you about my sister?")
    person.nudge()
    assert model.adapters[-1] == home / "adapters/1/1"


def test_the_commands_move_a_home_from_sqlite_to_postgresql(person, model, home, request):
    live_a_little(person)
    assert tact("backup", "saved.zip").returncode == 0
    assert Path("saved.zip").stat().st_mode & 0o077 == 0
    person.close()
    shutil.rmtree(home)
    request.getfixturevalue("postgresql")
    assert tact("restore", "saved.zip").stdout == "Restored. Users: 1.\n"
    with closing(Person(Settings(), model)) as moved:
        assert "at 09:00: oil the zither" in moved.say("/reminders")


@pytest.mark.parametrize("damage", ["cut short", "flipped", "text", "empty", "another zip"])
def test_a_bad_backup_changes_nothing(person, home, damage):
    person.say("hello")
    backup.create(person.runtime.home, file := Path("saved.zip"))
    person.close()
    data = file.read_bytes()
    spoilt = {"cut short": data[:-200], "flipped": data[:500] + bytes(20) + data[520:], "text": b"hello"}
    file.write_bytes(spoilt.get(damage, b""))
    if damage == "another zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("tact.db", "")
    before = (home / "tact.db").read_bytes()
    with pytest.raises(TactError, match="Nothing was changed"):
        backup.restore(Home(home), file, MONDAY)
    assert (home / "tact.db").read_bytes() == before


def test_a_backup_overwrites_no_other_file(person):
    Path("notes.txt").write_text("mine")
    with pytest.raises(TactError, match="is no backup"):
        backup.create(person.runtime.home, Path("notes.txt"))


def test_the_export_holds_everything_and_no_secret(database, person):
    live_a_little(person)
    person.say("/source webhook")
    text = Path(person.say("/export").rpartition("📄 ")[2]).read_text()
    data = json.loads(text)
    assert {"role": "assistant", "content": "Play the zither."} in [
        pair["chosen"][0] for pair in data["pairs"]
    ]
    assert data["feedback"][0]["timing"] is False
    assert all(
        data[table] for table in ("message", "belief", "reminder", "entry", "action", "situation", "adapter")
    )
    assert person.runtime.store.user(1).sources["webhook"] not in text


def test_on_telegram_the_export_is_a_file_and_erasing_spares_the_others(api, model):
    with running_bot(api, Settings(), model) as bot:
        bot.say(11, "I love zithers", 2)
        bot.say(22, "I love oboes", 2)
        bot.say(11, "/export")
        assert b"zithers" in api.files["tact-export.json"]
        assert b"oboes" not in api.files["tact-export.json"]
        assert "erased" in bot.press(11, bot.say(11, "/erase"), "Erase everything")["text"]
        assert "zithers" not in bot.say(11, "/memory")["text"]
        assert "oboes" in bot.say(22, "/memory")["text"]


def test_erasing_needs_a_fresh_confirmation_and_leaves_nothing(database, person, home):
    live_a_little(person)
    person.say("/export")
    assert "To go ahead" in person.say("/erase confirm")
    person.wait(minutes=11)
    assert "To go ahead" in person.say("/erase confirm")
    assert "is erased" in person.say("/erase confirm")
    left = {name: count for name, count in counts(person.runtime.store).items() if count}
    assert left == {"user": 1, "message": 1, "receipt": 2}
    files = [file for file in home.rglob("*") if file.is_file()]
    assert [file for file in files if "adapter" in file.name or b"zither" in file.read_bytes()] == []
    assert person.wait(days=1) == []
