"""Each student's own marks on each concept, as a markbook would total them.

Totals are weighted by the marks available, and a question of unknown worth counts as one mark.
Every span is made of whole sittings, counted back from the latest. Which sittings it holds does
not depend on their scores, so raising a mark never lowers a total.

Overall's spans grow with the number of concepts that the student has met, to about a question's
worth for each. Otherwise one exit ticket on one concept would speak for the whole course.
"""

from typing import NamedTuple

import numpy as np

from kt_core.data.arrays import Floats, Ints
from kt_core.tracers.compiling import kernel
from kt_core.tracers.encoding import EncodedAnswers

SEVERAL, RECENT, WIDER, LONG_RUN = 1.75, 3.75, 4.75, 11.75
"""About two, four, five and twelve questions' worth. Fitted weights are seldom whole numbers."""
LONG_RUN_SITTINGS = 3
POINTS_POWER, MOST_FROM_POINTS = 0.6, 8.0


class OwnMarks(NamedTuple):
    """Each array is a flattened students × concepts grid. A span that does not exist is 0 of 0."""

    gained: Floats
    available: Floats
    """All the marks."""
    latest_gained: Floats
    latest_available: Floats
    """The latest sitting, if it was worth several questions."""
    recent_gained: Floats
    recent_available: Floats
    recent_evidence: Floats
    """The latest sittings that reach `RECENT`, or all of them, and their worth in questions."""
    wider_gained: Floats
    wider_available: Floats
    """The same for `WIDER`, since teachers differ on what counts as recent."""
    run_gained: Floats
    run_available: Floats
    run_mean: Floats
    """The latest sittings that reach `LONG_RUN` and `LONG_RUN_SITTINGS`, if any do, and the mean
    of those sittings' scores, in which each counts for its worth up to that of a short quiz."""
    last_score: Floats
    """The share of the marks gained in the latest sitting, however little it was worth."""
    streak_low: Floats
    streak_high: Floats
    """The lowest and highest score in the latest `LONG_RUN_SITTINGS`. With fewer: 0 and 1."""


# The kernel's rows, in the order of those fields.
GAINED, AVAILABLE, LATEST_GAINED, LATEST_AVAILABLE = range(4)
RECENT_GAINED, RECENT_AVAILABLE, RECENT_EVIDENCE, WIDER_GAINED, WIDER_AVAILABLE = range(4, 9)
RUN_GAINED, RUN_AVAILABLE, RUN_MEAN, LAST_SCORE, STREAK_LOW, STREAK_HIGH = range(9, 15)


def own_marks(log: EncodedAnswers, weights: Floats) -> OwnMarks:
    """The totals of each span of marks.

    `weights` is each row's worth in right-or-wrong questions, as the tracer reckons it. It is
    capped at `nominal_weights`, so that one three-mark question is never enough for a verdict.
    """
    weights = np.where(log.points > 0, np.minimum(weights, nominal_weights(log.points)), weights)
    points = marks_available(log)
    totals = np.zeros((len(OwnMarks._fields), len(log.students), len(log.concepts)))
    totals[STREAK_HIGH] = 1
    links = log.starts, log.link_starts, log.link_concept
    _count_back(*links, log.sitting, log.score * points, points, weights, _breadth(log), totals)
    return OwnMarks(*totals.reshape(len(totals), -1))


def marks_available(log: EncodedAnswers) -> Floats:
    """What each row is out of. A question of unknown worth counts as one mark."""
    return np.where(log.points > 0, log.points, 1.0)


def nominal_weights(points: Floats) -> Floats:
    """Worth in questions from the marks available alone, which are often just grade weights."""
    return np.where(points > 1, np.minimum(np.abs(points) ** POINTS_POWER, MOST_FROM_POINTS), 1.0)


def _breadth(log: EncodedAnswers) -> Floats:
    """For each student, the length of their Overall spans as a multiple of a concept's."""
    shape = len(log.students), len(log.concepts)
    answers = np.bincount(log.link_cell, minlength=shape[0] * shape[1]).reshape(shape)
    return np.maximum(np.count_nonzero(answers[:, 1:], axis=1) / np.ceil(RECENT), 1.0)


@kernel(error_model="numpy")
def _count_back(
    starts: Ints,
    link_starts: Ints,
    link_concept: Ints,
    sitting: Ints,
    marks: Floats,
    points: Floats,
    weights: Floats,
    breadth: Floats,
    totals: Floats,
) -> None:
    """Fills `totals`, which is the fields of `OwnMarks` × students × concepts."""
    concepts = totals.shape[2]
    sat_gained, sat_available, sat_worth = np.zeros((3, concepts))
    worth, sittings, shares, counted = np.zeros((4, concepts))
    lowest, highest = np.zeros((2, concepts))
    for student in range(len(starts) - 1):
        lowest[:], highest[:] = 1, 0
        worth[:], sittings[:], shares[:], counted[:] = 0, 0, 0, 0
        own, end = totals[:, student], starts[student + 1]
        for row in range(end - 1, starts[student] - 1, -1):
            for link in range(link_starts[row], link_starts[row + 1]):
                k = link_concept[link]
                sat_gained[k] += marks[row]
                sat_available[k] += points[row]
                sat_worth[k] += weights[row]
            if row > starts[student] and sitting[row - 1] == sitting[row]:
                continue
            for link in range(link_starts[row], link_starts[end]):
                k = link_concept[link]
                if not sat_worth[k]:
                    continue
                own[GAINED, k] += sat_gained[k]
                own[AVAILABLE, k] += sat_available[k]
                before, worth[k] = worth[k], worth[k] + sat_worth[k]
                sittings[k] += 1
                counted[k] += min(sat_worth[k], WIDER)
                score = sat_gained[k] / sat_available[k]
                shares[k] += min(sat_worth[k], WIDER) * score
                lowest[k], highest[k] = min(lowest[k], score), max(highest[k], score)
                sat_gained[k] = sat_available[k] = sat_worth[k] = 0
                gained, available = own[GAINED, k], own[AVAILABLE, k]
                stretch = 1.0 if k else breadth[student]
                if sittings[k] == 1:
                    own[LAST_SCORE, k] = score
                if sittings[k] == LONG_RUN_SITTINGS:
                    own[STREAK_LOW, k], own[STREAK_HIGH, k] = lowest[k], highest[k]
                if sittings[k] == 1 and worth[k] >= stretch * SEVERAL:
                    own[LATEST_GAINED, k], own[LATEST_AVAILABLE, k] = gained, available
                if before < stretch * RECENT:
                    own[RECENT_GAINED, k], own[RECENT_AVAILABLE, k] = gained, available
                    own[RECENT_EVIDENCE, k] = worth[k]
                if before < stretch * WIDER:
                    own[WIDER_GAINED, k], own[WIDER_AVAILABLE, k] = gained, available
                long_enough = worth[k] >= LONG_RUN and sittings[k] >= LONG_RUN_SITTINGS
                if long_enough and not own[RUN_AVAILABLE, k]:
                    own[RUN_GAINED, k], own[RUN_AVAILABLE, k] = gained, available
                    own[RUN_MEAN, k] = shares[k] / counted[k]
            end = row
