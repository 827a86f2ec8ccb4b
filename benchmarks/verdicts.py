"""Verdicts on real classes, against the student's own earlier and later marks.

    python -m benchmarks.verdicts CLASSES_FOLDER [MODEL]

Each class is fitted on the first 70% of every student's answers.
"""

import sys
from pathlib import Path

import pandas as pd

from kt_core import make_tracer
from kt_core.data.answers import split_concepts, tidy
from kt_core.insights.marks import CELL
from kt_core.insights.verdicts import Ground, MasteryCriteria, Verdict, judge

EARLY = 0.7


def cells_of(answers: pd.DataFrame, model: str) -> pd.DataFrame:
    """Each assessed cell's verdict, with the mean of the `last five`, `all` and `later` scores."""
    by_student = answers.groupby("student")["score"]
    answers = answers.assign(early=by_student.cumcount() < EARLY * by_student.transform("size"))
    early = answers[answers["early"]]
    judged = judge(make_tracer(model).fit(early).standing(early), MasteryCriteria()).set_index(CELL)
    links = answers.assign(concept=answers["concepts"].map(split_concepts)).explode("concept")
    before, later = links[links["early"]], links[~links["early"]]
    spans = {"last five": before.groupby(CELL).tail(5), "all": before, "later": later}
    means = pd.DataFrame({name: rows.groupby(CELL)["score"].mean() for name, rows in spans.items()})
    return judged.join(means).dropna(subset="all")


def summary(cells: pd.DataFrame) -> pd.DataFrame:
    ground = cells["ground"].map(lambda number: Ground(number).name.lower().replace("_", " "))
    met = (cells[["last five", "all"]] >= MasteryCriteria().standard).add_suffix(
        " meet the standard"
    )
    figures = cells[["mastery", "later"]].join(met).assign(**{"no wrong answer": cells["all"] == 1})
    groups = figures.groupby([cells["verdict"].replace(Verdict.WAS_WEAK, Verdict.WEAK), ground])
    return groups.mean().assign(cells=groups.size())


if __name__ == "__main__":
    model = sys.argv[2] if sys.argv[2:] else "dynamic-irt"
    found = [
        cells_of(tidy(answers), model)
        for path in sorted(Path(sys.argv[1]).glob("*.csv.gz"))
        for _, answers in pd.read_csv(path, dtype={"student": str}).groupby("class")
    ]
    print(summary(pd.concat(found, ignore_index=True)).round(3).to_string())
