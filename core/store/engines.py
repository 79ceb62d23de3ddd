"""Connections to SQLite and to PostgreSQL. On both, transactions take turns, so read-then-write is safe."""

import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, event
from sqlalchemy.engine import ExceptionContext
from sqlmodel import create_engine

from core.errors import DamagedError, StorageError

# These are the keys of PostgreSQL's advisory locks.
WRITING = 0x7AC7
RUNNING = 0x7AC8
SNAPSHOT = "tact_snapshot"  # With this execution option, a transaction reads a snapshot and blocks no writer.
_BARE = "tact_bare"


def connect(place: Path | URL) -> Engine:
    # Parameters are users' words, which do not belong in an error's text or a log.
    url = URL.create("sqlite", database=str(place)) if isinstance(place, Path) else place
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, hide_parameters=True)
        event.listen(engine, "connect", _configure_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
        event.listen(engine, "handle_error", lambda context: _explain_sqlite(url.database, context))
        return engine
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 10, "options": "-c timezone=UTC -c lock_timeout=30s"},
    )
    event.listen(engine, "begin", _begin_postgresql)
    event.listen(engine, "before_cursor_execute", _without_nul, retval=True)
    return engine


def run_outside_transaction(engine: Engine, statement: str, *parameters: str) -> None:
    """SQLite runs VACUUM only so."""
    with engine.connect().execution_options(**{_BARE: True}) as connection:
        connection.exec_driver_sql(statement, parameters)


def _explain_sqlite(file: str | None, context: ExceptionContext) -> None:
    cause = context.original_exception
    if isinstance(cause.__context__, StorageError):  # SQLite has rolled back already, so our rollback fails.
        raise cause.__context__
    match getattr(cause, "sqlite_errorcode", 0) % 256:  # The rest of an extended code is detail.
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            raise DamagedError(file, cause)
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            trouble = "the disk is full or failing ({}). Free some space, or move TACT_HOME to another disk"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            trouble = "it is read-only or out of reach ({}). Make it and its folder writable for this user"
        case sqlite3.SQLITE_BUSY:
            trouble = "another program holds it ({}). Close that program"
        case _:
            return
    raise StorageError(f"Cannot write {file}: {trouble.format(cause)}.")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # We open transactions ourselves, so that they cover migrations too.
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    options = connection.get_execution_options()
    if _BARE not in options:
        connection.exec_driver_sql("BEGIN" if SNAPSHOT in options else "BEGIN IMMEDIATE")


def _begin_postgresql(connection: Connection) -> None:
    if SNAPSHOT in connection.get_execution_options():
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    else:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITING})")


def _without_nul(_connection: Any, _cursor: Any, statement: str, parameters: Any, *_: Any) -> tuple[str, Any]:
    """Replace NUL characters, which PostgreSQL refuses in a text."""

    def clean_text(value: Any) -> Any:
        return value.replace("\0", "\ufffd") if type(value) is str else value

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: clean_text(item) for name, item in value.items()}
        if isinstance(value, list):
            return [clean(row) for row in value]
        return value

    return statement, clean(parameters)
