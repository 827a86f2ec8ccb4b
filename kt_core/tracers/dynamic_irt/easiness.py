"""The class terms: how easy each answer should be for a typical student, as a ridge regression."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import cg

from kt_core.arrays import Floats
from kt_core.tracers.dynamic_irt.spacing import Spacing
from kt_core.tracers.log import Log

# Prior variances, in log-odds.
SHARED = (4.0, 0.08, 0.4, 0.01, 0.005, 0.15, 0.1, 0.02)
"""Of the constant, practice, a first try, answers and time between, a repeat, tags, all work."""
PER_CONCEPT = (0.4, 0.04, 0.3)
"""Of a concept's own level, slope on practice and first-try offset."""
QUESTION = 1.0
QUESTION_PRIOR_WEIGHT = 10.0
"""How many well-measured questions it takes to move their variance halfway from the prior."""


def design(log: Log, spacing: Spacing, concepts: pd.Index, items: pd.Index) -> sparse.csr_array:
    """A row per answer, and a column per shared term, per term of a known concept and per known
    question, in that order. A question's several concepts enter as their mean."""
    rows = len(log.item)
    tags = np.diff(log.link_starts) - 1
    links = np.flatnonzero((log.link_concept > 0) | (tags == 0)[log.link_row])
    row = log.link_row[links]
    share = 1 / np.maximum(tags, 1)[row]
    practice = spacing.practice[links]
    per_concept = [share, share * np.log1p(practice), share * (practice == 0)]
    gaps = [share * spacing.log_between[links], share * spacing.log_hours[links]]
    shared = np.column_stack(
        [
            *(np.bincount(row, values, rows) for values in per_concept + gaps),
            spacing.repeated,
            np.log(np.maximum(tags, 1)),
            np.log1p(spacing.practice[log.link_starts[:-1]]),
        ]
    )

    def block(values: Floats, row: np.ndarray, column: np.ndarray, width: int) -> sparse.csr_array:
        known = column >= 0
        return sparse.csr_array((values[known], (row[known], column[known])), shape=(rows, width))

    concept = concepts.get_indexer(log.concepts)[log.link_concept[links]]
    item = items.get_indexer(log.items)[log.item]
    return sparse.hstack(
        [
            sparse.csr_array(shared),
            *(block(values, row, concept, len(concepts)) for values in per_concept),
            block(np.ones(rows), np.arange(rows), item, len(items)),
        ],
        format="csr",
    )


@dataclass(frozen=True)
class ClassTerms:
    coefficients: Floats
    """One for each column of `design`."""
    information: Floats
    """Per question: the precision that its answers give its easiness."""
    question_variance: float

    @classmethod
    def prior(cls, columns: int, items: int) -> Self:
        return cls(np.zeros(columns), np.zeros(items), QUESTION)

    def refitted(self, features: sparse.csr_array, target: Floats, weight: Floats) -> Self:
        """Weighted ridge regression on the easiness that each answer points to."""
        items = len(self.information)
        concepts = (len(self.coefficients) - len(SHARED) - items) // len(PER_CONCEPT)
        precision = 1 / np.concatenate(
            [SHARED, np.repeat(PER_CONCEPT, concepts), np.full(items, self.question_variance)]
        )
        data_precision = features.T @ (features * weight[:, None])
        hessian = (data_precision + sparse.diags_array(precision)).tocsr()
        coefficients, _ = cg(
            hessian,
            features.T @ (weight * target),
            x0=self.coefficients,
            M=sparse.diags_array(1 / hessian.diagonal()),
            rtol=1e-6,
        )
        information = data_precision.diagonal()[-items:]
        # MacKay's update: squared effects over the number of effects that the data determine.
        determined = (information / (information + precision[-items:])).sum()
        variance = ((coefficients[-items:] ** 2).sum() + QUESTION_PRIOR_WEIGHT * QUESTION) / (
            determined + QUESTION_PRIOR_WEIGHT
        )
        return type(self)(coefficients, information, float(variance))
