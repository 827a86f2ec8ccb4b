"""One model, fitted and judged on one split."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kt_core.answers import split_concepts
from kt_core.evaluation import consistency, metrics
from kt_core.evaluation.splits import Split
from kt_core.tracers.base import Progress, Tracer

WARM_UP_ROWS = 8
FEWEST_LATER = 2
"""It takes this many later answers on a concept to say that a student was weak on it."""


@dataclass(frozen=True, eq=False)
class Trial:
    figures: dict[str, float]
    resamples: pd.DataFrame
    calibration: pd.DataFrame
    roc: pd.Series
    tracer: Tracer
    """As fitted to the last fold."""


def run_trial(
    make: Callable[[], Tracer], split: Split, standard: float, progress: Progress
) -> Trial:
    table, folds = split.table, split.folds
    # Compiling and importing are not part of the time that a fit takes.
    make().fit(table[:WARM_UP_ROWS])
    expected = np.full(len(table), np.nan)
    seconds, cells, agreements, wavering = [], [], [], []
    for done, (fitted, tested) in enumerate(folds):
        start = time.perf_counter()
        tracer = make().fit(table[fitted], part_of(progress, done, len(folds)))
        seconds.append(time.perf_counter() - start)
        theirs = table["student"].isin(table["student"][tested].unique()).to_numpy()
        records, judged = table[theirs].reset_index(drop=True), tested[theirs]
        expected[tested] = tracer.predict(records)[judged]
        cells.append(_weak_cells(tracer, records, split.early[theirs], standard))
        agreements.append(consistency.agreements(tracer, records, judged))
        steps = consistency.SAMPLED_STEPS // len(folds)
        wavering.append(consistency.wavering(tracer, records, judged, steps))

    tested = np.any([fold.tested for fold in folds], axis=0)
    score, expected = table["score"].to_numpy()[tested], expected[tested]
    if not np.isfinite(expected).all():
        raise ValueError("Some of its predictions are not numbers.")
    resamples = metrics.resampled(score, expected, pd.factorize(table["student"][tested])[0])
    precision, recall = metrics.detection(*pd.concat(cells).to_numpy(bool).T)
    figures = {
        "AUC": metrics.auc(score, expected),
        "AUC low": resamples["AUC"].quantile(0.025),
        "AUC high": resamples["AUC"].quantile(0.975),
        **metrics.accuracy_figures(score, expected),
        "weak precision": precision,
        "weak recall": recall,
        "m1": pd.concat(agreements).mean(),
        "w1": pd.concat(wavering).mean(),
        "fit seconds": float(np.mean(seconds)),
    }
    curves = metrics.calibration(score, expected), metrics.roc(score, expected)
    return Trial(figures, resamples, *curves, tracer)


def part_of(progress: Progress, done: int, parts: int) -> Progress:
    """The progress of one of several equal parts."""
    return lambda share: progress((done + share) / parts)


def _weak_cells(
    tracer: Tracer, records: pd.DataFrame, early: np.ndarray, standard: float
) -> pd.DataFrame:
    """Per student and concept: whether early answers `flagged` it, and later ones were `weak`."""
    if not early.any():
        return pd.DataFrame(columns=["flagged", "weak"])
    mastery = tracer.mastery(records[early]).query("answers > 0")
    later = records[~early]
    untagged = mastery["concept"].unique().tolist() if (records["concepts"] == "").all() else []
    tags = {cell: split_concepts(cell) or untagged for cell in later["concepts"].unique()}
    later = later.assign(concept=[tags[cell] for cell in later["concepts"]]).explode("concept")
    scores = later.astype({"concept": "str"}).groupby(["student", "concept"])["score"]
    cells = mastery.merge(scores.agg(["mean", "size"]).reset_index()).query(
        f"size >= {FEWEST_LATER}"
    )
    flagged = cells["mastery"] < standard
    return pd.DataFrame({"flagged": flagged, "weak": cells["mean"] < standard})
