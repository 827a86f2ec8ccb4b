"""Accuracy on real classes: python -m benchmarks.accuracy DATA_FOLDER

Each class is fitted alone on its `fit` rows. Every row is then predicted from that student's
earlier rows, and the `test` rows of a data set's classes are scored together.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from kt_core import TRACERS, make_tracer

BY_AUC = ("aced", "forget_se", "assist09", "statics", "algebra05")
BY_RMSE = "oulad"


def test_rows(folder: Path, data_set: str, model: str) -> pd.DataFrame:
    data = pd.read_csv(folder / "classes" / f"{data_set}.csv.gz", parse_dates=["time"])
    for _, answers in data.groupby("class"):
        tracer = make_tracer(model).fit(answers[answers["part"] == "fit"])
        data.loc[answers.index, "expected"] = tracer.predict(answers)
    return data[data["part"] == "test"]


def calibration_error(rows: pd.DataFrame) -> float:
    """The mean gap between expected and actual scores, over ten bins of equal width."""
    bins = np.minimum(rows["expected"] * 10, 9).astype(int)
    return (rows["expected"] - rows["score"]).groupby(bins).sum().abs().sum() / len(rows)


def figures(folder: Path, model: str) -> dict[str, float]:
    scored = {name: test_rows(folder, name, model) for name in BY_AUC}
    auc = {
        f"AUC {name}": roc_auc_score(rows["score"] >= 0.5, rows["expected"])
        for name, rows in scored.items()
    }
    marks = test_rows(folder, BY_RMSE, model)
    return {
        **auc,
        "AUC mean": float(np.mean(list(auc.values()))),
        f"RMSE {BY_RMSE}": root_mean_squared_error(marks["score"], marks["expected"]),
        **{f"calibration {name}": calibration_error(rows) for name, rows in scored.items()},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds classes/")
    folder = parser.parse_args().folder
    print(pd.DataFrame({model: figures(folder, model) for model in TRACERS}).round(4).to_string())
