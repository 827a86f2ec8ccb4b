"""How often 95% intervals hold the truth on simulated classes: python -m benchmarks.intervals"""

from typing import Any

import numpy as np
import pandas as pd

from kt_core import make_tracer
from kt_core.simulation import simulate_class

KINDS: dict[str, dict[str, Any]] = {
    "4 quizzes, 12 answers a concept": {},
    "one test, 4 answers a concept": {"quizzes": 1, "questions": 4},
    "10 quizzes": {"quizzes": 10},
    "students learning": {"learning": 0.15},
    "4-mark questions": {"marks": 4},
    "multiple choice": {"guessing": 0.25},
}
SEEDS = range(1000, 1020)


def figures(kind: dict[str, Any], seed: int) -> pd.Series:
    answers, truth = simulate_class(seed=seed, **kind)
    found, average = (
        truth.merge(make_tracer(model).fit(answers).mastery(answers), on=["student", "concept"])
        for model in ("dynamic-irt", "average")
    )
    return pd.Series(
        {
            "coverage": found["mastery_x"].between(found["low"], found["high"]).mean(),
            "width": (found["high"] - found["low"]).mean(),
            "RMSE": np.sqrt(((found["mastery_x"] - found["mastery_y"]) ** 2).mean()),
            "RMSE of average": np.sqrt(((truth["mastery"] - average["mastery_y"]) ** 2).mean()),
        }
    )


if __name__ == "__main__":
    means = {
        name: sum(figures(kind, s) for s in SEEDS) / len(SEEDS) for name, kind in KINDS.items()
    }
    print(pd.DataFrame(means).T.round(3).to_string())
