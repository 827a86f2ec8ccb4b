"""What the trees see: the default's estimate, the question, and the student's record so far."""

import math

import numpy as np
from numba import njit
from scipy import sparse

from kt_core.arrays import Floats, Ints
from kt_core.tracers.dynamic_irt.filter import Dynamics, Filtered, Questions, run_filter
from kt_core.tracers.dynamic_irt.fitting import Model
from kt_core.tracers.dynamic_irt.readout import Scale, read_mastery
from kt_core.tracers.log import Log

ESTIMATE = ["Dynamic IRT's estimate", "Time since last checked"]
"""Log-odds that add up to the default's estimate. The second is 0 for an answer."""
QUESTION = [
    "How easy the question is",
    "Doubt about how easy it is",
    "Concepts in the question",
    "Score on the last try at it",
    "Work since the concept last came up",
    "Time since the concept last came up",
    "Time since the previous answer",
]
PATTERNS = [
    "Scores on questions that go with this one",
    "Scores on concepts that go with this one",
    "Which concept came just before",
    "How such a run usually goes on here",
    "How far recent form carries on this concept",
    "How far recent form carries on this question",
]
RECORD = [
    "Answers",
    "Level",
    "Mean score",
    "Latest score",
    "Last few scores",
    "Run of right answers",
    "Run of wrong answers",
    "Last few scores against expectation",
    "Last twenty scores against expectation",
]
NAMES = [
    *ESTIMATE,
    *QUESTION,
    *PATTERNS,
    *(f"{name} on this concept" for name in RECORD),
    *(f"{name} on all work" for name in RECORD),
]
QUESTION_COLUMNS = slice(NAMES.index(QUESTION[0]), NAMES.index(PATTERNS[-1]) + 1)
PATTERN_COLUMNS = slice(NAMES.index(PATTERNS[0]), QUESTION_COLUMNS.stop)

ANSWERS, LEVEL, MEAN, LATEST, LAST_FEW, RIGHT_RUN, WRONG_RUN, SURPRISE, LONG_SURPRISE = range(9)
FEW, MANY = 3.0, 20.0
NO_SCORE = 0.5


@njit(cache=True, nogil=True)
def records(questions: Questions, score: Floats, filtered: Filtered) -> tuple[Floats, Ints, Ints]:
    """The `RECORD` of each link's concept after its answer, each link's previous link on the
    concept, and the last link of each student × concept.

    Where there is no such link its number is -1, and record -1 is that of no answers.
    """
    starts, link_starts, link_concept = questions[:3]
    record = np.zeros((len(link_concept) + 1, LONG_SURPRISE + 1))
    record[-1, MEAN] = record[-1, LATEST] = record[-1, LAST_FEW] = NO_SCORE
    previous = np.empty(len(link_concept), np.int64)
    last = np.full((len(starts) - 1, len(questions.concept_variance)), -1)
    for student in range(len(last)):
        for row in range(starts[student], starts[student + 1]):
            y = score[row]
            surprise = y - 1 / (1 + math.exp(-filtered.predicted[row]))
            for new in range(link_starts[row], link_starts[row + 1]):
                old = previous[new] = last[student, link_concept[new]]
                last[student, link_concept[new]] = new
                record[new, ANSWERS] = answers = record[old, ANSWERS] + 1
                record[new, LEVEL] = (
                    filtered.intercept[new] + filtered.loading[new] * filtered.general[row]
                )
                record[new, RIGHT_RUN] = y * (record[old, RIGHT_RUN] + 1)
                record[new, WRONG_RUN] = (1 - y) * (record[old, WRONG_RUN] + 1)
                for column, value, span in (
                    (MEAN, y, answers),
                    (LATEST, y, 1.0),
                    (LAST_FEW, y, FEW),
                    (SURPRISE, surprise, FEW),
                    (LONG_SURPRISE, surprise, MANY),
                ):
                    record[new, column] = record[old, column] + (value - record[old, column]) / span
    return record, previous, last


def answer_features(log: Log, model: Model) -> Floats:
    """Rows × `NAMES`, from each student's earlier rows, with `PATTERNS` left at 0.

    Several concepts enter as their mean.
    """
    questions = model.questions(log)
    filtered, spacing = run_filter(questions, log.score, model.dynamics), questions.spacing
    record, previous, _ = records(questions, log.score, filtered)
    overall, tags = log.link_starts[:-1], np.diff(log.link_starts) - 1
    counted = (log.link_concept > 0) | (tags == 0)[log.link_row]
    share = counted / np.maximum(tags, 1)[log.link_row]
    mean = sparse.csr_array((share, np.arange(len(share)), log.link_starts))
    by_question = np.lexsort((log.item, log.student))
    last_try = np.empty(len(tags))
    last_try[by_question] = np.roll(log.score[by_question], 1)
    return np.column_stack(
        [
            model.log_odds(log, questions, filtered),
            np.zeros(len(tags)),
            questions.easiness,
            questions.easiness_variance,
            tags,
            np.where(spacing.repeated, last_try, -1),
            mean @ spacing.log_between,
            mean @ spacing.log_hours,
            spacing.log_hours[overall],
            np.zeros((len(tags), len(PATTERNS))),
            mean @ record[previous],
            record[previous[overall]],
        ]
    )


@njit(cache=True, nogil=True)
def variant_features(
    questions: Questions,
    scores: Floats,
    scale: Scale,
    dynamics: Dynamics,
    today: float,
    concept: int,
) -> tuple[Floats, Floats]:
    """For each row of one student's `scores`: the concept's log-odds when checked and now, and
    the records on the concept and on all work."""
    log_odds = np.empty((2, len(scores)))
    both = np.empty((2, len(scores), LONG_SURPRISE + 1))
    for variant in range(len(scores)):
        filtered = run_filter(questions, scores[variant], dynamics)
        reading = read_mastery(questions, scores[variant], filtered, scale, dynamics, today)
        record, _, last = records(questions, scores[variant], filtered)
        log_odds[0, variant] = reading.checked[0, concept]
        log_odds[1, variant] = reading.now[0, concept]
        for column in range(record.shape[1]):
            both[0, variant, column] = record[last[0, concept], column]
            both[1, variant, column] = record[last[0, 0], column]
    return log_odds, both
