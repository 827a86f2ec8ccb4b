"""An explanation, with the two figures that say how far to trust it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kt_core.data.answers import When
from kt_core.data.arrays import Floats
from kt_core.data.memo import memoized_property
from kt_core.explain.attribution import lime_attribution, proximity, shap_attribution
from kt_core.explain.game import CoalitionGame, TabulatedGame, all_coalitions
from kt_core.tracers.base import Tracer

METHODS = {"shap": shap_attribution, "lime": lime_attribution}


@dataclass(frozen=True)
class Explanation:
    """All figures are in shares of mastery; fidelity and stability are squared ones."""

    method: str
    game: CoalitionGame
    base: float
    """Mastery for a typical classmate who did the same work."""
    estimate: float
    """Mastery for this student."""
    contributions: pd.Series
    """What each group of answers adds. With SHAP they add up to estimate − base."""
    fidelity: float
    """The mean squared gap between the explanation and the tracer, near the real record."""

    @memoized_property
    def stability(self) -> float:
        """The mean squared distance to the explanations of histories with one mark changed.

        After Alvarez-Melis and Jaakkola (2018). Computed on first use.
        """
        if not (nearby := [_attribution(game, self.method)[1] for game in self.game.neighbours]):
            return 0.0
        return float(((nearby - self.contributions.to_numpy()) ** 2).sum(axis=1).mean())


def explain(
    tracer: Tracer,
    answers: pd.DataFrame,
    student: str,
    concept: str,
    method: str = "shap",
    *,
    as_of: When = None,
    topic: bool = False,
) -> Explanation:
    """Explain the number that `tracer.mastery(answers, as_of)` gives for a student and concept.

    Args:
        tracer: A fitted tracer.
        answers: The whole class's answers, since the student's are held against classmates'.
        student: A value of its `student` column.
        concept: A concept, "Overall", or a topic, to explain `tracer.topic_mastery`.
        method: "shap" or "lime".
        as_of: The day to speak of. By default, that of the last answer.
        topic: Says that `concept` is a topic, where a concept has the same name.

    >>> why = explain(tracer, answers, "Cy", "Ratio")
    >>> why.contributions.idxmin()
    'Quiz 2'
    >>> bool(abs(why.base + why.contributions.sum() - why.estimate) < 1e-9)
    True
    """
    return explain_game(
        CoalitionGame.of(tracer, answers, student, concept, as_of, topic=topic), method
    )


def explain_game(game: CoalitionGame, method: str) -> Explanation:
    """Explanations of one game share its calls to the tracer."""
    if method not in METHODS:
        raise ValueError(f"There is no method called {method!r}. Choose {' or '.join(METHODS)}.")
    intercept, weights = _attribution(game.tabulated, method)
    coalitions = all_coalitions(len(weights))
    gaps = intercept + coalitions @ weights - game.outcomes
    distance = (1 - coalitions).sum(axis=1) / max(len(weights), 1)
    return Explanation(
        method=method,
        game=game,
        base=float(game.outcomes[0]),
        estimate=float(game.outcomes[-1]),
        contributions=pd.Series(weights, index=game.labels, name=method),
        fidelity=float(np.average(gaps**2, weights=proximity(distance))),
    )


def _attribution(game: TabulatedGame, method: str) -> tuple[float, Floats]:
    if game.labels.empty:
        return float(game.outcomes[0]), np.zeros(0)
    return METHODS[method](game)
