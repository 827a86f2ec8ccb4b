"""Logistic knowledge tracing against counts by hand, and against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from builders import cell, quizzes
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from dashboard.wording.models import findings
from kt_core import explain, make_tracer
from kt_core.data.answers import tidy
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.lkt import FEATURE_SETS, best_lr_matrix
from kt_core.tracers.lkt.regression import fit_logistic

every_set = pytest.mark.parametrize("feature_set", FEATURE_SETS)


def record(scores):
    items = [f"new {number}" for number in range(len(scores))]
    return pd.DataFrame({"student": "new", "item": items, "concepts": "Ratio", "score": scores})


def test_the_best_lr_matrix_holds_log_counts_of_the_students_own_earlier_answers():
    rows = [("a", "p", "A", 1), ("b", "p", "A", 1), ("a", "q", "A;B", 0.5), ("a", "p", "A", 0)]
    rows += [("a", "q", "A;B", 1)]
    log = EncodedAnswers.of(
        tidy(pd.DataFrame(rows, columns=["student", "item", "concepts", "score"]))
    )
    *_, fourth, stranger = best_lr_matrix(log).toarray()
    overall, question, attempts, successes = map(
        np.log1p, ([3, 1.5], [1, 0.5], [0, 3, 1], [0, 1.5, 0.5])
    )
    np.testing.assert_allclose(fourth, [*overall, *question, 0, 1, 1, *attempts, *successes, 0, 1])
    np.testing.assert_array_equal(np.flatnonzero(stranger), [5, 13])


def test_the_solver_agrees_with_scikit_learn():
    log = EncodedAnswers.of(tidy(quizzes([0.4, 0.7])))
    matrix = best_lr_matrix(log)
    ours = fit_logistic(matrix, log.score, np.full(matrix.shape[1], 0.5), lambda share: None)
    theirs = LogisticRegression(alpha=4, fit_intercept=False, solver="newton-cg", tol=1e-10)
    np.testing.assert_allclose(ours, theirs.fit(matrix, log.score).coef_[0], atol=1e-5)


@every_set
@pytest.mark.parametrize("concept", ["Ratio", "Overall", "Never set"])
def test_the_features_give_the_mastery_that_is_shown(demo, feature_set, concept):
    tracer = make_tracer("lkt", feature_set=feature_set).fit(demo)
    history = demo.query("student == 'D02'")
    row, background, log_odds, linear, *_ = tracer.features(history, concept)
    shown = tracer.what_if(history, history["score"].to_numpy()[None], concept)
    np.testing.assert_allclose(expit(log_odds(row.to_numpy()[None])), shown)
    np.testing.assert_allclose(expit(row @ linear), shown)
    assert row.index.is_unique
    assert background.columns.equals(row.index)
    if concept != "Never set":
        classmates = tracer.standing(demo).query("concept == @concept")["mastery"]
        np.testing.assert_allclose(expit(log_odds(background.to_numpy())), classmates)


@every_set
def test_every_feature_set_drives_trajectories_explanations_and_sentences(demo, feature_set):
    tracer = make_tracer("lkt", feature_set=feature_set).fit(demo)
    overall = cell(tracer, demo, "D02", "Overall")["mastery"]
    steps = tracer.trajectory(demo, overall=True).query("student == 'D02' and concept == 'Overall'")
    assert steps["mastery"].iloc[-1] == pytest.approx(overall)
    assert explain(tracer, demo, "D02", "Overall").estimate == pytest.approx(overall)
    assert tracer.predict(record([1, 1, 1]))[-1] > tracer.predict(record([0, 0, 1]))[-1]
    assert any(sentence.startswith("Ratio: ") for sentence in findings(tracer.findings()))


def test_overall_is_the_mean_of_the_concepts_in_log_odds(demo):
    standing = make_tracer("lkt").fit(demo).standing(demo).query("student == 'D02'")
    overall, *concepts = logit(standing["mastery"])
    assert overall == pytest.approx(np.average(concepts, weights=standing["answers"][1:]))


def test_mastery_reflects_how_the_class_did_on_the_concepts_questions():
    levels = {"Hard": 0.3, "Easy": 0.8}
    parts = [quizzes([level] * 3, concept=name) for name, level in levels.items()]
    answers = pd.concat(parts).sort_values("time", kind="stable")
    mastery = make_tracer("lkt").fit(answers).mastery(answers).groupby("concept")["mastery"].mean()
    np.testing.assert_allclose(mastery, answers.groupby("concepts")["score"].mean(), atol=0.08)


def test_only_recency_minds_the_order_of_answers(demo):
    def gain(feature_set):
        tracer = make_tracer("lkt", feature_set=feature_set).fit(demo)
        rising, falling = (tracer.mastery(record(s)) for s in ([0, 0, 1, 1], [1, 1, 0, 0]))
        return (rising["mastery"] - falling["mastery"]).item()

    assert gain("best-lr") == pytest.approx(0)
    assert gain("recency") > 0


def test_an_unknown_feature_set_is_refused():
    with pytest.raises(ValueError, match="Choose from best-lr, irt, pfa, recency"):
        make_tracer("lkt", feature_set="afm")
