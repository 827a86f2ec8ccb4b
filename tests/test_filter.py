"""The filter's mathematics, against brute force."""

import re

import numpy as np
import pandas as pd
import pytest
from builders import cell, quizzes
from scipy.special import expit

from kt_core import make_tracer
from kt_core.answers import tidy
from kt_core.tracers.dynamic_irt.design import PER_CONCEPT, SHARED, Design, weighted_sum
from kt_core.tracers.dynamic_irt.easiness import KINDS, ClassTerms, Sums
from kt_core.tracers.dynamic_irt.filter import STAYS, Dynamics, flattening, observe, run_filter
from kt_core.tracers.dynamic_irt.fitting import questions_of
from kt_core.tracers.dynamic_irt.spacing import spacing_of
from kt_core.tracers.log import Log


@pytest.mark.parametrize("mean", [-1.5, 0.0, 2.0])
@pytest.mark.parametrize("variance", [0.3, 2.0])
@pytest.mark.parametrize(("score", "weight"), [(0, 1), (1, 1), (0.5, 2), (0.7, 8), (0.1, 5.5)])
def test_one_observation_matches_numerical_integration(mean, variance, score, weight):
    z = np.linspace(-15, 15, 6001)
    likelihood = (expit(z) ** score * expit(-z) ** (1 - score)) ** weight
    posterior = np.exp(-((z - mean) ** 2) / (2 * variance)) * likelihood
    true_mean = np.average(z, weights=posterior)
    true_spread = np.sqrt(np.average((z - true_mean) ** 2, weights=posterior))
    new_mean, new_variance = observe(mean, variance, float(score), float(weight))
    assert new_mean == pytest.approx(true_mean, abs=0.3 * true_spread)
    assert np.sqrt(new_variance) == pytest.approx(true_spread, rel=0.15)


def dense_filter(concepts, scores, easiness, d):
    """A textbook Kalman filter over general, form, and three lasting and three recent levels."""
    stationary = np.array([d.general, d.form] + [d.lasting] * 3 + [d.recent] * 3)
    mean, covariance, last = np.zeros(8), np.diag(stationary), {}
    for row, (k, score) in enumerate(zip(concepts, scores, strict=True)):
        kept, added = np.ones(8), np.zeros(8)
        if row:
            kept[1], added[0] = np.exp(-d.form_loss), d.general_per_answer
        if k in last:
            kept[5 + k] = np.exp(-d.recent_loss) * (row - last[k]) ** -d.recent_loss_in_between
            added[2 + k] = d.lasting_per_answer
        last[k] = row
        mean = kept * mean
        covariance = np.outer(kept, kept) * covariance + np.diag(added + (1 - kept**2) * stationary)

        h = np.zeros(8)
        h[[0, 1, 2 + k, 5 + k]] = 1
        z, variance = easiness[row] + h @ mean, h @ covariance @ h + d.memory
        new_z, new_variance = observe(z, variance, score, 1.0)
        gain = covariance @ h / variance
        mean = mean + gain * (new_z - z)
        covariance = covariance - np.outer(gain, gain) * (variance - new_variance)
        h[[1, 5 + k]] = 0, STAYS
        yield z * flattening(variance), h @ mean, h @ covariance @ h


@pytest.mark.parametrize(
    ("dynamics", "tolerance"),
    [(Dynamics(form=0.0, general_per_answer=0.0, jump=0.0), 1e-6), (Dynamics(jump=0.0), 0.1)],
    ids=["exact without form and drift", "close with them"],
)
def test_the_filter_matches_one_with_a_full_covariance(dynamics, tolerance):
    random = np.random.default_rng(0)
    concepts, scores = random.integers(0, 3, 40), random.integers(0, 2, 40).astype(float)
    easiness = random.normal(size=40)
    table = pd.DataFrame({"student": "a", "item": range(40), "concepts": concepts, "score": scores})
    log = Log.of(tidy(table))
    per_row = (easiness, np.zeros(40), np.ones(40))
    out = run_filter(questions_of(log, spacing_of(log), per_row, np.zeros(4)), scores, dynamics)

    tag = log.link_concept > 0
    level = out.intercept[tag] + out.loading[tag] * out.general
    variance = out.variance[tag] + out.loading[tag] ** 2 * out.general_variance
    expected = np.array(list(dense_filter(concepts, scores, easiness, dynamics)))
    np.testing.assert_allclose(np.c_[out.predicted, level, variance], expected, atol=tolerance)


