"""How good the explanations are, on real classes: python -m benchmarks.explanations DATA_FOLDER

Models are fitted on each class's `fit` rows. Each case is a student and a concept with at least
eight answers, drawn at random. Logs that name no assessment are cut into quizzes of four answers.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.accuracy import BY_AUC, load
from kt_core import explain, make_tracer
from kt_core.data.answers import on_concept, tidy
from kt_core.explain import METHODS, Explanation
from kt_core.explain.attribution import proximity
from kt_core.explain.game import all_coalitions
from kt_core.tracers.base import Tracer

CLASSES, CASES, QUIZ, FEWEST = 3, 10, 4, 8


def as_quizzes(answers: pd.DataFrame, student: str, concept: str) -> pd.DataFrame:
    own = (answers["student"] == student) & on_concept(answers, concept)
    titles = "Quiz " + ((own.cumsum() - 1) // QUIZ + 1).astype("str")
    return answers.assign(assessment=titles.where(own, ""))


def planted(
    tracer: Tracer, answers: pd.DataFrame, why: Explanation, random: np.random.Generator
) -> dict[str, float]:
    """Is a failed quiz, one of the last three, the reason that takes most away?

    A `strong` record has nine in ten of its other answers right. In a `mixed` one the rest of
    the concept is so too, but all other work stays as it was, and may itself be weak.
    """
    student, quiz = why.game.history["student"].iloc[0], answers["assessment"]
    sizes = quiz[quiz != ""].value_counts(sort=False)
    failed = random.choice(sizes.index[sizes == QUIZ][-3:].to_numpy())
    drawn, found = (random.random(len(answers)) < 0.9) & (quiz != failed), {}
    for name, rows in (("strong", answers["student"] == student), ("mixed", quiz != "")):
        changed = answers.assign(score=answers["score"].mask(rows, drawn.astype(float)))
        reasons = explain(tracer, changed, student, why.game.concept, why.method).contributions
        found[f"planted, {name}"] = float(reasons.idxmin() == failed)
    return found


def quality(why: Explanation) -> dict[str, float]:
    """Fidelity as a share of variance, and the points that undoing one reason moves mastery."""
    outcomes, players = why.game.outcomes, len(why.contributions)
    weights = proximity(1 - all_coalitions(players).mean(axis=1))
    moved = 100 * np.abs(why.game.tabulated(1 - np.eye(players)) - why.estimate)
    return {
        "error": why.fidelity / np.cov(outcomes, aweights=weights, ddof=0),
        "undo top": moved[why.contributions.abs().argmax()],
        "undo random": moved.mean(),
    }


def measure(data: pd.DataFrame, model: str, random: np.random.Generator) -> Iterator[dict]:
    answers, fit = tidy(data), (data["part"] == "fit").reset_index(drop=True)
    tracer = make_tracer(model).fit(answers[fit])
    cells = tracer.mastery(answers).query(f"answers >= {FEWEST}").sample(CASES, random_state=0)
    for student, concept in zip(cells["student"], cells["concept"], strict=True):
        quizzes = as_quizzes(answers, student, concept)
        for method in METHODS:
            start = time.perf_counter()
            why = explain(tracer, quizzes, student, concept, method)
            seconds = time.perf_counter() - start
            top = planted(tracer, quizzes, why, random)
            yield {"method": method, "seconds": seconds, **top, **quality(why)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds classes/")
    parser.add_argument("models", nargs="*", default=["dynamic-irt"])
    given = parser.parse_args()
    for name in given.models:
        random = np.random.default_rng(0)
        found = pd.DataFrame(
            row
            for data_set in BY_AUC
            for _, data in list(load(given.folder, "classes", data_set).groupby("class"))[:CLASSES]
            for row in measure(data, name, random)
        ).groupby("method")
        table = found.mean().assign(seconds=found["seconds"].median(), cases=found.size())
        print(name, table.round(4).to_string(), sep="\n", flush=True)
