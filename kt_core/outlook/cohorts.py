"""Students who have finished a course, as they stood at the point that a class has now reached."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, split_concepts, topic_of_concepts
from kt_core.data.kinds import is_practice
from kt_core.data.occasions import occasion_titles, occasions
from kt_core.insights.department.marks import FEWEST_STUDENTS
from kt_core.insights.marks import marks_available, weighted_scores
from kt_core.tracers import make_tracer

FEWEST_FINISHED, MOST_FINISHED = 30, 2000
MOST_TOPICS = 6


class Measure(Enum):
    """The first features, in order. The mastery of each topic follows them."""

    FORECAST = auto()
    """The tracer's expected score, with concepts weighted as they are on the final."""
    LATEST_TEST = auto()
    MEAN_OF_TESTS = auto()
    TREND = auto()
    """The least-squares change in test totals, from one test to the next."""
    WORK_MISSED = auto()
    """The share of the class's sittings in which the student has no mark."""


Feature = Measure | str
"""A measure, or the name of a topic."""


@dataclass(frozen=True)
class Cohorts:
    """Tables by student. `finished` and `current` have a column for each of the `features`."""

    features: list[Feature]
    finished: pd.DataFrame
    outcomes: pd.DataFrame
    """Of the finished: their `class`, and their share of the marks on the `final`."""
    current: pd.DataFrame
    to_gain: pd.DataFrame
    """Current students × topics: the share of the final's marks that are likely to be lost."""


def finals_on_offer(course: pd.DataFrame, own: pd.DataFrame) -> list[str]:
    """The assessments that others have sat and a class has not, in the course's order.

    Args:
        course: The tidy answers of the course's other classes.
        own: Those of the class.
    """
    if course.empty or own.empty:
        return []
    titles = occasions(course)
    counted = ~is_practice(course) & (course["assessment"] != "") & ~titles.isin(_sat(own))
    students = course["student"][counted].groupby(titles[counted], observed=True).nunique()
    return students.index[students >= FEWEST_STUDENTS].tolist()


def cohorts(course: pd.DataFrame, own: pd.DataFrame, final: str) -> Cohorts:
    """The features of a class's students, and of those in `course` who have sat `final`.

    No mark from later in the course reaches a feature, not even through the tracer's fit.
    Raises ValueError if fewer than `FEWEST_FINISHED` of the finished have earlier marks.
    """
    course, own = (table.assign(title=occasion_titles(table)) for table in (course, own))
    own = own[own["title"] != final]
    on_final = course[course["title"] == final]
    homes = on_final.groupby("student", sort=False)["class"].last().tail(MOST_FINISHED)
    before = ~(course["title"] == final).groupby(course["student"]).cummax()
    classes = course[before].groupby(course["student"].map(homes))
    earlier = {name: known for name, rows in classes if len(known := _same_point(rows, own))}
    if (found := sum(rows["student"].nunique() for rows in earlier.values())) < FEWEST_FINISHED:
        raise ValueError(
            f"There are too few finished students to learn from: {found}, where it takes "
            f"{FEWEST_FINISHED}. They need a mark on {final}, and marks from before it."
        )

    # The two tables number their students separately, so the ids may clash.
    everyone = [own.assign(student="current " + own["student"]), *earlier.values()]
    tracer = make_tracer().fit(pd.concat(everyone))
    topic_of = topic_of_concepts(course) | topic_of_concepts(own)
    weights = _marks_by_concept(on_final)
    met = _marks_by_concept(own).drop(OVERALL, errors="ignore")

    def heading(concept: str) -> str:
        return topic_of.get(concept, concept)

    largest = met.groupby(heading).sum().nlargest(MOST_TOPICS)
    topics = largest.index.tolist() if len(largest) > 1 else []

    def mastery_of(rows: pd.DataFrame) -> pd.DataFrame:
        """Students × concepts. Overall stands in for those that the class has not met."""
        table = tracer.standing(rows).pivot(index="student", columns="concept", values="mastery")
        unmet = weights.index.union(met.index).difference(table.columns)
        return table.join(pd.DataFrame(dict.fromkeys(unmet, table[OVERALL]), table.index))

    def features_of(rows: pd.DataFrame, mastery: pd.DataFrame) -> pd.DataFrame:
        general = _general(rows, mastery[weights.index] @ weights)
        by_topic = mastery[met.index].T.groupby(heading).mean().T[topics]
        return pd.concat([general, by_topic], axis=1, ignore_index=True)

    finished = pd.concat(features_of(rows, mastery_of(rows)) for rows in earlier.values())
    outcomes = {"class": homes, "final": weighted_scores(on_final, "student")}
    now = mastery_of(own)
    at_stake = weights[weights.index.isin(met.index)]
    if at_stake.empty:
        at_stake = met
    return Cohorts(
        [*Measure, *topics],
        finished,
        pd.DataFrame(outcomes, finished.index),
        features_of(own, now),
        ((1 - now[at_stake.index]) * at_stake).T.groupby(heading).sum().T,
    )


def _sat(rows: pd.DataFrame) -> pd.Index:
    """The sittings in which at least half of a class's students have a mark, in its order."""
    students = rows["student"].groupby(occasions(rows), observed=True).nunique()
    return students.index[2 * students >= rows["student"].nunique()].astype("str")


def _tests(rows: pd.DataFrame) -> pd.Index:
    """`_sat` without the practice, unless there is nothing else."""
    sat = _sat(rows)
    tests = sat[~sat.isin(rows["title"][is_practice(rows)])]
    return tests if len(tests) else sat


def _same_point(rows: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """A finished class's marks on the work that the current class has done.

    If it sat under half of the same tests, it is followed through as many tests of its own.
    """
    tests, done = _tests(rows), _tests(own)
    if 2 * done.isin(tests).sum() >= len(done) or tests.empty:
        return rows[rows["title"].isin(_sat(own))]
    sat = _sat(rows)
    return rows[rows["title"].isin(sat[: sat.get_loc(tests[: len(done)][-1]) + 1])]


def _general(rows: pd.DataFrame, forecast: pd.Series) -> pd.DataFrame:
    """A column for each `Measure`. The forecast stands in for totals that a student lacks."""
    totals = weighted_scores(rows, ["student", "title"]).unstack().reindex(forecast.index)
    tests = totals[_tests(rows)]
    turns = tests.notna().mul(np.arange(tests.shape[1])).where(tests.notna())
    turns = turns.sub(turns.mean(axis=1), axis=0)
    measures = {
        Measure.FORECAST: forecast,
        Measure.LATEST_TEST: tests.stack().groupby(level=0).last(),
        Measure.MEAN_OF_TESTS: tests.mean(axis=1),
        Measure.TREND: ((turns * tests).sum(axis=1) / (turns**2).sum(axis=1)).fillna(0),
        Measure.WORK_MISSED: totals[_sat(rows)].isna().mean(axis=1).fillna(0),
    }
    return pd.concat(
        [measures[one].reindex(forecast.index).fillna(forecast) for one in Measure], axis=1
    )


def _marks_by_concept(rows: pd.DataFrame) -> pd.Series:
    """Each concept's share of the marks available. Untagged questions count toward Overall."""
    marks = marks_available(rows).groupby(rows["concepts"]).sum()
    tags = pd.Series([split_concepts(cell) or [OVERALL] for cell in marks.index], marks.index)
    shares = pd.DataFrame({"concept": tags, "share": marks / marks.sum() / tags.map(len)})
    return shares.explode("concept").groupby("concept")["share"].sum()
