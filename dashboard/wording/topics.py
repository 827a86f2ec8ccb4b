"""How a class stands on a topic or a concept, and how it has moved."""

from collections.abc import Sequence

import pandas as pd

from kt_core.insights.concepts import FEWEST_CONCEPTS, FEWEST_TO_CORRELATE, ConceptPair, Curve
from kt_core.insights.trends import Trend
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count, listing

MOST_PAIRS = 8


def standing(summary: pd.Series, scale: Scale) -> str:
    """For one row of `class_summary`."""
    weak, secure, assessed = (int(summary[name]) for name in ("weak", "secure", "assessed"))
    average = scale.precisely(summary["marks"]) + " of the marks" * (not scale.levels)
    words = (
        f"The class averaged {average}. Of {count(assessed, 'student')}: {secure} secure, "
        f"{weak} weak and {assessed - weak - secure} can't tell yet"
    )
    if thin := int(summary["looks_weak"]):
        words += f" ({thin} looking weak, on too few marks)"
    return words + "."


def class_result(summary: pd.Series, scale: Scale) -> str:
    """A row of `class_summary` in a few words."""
    weak = f", {summary['weak']:.0f} weak" if summary["weak"] else ""
    return scale.precisely(summary["marks"]) + weak


def weakest_topics(summary: pd.DataFrame) -> str:
    """For `class_summary` of the topics."""
    rows = summary[summary["weak"] > 0].nlargest(3, "weak")
    if rows.empty:
        return "Nobody is clearly below the standard on a whole topic."
    named = (f"{row.Index} ({row.weak} of {row.assessed})" for row in rows.itertuples())
    return f"The topics with most weak students: {listing(named)}."


def movement(trend: Trend, scale: Scale) -> str:
    """The class mean's start and end. Practice before the first test or quiz is no start."""
    means = trend.mastery["mean"].iloc[trend.first_tested :]
    first, last = map(scale.precisely, means.iloc[[0, -1]])
    if len(means) == 1:
        return f"Mean mastery is {last}."
    start = "test or quiz" if trend.first_tested else "marks"
    if first == last:
        return f"Mean mastery is {last}, as it was at the first {start}."
    return f"Mean mastery went from {first} at the first {start} to {last} at the latest marks."


def learning(curve: Curve, scale: Scale = PERCENTAGES) -> str:
    length = len(curve.scores)
    start, end = scale.precisely(curve.start), scale.precisely(curve.end)
    verb = "rose" if curve.end > curve.start else "fell"
    return (
        f"With practice the mean score {verb if curve.clear else 'shows no clear change'}: "
        f"{start} on the first {length // 2} answers, and {end} on "
        f"the last {length // 2} of {length}."
    )


def goes_with(pairs: Sequence[ConceptPair]) -> str:
    """A line for each of the closest pairs."""
    if not pairs:
        return (
            "No concepts go together more than general attainment and chance would explain. It "
            f"takes at least {FEWEST_TO_CORRELATE} students and {FEWEST_CONCEPTS} concepts to tell."
        )
    return "\n".join(
        f"Students who do well on {pair.concept} also do well on {pair.other}, beyond their "
        f"general level (correlation {pair.correlation:.2f}, {pair.students:,} students)."
        for pair in pairs[:MOST_PAIRS]
    )
