"""The fitted model in a teacher's terms: the parts of one estimate, and what the fit found."""

import numpy as np
import pandas as pd
from scipy.special import expit

from kt_core.arrays import Floats
from kt_core.shares import in_shares
from kt_core.tracers.dynamic_irt.filter import Dynamics, Questions, flattening, run_filter
from kt_core.tracers.dynamic_irt.fitting import Model
from kt_core.tracers.dynamic_irt.readout import FADE
from kt_core.wording import percent

PARTS = [
    "Class level",
    "General attainment",
    "This concept in particular",
    "Recent change",
    "Time since last checked",
]


def student_terms(questions: Questions, score: Floats, dynamics: Dynamics, concept: int) -> Floats:
    """One student's general attainment and lasting level on a concept, after all their answers."""
    if not len(score):
        return np.zeros(2)
    filtered = run_filter(questions._replace(stays=0.0), score, dynamics)
    general, last = filtered.general[-1], np.flatnonzero(questions.link_concept == concept)[-1:]
    lasting = filtered.intercept[last] + (filtered.loading[last] - 1) * general
    return np.array([general, lasting.sum()])


def parts_of(level: float, own: Floats, checked: float, now: float) -> pd.Series:
    """Shares of mastery that add up to sigmoid(now), from log-odds. `own` is `student_terms`.

    Recent change is the rest of `checked`: the recent level, and any of the class's movement that
    the student's latest answer held back. The student's three parts divide the distance from the
    class's level in proportion to their log-odds, so each keeps its sign.
    """
    parts = in_shares(pd.Series([*own, checked - level - own.sum()]), level, checked)
    return pd.Series([expit(level), *parts, expit(now) - expit(checked)], index=PARTS)


def describe(model: Model, steepness: float) -> list[str]:
    """`steepness` turns the filter's log-odds into those of mastery."""
    dynamics = model.dynamics

    def usual_range(variance: float, scale: float = steepness) -> str:
        low, high = expit(scale * np.sqrt(variance) * np.array([-1, 1]))
        return f"between {percent(low)} and {percent(high)}"

    questions = usual_range(model.terms.question_variance, float(flattening(dynamics.spread)))
    sentences = [
        f"Where the class's level is 50%, about two students in three are "
        f"{usual_range(dynamics.general)} on general attainment alone.",
        f"A student who is at 50% in general is {usual_range(dynamics.lasting)} on about two "
        "concepts in three.",
        f"Where the class scores 50% on a concept, it scores "
        f"{questions} on about two of its "
        "questions in three.",
        f"About {percent(np.exp(-dynamics.recent_loss))} of a good or bad run on a concept carries "
        "over to the next piece of work on it, and less after a gap.",
    ]
    if (weight := round(model.weights.typical)) > 1:
        sentences.append(f"A typical mark says as much as {weight} right-or-wrong questions.")
    return [
        *sentences,
        f"A concept that goes unchecked loses {-np.expm1(-30 * FADE):.1%} of its mastery a month. "
        "That rate is assumed, and does not come from these marks.",
    ]
