"""Which students and concepts to look at first."""

import pandas as pd

from kt_core.answers import OVERALL
from kt_core.insights.verdicts import WEAK_VERDICTS, Verdict, class_summary
from kt_core.tracers.base import without_overall
from kt_core.wording import count


def lowest_first(judged: pd.DataFrame, concept: str, students: pd.Index) -> pd.Index:
    """`students` by their mastery of a concept. Those not assessed on it come last."""
    cells = judged[(judged["concept"] == concept) & (judged["answers"] > 0)]
    return cells.set_index("student")["mastery"].reindex(students).sort_values(kind="stable").index


def with_verdict(
    judged: pd.DataFrame, verdicts: tuple[Verdict, ...], concepts: list[str], students: pd.Index
) -> pd.Index:
    """Those of `students` who have one of these verdicts on one of these concepts."""
    found = judged["verdict"].isin(verdicts) & judged["concept"].isin(concepts)
    return students.intersection(judged["student"][found].unique(), sort=False)


def headline(judged: pd.DataFrame) -> str:
    """Where the most students are weak, in a sentence of plain text."""
    if not judged["verdict"].isin(WEAK_VERDICTS).any():
        return "Nobody is clearly below the standard."
    summary = class_summary(without_overall(judged)).query("weak > 0").nlargest(3, "weak")
    if OVERALL in summary.index or summary.empty:
        overall = class_summary(judged).loc[OVERALL]
        return (
            f"Weak overall: {overall['weak']:.0f} of {count(int(overall['assessed']), 'student')}."
        )
    places = (f"{row.Index} ({row.weak} of {row.assessed})" for row in summary.itertuples())
    return f"The concepts with the most weak students: {', '.join(places)}."


def weak_on(judged: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """For each concept that has any, the students whom the model finds weak, lowest first."""
    weak = judged[judged["model_verdict"].isin(WEAK_VERDICTS)].sort_values("mastery", kind="stable")
    return weak["student"].groupby(weak["concept"]).agg(tuple).to_dict()
