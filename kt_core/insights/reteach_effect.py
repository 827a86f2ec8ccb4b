"""What a retaught group would have scored with no reteach, estimated from the marks alone.

Students picked for low marks rise anyway, since some of those marks were bad luck (regression to
the mean). So luck is measured, from how far two halves of the earlier marks disagree, and each
student's level is estimated by empirical Bayes. How hard the later questions were is read from
classmates who were not retaught, or from the last try at the same questions.

Every table here holds rows of `ResponseTable.table` on the one concept.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax, stdtrit

from kt_core.insights.marks import weighted_score, weighted_scores

FEWEST = 3
"""Students, on each side of a comparison."""
FORM = 0.5
"""In log-odds: the spread of good and bad days that is assumed where one sitting cannot show it."""
DRIFT = 0.05
"""The standard error of the share of a true lead that lasts until the later marks."""
PAPER_ERROR = 0.25
"""As a share of a change in difficulty: how differently it may fall on weak and strong students."""
GUESSING = 1 / 3
"""The most that is put down to guessing."""
PICKING_BIAS = 0.03
"""How far `levels_before` can put the lowest too low, where a class differs by luck alone."""
DAY_ERROR = 0.05
"""How far a whole group's score on the same questions may move from one day to another."""
SUREST, LEAST_LUCK = 0.02, 1e-4
LEVELS, EM_STEPS = np.linspace(SUREST, 1 - SUREST, 49), 100


class Effect(NamedTuple):
    """A group's mean score, beside what was `expected` of it with no reteach."""

    scored: float
    expected: float
    low: float
    high: float
    """The 95% interval of the difference."""


def levels_before(earlier: pd.DataFrame) -> pd.DataFrame:
    """By student: the score to expect on more work like `earlier`, the class's last marks.

    `level` is the estimate, and `cautious` is the same with one standard error more put down to
    luck.
    """
    rows = earlier.assign(residual=earlier["score"] - earlier["typical"])
    mean = weighted_score(rows)
    scores = (mean + weighted_scores(rows, "student", "residual")).clip(0, 1)
    luck = _error_variance(rows)
    # A ratio of two variances from n students has a relative standard error of 2 / √n.
    level, cautious = (
        _posterior_means(scores, luck * more) for more in (1, 1 + 2 / np.sqrt(len(scores)))
    )
    return pd.DataFrame({"level": level, "cautious": cautious + DRIFT * (mean - cautious)})


def _error_variance(rows: pd.DataFrame) -> float:
    """The variance of a student's score that would not show again, from halves of their work."""
    student, mean = rows["student"], weighted_score(rows)
    sitting = rows["occasion"].cat.codes.groupby(student).rank(method="dense")
    one_day = sitting.groupby(student).max().median() < 2
    place = rows.groupby("student").cumcount() + 1 if one_day else sitting
    second = (2 * place > place.groupby(student).transform("max")).rename("second")
    halves = weighted_scores(rows, ["student", second], "residual").unstack()
    apart = halves.reindex(columns=[False, True]).diff(axis=1)[True].dropna()
    if len(apart) > FEWEST:
        share = weighted_score(rows.assign(second=second), "second")
        luck = apart.var() * share * (1 - share)
    else:
        luck = mean * (1 - mean) * (1 / rows.groupby("student")["weight"].sum()).mean()
    return luck + one_day * (FORM * mean * (1 - mean)) ** 2


def _posterior_means(scores: pd.Series, luck: float) -> pd.Series:
    """Each student's true score, under the spread of true scores that best explains `scores`.

    The spread may have any shape (Kiefer and Wolfowitz 1956), so a group that lies far apart from
    the class stays there, while the tail of a bell curve is drawn in. It is found by EM.
    """
    mean, observed = scores.mean(), scores.to_numpy()[:, None]
    # As many right-or-wrong questions as would leave this much luck.
    questions = 1 + max(mean * (1 - mean) - scores.var(ddof=0), 0) / max(luck, LEAST_LUCK)
    log_likelihood = questions * (observed * np.log(LEVELS) + (1 - observed) * np.log1p(-LEVELS))
    likelihood, prior = softmax(log_likelihood, axis=1), np.ones(len(LEVELS))
    for _ in range(EM_STEPS):
        posterior = likelihood * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = posterior.mean(axis=0)
    return pd.Series(posterior @ LEVELS, scores.index)


