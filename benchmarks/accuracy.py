"""Accuracy on real data: python -m benchmarks.accuracy DATA_FOLDER [--school SET] [MODEL ...]

Each class, or the whole school, is fitted on its `fit` rows. Every row is then predicted from that
student's earlier rows, and the `test` rows of a data set are scored together.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from kt_core import TRACERS, make_tracer

BY_AUC = ("aced", "forget_se", "assist09", "statics", "algebra05")
BY_RMSE = "oulad"
FIRST_ANSWER_UNSCORED = "assist15"
"""pyKT's published figures on this split leave out each student's first answer."""


def load(folder: Path, kind: str, data_set: str, *, validation: bool = False) -> pd.DataFrame:
    """`kind` is "classes" or "splits". For `validation`, the `fit` rows alone are split again."""
    path = folder / kind / f"{data_set}.csv.gz"
    data = pd.read_csv(path, parse_dates=["time"], dtype={"student": "str", "item": "str"})
    if not validation:
        return data
    data = data[data["part"] == "fit"]
    if kind == "splits":
        held_out = pd.factorize(data["student"])[0] % 5 == 0
    else:
        own = data.groupby(["class", "student"])["score"]
        held_out = own.cumcount() >= np.ceil(0.65 * own.transform("size"))
    return data.assign(part=np.where(held_out, "test", "fit"))


def scored_rows(data: pd.DataFrame, model: str, together: bool = True) -> pd.DataFrame:
    data = data.copy()
    for _, answers in data.groupby(np.zeros(len(data)) if together else "class"):
        tracer = make_tracer(model).fit(answers[answers["part"] == "fit"])
        data.loc[answers.index, "expected"] = tracer.predict(answers)
    return data[data["part"] == "test"]


def auc(rows: pd.DataFrame) -> float:
    return roc_auc_score(rows["score"] >= 0.5, rows["expected"])


def calibration_error(rows: pd.DataFrame) -> float:
    """The mean gap between expected and actual scores, over ten bins of equal width."""
    bins = np.minimum(rows["expected"] * 10, 9).astype(int)
    return (rows["expected"] - rows["score"]).groupby(bins).sum().abs().sum() / len(rows)


def on_classes(folder: Path, model: str, validation: bool, together: bool) -> dict[str, float]:
    scored = {
        name: scored_rows(load(folder, "classes", name, validation=validation), model, together)
        for name in (*BY_AUC, BY_RMSE)
    }
    marks = scored.pop(BY_RMSE)
    return {
        **{name: auc(rows) for name, rows in scored.items()},
        "mean": float(np.mean([auc(rows) for rows in scored.values()])),
        f"RMSE {BY_RMSE}": root_mean_squared_error(marks["score"], marks["expected"]),
        **{f"calibration {name}": calibration_error(rows) for name, rows in scored.items()},
    }


def on_school(folder: Path, data_set: str, model: str, validation: bool) -> dict[str, float]:
    rows = scored_rows(load(folder, "splits", data_set, validation=validation), model)
    if data_set == FIRST_ANSWER_UNSCORED:
        rows = rows[rows["student"].duplicated()]
    return {data_set: auc(rows)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds classes/ and splits/")
    parser.add_argument("models", nargs="*", default=list(TRACERS), help="default: all")
    parser.add_argument("--school", metavar="SET", help="assist09, statics or assist15")
    parser.add_argument("--together", action="store_true", help="one fit for a file's classes")
    parser.add_argument("--validation", action="store_true", help="never read the test rows")
    given = parser.parse_intermixed_args()
    for name in given.models:
        start = time.perf_counter()
        figures = (
            on_school(given.folder, given.school, name, given.validation)
            if given.school
            else on_classes(given.folder, name, given.validation, given.together)
        )
        found = ", ".join(f"{key} {value:.4f}" for key, value in figures.items())
        print(f"{name}: {found} ({time.perf_counter() - start:.0f} s)", flush=True)
