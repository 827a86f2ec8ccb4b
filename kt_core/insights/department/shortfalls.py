"""Where a class is behind what its own general level suggests.

This is a test of differential item functioning by logistic regression (Swaminathan and Rogers
1990), with a class as the focal group and a topic as the item:

- A student's general level comes from their marks outside the topic. It is drawn toward their
  class's mean by Kelley's formula, or a low set would fall short of every noisy estimate.
- Each topic has a curve of its own against that level, so it may be steep or flat, and may have a
  floor or a ceiling.
- Students are the sampling unit, and Bonferroni's rule allows for the number of cells.
- A real gap skews the comparisons around it. So the clearest is set aside, and the rest are tested
  again without its marks.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit, logit, stdtr

from kt_core.data.arrays import Floats, Ints
from kt_core.insights.department.marks import FEWEST_STUDENTS, WHOLE, CourseMarks, Depth, Part

FALSE_ALARMS = 0.04
"""The chance of any finding where there is no such gap. It leaves room below a promise of 5%."""
LEAST_SHORTFALL = 0.05
"""As a share of the marks. Less is not worth a meeting, however sure it is."""
FEWEST_OTHER_QUESTIONS, MOST_ROUNDS = 4, 20
RUN_LENGTHS = range(3, 7)
"""Where concepts have no topic, runs of this many neighbours stand in for topics."""
RELIABILITY_RANGE = (0.7, 1.3)
"""A finding has to hold with the estimated reliability multiplied by each of these."""
DEGREE, NEWTON_STEPS, RIDGE = 3, 8, 1e-3


class Shortfall(NamedTuple):
    class_name: str
    parts: tuple[Part, ...]
    """One topic, one concept, or a run of neighbouring concepts."""
    students: int
    marks: float
    """The class's share of the marks, on the questions that other classes sat too."""
    expected: float
    """The share that its other work suggests."""


class Shortfalls(NamedTuple):
    found: list[Shortfall]
    """In the order of the classes. No two in a class share a question."""
    cells: int
    """How many comparisons were made."""
    tested: list[str]
    """The classes that share enough work with another to be compared."""


class _Span(NamedTuple):
    parts: tuple[Part, ...]
    questions: Ints
    related: Ints
    """The questions that play no part in the general level."""


class _Sample(NamedTuple):
    """The students who have marks both on a span and outside it."""

    score: Floats
    weight: Floats
    easiness: Floats
    """Of the questions that the student sat."""
    level: Floats
    home: Ints


class _Tests(NamedTuple):
    """Of one span. The p-values are by class, and NaN for one that cannot be tested."""

    p_value: Floats
    p_value_ahead: Floats
    sample: _Sample
    reliability: float


class _Cell(NamedTuple):
    """A class that is clearly behind or ahead on a span."""

    p_value: float
    at: int
    span: _Span
    students: int
    marks: float
    expected: float

    @property
    def behind(self) -> bool:
        return self.marks < self.expected


def shortfalls(course: CourseMarks) -> Shortfalls:
    """The classes that are behind on a topic or concept by more than chance explains."""
    families = _families(course)
    sizes = [sum(int(np.isfinite(t.p_value).sum()) for _, t in family) for family in families]
    tested = {at for family in families for _, t in family for at in np.flatnonzero(t.p_value >= 0)}
    # Topics are few and concepts many, so each family has an equal part of the allowance.
    limits = [FALSE_ALARMS / max(size * sum(map(bool, sizes)), 1) for size in sizes]

    found, aside = [], np.zeros((len(course.classes), course.sat.shape[1]), bool)
    for _ in range(MOST_ROUNDS):
        cells = [
            cell
            for family, limit in zip(families, limits, strict=True)
            for span, tests in family
            for cell in _clear_cells(span, tests, limit)
            if not aside[cell.at, span.questions].any()
        ]
        if not any(cell.behind for cell in cells):
            break
        cell = min(cells, key=lambda cell: cell.p_value)
        if cell.behind:
            figures = cell.students, cell.marks, cell.expected
            found.append(Shortfall(course.classes[cell.at], cell.span.parts, *figures))
        aside[cell.at, cell.span.questions] = True
        families = _families(course.keeping(csr_array(course.sat * ~aside[course.home])))
    found.sort(key=lambda one: course.classes.get_loc(one.class_name))
    return Shortfalls(found, sum(sizes), course.classes[sorted(tested)].tolist())


