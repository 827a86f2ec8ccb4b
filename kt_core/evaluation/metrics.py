"""Figures of merit for expected scores. Where one needs right or wrong, half marks are right."""

import numpy as np
import pandas as pd
from scipy.special import xlogy

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.insights.margins import RESAMPLES

RIGHT = 0.5
BINS = 10
ROC_POINTS = 101
SUREST = 1e-3
"""Log loss holds predictions this far from 0 and 1, which an average can reach."""


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def detection(flagged: Flags, true: Flags) -> tuple[float, float]:
    """Precision and recall."""
    found = int((flagged & true).sum())
    return ratio(found, int(flagged.sum())), ratio(found, int(true.sum()))


def accuracy_figures(score: Floats, expected: Floats) -> dict[str, float]:
    from sklearn.metrics import f1_score

    right, called = score >= RIGHT, expected >= RIGHT
    held = expected.clip(SUREST, 1 - SUREST)
    bins = calibration(score, expected)
    return {
        "accuracy": float((right == called).mean()),
        "F1": float(f1_score(right, called, zero_division=np.nan)),
        "log loss": float(-(xlogy(score, held) + xlogy(1 - score, 1 - held)).mean()),
        "RMSE": float(np.sqrt(np.mean((score - expected) ** 2))),
        "calibration error": float(
            np.average((bins["expected"] - bins["score"]).abs(), weights=bins["answers"])
        ),
    }


def calibration(score: Floats, expected: Floats) -> pd.DataFrame:
    """The mean `expected` and actual `score`, and the `answers`, in ten bins of equal width."""
    rows = pd.DataFrame({"expected": expected, "score": score})
    bins = rows.groupby(np.minimum(expected * BINS, BINS - 1).astype(int))
    return bins.mean().assign(answers=bins.size())


def auc(score: Floats, expected: Floats) -> float:
    """The chance that a right answer was expected more than a wrong one. NaN without both."""
    return float(weighted_aucs(score, expected, np.zeros(len(score), int), np.ones((1, 1)))[0])


def weighted_aucs(score: Floats, expected: Floats, student: Ints, weights: Floats) -> Floats:
    """The AUC under each row of `weights`, which says how many times each student counts."""
    levels, rank = np.unique(expected, return_inverse=True)
    slot = 2 * rank + (score >= RIGHT)
    found = np.empty(len(weights))
    for at, counts in enumerate(weights):
        wrong, right = np.bincount(slot, counts[student], 2 * len(levels)).reshape(-1, 2).T
        found[at] = ratio((right * (wrong.cumsum() - wrong / 2)).sum(), right.sum() * wrong.sum())
    return found


def resampled(score: Floats, expected: Floats, student: Ints) -> pd.DataFrame:
    """AUC and RMSE on bootstrap samples of the students, which are the same for every model."""
    students = student.max() + 1
    weights = np.random.default_rng(0).multinomial(
        students, np.full(students, 1 / students), RESAMPLES
    )
    squares, answers = np.bincount(student, (score - expected) ** 2), np.bincount(student)
    return pd.DataFrame(
        {
            "AUC": weighted_aucs(score, expected, student, weights.astype(float)),
            "RMSE": np.sqrt(weights @ squares / (weights @ answers)),
        }
    )


def roc(score: Floats, expected: Floats) -> pd.Series:
    """The true positive rate by the false one. Empty unless there are right and wrong answers."""
    from sklearn.metrics import roc_curve

    if (right := score >= RIGHT).all() or not right.any():
        return pd.Series(dtype=float)
    alarms, hits, _ = roc_curve(right, expected)
    shown = np.unique(np.searchsorted(hits + alarms, np.linspace(0, 2, ROC_POINTS)))
    return pd.Series(hits[shown], alarms[shown])
