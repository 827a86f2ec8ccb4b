"""Transactions on a store, with its version checked and its faults put in plain words."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kt_core.school.errors import StoreBusy, StoreError, StoreUnwritable
from kt_core.school.store.schema import APPLICATION_ID, MIGRATIONS

WAIT_SECONDS, BRIEF_WAIT_SECONDS = 60, 0.05
UNTOUCHED = "It has been left as it is."


@contextmanager
def connected(path: Path | None, *, patient: bool = True) -> Iterator[sqlite3.Connection]:
    """A connection to the file, which is made if need be, and brought up to date.

    With no path, it is to an empty database in memory. Unless `patient`, it hardly waits for locks.
    """
    what = f"The class store {path}" if path else "This backup"
    wait = WAIT_SECONDS if patient else BRIEF_WAIT_SECONDS
    try:
        if path and not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        with closing(sqlite3.connect(path or ":memory:", timeout=wait, isolation_level=None)) as db:
            for setting in ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF"):
                db.execute(f"PRAGMA {setting}")
            db.execute("PRAGMA temp_store = MEMORY")
            if path:
                migrate(db, path)
            yield db
    except OSError as error:
        raise StoreError(f"{what} cannot be opened: {error.strerror}.") from error
    except _Newer as error:
        raise StoreError(
            f"{what} was written by a newer Mastery Map. {UNTOUCHED} Update the app to open it."
        ) from error
    except sqlite3.DatabaseError as error:
        raise _advice(what, error) from error


@contextmanager
def transaction(db: sqlite3.Connection, *, write: bool) -> Iterator[sqlite3.Connection]:
    """All or nothing. A writer waits for any other to finish, and then sees what that one did."""
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with db:
        yield db


def migrate(db: sqlite3.Connection, path: Path | None = None) -> None:
    """Brings a database up to date, all or nothing.

    A copy of the old file lies beside it until the new one has passed its checks, and no longer,
    since erasure would not reach it.
    """
    copy = path and path.with_suffix(".before-update")
    if _version(db) == len(MIGRATIONS) and not (copy and copy.exists()):
        return
    try:
        with transaction(db, write=True):
            check_whole(db)
            if copy and 0 < _version(db) < len(MIGRATIONS):
                # Opening the file itself would drop SQLite's locks on it.
                copy.touch(mode=0o600)
                copy.write_bytes(db.serialize())
            for version in range(_version(db), len(MIGRATIONS)):
                for statement in MIGRATIONS[version]:
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {version + 1}")
    except OSError, sqlite3.DatabaseError:
        if copy and _version(db) < len(MIGRATIONS):
            copy.unlink(missing_ok=True)
        raise
    check_whole(db)
    if copy:
        copy.unlink(missing_ok=True)


def check_whole(db: sqlite3.Connection) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError("failed its integrity check")


class _Newer(Exception):
    pass


def _version(db: sqlite3.Connection) -> int:
    version, owner, tables = db.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if owner != APPLICATION_ID and (tables or version):
        raise sqlite3.DatabaseError("belongs to another program")
    if version > len(MIGRATIONS):
        raise _Newer
    return version


def _advice(what: str, error: sqlite3.DatabaseError) -> StoreError:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return StoreUnwritable(
            "The disk is full or cannot be written. Nothing was changed. Free some space."
        )
    if kind in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return StoreBusy(
            "Another window is still saving. Nothing was changed. Try again in a moment."
        )
    if kind in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        return StoreUnwritable(
            f"{what} cannot be opened for saving. Check who owns it, or choose another folder."
        )
    return StoreError(
        f"{what} is damaged, or is not from Mastery Map. {UNTOUCHED} To carry on, use an earlier "
        "backup; a damaged store has to be moved out of its folder first."
    )
