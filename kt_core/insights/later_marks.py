"""Mastery held against each student's next few answers on the concept, beside two baselines.

Tables of cells come from `later_cells`, and each estimate to be judged is a further column. Tables
of different classes can be concatenated, once each has been given a `class` of its own.
"""

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, split_concepts
from kt_core.data.arrays import Floats
from kt_core.insights.margins import RESAMPLES
from kt_core.insights.marks import CELL, marks_available, weighted_score, weighted_scores
from kt_core.tracers.base import Tracer

FEWEST_LATER, MOST_LATER = 2, 5
CONCEPT_PRIOR, STUDENT_PRIOR = 2, 8
"""In answers: how far the additive baseline shrinks a concept's mean, and a student's lead."""
ADDITIVE_RANGE = (0.02, 0.98)
FEWEST_CELLS = 10


def later_cells(
    earlier: pd.DataFrame, later: pd.DataFrame, classmates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each cell with an answer in `earlier` and at least two in `later`.

    All are tidy answers tables. The class's mean on a concept is taken from `classmates`, which
    by default is `earlier`. If no earlier answer has a tag, the one concept is Overall.

    | Column | Meaning |
    |---|---|
    | `student`, `concept`, `class` | The cell. `class` is 0. |
    | `later`, `answers` | The share of the marks gained on the next two to five, and how many |
    | `average` | The share of the marks that the student had gained on the concept |
    | `additive` | The class's mean on the concept, plus the student's general lead |
    """
    tagged = any(map(split_concepts, earlier["concepts"].unique()))
    own, ahead = _by_concept(earlier, tagged), _by_concept(later, tagged)
    ahead = ahead[ahead.groupby(CELL).cumcount() < MOST_LATER]
    columns = {
        "later": weighted_scores(ahead, CELL),
        "answers": ahead.groupby(CELL).size(),
        "average": weighted_scores(own, CELL),
    }
    cells = pd.concat(columns, axis=1, join="inner").reset_index()
    cells = cells[cells["answers"] >= FEWEST_LATER].reset_index(drop=True)
    others = own if classmates is None else _by_concept(classmates, tagged)
    additive = _additive(cells, own, others if len(others) else own) if len(cells) else np.nan
    return cells.assign(additive=additive, **{"class": 0})


def mastery_of(cells: pd.DataFrame, tracer: Tracer, earlier: pd.DataFrame) -> pd.Series:
    """What a fitted tracer shows for each of `cells`, from the `earlier` answers."""
    if cells.empty:
        return pd.Series(index=cells.index, dtype=float)
    return cells[CELL].join(tracer.mastery(earlier).set_index(CELL)["mastery"], on=CELL)["mastery"]


def rmse(cells: pd.DataFrame, column: str) -> float:
    """The root mean square distance from `column` to the later marks, weighted by answers."""
    if cells.empty:
        return np.nan
    squares = (cells[column] - cells["later"]) ** 2
    return float(np.sqrt(np.average(squares, weights=cells["answers"])))


def resampled_rmse(cells: pd.DataFrame, column: str) -> Floats:
    """`rmse` on bootstrap samples, which are the same for every column.

    Concepts are drawn as well as students (Owen 2007), since a hard question is luck that the
    whole class shares.
    """
    random, weights = np.random.default_rng(0), cells["answers"].to_numpy(float)
    for side in CELL:
        codes, distinct = pd.factorize(cells[side], sort=True)
        evenly = np.full(len(distinct), 1 / len(distinct))
        weights = weights * random.multinomial(len(distinct), evenly, RESAMPLES)[:, codes]
    weights = weights[weights.any(axis=1)]
    squares = ((cells[column] - cells["later"]) ** 2).to_numpy()
    return np.sqrt(weights @ squares / weights.sum(axis=1))


def order(cells: pd.DataFrame, column: str) -> float:
    """The correlation of `column` with the later marks, among classmates on one concept.

    It is NaN if either is the same for all classmates.
    """
    shown, later = _centred(cells, column), _centred(cells, "later")
    scale = np.sqrt((shown**2).sum() * (later**2).sum())
    return float((shown * later).sum() / scale) if scale > 1e-9 else np.nan


def holds_up(cells: pd.DataFrame, column: str) -> float:
    """How much of the concept-specific part of `column` shows in the later marks.

    That part is what the student's general lead leaves unexplained, and this is its regression
    coefficient. 1 is right, and 0.4 means that gaps were overstated 2.5 times. NaN if there is
    no such part.
    """
    shown, general, later = (_centred(cells, c).to_numpy() for c in (column, "additive", "later"))
    specific = shown - general * np.linalg.lstsq(general[:, None], shown)[0]
    if np.allclose(specific, 0):
        return np.nan
    root = np.sqrt(cells["answers"].to_numpy())
    design = np.column_stack([general, specific]) * root[:, None]
    return float(np.linalg.lstsq(design, later * root)[0][1])


def _centred(cells: pd.DataFrame, column: str) -> pd.Series:
    return cells[column] - cells.groupby(["class", "concept"])[column].transform("mean")


def _by_concept(table: pd.DataFrame, tagged: bool) -> pd.DataFrame:
    """A row for each answer and each of its concepts."""
    tags = {
        cell: split_concepts(cell) if tagged else [OVERALL] for cell in table["concepts"].unique()
    }
    pairs = [(cell, concept) for cell, concepts in tags.items() for concept in concepts]
    links = pd.DataFrame(pairs, columns=["concepts", "concept"], dtype="str")
    return table[["student", "concepts", "score", "points"]].merge(links, on="concepts")


def _additive(cells: pd.DataFrame, own: pd.DataFrame, classmates: pd.DataFrame) -> pd.Series:
    overall = weighted_score(classmates)
    above = _shrunk(classmates, classmates["score"] - overall, "concept", CONCEPT_PRIOR)

    def class_mean(rows: pd.DataFrame) -> pd.Series:
        return overall + rows["concept"].map(above).fillna(0)

    lead = _shrunk(own, own["score"] - class_mean(own), "student", STUDENT_PRIOR)
    return (class_mean(cells) + cells["student"].map(lead)).clip(*ADDITIVE_RANGE)


def _shrunk(rows: pd.DataFrame, values: pd.Series, by: str, prior: float) -> pd.Series:
    """Each group's mean by marks available, as if it had `prior` more typical answers at 0."""
    weight = marks_available(rows) / marks_available(rows).mean()
    return (weight * values).groupby(rows[by]).sum() / (weight.groupby(rows[by]).sum() + prior)
