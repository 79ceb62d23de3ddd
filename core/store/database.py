"""The database: opening it, bringing it up to date, and transactions on it."""

import logging
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import URL, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import sessionmaker
from sqlmodel import Session, col, select

from core.errors import DamagedError, StorageError, TactError, first_line
from core.language.i18n import speaking
from core.profile import Profile
from core.store import engines, schema
from core.store.tables import User
from core.store.turn import Turn

log = logging.getLogger(__name__)

BEFORE_UPGRADE = "before-upgrade-{}.db"


class Store:
    def __init__(self, path: Path | URL, backups: Path | None = None) -> None:
        """An older database is copied into `backups` before it is migrated."""
        self.engine = engines.connect(path)
        self.embedded = self.engine.dialect.name == "sqlite"
        self.durable = True
        # A user's goes up when this process changes a row of theirs. What was read can be kept till then.
        self.versions: Counter[int] = Counter()
        self._sessions = sessionmaker(self.engine, class_=Session, expire_on_commit=False)
        event.listen(self._sessions, "after_flush", self._changed)
        self._users: dict[int, User] | None = None
        self._outdated: set[int] = set()
        self._reading = threading.Lock()
        try:
            self._open(backups)
        except BaseException as error:
            self.engine.dispose()
            if isinstance(error, DatabaseError):
                raise self._unusable(error.orig) from None
            raise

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

    def close(self) -> None:
        """SQLite then folds its write-ahead log into the one file."""
        self.engine.dispose()

    def users(self) -> list[User]:
        return list(self._current().values())

    def user(self, user: int) -> User:
        return self._current()[user]

    def enrol(self, channel: str, address: str, at: datetime, timezone: str) -> User:
        """The user at this address, created if they are new."""
        with self.session() as db:
            user = db.exec(select(User).where(User.channel == channel, User.address == address)).first()
            if user is None:
                profile = Profile(timezone=timezone).model_dump(mode="json")
                user = User(channel=channel, address=address, created_at=at, profile=profile)
                db.add(user)
            return user

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Two assistants on one server's database would send everything twice. A file has its home's lock."""
        if self.embedded:
            yield
            return
        with closing(self.engine.raw_connection()) as connection:
            connection.detach()  # So that to close it is to end the session, and its lock.
            cursor = connection.cursor()
            cursor.execute(f"SELECT pg_try_advisory_lock({engines.RUNNING})")
            if cursor.fetchone() != (True,):
                raise TactError("Another Tact is running on DATABASE_URL's database. Stop it first.")
            connection.commit()
            try:
                yield
            finally:
                if not getattr(connection.driver_connection, "closed", True):
                    cursor.execute("SELECT pg_advisory_unlock_all()")

    def forgo_durability(self) -> None:
        """For a store that will be thrown away: commits no longer wait for the disk."""
        self.durable = False
        event.listen(
            self.engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=OFF")
        )
        self.engine.dispose()

    def compact(self) -> None:
        """Until this, SQLite's files still hold the bytes of what was deleted. PostgreSQL vacuums itself."""
        if self.embedded:
            engines.run_outside_transaction(self.engine, "VACUUM")
            engines.run_outside_transaction(self.engine, "PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        """Read every page, so that damage is found before anything is built on it."""
        try:
            with self.engine.connect() as connection:
                query = "PRAGMA quick_check(1)" if self.embedded else "SELECT 'ok'"
                finding = connection.exec_driver_sql(query).scalar_one()
        except DatabaseError as error:
            finding = error.orig
        if finding != "ok":
            raise self._unusable(finding)

    def _current(self) -> dict[int, User]:
        with self._reading:
            if self._users is None or self._outdated:
                with self.session() as db:
                    db.connection()  # From here on, no other thread writes, so no more rows are outdated.
                    query = select(User).order_by(col(User.id))
                    changed = query if self._users is None else query.where(col(User.id).in_(self._outdated))
                    self._users = (self._users or {}) | {user.id: user for user in db.exec(changed)}
                    self._outdated.clear()
            return self._users

    def _changed(self, session: Session, _context: object) -> None:
        for row in (*session.new, *session.dirty, *session.deleted):
            if isinstance(row, User):
                self._outdated.add(row.id)
            self.versions[row.id if isinstance(row, User) else getattr(row, "user_id", 0)] += 1

    def _unusable(self, cause: object) -> StorageError:
        if self.embedded:
            return DamagedError(self.engine.url.database, cause)
        return StorageError(
            f"Cannot use the database at {self.engine.url.host or 'its socket'} "
            f"({first_line(Exception(cause))}). Check that PostgreSQL runs, and DATABASE_URL."
        )

    def _open(self, backups: Path | None) -> None:
        with self.engine.begin() as connection:
            found = schema.revision(connection)
            if found is None:
                schema.create(connection)
            elif found not in schema.REVISIONS:
                raise TactError(
                    f"{self.engine.url.database} was written by a newer Tact. Upgrade Tact to open it."
                )
            elif found != schema.HEAD:
                if backups:
                    backups.mkdir(mode=0o700, exist_ok=True)
                    schema.snapshot(self.engine, copy := backups / BEFORE_UPGRADE.format(found))
                    log.info("Upgrading the database. The old one is kept as %s.", copy)
                schema.migrate(connection)
