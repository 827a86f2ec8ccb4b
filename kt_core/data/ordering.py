"""The order in which a class met its assessments, when there are no dates to say."""

from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from kt_core.data.arrays import Ints, totals


def class_order(student: Ints, label: Ints) -> Ints:
    """The distinct labels, earliest first, given rows that are in order within each student.

    If no two students disagree, the result agrees with them all, however many were absent.
    Otherwise labels go by their mean position.
    """
    student, label = student.astype(np.int64), label.astype(np.int64)
    width = int(label.max(initial=0)) + 1
    student, label = np.divmod(pd.unique(student * width + label), width)
    by_student = np.argsort(student, kind="stable")
    student, label = student[by_student], label[by_student]
    place = np.arange(len(student)) - np.searchsorted(student, student)
    labels, code, takers = np.unique(label, return_inverse=True, return_counts=True)
    earlier: dict[int, list[int]] = {node: [] for node in labels.tolist()}
    for pair in pd.unique((label[1:] * width + label[:-1])[place[1:] > 0]).tolist():
        earlier[pair // width].append(pair % width)
    depth = dict.fromkeys(earlier, 0)
    with suppress(CycleError):
        for node in list(TopologicalSorter(earlier).static_order()):
            depth[node] = max((depth[before] + 1 for before in earlier[node]), default=0)
    mean_place = totals(code, place.astype(float)) / takers
    return labels[np.lexsort((mean_place, np.array(list(depth.values()))))]
