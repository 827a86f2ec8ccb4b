"""The class terms that apply to each answer, worked out row by row so that no matrix is stored.

The columns are the `SHARED` terms, then one per known combination of concepts, then each of the
`PER_CONCEPT` terms for every known concept. A question's several concepts enter as their mean.
"""

import math
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numba import njit

from kt_core.arrays import Floats, Ints
from kt_core.tracers.dynamic_irt.spacing import Spacing
from kt_core.tracers.log import Log

# Prior variances, in log-odds.
SHARED = (4.0, 0.08, 0.4, 0.01, 0.005, 0.1, 0.15, 0.1, 0.02, 0.002)
"""Of the constant; on the concept, practice, a first try, answers and time between, and carrying
straight on; then a repeat, the number of tags, all work, and the pause since any answer."""
COMBINATION = 0.2
PER_CONCEPT = (0.35, 0.04, 0.3)
"""Of a concept's own level, slope on practice and first-try offset."""

USUAL_PRACTICE = 1.5
"""A concept's level is that at this log(1 + earlier answers), where it is best known."""
FIXED, EACH = len(SHARED) + 1, len(PER_CONCEPT)
"""A row has FIXED terms, and EACH more for each of its concepts."""


class Design(NamedTuple):
    link_starts: Ints
    link_concept: Ints
    tag_set: Ints
    spacing: Spacing
    known_set: Ints
    known_concept: Ints
    """The log's names as positions among the model's, or -1."""
    sets: int
    concepts: int
    """How many the model knows."""

    @classmethod
    def of(cls, log: Log, spacing: Spacing, tag_sets: pd.Index, concepts: pd.Index) -> Self:
        known = tag_sets.get_indexer(log.tag_sets), concepts.get_indexer(log.concepts)
        links = log.link_starts, log.link_concept, log.tag_set
        return cls(*links, spacing, *known, len(tag_sets), len(concepts))


@njit(cache=True, nogil=True)
def _buffers(design: Design) -> tuple[Floats, Ints]:
    widest = FIXED + EACH * len(design.known_concept)
    return np.zeros(widest), np.arange(widest)


@njit(cache=True, nogil=True, error_model="numpy")
def _terms(design: Design, row: int, values: Floats, columns: Ints) -> int:
    """Writes one row's terms, and returns their number. An unknown name has the value 0."""
    practice, _, log_between, log_hours, days, repeated = design.spacing
    overall, end = design.link_starts[row], design.link_starts[row + 1]
    first = min(overall + 1, end - 1)
    share, width = 1 / (end - first), FIXED
    values[1] = values[2] = values[3] = values[4] = values[5] = 0.0
    for link in range(first, end):
        log_practice, is_first = math.log(1 + practice[link]), practice[link] == 0
        values[1] += share * log_practice
        values[2] += share * is_first
        values[3] += share * log_between[link]
        values[4] += share * log_hours[link]
        values[5] += share * (log_between[link] == 0 and not is_first)
        k = design.known_concept[design.link_concept[link]]
        values[width] = share if k >= 0 else 0.0
        values[width + 1] = values[width] * (log_practice - USUAL_PRACTICE)
        values[width + 2] = values[width] * is_first
        for term in range(EACH):
            columns[width + term] = len(SHARED) + design.sets + term * design.concepts + max(k, 0)
        width += EACH
    values[0], values[6], values[7] = 1.0, repeated[row], math.log(end - first)
    values[8], values[9] = math.log(1 + practice[overall]), math.log(1 + 1440 * days[overall])
    combination = design.known_set[design.tag_set[row]]
    values[FIXED - 1] = end - first > 1 and combination >= 0
    columns[FIXED - 1] = len(SHARED) + max(combination, 0)
    return width


@njit(cache=True, nogil=True)
def weighted_sum(design: Design, coefficients: Floats) -> Floats:
    """The design × `coefficients`."""
    values, columns = _buffers(design)
    sums = np.zeros(len(design.tag_set))
    for row in range(len(sums)):
        for term in range(_terms(design, row, values, columns)):
            sums[row] += values[term] * coefficients[columns[term]]
    return sums


@njit(cache=True, nogil=True)
def cross_products(
    design: Design, item: Ints, variant: Ints, target: Floats, weight: Floats
) -> tuple[tuple, tuple, Floats]:
    """With X the design and Q the questions' indicators: X'WX and Q'WX, as values and their
    coordinates, and X'W × `target`.

    Rows with the same tags have the same columns, so they add into one dense block. `variant`
    numbers the distinct pairs of question and tags, whose rows add into one strip.
    """
    values, columns = _buffers(design)
    block_at, strip_at = np.full(len(design.known_set), -1), np.full(variant.max() + 1, -1)
    blocks = strips = 0
    for row in range(len(item)):
        tags = max(design.link_starts[row + 1] - design.link_starts[row] - 1, 1)
        width = FIXED + EACH * tags
        if block_at[design.tag_set[row]] < 0:
            block_at[design.tag_set[row]], blocks = blocks, blocks + width * width
        if strip_at[variant[row]] < 0:
            strip_at[variant[row]], strips = strips, strips + width

    square, square_at = np.zeros(blocks), np.full((2, blocks), -1, np.int32)
    mixed, mixed_at = np.zeros(strips), np.full((2, strips), -1, np.int32)
    right = np.zeros(len(SHARED) + design.sets + EACH * design.concepts)
    for row in range(len(item)):
        width = _terms(design, row, values, columns)
        block, strip = block_at[design.tag_set[row]], strip_at[variant[row]]
        if mixed_at[0, strip] < 0:
            for i in range(width):
                mixed_at[0, strip + i], mixed_at[1, strip + i] = item[row], columns[i]
        if square_at[0, block] < 0:
            for i in range(width * width):
                square_at[0, block + i] = columns[i // width]
                square_at[1, block + i] = columns[i % width]
        for i in range(width):
            weighted = weight[row] * values[i]
            if weighted != 0:
                mixed[strip + i] += weighted
                right[columns[i]] += weighted * target[row]
                at = np.uint64(block + i * width)
                for j in range(np.uint64(width)):
                    square[at + j] += weighted * values[j]
    return (square, (square_at[0], square_at[1])), (mixed, (mixed_at[0], mixed_at[1])), right
