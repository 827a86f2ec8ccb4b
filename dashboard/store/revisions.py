"""A class's records as rows that know the revision in which they were born and in which they died.

Saving writes only the rows that differ, and undoing a revision reverses just those.
"""

import sqlite3
from collections.abc import Iterable

import numpy as np
import pandas as pd

from kt_core.records.tables import SCHEMA, TIME, Records, typed

BATCH = 100_000


def load(db: sqlite3.Connection, class_id: int, names: Iterable[str] = SCHEMA) -> Records:
    """Tables that are not among `names` stay empty."""
    tables = {}
    for name in names:
        columns = SCHEMA[name]
        query = f"SELECT id, {', '.join(columns)} FROM {name} "
        query += "WHERE class = ? AND died IS NULL ORDER BY id"
        cursor, parts = db.execute(query, [class_id]), [typed(name)]
        while rows := cursor.fetchmany(BATCH):
            part = pd.DataFrame(rows, columns=["id", *columns]).set_index("id").rename_axis(None)
            for column in (column for column, kind in columns.items() if kind == TIME):
                part[column] = pd.to_datetime(part[column].astype("Int64"), unit="us")
            parts.append(typed(name, part))
        tables[name] = pd.concat(parts)
    return Records(**tables)


def save(
    db: sqlite3.Connection, class_id: int, old: Records, new: Records, description: str
) -> bool:
    """Whether there was anything to save."""
    changes = {name: _difference(getattr(old, name), getattr(new, name)) for name in SCHEMA}
    # Having seen a file that brought nothing is no change to undo.
    if not any(
        len(dead) or len(born) for name, (dead, born) in changes.items() if name != "uploads"
    ):
        return False
    revision = _new_revision(db, class_id, description, undoable=True)
    for name, (dead, born) in changes.items():
        db.executemany(
            f"UPDATE {name} SET died = ? WHERE class = ? AND id = ? AND died IS NULL",
            ((revision, class_id, row) for row in dead.tolist()),
        )
        insert = (
            f"INSERT INTO {name} (class, born, id, {', '.join(SCHEMA[name])}) "
            f"VALUES ({class_id:d}, {revision:d}{', ?' * (len(SCHEMA[name]) + 1)})"
        )
        for first in range(0, len(born), BATCH):
            rows = born.iloc[first : first + BATCH]
            columns = (_plain(rows[column]) for column in SCHEMA[name])
            db.executemany(insert, zip(rows.index.tolist(), *columns, strict=True))
    return True


def undo(db: sqlite3.Connection, class_id: int, revision: int) -> None:
    for name in SCHEMA:
        db.execute(f"DELETE FROM {name} WHERE class = ? AND born = ?", [class_id, revision])
        db.execute(
            f"UPDATE {name} SET died = NULL WHERE class = ? AND died = ?", [class_id, revision]
        )
    db.execute("DELETE FROM revisions WHERE id = ?", [revision])


def forget_history(db: sqlite3.Connection, class_id: int, description: str) -> None:
    for name in SCHEMA:
        db.execute(f"DELETE FROM {name} WHERE class = ? AND died IS NOT NULL", [class_id])
    db.execute("DELETE FROM revisions WHERE class = ?", [class_id])
    _new_revision(db, class_id, description, undoable=False)


def _new_revision(
    db: sqlite3.Connection, class_id: int, description: str, *, undoable: bool
) -> int:
    insert = "INSERT INTO revisions (class, description, undoable) VALUES (?, ?, ?)"
    return db.execute(insert, [class_id, description, undoable]).lastrowid or 0


def _difference(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.Index, pd.DataFrame]:
    """The ids of the rows that are gone or changed, and the rows that are new or changed."""
    if old is new:
        return old.index[:0], new[:0]
    shared = old.index.intersection(new.index)
    before, after = old.loc[shared], new.loc[shared, old.columns]
    same = shared[((before == after) | (before.isna() & after.isna())).all(axis=1)]
    return old.index.difference(same), new.drop(same)


def _plain(column: pd.Series) -> list:
    """SQLite stores NaN as NULL by itself. Times are microseconds since 1970."""
    if column.dtype != TIME:
        return column.tolist()
    return np.where(column.isna(), np.array(None), column.to_numpy().view(np.int64)).tolist()