def _families(course: CourseMarks) -> list[list[tuple[_Span, _Tests]]]:
    """The tests of topics and those of concepts, on the questions that two classes have sat."""
    shared = ((course.rolls @ course.sat).toarray() >= FEWEST_STUDENTS).sum(axis=0) >= 2
    if not shared.any():
        return [[], []]
    course = course.keeping(csr_array(course.sat * shared))
    middling = csr_array(course.available * expit(_easiness(course)))
    concepts = [course.questions[part] for part in course.parts(Depth.CONCEPT)]
    order = pd.unique(np.concatenate([*concepts, course.questions[WHOLE]]))
    order = order[shared[order]]
    return [
        [(span, tests) for span in spans if (tests := _test(course, middling, order, span))]
        for spans in (_broad_spans(course), _concept_spans(course))
    ]


def _clear_cells(span: _Span, tests: _Tests, limit: float) -> Iterator[_Cell]:
    p_values, sample = tests.p_value, tests.sample
    # Of two classes, one is ahead exactly when the other is behind.
    if np.isfinite(p_values).sum() > 2:
        p_values = np.minimum(p_values, tests.p_value_ahead)
    for at in np.flatnonzero(p_values <= limit).tolist():
        own = sample.home == at
        design = np.column_stack([_design(sample, tests.reliability)[0], own])
        curve = expit(sample.easiness + design[:, :-1] @ _fitted_terms(sample, design)[:-1])
        marks, expected = (
            float(np.average(shares[own], weights=sample.weight[own]))
            for shares in (sample.score, curve)
        )
        if abs(expected - marks) >= LEAST_SHORTFALL:
            yield _Cell(p_values[at], at, span, int(own.sum()), marks, expected)


def _broad_spans(course: CourseMarks) -> Iterator[_Span]:
    for topic in course.parts(Depth.TOPIC):
        yield _Span((topic,), course.questions[topic], course.questions[topic])
    unfiled = [part for part in course.children[WHOLE] if part.depth == Depth.CONCEPT]
    for length in RUN_LENGTHS:
        for first in range(len(unfiled) - length + 1 if 3 * length <= len(unfiled) else 0):
            run = tuple(unfiled[first : first + length])
            questions = np.unique(np.concatenate([course.questions[part] for part in run]))
            yield _Span(run, questions, questions)


def _concept_spans(course: CourseMarks) -> Iterator[_Span]:
    """A concept is held against the other topics, or in a course of one topic against the rest."""
    top = course.children[WHOLE]
    for part in top:
        if part.depth == Depth.CONCEPT:
            yield _Span((part,), course.questions[part], course.questions[part])
        elif part.depth == Depth.TOPIC:
            for concept in course.children[part]:
                related = course.questions[part if len(top) > 1 else concept]
                yield _Span((concept,), course.questions[concept], related)


def _easiness(course: CourseMarks) -> Floats:
    """Each question's log-odds for a middling student, whichever classes sat it (Rasch 1960)."""
    student, question = course.available.nonzero()
    score = course.gained[student, question] / course.available[student, question]
    ability, easiness = (np.zeros(size) for size in course.available.shape)
    for _ in range(2 * NEWTON_STEPS):
        for terms, at in ((easiness, question), (ability, student)):
            chance = expit(ability[student] + easiness[question])
            slope = np.bincount(at, score - chance, len(terms)) - 0.1 * terms
            curvature = np.bincount(at, chance * (1 - chance), len(terms)) + 0.1
            terms += np.clip(slope / curvature, -1, 1)
    return easiness