def beside_classmates(later: pd.DataFrame, start: pd.DataFrame) -> Effect | None:
    """Over the questions that enough of both sides sat. `later` has a column `retaught`.

    `start` is from `levels_before`. It works in log-odds, because an easier paper lifts middling
    scores more than high ones.
    """
    sitters = later.groupby(["item", "retaught"])["student"].nunique().unstack()
    shared = sitters.index[(sitters.reindex(columns=[False, True]) >= FEWEST).all(axis=1)]
    rows = later[later["item"].isin(shared)]
    if rows.empty:
        return None
    score, marks = weighted_scores(rows, "student"), _marks(rows)
    retaught = rows.groupby("student")["retaught"].first()
    # Students who missed a quiz sat easier or harder questions than the rest.
    rows = rows.assign(facility=rows.groupby("item")["score"].transform("mean"))
    paper = _logit(weighted_scores(rows, "student", "facility"))
    paper -= paper.mean()
    level, cautious = (_logit(start[c][score.index]) + paper for c in ("level", "cautious"))

    def matching(side: pd.Series, levels: pd.Series) -> pd.Series:
        """Everyone's expected score, on a paper just easy enough to explain this side's mean."""
        return expit(levels + _shift_to(score[side].mean(), levels[side]))

    without = matching(~retaught, level)
    fitted, freedom = without.mask(retaught, matching(retaught, level)), len(score) - 2
    pearson = (marks * (score - fitted) ** 2 / _bernoulli_variance(fitted)).sum()
    dispersion = max(pearson / freedom, 1)

    def sampling_variance(expected: pd.Series, side: pd.Series) -> float:
        return (dispersion * _bernoulli_variance(expected) / marks)[side].mean() / side.sum()

    # Three doubts: luck in the later marks, in the earlier ones, and how hard the paper was.
    start_variance = (matching(~retaught, cautious) - without)[retaught].mean() ** 2
    group_slope, class_slope = (
        _bernoulli_variance(without)[side].mean() for side in (retaught, ~retaught)
    )
    shift_variance = sampling_variance(without, ~retaught) / class_slope**2
    shift_variance += (PAPER_ERROR * (logit(without) - level).mean()) ** 2
    variance = sampling_variance(without, retaught) + group_slope**2 * shift_variance
    reach = stdtrit(freedom, 0.975)
    margin = reach * np.sqrt(variance + start_variance)

    # However hard the paper, students who were already guessing cannot fall with the rest.
    guessed = expit(level).clip(upper=GUESSING)
    guess_margin = reach * np.sqrt(sampling_variance(guessed, retaught) + start_variance)
    scored, expected = score[retaught].mean(), without[retaught].mean()
    most = max(expected + margin, guessed[retaught].mean() + guess_margin) + PICKING_BIAS
    return Effect(scored, expected, *_within_range(scored - most, scored - expected + margin))


def on_repeats(later: pd.DataFrame, earlier: pd.DataFrame, start: pd.DataFrame) -> Effect | None:
    """Over the questions that the retaught sat again. `earlier` holds all the earlier tries.

    The group is expected to score no less than it did on its last try.
    """
    tries = earlier.drop_duplicates(["student", "item"], keep="last").set_index(["student", "item"])
    last = tries["score"].to_frame("last_try")
    last["facility"] = last.groupby("item")["last_try"].transform("mean")
    rows = later[later["retaught"]].join(last, on=["student", "item"], how="inner")
    score, last_try, facility = (
        weighted_scores(rows, "student", column) for column in ("score", "last_try", "facility")
    )
    if len(score) < FEWEST:
        return None
    level, cautious = ((start[c] - start[c].mean())[score.index] for c in ("level", "cautious"))
    expected = max((facility + level).clip(0, 1), last_try, key=pd.Series.mean)
    error = np.linalg.norm([(score - expected).sem(), (cautious - level).mean(), DAY_ERROR])
    gain, margin = (score - expected).mean(), stdtrit(len(score) - 1, 0.975) * error
    return Effect(score.mean(), expected.mean(), *_within_range(gain - margin, gain + margin))


def _bernoulli_variance(chance: pd.Series) -> pd.Series:
    return chance * (1 - chance)


def _within_range(low: float, high: float) -> tuple[float, float]:
    return max(low, -1), min(high, 1)


def _marks(rows: pd.DataFrame) -> pd.Series:
    """By student: the marks available, or the questions' worth where those are unknown."""
    return rows["points"].where(rows["points"] > 0, rows["weight"]).groupby(rows["student"]).sum()


def _shift_to(mean: float, log_odds: pd.Series) -> float:
    """What must be added to all the log-odds for their mean score to be `mean`."""
    # It is slow to load, and the first screen of most classes has no use for it.
    from scipy.optimize import brentq

    target, levels = np.clip(mean, SUREST, 1 - SUREST), log_odds.to_numpy()
    return brentq(lambda shift: expit(levels + shift).mean() - target, -20, 20)


def _logit(shares: pd.Series) -> pd.Series:
    return logit(shares.clip(SUREST, 1 - SUREST))
