"""How easy each answer should be for a typical student of its class, as a penalised regression."""

from dataclasses import dataclass
from operator import add
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpttrf, dpttrs
from scipy.sparse.linalg import LinearOperator, cg

from kt_core.data.arrays import Floats, Ints, totals
from kt_core.tracers.dynamic_irt.design import Columns, Design, Term
from kt_core.tracers.dynamic_irt.prior import QUESTION, VARIANCES, Prior

FITTED = [Term.COMBINATION, Term.CONCEPT, Term.CONCEPT_PRACTICE, Term.CONCEPT_FIRST_TRY, QUESTION]
"""The kinds of term whose variance is estimated."""
PRIOR_WEIGHT = 15.0
"""How many well-measured terms of a kind it takes to move their variance halfway from the prior."""
REWEIGHTINGS = 3


class Curvature(NamedTuple):
    """With X the design, Q the questions' indicators and W the answers' precisions."""

    square: sparse.csr_array
    """X'WX"""
    mixed: sparse.csr_array
    """Q'WX"""
    information: Floats
    """Q'WQ, which is diagonal"""

    @classmethod
    def of(cls, design: Design, item: Ints, items: int, precision: Floats) -> Self:
        dense, rest, rows = design.dense.astype(float), design.rest, len(item)
        questions = sparse.csc_array((np.ones(rows), item, np.arange(rows + 1)), (items, rows))
        weighted_dense, weighted_rest = dense * precision[:, None], rest.copy()
        weighted_rest.data *= np.repeat(precision, np.diff(rest.indptr))
        across = rest.T @ weighted_dense
        square = [[dense.T @ weighted_dense, across.T], [across, rest.T.tocsr() @ weighted_rest]]
        mixed = [sparse.csr_array(questions @ weighted_dense), questions.tocsr() @ weighted_rest]
        return cls(
            sparse.block_array(square, format="csr"),
            sparse.hstack(mixed, format="csr"),
            totals(item, precision, items),
        )

    def plus(self, other: Curvature) -> Curvature:
        return Curvature._make(map(add, self, other, strict=True))


def weighted_targets(design: Design, item: Ints, items: int, weighted: Floats) -> Floats:
    """X'Wt and then Q'Wt, given Wt."""
    dense = np.einsum("ij,i", design.dense, weighted)
    return np.concatenate([dense, weighted @ design.rest, totals(item, weighted, items)])


@dataclass(frozen=True)
class SharedTerms:
    coefficients: Floats
    """One for each column of the design."""
    questions: Floats
    """Each question's own easiness."""
    information: Floats
    """The precision that its answers give that."""
    variances: Floats
    """As `VARIANCES`."""

    @classmethod
    def zero(cls, columns: Columns, items: int) -> Self:
        return cls(np.zeros(len(columns.term)), np.zeros(items), np.zeros(items), VARIANCES)

    @property
    def question_variance(self) -> float:
        return float(self.variances[QUESTION])

    def easiness(self, design: Design, item: Ints) -> Floats:
        """Per row. `item` is -1 for a question that the fit did not see."""
        return design.times(self.coefficients) + np.append(self.questions, 0)[item]

    def posterior_variance(self, item: Ints) -> Floats:
        """Of each of these questions' own easiness."""
        return 1 / (np.append(self.information, 0) + 1 / self.question_variance)[item]

    def refitted(self, curvature: Curvature, targets: Floats, prior: Prior) -> Self:
        """Reweighted ridge regression on the easiness that each answer points to.

        An answer has one question, so the questions' terms are eliminated in closed form.
        """
        square, mixed, information = curvature
        right, question_right = np.split(targets, [square.shape[0]])
        posterior = 1 / (information + 1 / self.question_variance)
        coefficients, unmixed = self.coefficients, mixed.T.tocsr()
        known = square.diagonal() - unmixed.power(2) @ posterior
        right = right - unmixed @ (posterior * question_right)
        for _ in range(REWEIGHTINGS):
            penalty = prior.precision(self.variances, coefficients)
            hessian = LinearOperator(
                square.shape,
                lambda x, both=square + penalty: both @ x - unmixed @ (posterior * (mixed @ x)),
                dtype=float,
            )
            inverse = _tridiagonal_inverse(known + penalty.diagonal(), penalty.diagonal(1))
            # A looser tolerance lets the number of threads show in the fourth decimal of mastery.
            coefficients, _ = cg(hessian, right, coefficients, M=inverse, rtol=1e-7)
        questions = posterior * (question_right - mixed @ coefficients)

        # MacKay's update: squared effects over the number of effects that the data determine.
        term = np.append(prior.columns.term, np.full(len(questions), QUESTION))
        known = np.append(known, information) * self.variances[term]
        squares = (
            np.bincount(term, np.append(coefficients, questions) ** 2) + PRIOR_WEIGHT * VARIANCES
        )
        variances = VARIANCES.copy()
        variances[FITTED] = (squares / (np.bincount(term, known / (known + 1)) + PRIOR_WEIGHT))[
            FITTED
        ]
        return type(self)(coefficients, questions, information, variances)


def _tridiagonal_inverse(diagonal: Floats, beside: Floats) -> LinearOperator:
    """A preconditioner. The prior ties each stage to the next, which a diagonal one would miss."""
    *factors, _ = dpttrf(diagonal, beside)
    return LinearOperator((len(diagonal),) * 2, lambda x: dpttrs(*factors, x)[0], dtype=float)
