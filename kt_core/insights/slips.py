"""What goes on each student's slip. It holds no figure or note that ranks them in the class."""

from typing import NamedTuple

import pandas as pd

from kt_core.answers import OVERALL
from kt_core.insights.gaps import Finding, findings
from kt_core.insights.plan import help_needed
from kt_core.insights.verdicts import Bar, Verdict
from kt_core.insights.work import Work
from kt_core.wording import listing

MOST_STEPS, MOST_RETRIES = 3, 2
WHOLE = "Your work overall"


class Step(NamedTuple):
    title: str
    findings: list[str]
    retry: str


class Slip(NamedTuple):
    """Each text is a list of titles, and may be empty."""

    secure: str
    best: str
    unsure: str
    steps: list[Step]


def make_slips(judged: pd.DataFrame, work: Work, bar: Bar) -> dict[str, Slip]:
    """By student. `judged` comes from `diagnose`."""
    cells = judged[(judged["concept"] != OVERALL) == work.tagged]
    cells = cells.sort_values("mastery", ascending=False, kind="stable")
    titles = cells["concept"].replace(OVERALL, WHOLE.lower())
    secure, unsure = (
        titles[cells["verdict"] == verdict].groupby(cells["student"]).agg(list).to_dict()
        for verdict in (Verdict.SECURE, Verdict.UNSURE)
    )
    totals = work.table.groupby(["student", "occasion"])["score"].mean().sort_values(kind="stable")
    best = dict(totals[totals > 0].index)

    # The questions to try again are those that most classmates could do, so they are within reach.
    links = work.links.join(work.table[["item", "typical"]], on="row")
    missed = links.drop_duplicates(["student", "concept", "item"], keep="last").query("score < 0.6")
    missed = missed.sort_values("typical", ascending=False, kind="stable")
    retries: dict[tuple[str, str], list[str]] = {}
    for row in missed.groupby(["student", "concept"]).head(MOST_RETRIES).itertuples():
        retries.setdefault((row.student, row.concept), []).append(row.item)

    steps: dict[str, list[Step]] = {}
    for cell in help_needed(judged, work).groupby("student").head(MOST_STEPS).to_dict("records"):
        said = [words for kind, words in findings(cell, bar).items() if kind != Finding.GENERAL]
        retry = " and ".join(retries.get((cell["student"], cell["concept"]), []))
        title = WHOLE if cell["concept"] == OVERALL else cell["concept"]
        steps.setdefault(cell["student"], []).append(Step(title, said, retry))
    return {
        student: Slip(
            listing(secure.get(student, []), 6),
            best.get(student, ""),
            listing(unsure.get(student, []), 4),
            steps.get(student, []),
        )
        for student in cells["student"].unique()
    }
