"""How far a file's marks on an assessment agree with those that a class has on a saved one."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.school.row_keys import (
    arrays,
    distinct,
    equal_rows,
    occurrence,
    row_codes,
    shared_codes,
)

MOST_ATTEMPTS = 3
"""Later attempts at a question are not compared."""
MOST_STUDENTS = 60
"""In a larger class, evenly spaced students stand for the rest."""


class Agreement(NamedTuple):
    """Over the saved marks for which the file has the same student and question."""

    marks: int
    students: int
    same_mark: float
    """This and the next three are shares of the marks."""
    same_day: float
    other_day: float
    same_minute: float
    kappa: float
    """Agreement beyond chance on the median question, so that remarking one changes nothing. A
    class that gets nearly everything right agrees with itself on any two quizzes."""


def agreements(
    new: pd.DataFrame, saved: pd.DataFrame, candidates: list[tuple[str, str]]
) -> dict[tuple[str, str, int], Agreement]:
    """By the file's paper, the saved paper and the class.

    Args:
        new: The file's marks: paper, slot, class_id, person, score, points and time. The first two
            are categorical.
        saved: The saved marks, with the same categories and the scores that their files gave.
        candidates: The pairs of papers to compare.
    """
    if saved.empty or not candidates:
        return {}
    people = defaultdict(list)
    for class_id, person in distinct(new, ["class_id", "person"]):
        people[class_id].append(person)
    step = {class_id: -(-len(own) // MOST_STUDENTS) for class_id, own in people.items()}
    sample = [person for class_id, own in people.items() for person in own[:: step[class_id]]]

    titles = new["paper"].cat.categories
    links = [titles.get_indexer(side) for side in zip(*candidates, strict=True)]
    ours, theirs = _pairs(_first_attempts(saved, sample), _first_attempts(new, sample), links)
    signs = _signs(ours, theirs)
    # Of the file's attempts at a question, the one most like the saved mark stands for it.
    order = np.lexsort([~signs[name] for name in ("same_mark", "same_day", "same_minute")])
    best = order[occurrence(row_codes([theirs.paper[order], ours.row[order]])) == 0]
    ours, theirs, signs = ours.take(best), theirs.take(best), {k: s[best] for k, s in signs.items()}

    group = row_codes([theirs.paper, ours.paper, ours.class_id])
    sizes, kappas = np.bincount(group), _kappas(group, ours, theirs, signs["same_mark"])
    students = np.bincount(group, occurrence(row_codes([group, ours.person])) == 0)
    shares = {name: (np.bincount(group, sign) / sizes).tolist() for name, sign in signs.items()}
    names, found = titles.tolist(), {}
    for number, at in enumerate(np.flatnonzero(occurrence(group) == 0)):
        class_id = int(ours.class_id[at])
        found[names[theirs.paper[at]], names[ours.paper[at]], class_id] = Agreement(
            marks=int(sizes[number]) * step[class_id],
            students=int(students[number]) * step[class_id],
            kappa=float(kappas[number]),
            **{name: share[number] for name, share in shares.items()},
        )
    return found


class _Marks(NamedTuple):
    """Marks as arrays, with codes for `paper` and `slot`. `row` tells each from the others."""

    row: Ints
    paper: Ints
    slot: Ints
    class_id: Ints
    person: Ints
    score: Floats
    points: Floats
    time: np.ndarray

    def take(self, rows: Ints | Flags) -> _Marks:
        return _Marks._make(column[rows] for column in self)


def _first_attempts(table: pd.DataFrame, people: list[int]) -> _Marks:
    paper, slot = (table[column].array.codes for column in ("paper", "slot"))
    marks = _Marks(np.arange(len(table)), paper, slot, *arrays(table, _Marks._fields[3:]))
    marks = marks.take(np.isin(marks.person, people) & ~np.isnan(marks.score))
    attempt = occurrence(row_codes([marks.paper, marks.slot, marks.person]))
    return marks.take(attempt < MOST_ATTEMPTS)


def _pairs(old: _Marks, new: _Marks, links: list[Ints]) -> tuple[_Marks, _Marks]:
    """Side by side: a saved mark, and one of the file's for that student and question.

    `links` holds the file's papers, and the saved paper that each is to be compared with.
    """
    rows, link = equal_rows([old.paper], [links[1]])
    old = old.take(rows)
    left, right = equal_rows(
        [links[0][link], old.slot, old.class_id, old.person],
        [new.paper, new.slot, new.class_id, new.person],
    )
    return old.take(left), new.take(right)


def _signs(old: _Marks, new: _Marks) -> dict[str, Flags]:
    """For each pair of marks, what `Agreement` gives the shares of."""
    day, old_day = (marks.time.astype("datetime64[D]") for marks in (new, old))
    # Mending the marks available changes every score, and no mark.
    gained = new.score * new.points - old.score * old.points
    return {
        "same_mark": (new.score.round(4) == old.score.round(4)) | (abs(gained) < 1e-6),
        "same_day": day == old_day,
        "other_day": (day < old_day) | (day > old_day),
        "same_minute": (new.time == old.time) & (new.time != day),
    }


def _kappas(group: Ints, old: _Marks, new: _Marks, same: Flags) -> Floats:
    """For each group of pairs: Cohen's kappa on its median question, or 0 if no mark varies."""
    question = row_codes([group, old.slot])
    old_value, value = shared_codes(*([question, marks.score.round(4)] for marks in (old, new)))
    alike = np.bincount(old_value, minlength=2 * len(value))[value]
    sizes = np.bincount(question)
    chance = np.bincount(question, alike) / sizes**2
    observed = np.bincount(question, same) / sizes
    kappa = (observed - chance) / np.where(chance < 1, 1 - chance, np.nan)
    return pd.Series(kappa).groupby(group[occurrence(question) == 0]).median().fillna(0).to_numpy()
