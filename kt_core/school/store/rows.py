"""A course's records as rows, each valid from one revision and, once replaced, to another.

Saving writes only the rows that differ.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.memo import memoized_property
from kt_core.school.tables import ID, SCHEMA, TEXT, TIME, Records, typed

BATCH = 100_000
AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL that takes any number of values as one parameter, which `listed` makes."""
READ_AS = {TEXT: "object", TIME: "int64"}
"""NumPy is far slower to take Python's integers as times than as numbers."""


class Difference(NamedTuple):
    """In one table: the rows that are gone or changed, and those that are new or changed."""

    ended: pd.DataFrame
    begun: pd.DataFrame


@dataclass(frozen=True)
class Draft:
    """A course's records as they are saved, and as an edit would leave them."""

    old: Records
    new: Records

    @memoized_property
    def changes(self) -> dict[str, Difference]:
        """By table, leaving out those that are the same."""
        found = {n: _difference(getattr(self.old, n), getattr(self.new, n)) for n in SCHEMA}
        return {name: difference for name, difference in found.items() if difference}

    def difference(self, name: str) -> Difference:
        """In one table, whether or not there is any."""
        return self.changes.get(name) or Difference(typed(name), typed(name))

    def revised(self, new: Records) -> Draft:
        """With other records to save. If they are the same, `changes` is not worked out again."""
        return self if new is self.new else Draft(self.old, new)


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values), default=int)


def first_free(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("SELECT name, first_free FROM counters"))


def load(
    db: sqlite3.Connection,
    course: int,
    class_ids: Collection[int] | None = None,
    tables: Collection[str] = SCHEMA,
    unread: Collection[str] = (),
) -> Records:
    """A course as it is now, opened on these classes or on all.

    Only `tables` are filled, and the marks' `unread` columns are left blank.
    """
    found = {
        name: _table(db, name, course) if name in tables and name != "marks" else typed(name)
        for name in SCHEMA
    }
    every = tuple(found["classes"].index)
    records = Records(**found, opened=every, first_free=first_free(db))
    if "marks" in tables:
        part = records if class_ids is None else records.of_classes(class_ids)
        sat_in = {*part.opened, *part.enrolments["class_id"]}
        marks = _table(db, "marks", course, sat_in, unread)
        records = replace(records, marks=marks)
    return records if class_ids is None else records.of_classes(class_ids)


def _difference(before: pd.DataFrame, after: pd.DataFrame) -> Difference | None:
    if before is after or not (len(before) or len(after)):
        return None
    if not (len(before) and len(after)):
        return Difference(before, after)
    at = before.index.get_indexer(after.index)
    shared = np.flatnonzero(at >= 0)
    for name in before:
        one, other = before[name].array.take(at[shared]), after[name].array.take(shared)
        shared = shared[np.asarray(one == other) | (one.isna() & other.isna())]
    if len(shared) == len(before) == len(after):
        return None
    ended, begun = np.ones(len(before), bool), np.ones(len(after), bool)
    ended[at[shared]] = begun[shared] = False
    return Difference(before[ended], after[begun])


def write(
    db: sqlite3.Connection, course: int, revision: int, changes: dict[str, Difference]
) -> None:
    for name, (ended, begun) in changes.items():
        keys = {"id": ended.index} | ({"class_id": ended["class_id"]} if name == "marks" else {})
        db.executemany(
            f"UPDATE {name} SET valid_to = {revision:d} WHERE course = {course:d} "
            f"AND {' AND '.join(f'{key} = ?' for key in keys)} AND valid_to IS NULL",
            zip(*(ids.tolist() for ids in keys.values()), strict=True),
        )
        insert = (
            f"INSERT INTO {name} (course, valid_from, id, {', '.join(SCHEMA[name])}) "
            f"VALUES ({course:d}, {revision:d}{', ?' * (len(SCHEMA[name]) + 1)})"
        )
        for first in range(0, len(begun), BATCH):
            rows = begun.iloc[first : first + BATCH]
            columns = (_plain(rows[column]) for column in SCHEMA[name])
            db.executemany(insert, zip(rows.index.tolist(), *columns, strict=True))
        db.execute(
            "UPDATE counters SET first_free = max(first_free, ?) WHERE name = ?",
            [int(begun.index.to_numpy().max(initial=0)) + 1, name],
        )


def _table(
    db: sqlite3.Connection,
    name: str,
    course: int,
    class_ids: Collection[int] | None = None,
    unread: Collection[str] = (),
) -> pd.DataFrame:
    kinds = {column: kind for column, kind in SCHEMA[name].items() if column not in unread}
    cells = (f"coalesce({c}, {pd.NaT.value})" if kind == TIME else c for c, kind in kinds.items())
    query = f"SELECT id, {', '.join(cells)} FROM {name} WHERE course = ? AND valid_to IS NULL"
    if class_ids is None:
        rows = db.execute(query, [course])
    else:
        rows = db.execute(f"{query} AND class_id {AMONG}", [course, listed(class_ids)])
    found = np.fromiter(rows, [("id", ID), *((c, READ_AS.get(k, k)) for c, k in kinds.items())])
    if not len(found):
        return typed(name)
    order = found["id"].argsort()
    arrays = {column: _array(found[column][order], kind) for column, kind in kinds.items()}
    table = pd.DataFrame(arrays, found["id"][order], copy=False)
    return typed(name, table) if unread else table


def _array(cells: np.ndarray, kind: str) -> pd.api.extensions.ExtensionArray | np.ndarray:
    return pd.array(cells, kind) if kind == TEXT else cells.view(kind)


def _plain(column: pd.Series) -> list:
    """SQLite stores NaN as NULL by itself. Times are microseconds since 1970."""
    if column.dtype != TIME:
        return column.tolist()
    return np.where(column.isna(), np.array(None), column.to_numpy().view(np.int64)).tolist()