def test_the_class_terms_match_a_dense_ridge_regression():
    random, rows = np.random.default_rng(1), 300
    table = pd.DataFrame(
        {
            "student": random.integers(0, 6, rows),
            "item": random.integers(0, 25, rows),
            "concepts": random.choice(["", "A", "B", "B;A", "A;B", "A;B;C"], rows),
            "score": 1.0,
            "time": pd.Timestamp("2026-09-01") + pd.to_timedelta(range(rows), "h"),
        }
    )
    log = Log.of(tidy(table))
    design = Design.of(log, spacing_of(log), log.tag_sets, log.concepts)
    prior = ClassTerms.prior(design, len(log.items))
    target, weight = random.normal(size=rows), random.random(rows)
    terms = prior.refitted(Sums.of(design, log, 5 * log.item + log.tag_set, target, weight))

    columns = [weighted_sum(design, unit) for unit in np.eye(len(prior.coefficients))]
    x = np.column_stack([*columns, np.eye(25)[log.item]])
    variances = np.r_[SHARED, KINDS.repeat([5, *[4] * len(PER_CONCEPT), 25])]
    exact = np.linalg.solve(x.T * weight @ x + np.diag(1 / variances), x.T @ (weight * target))
    np.testing.assert_allclose(terms.easiness(design, log.item), x @ exact, atol=1e-5)


@pytest.mark.parametrize("dropped", [[], ["time"], ["time", "assessment"]])
def test_a_log_taken_in_parts_gives_the_same_result(demo, monkeypatch, dropped):
    answers = demo.drop(columns=dropped)
    monkeypatch.setattr("kt_core.tracers.dynamic_irt.fitting.TUNING_ROWS", 500)
    whole = make_tracer().fit(answers)
    standing, expected = whole.standing(answers), whole.predict(answers)
    monkeypatch.setattr("kt_core.tracers.log.PART_ROWS", 700)
    parted = make_tracer().fit(answers)
    pd.testing.assert_frame_equal(parted.standing(answers), standing, atol=1e-4)
    np.testing.assert_allclose(parted.predict(answers), expected, atol=1e-4)


def test_a_question_that_is_a_coin_toss_for_everyone_is_forecast_more_alike():
    answers = quizzes([0.5] * 4, students=200, spread=0.45)
    toss, usual = (answers["item"] == item for item in answers["item"].unique()[-2:])
    answers.loc[toss, "score"] = np.random.default_rng(0).integers(0, 2, 200)
    expected = make_tracer().fit(answers).predict(answers)
    assert expected[toss].std() < 0.6 * expected[usual].std()


@pytest.mark.parametrize("concept", ["Ratio", "Overall"])
@pytest.mark.parametrize("as_of", ["2020-01-01", "2026-10-16", "2027-06-01"])
def test_the_breakdown_adds_up_to_mastery(demo, demo_tracer, concept, as_of):
    parts = demo_tracer.breakdown(demo[demo["student"] == "D02"], concept, as_of)
    shown = cell(demo_tracer, demo, "D02", concept, as_of)
    assert parts.sum() == pytest.approx(shown["mastery"])
    assert parts.drop("Time since last checked").sum() == pytest.approx(shown["checked_mastery"])


def test_the_breakdown_puts_each_difference_in_its_place():
    answers = pd.concat([quizzes([0.6] * 6, concept=name) for name in ("Angles", "Area", "Ratio")])
    answers = answers.sort_values("time", kind="stable")
    tracer, mine = make_tracer().fit(answers), answers[answers["student"] == "s00"]
    gap = mine.assign(score=(mine["concepts"] != "Ratio").astype(float))
    parts = tracer.breakdown(gap, "Ratio")
    assert parts["Class level"] == pytest.approx(0.6, abs=0.07)
    assert parts["This concept in particular"] < 0 < parts["General attainment"]
    slump = mine.assign(score=(mine["assessment"] != "Ratio quiz 6").astype(float))
    assert tracer.breakdown(slump, "Ratio")["Recent change"] < 0
    assert tracer.breakdown(gap, "Never set")["This concept in particular"] == 0


def test_the_sentences_follow_the_fit():
    def general_range(spread):
        answers = pd.concat([quizzes([0.5] * 4, concept=c, spread=spread) for c in "ABC"])
        *_, low, high = re.findall(r"(\d+)%", make_tracer().fit(answers).sentences()[0])
        return int(high) - int(low)

    assert general_range(0.45) > general_range(0.0) + 10
