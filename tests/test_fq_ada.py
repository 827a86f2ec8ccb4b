"""FQ-Ada-γ against its equations written out, finite differences, and its own simulator."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from kt_core import make_tracer
from kt_core.data.answers import tidy
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.fq_ada import Simulation, simulate
from kt_core.tracers.fq_ada.gradient import log_likelihood
from kt_core.tracers.fq_ada.model import Inputs, Parameters, follow
from kt_core.tracers.practice import Practice

SMALL = Simulation(learners=20, concepts=3, answers=15)


@pytest.fixture(scope="module")
def mixed():
    """Random answers, with partial scores and questions on one, two and three concepts."""
    random = np.random.default_rng(0)
    tags = np.array(["A", "B", "A;B", "C", "A;B;C"])
    item = random.integers(len(tags), size=90)
    score = random.choice([0, 0.3, 1, 1], len(item))
    student = random.choice(list("abcd"), len(item))
    return pd.DataFrame({"student": student, "item": item, "concepts": tags[item], "score": score})


def test_the_tracer_follows_the_equations(mixed):
    tracer = make_tracer("fq-ada").fit(mixed)
    fitted, answers = tracer.parameters_, mixed.query("student == 'b'")
    q_matrix = tracer.q_matrix().pivot(index="item", columns="concept", values="weight").fillna(0)
    np.testing.assert_allclose(q_matrix.sum(axis=1), 1)
    theta, learning, forgetting = (values[1:4] for values in fitted[:3])
    expected = []
    for item, score in zip(answers["item"], answers["score"], strict=True):
        weight, slip, guess = q_matrix.to_numpy()[item], fitted.slip[item], fitted.guess[item]
        able = 1 / (1 + np.exp(-fitted.steepness[0] * (weight @ theta - fitted.difficulty[item])))
        expected.append(able * (1 - slip) + (1 - able) * guess)
        if_right = theta * (1 - slip) / (theta * (1 - slip) + (1 - theta) * guess)
        if_wrong = theta * slip / (theta * slip + (1 - theta) * (1 - guess))
        updated = score * if_right + (1 - score) * if_wrong
        updated += learning * (1 + fitted.gamma[0] * (1 - updated)) * (1 - updated)
        theta = np.where(weight > 0, np.minimum(updated, 1), theta * (1 - forgetting))
    np.testing.assert_allclose(tracer.predict(answers), expected)
    np.testing.assert_allclose(tracer.knowledge(answers).iloc[0, 1:], theta)
    on_c = mixed["item"][mixed["concepts"].str.contains("C")]
    difficulty, slip, guess = (values[on_c].mean() for values in fitted[3:6])
    able = 1 / (1 + np.exp(-fitted.steepness[0] * (theta[2] - difficulty)))
    shown = tracer.mastery(answers)["mastery"][2]
    assert shown == pytest.approx(able * (1 - slip) + (1 - able) * guess)


@pytest.mark.parametrize(("learning", "reaches_one"), [(0.2, False), (0.9, True)])
def test_the_gradient_matches_finite_differences(mixed, learning, reaches_one):
    practice = Practice.of(EncodedAnswers.of(tidy(mixed)))
    pair = pd.factorize(practice.log.item[practice.row] * 10 + practice.concept)[0]
    inputs, random = Inputs.of(practice, pair), np.random.default_rng(1)
    sizes, middles = [4, 4, 4, 5, 5, 5, 8, 1, 1], [0.3, learning, 0.05, 0.5, 0.1, 0.2, 0.5, 4, 0.8]
    point = np.repeat(middles, sizes) * random.uniform(0.9, 1.1, sum(sizes))

    def parameters(vector):
        return Parameters(*np.split(vector, np.cumsum(sizes)[:-1]))

    def likelihood(vector):
        return log_likelihood(inputs, parameters(vector))[0]

    assert (follow(inputs, parameters(point))[1] == 1).any() == reaches_one
    nudges = 1e-6 * np.eye(len(point))
    differences = [(likelihood(point + d) - likelihood(point - d)) / 2e-6 for d in nudges]
    gradient = log_likelihood(inputs, parameters(point))[1]
    np.testing.assert_allclose(np.concatenate(gradient), differences, atol=1e-5)


def test_the_fit_finds_the_simulated_rate_of_learning_and_follows_true_mastery():
    answers, truth = simulate(Simulation(learners=600, concepts=4, answers=40, learning=0.2))
    tracer = make_tracer("fq-ada").fit(answers)
    assert tracer.parameters_.learning[-1] == pytest.approx(0.2, abs=0.05)
    estimate = tracer.knowledge(answers).to_numpy()[:, 1:]
    assert np.abs(estimate - truth[:, -1]).mean() < 0.05
    assert roc_auc_score(answers["score"], tracer.predict(answers)) > 0.65


def test_the_weights_find_the_concept_that_a_question_really_needs():
    random = np.random.default_rng(0)
    knows = random.random((300, 2)) < 0.5
    questions = [("a", "A", 0), ("b", "B", 1)] * 4 + [("both", "A;B", 0)] * 2
    answers = pd.concat(
        pd.DataFrame({"student": range(300), "item": item, "concepts": tags}).assign(
            score=random.random(300) < np.where(knows[:, needed], 0.9, 0.2)
        )
        for item, tags, needed in questions
    )
    weights = make_tracer("fq-ada").fit(answers).q_matrix().set_index(["item", "concept"])
    assert weights["weight"]["both", "A"] > 0.75


def test_the_recommendation_is_the_least_tried_exercise_on_the_weakest_concept():
    answers = simulate(SMALL).answers
    tracer = make_tracer("fq-ada").fit(answers)
    advice, mastery = tracer.recommend(answers), tracer.mastery(answers)
    lowest = tracer.knowledge(answers).drop(columns="Overall").idxmin(axis=1)
    weakest = mastery[mastery["concept"] == mastery["student"].map(lowest)]
    columns = ["student", "concept", "mastery"]
    pd.testing.assert_frame_equal(advice[columns], weakest[columns].reset_index(drop=True))
    tries = pd.crosstab([answers["concepts"], answers["item"]], answers["student"])
    for student, concept, _, item in advice.itertuples(index=False):
        assert tries.loc[(concept, item), student] == tries.loc[concept, student].min()


def test_only_what_the_class_has_exercises_on_is_recommended(mixed):
    stranger = pd.DataFrame({"student": "z", "item": ["new"], "concepts": "Z", "score": 0})
    assert make_tracer("fq-ada").fit(mixed).recommend(stranger)["concept"][0] in set("ABC")
    untagged = mixed.drop(columns="concepts")
    assert set(make_tracer("fq-ada").fit(untagged).recommend(untagged)["concept"]) == {"Overall"}


def test_simulated_learners_practise_their_weakest_concept_while_the_rest_fade():
    answers, mastery = simulate(SMALL)
    assert mastery.shape == (20, 16, 3)
    assert ((mastery[:, 0] >= 0.1) & (mastery[:, 0] <= 0.3)).all()
    practised = pd.factorize(answers["concepts"], sort=True)[0].reshape(20, 15)
    np.testing.assert_array_equal(practised, mastery[:, :-1].argmin(axis=2))
    idle = practised[..., None] != np.arange(3)
    np.testing.assert_allclose(mastery[:, 1:][idle], mastery[:, :-1][idle] * (1 - 0.05 / 3))


def test_the_simulator_and_the_tracer_take_the_same_steps():
    answers, mastery = simulate(replace(SMALL, learners=1))
    tracer = make_tracer("fq-ada").fit(answers)
    true = {"learning": 0.15, "forgetting": 0.05 / 3, "slip": 0.1, "guess": 0.2, "gamma": 0.5}
    tracer.parameters_ = tracer.parameters_._replace(
        initial=np.pad(mastery[0, 0], 1),
        **{name: np.full_like(getattr(tracer.parameters_, name), true[name]) for name in true},
    )
    np.testing.assert_allclose(tracer.knowledge(answers).iloc[0, 1:], mastery[0, -1])


def test_a_simulation_depends_on_its_settings_alone():
    pd.testing.assert_frame_equal(simulate(SMALL).answers, simulate(replace(SMALL)).answers)
    assert not simulate(SMALL).answers.equals(simulate(replace(SMALL, seed=1)).answers)
    assert len({SMALL, replace(SMALL), replace(SMALL, gamma=0)}) == 2


@pytest.mark.parametrize(
    "extremes",
    [
        {"learning": 1, "gamma": 5, "slip": 0, "forgetting": 0},
        {"learning": 0, "guess": 0, "slip": 0, "forgetting": 1, "concepts": 1},
    ],
)
def test_simulated_mastery_stays_in_range_at_the_extremes(extremes):
    mastery = simulate(replace(SMALL, **extremes)).mastery
    assert ((mastery >= 0) & (mastery <= 1)).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [("learners", 0), ("answers", 2.5), ("learning", 2), ("slip", 0.6), ("gamma", np.nan)],
)
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        Simulation(**{name: value})
