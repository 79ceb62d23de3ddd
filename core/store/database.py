"""The SQLite file: opening it, migrating it, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from alembic import command, util
from alembic.config import Config
from sqlalchemy import URL, Connection, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import sessionmaker
from sqlmodel import Session, col, create_engine, select

from core.errors import TactError
from core.i18n import speaking
from core.profile import Profile
from core.store.tables import User
from core.store.turn import Turn


class Store:
    def __init__(self, path: Path) -> None:
        # Parameters are users' words, which do not belong in an error's text or a log.
        self.engine = create_engine(URL.create("sqlite", database=str(path)), hide_parameters=True)
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        # It goes up whenever this process changes a row, so what was read can be kept till then.
        self.version = 0
        self._sessions = sessionmaker(self.engine, class_=Session, expire_on_commit=False)
        event.listen(self._sessions, "after_flush", self._changed)
        self._users: tuple[int, list[User]] = -1, []
        try:
            self._migrate()
        except DatabaseError as error:
            raise self._damaged(error.orig) from error
        except util.CommandError as error:
            raise TactError(f"{path} was written by a newer Tact. Upgrade Tact to open it.") from error

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self._sessions.begin() as db:
            yield db

    @contextmanager
    def turn(self, user: int, at: datetime) -> Iterator[Turn]:
        with self.session() as db:
            turn = Turn(db, db.get_one(User, user), at.astimezone(UTC))
            with speaking(lambda: turn.user.language):
                yield turn

    def users(self) -> list[User]:
        if self._users[0] != self.version:
            with self.session() as db:
                users = list(db.exec(select(User).order_by(col(User.id))))
                self._users = self.version, users
        return self._users[1]

    def user(self, user: int) -> User:
        return next(one for one in self.users() if one.id == user)

    def enrol(self, channel: str, address: str, at: datetime, timezone: str) -> User:
        """The user at this address, created if they are new."""
        with self.session() as db:
            user = db.exec(select(User).where(User.channel == channel, User.address == address)).first()
            if user is None:
                profile = Profile(timezone=timezone).model_dump(mode="json")
                user = User(channel=channel, address=address, created_at=at, profile=profile)
                db.add(user)
            return user

    def forgo_durability(self) -> None:
        """For a store that will be thrown away: commits no longer wait for the disk."""
        event.listen(
            self.engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF")
        )
        self.engine.dispose()

    def compact(self) -> None:
        """Until this, the files still hold the bytes of what was deleted."""
        with closing(self.engine.raw_connection()) as connection:
            for statement in ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
                connection.cursor().execute(statement)

    def check(self) -> None:
        try:
            with self.engine.connect() as connection:
                finding = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        except DatabaseError as error:
            finding = error.orig
        if finding != "ok":
            raise self._damaged(finding)

    def _changed(self, _session: Session, _context: object) -> None:
        self.version += 1

    def _damaged(self, cause: object) -> TactError:
        return TactError(
            f"Cannot use {self.engine.url.database} ({' '.join(str(cause).split())}). "
            "Check the disk, restore the file from a backup, or set TACT_HOME to another folder."
        )

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "core.store:migrations")
        with self.engine.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `_begin` opens transactions, so that they cover migrations too.
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    # Taking the write lock at once makes read-then-write safe between threads and with the trainer.
    connection.exec_driver_sql("BEGIN IMMEDIATE")
