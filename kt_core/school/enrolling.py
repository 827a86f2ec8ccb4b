"""What a file shows of who is in which class: joiners, moves and leavers."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.school.classes import enrol, unenrol
from kt_core.school.row_keys import arrays, distinct, is_among, row_codes
from kt_core.school.tables import TIME, Records, typed

SPELL = ["person", "class_id"]
LEAST_SHARE_LISTED = 2 / 3
"""A sheet with fewer of a class's students than this is not a list of the class."""


class Move(NamedTuple):
    student: int
    source: int | None
    """None for someone who had left."""
    target: int
    day: pd.Timestamp
    """That of their first work there, or NaT."""
    likely: bool


class Leaver(NamedTuple):
    student: int
    class_id: int
    day: pd.Timestamp
    """That of the first work without them, or NaT."""
    likely: bool


def find_moves(records: Records, rows: pd.DataFrame, outdated: Collection[int]) -> list[Move]:
    """The students whose latest work in a file is in a class that they are not in.

    A file that is older than a student's saved work, or than their last move, shows none.

    Args:
        records: The course, before the import.
        rows: The file's marks, with the records' ids. `fresh` marks those that are not saved.
        outdated: The classes for which the file has been saved before, or is an older export.
    """
    spells = _current_spells(records)
    away = ~is_among(rows, spells[~spells["ended"]], SPELL) & rows["person"].isin(spells["person"])
    if not away.any():
        return []
    homes = _homes(records, rows[rows["person"].isin(rows["person"][away])])
    homes, moves = homes[~homes["present"]], []
    for student, target in homes["class_id"][~homes["class_id"].isin(outdated)].items():
        own = spells[spells["person"] == student]
        work = rows[(rows["person"] == student) & (rows["class_id"] == target)]
        returning = own["until"][own["class_id"] == target]
        # A row that lingers on their old class's sheet fills up with absences.
        work = work.dropna(subset="score") if len(returning) else work
        saved = records.marks["time"][records.marks["person"] == student]
        since = pd.concat([saved, own["joined"], own["until"]]).dt.normalize().max()
        days = work["time"].dt.normalize()
        if work.empty or days.max() < since or (len(returning) and days.max() == since):
            continue
        # Without dates, a file that has them in a class they once left may be an old one.
        is_back = days.max() > since and returning.notna().all()
        likely = work["fresh"].any() and (returning.empty or is_back)
        source = next(iter(own["class_id"][~own["ended"]]), None)
        day = days[work["fresh"] & ~(days < since)].min()
        moves.append(Move(student, source, target, day, bool(likely)))
    return moves


def find_leavers(
    records: Records, rows: pd.DataFrame, unmarked: Collection[str], outdated: Collection[int]
) -> list[Leaver]:
    """Those whom a list of the class, with new marks in it, leaves out.

    It is likely that they have left if it also has earlier work, on which they had marks. The
    arguments are those of `find_moves`, and the names and ids on the file's blank rows.
    """
    listed = {*rows["person"], *records.aliases["person"][records.aliases["value"].isin(unmarked)]}
    spells, leavers = records.enrolments[~records.enrolments["ended"]], []
    spells = spells[spells["class_id"].isin(rows["class_id"]) & ~spells["class_id"].isin(outdated)]
    for class_id, roll in spells.groupby("class_id"):
        missing = roll[~roll["person"].isin(listed)]
        if not 0 < len(missing) <= (1 - LEAST_SHARE_LISTED) * len(roll) + 1e-9:
            continue
        work = rows[rows["class_id"] == class_id]
        saved = records.marks[records.marks["class_id"] == class_id]
        new = work[work["fresh"] & ~work["question"].isin(saved["question"])]
        for student, joined in missing[["person", "joined"]].to_numpy() if len(new) else []:
            own = saved[saved["person"] == student]
            if not (new["time"].max() < own["time"].max() or new["time"].max() < joined):
                likely = bool(own["question"].isin(work["question"]).any())
                day = new["time"][~(new["time"] < own["time"].max())].dt.normalize().min()
                leavers.append(Leaver(student, class_id, day, likely))
    return leavers


def in_own_classes(
    records: Records, rows: pd.DataFrame, declined: Collection[Move]
) -> pd.DataFrame:
    """The marks, with those of students who do not move after all in the class where they stay."""
    spells, home = set(distinct(records.enrolments, SPELL)), rows["class_id"]
    for student, source, target, _, _ in declined:
        if source and (student, target) not in spells:
            home = home.mask((rows["person"] == student) & (home == target), source)
    return rows.assign(class_id=home)


