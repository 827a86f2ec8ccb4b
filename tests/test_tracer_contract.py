"""What every tracer in the registry must do."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, cell, quizzes
from hypothesis import given, settings
from hypothesis import strategies as st

from kt_core import TRACERS, explain, make_tracer
from kt_core.simulation.demo import demo_class

pytestmark = pytest.mark.parametrize("name", TRACERS)
assert_close = partial(np.testing.assert_allclose, atol=1e-9)
LIKE_A_PATTERN = "x^2 [a+b] ("
QUIZZES = quizzes([0.4, 0.6], concept=LIKE_A_PATTERN)


@pytest.fixture(scope="module")
def demo():
    """Ten students' first half-term, since every model is fitted to it several times."""
    return small_class()


@cache
def small_class():
    return demo_class().query("student <= 'D10' and time <= '2026-10-23'").reset_index(drop=True)


@cache
def fitted(name):
    return make_tracer(name).fit(small_class())


@cache
def fitted_to_quizzes(name):
    return make_tracer(name).fit(QUIZZES)


@settings(max_examples=8)
@given(answers=any_answers(), other=any_answers(), data=st.data())
def test_any_table_gives_sensible_numbers_and_never_looks_ahead(name, answers, other, data):
    """The two checks share a fit, which is most of their cost."""
    tracer = make_tracer(name).fit(answers)
    check_numbers_are_sensible_seen_or_not(tracer, answers, other)
    row = data.draw(st.integers(0, len(answers) - 1))
    check_no_prediction_depends_on_its_own_row_or_a_later_one(tracer, answers, row)


def check_numbers_are_sensible_seen_or_not(tracer, answers, other):
    unseen = other.assign(student="new " + other["student"], item="new " + other["item"])
    for table in (answers, other, unseen.replace({"concepts": {"A": "Z"}})):
        expected, mastery = tracer.predict(table), tracer.mastery(table)
        assert expected.shape == (len(table),)
        assert ((expected >= 0) & (expected <= 1)).all()
        assert len(mastery) == table["student"].nunique() * mastery["concept"].nunique()
        for estimates in (mastery, tracer.trajectory(table)):
            assert estimates["mastery"].between(0, 1).all()
            assert not (estimates["low"] > estimates["mastery"]).any()
            assert not (estimates["high"] < estimates["mastery"]).any()


def check_no_prediction_depends_on_its_own_row_or_a_later_one(tracer, answers, row):
    changed = answers.copy()
    changed.loc[row:, "score"] = 1 - changed.loc[row:, "score"]
    expected = tracer.predict(answers)[: row + 1]
    assert_close(tracer.predict(changed)[: row + 1], expected)
    assert_close(tracer.predict(answers[: row + 1]), expected)


def test_only_fit_learns_from_other_students(name, demo):
    tracer = fitted(name)
    mine = demo["student"] == "D07"
    assert_close(tracer.predict(demo[mine]), tracer.predict(demo)[mine])
    together = tracer.mastery(demo).query("student == 'D07'")
    alone = tracer.mastery(demo[mine], as_of=demo["time"].max())
    assert_close(alone["mastery"], together["mastery"])


def test_the_order_and_names_of_students_are_irrelevant(name, demo):
    renamed = dict(zip(demo["student"].unique(), demo["student"].unique()[::-1], strict=True))
    shuffled = demo.assign(student=demo["student"].map(renamed)).sort_values(
        "student", kind="stable"
    )
    one = fitted(name).mastery(demo)
    other = make_tracer(name).fit(shuffled).mastery(shuffled)
    one = one.assign(student=one["student"].map(renamed)).sort_values(["student", "concept"])
    pd.testing.assert_frame_equal(one.reset_index(drop=True), other, atol=1e-5)


def test_fitting_again_gives_the_same_numbers_and_reports_progress(name, demo):
    shares = []
    again = make_tracer(name).fit(demo, shares.append)
    np.testing.assert_array_equal(again.predict(demo), fitted(name).predict(demo))
    assert all(0 <= share <= 1 for share in shares)


def test_what_is_saved_restores_the_same_model(name, demo):
    if saved := fitted(name).saved():
        restored = make_tracer(name).restore(saved)
        pd.testing.assert_frame_equal(restored.mastery(demo), fitted(name).mastery(demo))
    with pytest.raises(ValueError, match="saved"):
        make_tracer(name).restore(b"nonsense")


@pytest.mark.parametrize("concept", ["Ratio", "Overall"])
def test_shap_adds_up_to_mastery_and_an_idle_group_gets_nothing(name, demo, concept):
    tracer = fitted(name)
    history = explain(tracer, demo, "D02", concept).game.history
    idle = history[history["group"] == history["group"].cat.categories[-1]]
    demo = demo.assign(score=idle["typical"].combine_first(demo["score"]))
    why = explain(tracer, demo, "D02", concept)
    assert_close(why.base + why.contributions.sum(), cell(tracer, demo, "D02", concept)["mastery"])
    assert_close(why.contributions.iloc[-1], 0)


def test_the_trajectory_ends_at_mastery(name):
    answers, tracer = QUIZZES, fitted_to_quizzes(name)
    last = tracer.trajectory(answers).groupby("student").last().reset_index()
    mastery = tracer.mastery(answers)
    assert list(mastery) == ["student", "concept", "mastery", "low", "high", "answers"]
    pd.testing.assert_frame_equal(last[list(mastery)], mastery)


def test_as_of_leaves_later_answers_out(name, demo):
    tracer, day = fitted(name), "2026-10-16"
    earlier = tracer.mastery(demo[demo["time"] <= day])
    looking_back = tracer.mastery(demo, as_of=day).merge(earlier[["student", "concept"]])
    pd.testing.assert_frame_equal(looking_back, earlier)
    assert (tracer.mastery(demo, as_of="2020-01-01")["answers"] == 0).all()


def test_untagged_answers_give_overall(name, demo):
    untagged = demo.drop(columns="concepts")
    mastery = make_tracer(name).fit(untagged).mastery(untagged).set_index("student")
    assert set(mastery["concept"]) == {"Overall"}
    means = demo.groupby("student")["score"].mean()
    assert mastery["mastery"][means.idxmax()] > mastery["mastery"][means.idxmin()]


def test_names_are_not_patterns(name):
    assert set(fitted_to_quizzes(name).mastery(QUIZZES)["concept"]) == {LIKE_A_PATTERN}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a: a.drop(columns="item"), "no column called item"),
        (lambda a: a.assign(score=7), "score is 7 in row 0"),
        (lambda a: a.assign(score=np.nan), "score is missing in row 0"),
        (lambda a: a.assign(time=3), "time holds numbers"),
        (lambda a: a[:0], "no answers"),
    ],
)
def test_a_bad_table_is_refused(name, spoil, message):
    with pytest.raises(ValueError, match=message):
        make_tracer(name).fit(spoil(QUIZZES))
