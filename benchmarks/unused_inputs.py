"""Would prerequisites or response times improve the default's forecast of later marks?

python -m benchmarks.unused_inputs DATA_FOLDER

Each input gives a few features of a student and concept. They correct the log-odds of the default's
mastery by a regression that is fitted on the other classes, and the result is held against later
marks. So is the same regression without them, since it also recalibrates.

Response times are the gaps between answers in the real sets that time each one, on validation rows.
No real set has prerequisites, so those classes are simulated.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from benchmarks.accuracy import load
from kt_core import make_tracer
from kt_core.data.answers import tidy
from kt_core.insights.later_marks import later_cells, order, rmse
from kt_core.insights.marks import CELL
from kt_core.simulation.curriculum import simulate_curriculum

TIMED = ("forget_se", "algebra05")
LONGEST_SECONDS = 600
PRIOR_ANSWERS = 2
SIMULATED_CLASSES = 40
PREREQUISITES = simulate_curriculum(students=1, weeks=1).prerequisites

Features = Callable[[pd.DataFrame, pd.Series], pd.DataFrame]
"""From the earlier answers and the log-odds of mastery, to a table by student and concept."""


def slowness(answers: pd.DataFrame, log_odds: pd.Series) -> pd.DataFrame:
    """Log time beyond the question's usual: on right and wrong answers here, and on all work."""
    seconds = answers.groupby("student")["time"].diff().dt.total_seconds()
    slow = np.log(seconds.where(seconds.between(1, LONGEST_SECONDS)))
    slow -= slow.groupby(answers["item"]).transform("mean")
    right = answers["score"] >= 0.5
    rows = answers.assign(right=slow.where(right), wrong=slow.where(~right))
    rows = rows.assign(concept=rows["concepts"].str.split(";")).explode("concept")
    cells = rows.groupby(CELL)[["right", "wrong"]]
    found = (cells.sum() / (cells.count() + PRIOR_ANSWERS)).reindex(log_odds.index)
    pace = slow.groupby(answers["student"]).mean()
    return found.assign(pace=found.index.get_level_values("student").map(pace))


def neighbours(answers: pd.DataFrame, log_odds: pd.Series) -> pd.DataFrame:
    """The student's lead on the prerequisite and on what follows, and any excess over the first."""
    own = log_odds.unstack()
    lead, before = own - own.mean(), {concept: need for concept, (need,) in PREREQUISITES.items()}
    after = {need: concept for concept, need in before.items()}

    def of(table: pd.DataFrame, other: dict[str, str]) -> pd.DataFrame:
        return (
            table[list(other.values())].set_axis(list(other), axis=1).reindex(columns=own.columns)
        )

    tables = {
        "before": of(lead, before) - lead,
        "after": of(lead, after) - lead,
        "excess": (own - of(own, before)).clip(lower=0),
    }
    return pd.DataFrame({name: table.stack() for name, table in tables.items()})


def trial(classes: Iterable[tuple[pd.DataFrame, pd.DataFrame]], features: Features) -> str:
    found = []
    for number, (earlier, later) in enumerate(classes):
        mastery = make_tracer().fit(earlier).mastery(earlier).set_index(CELL)["mastery"]
        extra = features(tidy(earlier), logit(mastery))
        cells = later_cells(tidy(earlier), tidy(later)).assign(**{"class": number})
        found.append(cells.join(extra.assign(default=mastery), on=CELL).fillna(0))
    cells = pd.concat(found, ignore_index=True)
    cells["log-odds"] = logit(cells["default"])
    for name, columns in {"recalibrated": ["log-odds"], "with it": ["log-odds", *extra]}.items():
        for number, own in cells.groupby("class"):
            rest = cells[cells["class"] != number]
            weights = np.concatenate(
                [rest["answers"] * s for s in (rest["later"], 1 - rest["later"])]
            )
            right = np.repeat([1, 0], len(rest))
            model = LogisticRegression().fit(pd.concat(2 * [rest[columns]]), right, weights)
            cells.loc[own.index, name] = model.predict_proba(own[columns])[:, 1]
    names = ("default", "recalibrated", "with it")
    return "; ".join(f"{n}: RMSE {rmse(cells, n):.4f}, order {order(cells, n):.3f}" for n in names)


def simulated(seed: int, weeks: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    answers = simulate_curriculum(weeks=weeks + 4, seed=seed).answers
    early = answers["time"] < answers["time"].min() + pd.Timedelta(weeks=weeks)
    return answers[early], answers[~early]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds classes/")
    given = parser.parse_args()
    for data_set in TIMED:
        groups = load(given.folder, "classes", data_set, validation=True).groupby("class")
        parts = ((rows.query("part == 'fit'"), rows.query("part == 'test'")) for _, rows in groups)
        print(f"Response times, {data_set}. {trial(parts, slowness)}", flush=True)
    for answered in (2, 6):
        drawn = (simulated(seed, answered) for seed in range(SIMULATED_CLASSES))
        print(
            f"Prerequisites, {answered} answers a concept. {trial(drawn, neighbours)}", flush=True
        )
