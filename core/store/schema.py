"""Versions of the stored format, and copying a whole database."""

import os
from importlib.resources import files
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, func, inspect, select, text
from sqlmodel import SQLModel

from core.store import engines

BATCH = 2000
REVISIONS = sorted(
    file.name[:4]
    for file in (files("core.store") / "migrations" / "versions").iterdir()
    if file.name[0].isdigit()
)
HEAD = REVISIONS[-1]


def revision(connection: Connection) -> str | None:
    """None for an empty database."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return found


def create(connection: Connection) -> None:
    """What the migrations would make, in a tenth of their time. A test holds the two equal."""
    SQLModel.metadata.create_all(connection)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": HEAD})


def migrate(connection: Connection, target: str = HEAD) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "core.store:migrations")
    config.attributes["connection"] = connection
    command.upgrade(config, target)


def snapshot(engine: Engine, file: Path) -> None:
    """One moment of any database, as an SQLite file that appears whole or not at all."""
    draft = file.with_name(f"{file.name}.part")
    remove(draft)
    draft.touch(mode=0o600)
    try:
        if engine.dialect.name == "sqlite":
            engines.run_outside_transaction(engine, "VACUUM INTO ?", str(draft))
        else:
            _copy_rows(engine, draft)
        with draft.open("r+b") as handle:
            os.fsync(handle.fileno())
        remove(file)
        draft.replace(file)
    finally:
        remove(draft)


def remove(file: Path) -> None:
    """With its logs, which SQLite would apply to the next file of that name."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        file.with_name(file.name + suffix).unlink(missing_ok=True)


def _copy_rows(engine: Engine, file: Path) -> None:
    copy = engines.connect(file)
    try:
        with engine.connect().execution_options(**{engines.SNAPSHOT: True}) as source, copy.begin() as target:
            migrate(target, revision(source) or HEAD)
            fill(target, source)
    finally:
        copy.dispose()


def fill(target: Connection, source: Connection) -> None:
    """Replace the target's rows with the source's. Both are of one revision."""
    ours, theirs = MetaData(), MetaData()
    ours.reflect(target, only=lambda name, _: name in SQLModel.metadata.tables)
    theirs.reflect(source, only=list(ours.tables))
    for table in reversed(ours.sorted_tables):
        target.execute(table.delete())
    for table in ours.sorted_tables:
        rows = source.execute(theirs.tables[table.name].select().execution_options(yield_per=BATCH))
        for batch in rows.mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            sequence = func.pg_get_serial_sequence(f'"{table.name}"', "id")
            target.execute(select(func.setval(sequence, func.coalesce(func.max(table.c.id), 0) + 1, False)))
