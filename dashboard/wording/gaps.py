"""Where the gaps are: a student's diagnosis on a concept, and a class's weakest concepts."""

import pandas as pd

from kt_core.data.answers import OVERALL
from kt_core.insights.actions import MANY
from kt_core.insights.cells import Cell
from kt_core.insights.gaps import Gap
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, listing

MOST_CONCEPTS = 3
GAPS = {
    Gap.HERE: "A real gap",
    Gap.STRENGTH: "A real strength",
    Gap.EVERYWHERE: "Behind generally",
    Gap.CLASS: "Hard for the class",
    Gap.AHEAD: "Ahead generally",
}
"""`diagnosis` in a few words."""


def diagnosis(cell: Cell, scale: Scale = PERCENTAGES) -> str:
    """A sentence that names nobody. It is empty if nothing stands out."""
    size, scope = scale.amount(cell.relative), ", not only here" * (cell.concept != OVERALL)
    match cell.gap:
        case Gap.HERE:
            return f"This is a real gap: marks here are {size} below what other work suggests."
        case Gap.STRENGTH:
            return f"This is a real strength: marks here are {size} above what other work suggests."
        case Gap.EVERYWHERE:
            return f"Marks are generally behind the class’s{scope}."
        case Gap.AHEAD:
            return f"Marks are generally ahead of the class’s{scope}."
        case Gap.CLASS:
            average = scale.precisely(cell.class_marks)
            return f"The class found this hard too: it averaged {average} lately."
    return ""


def weakest_concepts(summary: pd.DataFrame) -> str:
    """Where most students are weak, and where many look it on too few marks.

    `summary` is the `class_summary` of the concepts and Overall.
    """
    overall, concepts = summary.loc[OVERALL], summary.drop(OVERALL)
    words = "Nobody is clearly below the standard."
    if concepts["weak"].any():
        words = f"The concepts with the most weak students: {_most('weak', concepts)}."
    elif overall["weak"]:
        students = count(int(overall["assessed"]), "student")
        words = f"Weak overall: {overall['weak']:.0f} of {students}."
    subjects = summary if concepts.empty else concepts
    if len(thin := subjects[subjects["looks_weak"] > MANY * subjects["assessed"]]):
        words += f" Many look weak, on too few marks to be sure, on {_most('looks_weak', thin)}."
    return words


def _most(column: str, concepts: pd.DataFrame) -> str:
    rows = concepts[concepts[column] > 0].nlargest(MOST_CONCEPTS, column)[[column, "assessed"]]
    return listing(f"{name} ({some} of {assessed})" for name, some, assessed in rows.itertuples())