def _test(course: CourseMarks, middling: csr_array, order: Ints, span: _Span) -> _Tests | None:
    """`middling` holds the marks of a student of ability 0. `order` is the teaching order."""
    others = order[~np.isin(order, span.related)]
    if len(others) < FEWEST_OTHER_QUESTIONS:
        return None
    chosen = np.zeros((middling.shape[1], 4))
    for column, questions in enumerate((span.questions, others, *np.array_split(others, 2))):
        chosen[questions, column] = 1
    available = course.available @ chosen
    present = (available[:, :2] > 0).all(axis=1)
    students = np.bincount(course.home[present], minlength=len(course.classes))
    tested = students >= FEWEST_STUDENTS
    if tested.sum() < 2:
        return None
    present &= tested[course.home]
    available, home = available[present], course.home[present]
    score, usual = (
        (marks @ chosen)[present] / np.where(available > 0, available, np.nan)
        for marks in (course.gained, middling)
    )
    level, *halves = (_log_odds(score) - _log_odds(usual))[:, 1:].T
    reliability = _reliability(level, halves[0], halves[1], home)
    weight = available[:, 0] / available[:, 0].mean()
    sample = _Sample(score[:, 0], weight, _log_odds(usual[:, 0]), level, home)
    t = np.array([_t_statistics(sample, min(1, reliability * by)) for by in RELIABILITY_RANGE])
    behind, ahead = np.full((2, len(tested)), np.nan)
    behind[tested] = stdtr(_freedom(home), t.max(axis=0))
    ahead[tested] = stdtr(_freedom(home), -t.min(axis=0))
    return _Tests(behind, ahead, sample, reliability)


def _design(sample: _Sample, reliability: float) -> tuple[Floats, float]:
    """The powers of the standardised shrunken level and then easiness, and that level's scale."""
    shrunk = sample.level - (1 - reliability) * _within(sample.level, sample.home)
    scale = max(shrunk.std(), 1e-6)
    powers = np.vander((shrunk - shrunk.mean()) / scale, DEGREE + 1, increasing=True)
    return np.column_stack([powers, sample.easiness - sample.easiness.mean()]), scale


def _fitted_terms(sample: _Sample, design: Floats) -> Floats:
    """The coefficients of a logistic regression of the scores, with easiness as an offset."""
    penalty, terms = RIDGE * np.eye(design.shape[1]), np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = expit(sample.easiness + design @ terms)
        information = design.T * (sample.weight * chance * (1 - chance)) @ design + penalty
        slope = design.T @ (sample.weight * (sample.score - chance)) - RIDGE * terms
        step = np.linalg.solve(information, slope)
        terms += step / max(1, size := np.abs(step).max())
        if size < 1e-3:
            break
    return terms


def _t_statistics(sample: _Sample, reliability: float) -> Floats:
    """For each class, the score test of adding its own term to the curve that all classes share."""
    score, weight, easiness, level, home = sample
    design, scale = _design(sample, reliability)
    terms = _fitted_terms(sample, design)
    chance = expit(easiness + design @ terms).clip(1e-3, 1 - 1e-3)
    variance = chance * (1 - chance)
    weighted, member = design.T * (weight * variance), home[:, None] == np.unique(home)
    information = weighted @ design + RIDGE * np.eye(len(terms))
    contrast = member - design @ np.linalg.solve(information, weighted @ member)
    total = (weight * (score - chance)) @ contrast

    # A class's mean level is not shrunk, so all of the noise in it passes into the class's total.
    slope = design[:, :DEGREE] @ (terms[1 : DEGREE + 1] * np.arange(1, DEGREE + 1)) / scale
    residual = score - chance - variance * slope * (1 - reliability) * _within(level, home)
    residual = _within(residual, home)
    freedom = _freedom(home)
    dispersion = weight @ residual**2 / (weight @ variance) * weight.sum() / freedom
    # The pooled variance is too small near a ceiling, and a class's own is too small near a floor.
    pooled = dispersion * (weight * variance) @ contrast**2
    own = (weight * residual) ** 2 @ contrast**2 * len(score) / freedom
    return total / np.sqrt(np.maximum(pooled, own) + 1e-9)


def _freedom(home: Ints) -> int:
    """The residuals' degrees of freedom."""
    return len(home) - len(np.unique(home)) - DEGREE


def _reliability(level: Floats, first: Floats, second: Floats, home: Ints) -> float:
    """The share of classmates' differences in `level` that both halves of the work bear out."""
    both = np.isfinite(first + second)
    if both.sum() < 2 * FEWEST_STUDENTS:
        return 0.5
    level, first, second = (_within(values[both], home[both]) for values in (level, first, second))
    return float(np.clip(first @ second / (level @ level + 1e-9), 0.1, 1))


def _within(values: Floats, home: Ints) -> Floats:
    """Each value's distance from its class's mean."""
    return values - (np.bincount(home, values) / np.bincount(home).clip(1))[home]


def _log_odds(share: Floats) -> Floats:
    """Finite even for no marks or full marks."""
    return logit(0.03 + 0.94 * share)
