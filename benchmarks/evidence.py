"""How much evidence the default saves: python -m benchmarks.evidence DATA_FOLDER

A case is a student with at least twelve answers on a concept, who does badly if they gain under
half the marks on the ninth to twelfth. The plain average of the first eight picks such cases out
with some AUC. The figure is the fewest answers after which the default's mastery does as well.
Each fifth of a class is traced by a model fitted on the `fit` rows of the other students.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import BY_AUC, load
from kt_core import make_tracer

SEEN, THEN, FOLDS = 8, 4, 5
FEWEST_CASES = 100


def cases(answers: pd.DataFrame) -> pd.DataFrame:
    """A row per case, with mastery after 1 to `SEEN` answers, the `average` and `badly`."""
    fold, found = pd.factorize(answers["student"])[0] % FOLDS, []
    for number in range(FOLDS):
        tracer = make_tracer().fit(answers[(fold != number) & (answers["part"] == "fit")])
        found.append(tracer.trajectory(answers[fold == number]))
    steps = pd.concat(found).set_index(["student", "concept", "answers"])
    score, mastery = (
        steps[column].unstack().reindex(columns=range(1, SEEN + THEN + 1)).dropna()
        for column in ("score", "mastery")
    )
    return mastery.loc[:, :SEEN].assign(
        average=score.loc[:, :SEEN].mean(axis=1), badly=score.loc[:, SEEN + 1 :].mean(axis=1) < 0.5
    )


def aucs(found: pd.DataFrame) -> pd.Series:
    return found.drop(columns="badly").apply(lambda x: roc_auc_score(~found["badly"], x))


def within_concepts(found: pd.DataFrame) -> pd.Series:
    """The AUC over only those pairs of cases that share a class and a concept."""
    groups = [group for _, group in found.groupby(["class", "concept"])]
    groups = [group for group in groups if group["badly"].nunique() == 2]
    pairs = [group["badly"].sum() * (~group["badly"]).sum() for group in groups]
    each = pd.DataFrame([aucs(group) for group in groups])
    return pd.Series(np.average(each, axis=0, weights=pairs), each.columns)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds classes/")
    folder = parser.parse_args().folder
    for name in BY_AUC:
        classes = load(folder, "classes", name).groupby("class")
        pooled = pd.concat({key: cases(answers) for key, answers in classes}, names=["class"])
        print(f"{name}: {len(pooled)} cases")
        for measure in (aucs, within_concepts) if len(pooled) >= FEWEST_CASES else ():
            auc = measure(pooled)
            needed = next((n for n in range(1, SEEN + 1) if auc[n] >= auc["average"]), "over 8")
            print(f"  {measure.__name__}: needs {needed};", auc.round(3).to_dict())
