"""The database, on SQLite and on PostgreSQL."""

import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

from bot.service.home import Home
from bot.service.settings import Settings
from core.errors import TactError
from core.events import Voice
from core.learning import pairs
from core.store import Store, backlog, engines, schema
from core.store.tables import Message
from tests.drivers import ALL_GOOD, MONDAY, Person, rows, tact

HOMES = sorted(Path(__file__).with_name("homes").glob("*.zip"))


def test_the_migrations_make_the_tables_that_the_code_declares(database):
    with engines.connect(Home.of(Settings()).database).begin() as connection:
        schema.migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_database_of_the_first_revision_is_backed_up_and_opens_whole(database, home, model):
    with engines.connect(Home.of(Settings()).database).begin() as connection:
        schema.migrate(connection, "0001")
        connection.exec_driver_sql(
            'INSERT INTO "user" (channel, address, created_at, profile, paired, unreachable) VALUES '
            """('pipe', '', '2026-03-01 08:00:00', """
            """'{"timezone": "UTC", "interests": ["jazz"]}', false, false)"""
        )
    with closing(Person(Settings(), model)) as person:
        assert "Interests: jazz" in person.say("/profile")
    with closing(sqlite3.connect(home / "backups/before-upgrade-0001.db")) as old:
        assert old.execute("SELECT version_num, channel FROM alembic_version, user").fetchall() == [
            ("0001", "pipe")
        ]


@pytest.mark.parametrize("stored", HOMES, ids=lambda file: file.stem)
def test_a_home_from_each_release_opens_whole(stored, home, model):
    """Never change these files. Add one when the format changes."""
    shutil.unpack_archive(stored, home)
    with closing(Person(Settings(), model)) as person:
        person.come_back(days=2)
        memory = person.say("/memory")
        assert "Interests: jazz" in memory
        assert "Nudges sent: 2, with feedback on 2" in memory
        assert "Mira" in person.say("What did I tell you about my sister?")
        assert "water the plants" in person.say("/reminders")
        person.nudge()
        assert model.adapters[-1] == home / "adapters/1/1"
        with person.turn() as turn:
            assert {"Taste it first.", "Lay the table."} < {pair.chosen for pair in pairs.refresh(turn)}


def test_the_newest_stored_home_is_of_the_present_format():
    assert HOMES[-1].stem == schema.HEAD


def test_a_database_from_a_newer_version_is_refused_untouched(database, home):
    store = Home.of(Settings()).open_store()
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    store.engine.dispose()
    before = {file: file.read_bytes() for file in home.iterdir()}
    with pytest.raises(TactError, match="Upgrade Tact"):
        Home.of(Settings()).open_store()
    assert {file: file.read_bytes() for file in home.iterdir()} == before


def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "tact.db").write_text("not a database" * 100)
    with pytest.raises(TactError, match="backup"):
        Store(tmp_path / "tact.db")
    assert (tmp_path / "tact.db").read_text() == "not a database" * 100


def test_turns_from_many_threads_lose_no_write(database):
    store = Home.of(Settings()).open_store()
    user = store.enrol("pipe", "", MONDAY, "UTC").id

    def answer(_):
        with store.turn(user, MONDAY) as turn:
            turn.note_answer()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(answer, range(60)))
    assert store.user(user).answers == 60


def test_a_day_of_use_with_awkward_values(database, person):
    person.say("nul \0 and 💡 and 100% and %s")
    person.say("remind me at 6pm to stretch")
    assert "No nudge has the id" in person.say(f"/rate #{2**40} all")
    messages = person.wait(days=1)
    assert [one["at"] for one in messages if one["kind"] == "reminder"] == ["2026-03-02T18:00:00+01:00"]
    person.nudge(**ALL_GOOD)
    audio = random.randbytes(100_000)
    with person.turn() as turn:
        turn.defer(Voice, audio=audio)
        assert [event.audio for event in backlog.waiting(turn.db)] == [audio]


def test_a_second_assistant_on_one_database_is_refused(postgresql, person, model, tmp_path):
    with pytest.raises(TactError, match="Another Tact"):
        Person(Settings(home=tmp_path / "other"), model)


def test_a_server_that_is_down_gets_one_line_without_the_password(tmp_path):
    result = tact("pipe", DATABASE_URL=f"postgres://tact:hunter22@/tact?host={tmp_path}")
    assert "Check that PostgreSQL runs" in result.stderr.splitlines()[-1]
    assert "hunter22" not in result.stderr


def test_the_actions_that_wait_in_a_stored_home_still_run(home, model):
    """They are stored by their names and fields, so to rename either takes a migration."""
    shutil.unpack_archive(HOMES[0].with_name("0006.zip"), home)
    with closing(Person(Settings(), model)) as person:
        person.come_back(hours=4)
        assert person.say("10am") == "I'll remind you Tue 02 Jun at 10:00: book the hall"
        (offer,) = [one for one in rows(person.runtime, Message) if one.offers]
        assert person.say("/undo #5").startswith("Undone: “✓ eggs")
        assert "1. ☐ tax return" in person.say(f"/pick #{offer.id} 0")
        assert person.say("1").startswith("Forgotten.")
        assert person.say("/list").startswith("todo: 0 items\nshopping: 2 items\ngoals: 1 item\n")


def test_users_who_arrive_together_are_all_known(database, person):
    store = person.runtime.store

    def arrive(number):
        return store.user(store.enrol("telegram", str(number), person.now, "UTC").id).address

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(arrive, range(200))) == list(map(str, range(200)))