def with_enrolments(
    records: Records,
    rows: pd.DataFrame,
    moves: Collection[Move],
    leavers: Collection[Leaver],
    outdated: Collection[int],
) -> Records:
    """With everyone enrolled, now or formerly, in each class where the file has marks for them.

    `records` have the file's new students and none of its marks. `moves` and `leavers` are those
    that the teacher accepts.
    """
    first_spells = _first_spells(records, rows, outdated)
    arrivals = {move.student: move.target for move in moves} | dict(distinct(first_spells, SPELL))
    after = _with_former_spells(_with_earlier_starts(records, rows), rows, arrivals)
    after = after.extended("enrolments", first_spells)
    for student, source, target, day, _ in moves:
        after = unenrol(after, [student], source, day) if source else after
        after = enrol(after, [student], target, day)
    for student, class_id, day, _ in leavers:
        after = unenrol(after, [student], class_id, day)
    return after


def _current_spells(records: Records) -> pd.DataFrame:
    """The enrolments, ended or not, in classes that are not archived."""
    active = records.classes.index[~records.classes["archived"]]
    return records.enrolments[records.enrolments["class_id"].isin(active)]


def _first_spells(records: Records, rows: pd.DataFrame, outdated: Collection[int]) -> pd.DataFrame:
    """An enrolment for each of the file's students who is in none of this year's classes."""
    if not (is_new := ~rows["person"].isin(_current_spells(records)["person"])).any():
        return typed("enrolments")
    homes = _homes(records, rows[is_new])
    class_ids, times = (np.concatenate([records.marks[c], rows[c]]) for c in ("class_id", "time"))
    began = pd.Series(times).groupby(class_ids).min().dt.normalize()
    late = homes["first"] > began[homes["class_id"]].array
    # Someone who is only in an older export has left since.
    new = homes.assign(joined=homes["first"].where(late), ended=homes["class_id"].isin(outdated))
    return new.reset_index()


def _homes(records: Records, rows: pd.DataFrame) -> pd.DataFrame:
    """By student: the `class_id` of their latest work in these rows, their `first` day there, and
    whether they are `present` in that class now."""
    spell, marked = row_codes(arrays(rows, SPELL)), rows["score"].notna().to_numpy()
    days = rows["time"].to_numpy().astype("datetime64[D]").astype(TIME)
    first = pd.Series(days).groupby(spell).min()
    # NaT is the least of integers, so it counts as before any day.
    last, at = np.full((2, len(first)), np.iinfo(np.int64).min)
    np.maximum.at(last, spell[marked], days[marked].view(np.int64))
    np.maximum.at(at, spell, np.arange(len(spell)))
    table = pd.DataFrame({c: rows[c].to_numpy()[at] for c in SPELL} | {"first": first})
    table["present"] = is_among(table, records.enrolments[~records.enrolments["ended"]], SPELL)
    has_marks = np.bincount(spell, marked) > 0
    order = np.lexsort([at, table["present"], last, has_marks, table["person"]])
    table = table.take(order).set_index("person")
    return table[~table.index.duplicated(keep="last")]


def _with_earlier_starts(records: Records, rows: pd.DataFrame) -> Records:
    """An older file can show that a joiner was there before the day that a newer one gave."""
    spells = records.enrolments
    if spells["joined"].isna().all():
        return records
    first = rows[rows["fresh"]].groupby(SPELL)["time"].min().dt.normalize().rename("first")
    first = spells.join(first, on=SPELL)["first"]
    earlier = (first < spells["joined"]) & ~spells["person"].duplicated(keep=False)
    return replace(records, enrolments=spells.assign(joined=spells["joined"].mask(earlier, first)))


def _with_former_spells(
    records: Records, rows: pd.DataFrame, arrivals: Mapping[int, int]
) -> Records:
    """A class in which a student has new marks, and is not to be, is one that they have left."""
    known = {*distinct(records.enrolments, SPELL), *arrivals.items()}
    if known.issuperset(distinct(rows, SPELL)):
        return records
    work = rows[rows["fresh"]].dropna(subset="score")
    spells, former = records.enrolments.copy(), defaultdict(list)
    for (student, class_id), last in work.groupby(SPELL)["time"].max().items():
        if (student, class_id) not in known:
            later = pd.concat([t["time"][t["person"] == student] for t in (records.marks, work)])
            until = later[later > last].dt.normalize().min()
            for column, value in (("person", student), ("class_id", class_id), ("until", until)):
                former[column].append(value)
            now = (spells["person"] == student) & ~spells["ended"] & spells["joined"].isna()
            spells.loc[now, "joined"] = until
    if not former:
        return records
    after = replace(records, enrolments=spells)
    return after.extended("enrolments", pd.DataFrame(former).assign(ended=True))
