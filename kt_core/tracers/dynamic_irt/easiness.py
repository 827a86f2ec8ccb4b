"""The class terms: how easy each answer should be for a typical student, as a ridge regression."""

from dataclasses import dataclass
from operator import add
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from kt_core.arrays import Floats, Ints, totals
from kt_core.tracers.dynamic_irt.design import (
    COMBINATION,
    PER_CONCEPT,
    SHARED,
    Design,
    cross_products,
    weighted_sum,
)
from kt_core.tracers.log import Log

QUESTION = 1.15
"""The prior variance of a question's own easiness, in log-odds."""
PRIOR_WEIGHT = 15.0
"""How many well-measured terms of a kind it takes to move their variance halfway from the prior."""
KINDS = np.array([COMBINATION, *PER_CONCEPT, QUESTION])


class Sums(NamedTuple):
    """All that the regression needs of some answers: `cross_products`, then Q'WQ and Q'W target."""

    square: sparse.csr_array
    mixed: sparse.csr_array
    right: Floats
    information: Floats
    pull: Floats
    sizes: tuple[int, ...]
    """How many terms there are of each of the `KINDS`."""

    @classmethod
    def of(cls, design: Design, log: Log, variant: Ints, target: Floats, weight: Floats) -> Self:
        square, mixed, right = cross_products(design, log.item, variant, target, weight)
        columns, items = len(right), len(log.items)
        return cls(
            sparse.csr_array(square, shape=(columns, columns)),
            sparse.csr_array(mixed, shape=(items, columns)),
            right,
            totals(log.item, weight, items),
            totals(log.item, weight * target, items),
            (design.sets, *[design.concepts] * len(PER_CONCEPT), items),
        )

    def plus(self, other: "Sums") -> "Sums":
        return Sums._make([*map(add, self[:-1], other[:-1]), self.sizes])


@dataclass(frozen=True)
class ClassTerms:
    coefficients: Floats
    """One for each column of the design."""
    questions: Floats
    """Each question's own easiness."""
    information: Floats
    """The precision that its answers give that."""
    variances: Floats
    """Of each of the `KINDS` of term."""

    @classmethod
    def prior(cls, design: Design, items: int) -> Self:
        columns = len(SHARED) + design.sets + len(PER_CONCEPT) * design.concepts
        return cls(np.zeros(columns), np.zeros(items), np.zeros(items), KINDS)

    @property
    def question_variance(self) -> float:
        return float(self.variances[-1])

    def easiness(self, design: Design, item: Ints) -> Floats:
        """Per row. `item` is -1 for a question that the fit did not see."""
        return weighted_sum(design, self.coefficients) + np.append(self.questions, 0)[item]

    def refitted(self, sums: Sums) -> Self:
        """Weighted ridge regression on the easiness that each answer points to.

        An answer has one question, so the questions' terms are eliminated in closed form.
        """
        square, mixed, right, information, pull, sizes = sums
        columns, kind = len(right), np.repeat(np.arange(len(KINDS)), sizes)
        prior = 1 / np.concatenate([SHARED, self.variances[kind]])
        doubt = 1 / (information + prior[columns:])
        left = square - mixed.T @ (sparse.diags_array(doubt) @ mixed)
        hessian = left + sparse.diags_array(prior[:columns])
        coefficients, _ = cg(
            hessian,
            right - mixed.T @ (doubt * pull),
            x0=self.coefficients,
            M=sparse.diags_array(1 / hessian.diagonal()),
            rtol=1e-7,
        )
        questions = doubt * (pull - mixed @ coefficients)

        # MacKay's update: squared effects over the number of effects that the data determine.
        known = np.concatenate([left.diagonal(), information])
        squares, determined = (
            np.bincount(kind, values[len(SHARED) :])
            for values in (np.concatenate([coefficients, questions]) ** 2, known / (known + prior))
        )
        variances = (squares + PRIOR_WEIGHT * KINDS) / (determined + PRIOR_WEIGHT)
        return type(self)(coefficients, questions, information, variances)
