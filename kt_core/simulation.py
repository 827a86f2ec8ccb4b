"""Simulated classes whose true mastery is known, for checking the models.

The generator is deliberately not any of the tracers. It uses a normal ogive with guessing, slips
and uneven discrimination; skewed, correlated abilities; and learning in jumps at a student's own
pace.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr


class SimulatedClass(NamedTuple):
    answers: pd.DataFrame
    truth: pd.DataFrame
    """student, concept, mastery: the expected score, at the end, on the concept's questions."""


def simulate_class(
    *,
    students: int = 30,
    concepts: int = 8,
    quizzes: int = 4,
    questions: int = 3,
    marks: int = 1,
    learning: float = 0.0,
    guessing: float = 0.1,
    specific: float = 1.0,
    paper_spread: float = 0.0,
    same_questions: bool = False,
    planted: np.ndarray | float = 0.0,
    seed: int = 0,
) -> SimulatedClass:
    """Weekly quizzes, each with `questions` questions of `marks` marks on every concept.

    `learning` is the mean gain in ability per week, in standard deviations of the ogive. `specific`
    scales how much a student's concepts differ, and `paper_spread` is how much whole quizzes do.
    `planted` is added to the abilities, which are quizzes × students × concepts.
    """
    random = np.random.default_rng(seed)
    general = random.gamma(6, 0.25, (students, 1)) - 1.5
    strands = random.normal(0, 0.3, (students, 3))[:, np.arange(concepts) % 3]
    start = general + specific * (strands + random.uniform(-0.7, 0.7, (students, concepts)))
    jumps = random.random((quizzes, students, concepts)) < 0.5
    ability = start + np.cumsum(2 * learning * jumps * random.gamma(4, 0.25, (students, 1)), axis=0)
    ability += planted

    shape = (1 if same_questions else quizzes, 1, concepts, questions)
    difficulty = random.normal(-0.2, 0.4, (concepts, 1)) + random.normal(0, 0.4, shape)
    discrimination = random.uniform(0.6, 1.2, shape)
    if paper_spread:
        difficulty += random.normal(0, paper_spread, (len(difficulty), 1, 1, 1))

    def chance(ability: np.ndarray) -> np.ndarray:
        knows = ndtr(discrimination * (ability[..., None] - difficulty))
        return guessing + (0.97 - guessing) * knows

    scores = random.binomial(marks, chance(ability)) / marks
    ids = np.array([f"S{number + 1:04d}" for number in range(students)])
    names = np.array([f"Concept {number + 1}" for number in range(concepts)])
    quiz, student, concept, question = np.indices(scores.shape).reshape(4, -1)
    assessment = "Quiz " + pd.Series(quiz + 1).astype("str")
    number = "Q" + pd.Series(concept * questions + question + 1).astype("str")
    answers = pd.DataFrame(
        {
            "student": ids[student],
            "item": number if same_questions else assessment + " " + number,
            "concepts": names[concept],
            "score": scores.ravel(),
            "time": pd.Timestamp("2026-09-07") + pd.to_timedelta(7 * quiz, unit="D"),
            "points": float(marks),
            "assessment": assessment,
        }
    )
    truth = pd.DataFrame(
        {
            "student": ids.repeat(concepts),
            "concept": np.tile(names, students),
            "mastery": chance(ability[-1:]).mean(axis=(0, 3)).ravel(),
        }
    )
    return SimulatedClass(answers, truth)
