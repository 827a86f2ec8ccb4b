"""What the speed benchmarks share."""

import time
from collections.abc import Callable, Sequence
from statistics import median

import pandas as pd

from kt_core import read_gradebook
from kt_core.gradebooks import Gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.school import School
from kt_core.school.uploading import Destination, Saved, Upload
from kt_core.simulation.students import simulate_class

SIZES = {"class": (30, 12, 10, 3), "year": (300, 40, 5, 2), "school": (5000, 100, 2, 2)}
"""Students, concepts, quizzes, and questions per concept in each quiz."""


def simulated(students: int, concepts: int, quizzes: int, questions: int) -> pd.DataFrame:
    return simulate_class(
        students=students, concepts=concepts, quizzes=quizzes, questions=questions, seed=7
    ).answers


def save(store: School, name: str, answers: pd.DataFrame) -> int:
    return upload(store, read_gradebook(to_csv(answers).encode()), name)


def upload(store: School, gradebook: Gradebook, name: str | None = None) -> int:
    """Saves a file as the page does, to the class of this name or else where it suggests."""
    before = Upload(Saved(store))
    placement = before.place(gradebook, "marks.csv", Destination({"": name} if name else {}))
    return before.add(placement)[0].save(store)[0]


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time, after one run to warm up. With no repeats, that run's."""
    return wall_seconds(work, repeats=repeats)[0]


def wall_seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median time of each by the wall clock, as they take turns."""
    return _in_turns(time.perf_counter, works, repeats)


def process_seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median process time of each, which counts all its threads and no other program."""
    return _in_turns(time.process_time, works, repeats)


def _in_turns(
    clock: Callable[[], float], works: Sequence[Callable[[], object]], repeats: int
) -> list[float]:
    """One round warms up. With no repeats, the times are that round's."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats + 1):
        for own, work in zip(times, works, strict=True):
            start = clock()
            work()
            own.append(clock() - start)
    return [median(own[1:] or own) for own in times]
