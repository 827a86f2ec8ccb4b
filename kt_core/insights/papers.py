"""Hard papers: tests and quizzes on which a class fell on nearly every concept at once."""

from dataclasses import dataclass

import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.evidence import practice_occasions
from kt_core.insights.responses import MARKS, ResponseTable, marks_share
from kt_core.tracers.own_marks import SEVERAL

LEAST_FALL, NEARLY_ALL = 0.15, 0.8
"""The mean fall in shares of the marks, and the share of the concepts that must have fallen."""
LEAST_TOTAL_FALL = 0.05
"""The fall in the paper's total, which takes in its new concepts too."""


@dataclass(frozen=True)
class HardPaper:
    concepts: int
    """Those on it that the class had met before. A paper with no concepts counts as having one."""
    fallen: int
    fall: float
    """Their mean fall, in shares of the marks."""

    @property
    def ambiguous(self) -> bool:
        """With a single concept, a hard paper looks the same as a class that has slipped."""
        return self.concepts == 1


def papers(responses: ResponseTable) -> list[str]:
    """The occasions that most of the class sat and that are not practice, earliest first."""
    practice = set(responses.found(practice_occasions))
    return [title for title in responses.shared_occasions if title not in practice]


def hard_papers(responses: ResponseTable) -> dict[str, HardPaper]:
    """By title.

    A concept falls if it is below both its last paper and all its earlier ones together, so neither
    the paper after an easy one nor a second low one in a row counts as hard. A paper with one
    concept or none must be a named assessment that is worth several questions.
    """
    sittings = responses.sittings[responses.sittings["occasion"].isin(papers(responses))]
    by_paper = sittings.groupby(["concept", "occasion"])
    totals, worth = by_paper[MARKS].sum(), by_paper["weight"].mean()
    earlier, now = totals.groupby("concept").cumsum() - totals, marks_share(totals)
    before = now.groupby("concept").shift().clip(upper=marks_share(earlier))
    rows = pd.DataFrame({"fall": before - now, "fallen": before > now, "worth": worth})
    total_fall = rows["fall"][rows.index.get_level_values("concept") == OVERALL].droplevel(0)
    alone = rows.groupby("occasion")["worth"].transform("size") == 1
    rows = rows[alone | (rows.index.get_level_values("concept") != OVERALL)]
    by_occasion = rows.groupby("occasion")
    falls = by_occasion["fall"]
    found = by_occasion[["fallen", "worth"]].sum()
    found = found.assign(concepts=falls.count(), fall=falls.mean(), on_it=falls.size())
    named = found.index.isin(responses.table["assessment"].unique())
    lone = (found["on_it"] == 1) & named & (found["worth"] >= SEVERAL)
    broad = found["fallen"] >= (NEARLY_ALL * found["concepts"]).clip(lower=2)
    fell = (found["fall"] >= LEAST_FALL) & (total_fall.reindex(found.index) >= LEAST_TOTAL_FALL)
    hard = found[(broad | lone) & fell]
    return {row.Index: HardPaper(row.concepts, row.fallen, row.fall) for row in hard.itertuples()}
