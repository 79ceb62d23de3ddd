"""A backup is a zip of `tact.db`, which is SQLite whatever the bot runs on, and of `adapters/`."""

import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlalchemy.exc import DatabaseError
from sqlmodel import select

from bot.service.home import Home
from core.errors import DamagedError, StorageError, TactError, first_line
from core.store import Store, engines, schema
from core.store.tables import Adapter, User

DATABASE = "tact.db"
_ADAPTER_FILE = re.compile(r"adapters/\d+/\d+/\w[\w.]*")


def create(home: Home, file: Path) -> str:
    """This blocks no writer. An earlier backup of that name stays until the new one is complete."""
    if file.is_dir() or (file.exists() and file.stat().st_size and not _is_backup(file)):
        raise TactError(
            f"{file} exists and is no backup of Tact's. Name another file, such as tact-backup.zip."
        )
    if isinstance(home.database, Path) and not home.database.exists():
        raise TactError(f"There is nothing to back up in {home.path}. Check TACT_HOME.")
    with _scratch(file.absolute().parent) as folder:
        schema.snapshot(home.open_store().engine, folder / DATABASE)
        with closing(Store(folder / DATABASE)) as copy, copy.session() as db:
            adapters = db.exec(select(Adapter)).all()
            users = len(db.exec(select(User)).all())
        draft = folder / "backup.zip"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.write(folder / DATABASE, DATABASE)
            for adapter in adapters:
                with suppress(FileNotFoundError):  # Training may have just removed an old version.
                    for part in sorted(home.adapters.folder(adapter).iterdir()):
                        archive.write(part, part.relative_to(home.path))
        with draft.open("r+b") as handle:
            os.fsync(handle.fileno())
        draft.replace(file)
    return f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB). Users: {users}. Adapters: {len(adapters)}."


def restore(home: Home, file: Path, now: datetime) -> str:
    """Nothing is touched until the backup has proved sound, and what was there is set aside, not deleted."""
    training = home.lock("train", "Training is under way in this home. Wait for it to end.")
    with home.running(), training, _scratch(home.path) as folder:
        whole = _unpack(file, folder)
        try:
            with closing(Store(folder / DATABASE)) as copy:
                copy.check()
                users = len(copy.users())
        except DamagedError as error:
            raise TactError(f"{file} is damaged ({error.cause}). Nothing was changed.") from None
        except TactError as error:
            cause = str(error).replace(str(folder / DATABASE), str(file))
            raise TactError(f"{cause} Nothing was changed.") from None
        home.backups.mkdir(mode=0o700, exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=f"before-restore-{now:%Y%m%d}-", dir=home.backups))
        if isinstance(home.database, Path):
            for old in home.database.parent.glob(f"{home.database.name}*"):
                shutil.move(old, aside / old.name)
            shutil.move(folder / DATABASE, home.database)
        else:
            _into_server(home.open_store(), folder / DATABASE, aside)
        if whole:
            if home.adapters.root.exists():
                shutil.move(home.adapters.root, aside / "adapters")
            if (folder / "adapters").exists():
                shutil.move(folder / "adapters", home.adapters.root)
        shutil.rmtree(home.index, ignore_errors=True)
    if not any(aside.iterdir()):
        aside.rmdir()
        return f"Restored. Users: {users}."
    return f"Restored. Users: {users}. What was there before is in {aside}."


def _unpack(file: Path, folder: Path) -> bool:
    """Return whether it is a whole backup, and not a snapshot, which is the bare database."""
    (folder / DATABASE).touch(mode=0o600)
    with file.open("rb") as handle:
        bare = handle.read(15) == b"SQLite format 3"
    if bare:
        shutil.copyfile(file, folder / DATABASE)
    else:
        try:
            with zipfile.ZipFile(file) as archive:
                archive.extractall(folder, [DATABASE, *filter(_ADAPTER_FILE.fullmatch, archive.namelist())])
        except (
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            EOFError,
            NotImplementedError,
            RuntimeError,
        ) as error:
            raise TactError(
                f"{file} is damaged, or no backup of Tact's ({first_line(error)}). Nothing was changed."
            ) from None
    engine = engines.connect(folder / DATABASE)
    # The caller's `check` says what is wrong with a damaged database.
    with suppress(DatabaseError, StorageError), engine.connect() as connection:
        if schema.revision(connection) is None:
            raise TactError(f"{file} is no backup of Tact's. Nothing was changed.")
    engine.dispose()
    return not bare


def _into_server(store: Store, database: Path, aside: Path) -> None:
    with store.exclusive():
        if store.users():
            schema.snapshot(store.engine, aside / DATABASE)
        with (
            closing(Store(database)) as copy,
            copy.engine.connect() as source,
            store.engine.begin() as target,
        ):
            schema.fill(target, source)


def _is_backup(file: Path) -> bool:
    """Office documents and many other files are zips too."""
    try:
        with zipfile.ZipFile(file) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, OSError):
        return False
    return DATABASE in names and all(name == DATABASE or name.startswith("adapters/") for name in names)


@contextmanager
def _scratch(within: Path) -> Iterator[Path]:
    if not within.is_dir():
        raise TactError(f"There is no folder {within}. Make it, or name another place.")
    with tempfile.TemporaryDirectory(prefix=".tact-", dir=within) as folder:
        yield Path(folder)
