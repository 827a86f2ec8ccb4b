"""What the speed benchmarks share."""

import time
from collections.abc import Callable
from statistics import median

import pandas as pd

from kt_core.simulation import simulate_class

SIZES = {
    "30 students × 300 answers": (30, 10, 10, 3),
    "300 students × 400 answers": (300, 40, 5, 2),
}
"""Students, concepts, quizzes, and questions per concept in each quiz."""


def simulated(students: int, concepts: int, quizzes: int, questions: int) -> pd.DataFrame:
    return simulate_class(
        students=students, concepts=concepts, quizzes=quizzes, questions=questions, seed=7
    ).answers


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time, after one run to warm up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:])
