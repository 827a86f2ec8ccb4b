"""What every tracer in the registry must do."""

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, quizzes
from hypothesis import given
from hypothesis import strategies as st

from kt_core import TRACERS, make_tracer

pytestmark = pytest.mark.parametrize("name", TRACERS)


@given(answers=any_answers(), other=any_answers())
def test_any_table_gives_sensible_numbers_seen_or_not(name, answers, other):
    tracer = make_tracer(name).fit(answers)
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


@given(answers=any_answers(), data=st.data())
def test_no_prediction_depends_on_its_own_row_or_a_later_one(name, answers, data):
    tracer = make_tracer(name).fit(answers)
    row = data.draw(st.integers(0, len(answers) - 1))
    changed = answers.copy()
    changed.loc[row:, "score"] = 1 - changed.loc[row:, "score"]
    expected = tracer.predict(answers)[: row + 1]
    np.testing.assert_allclose(tracer.predict(changed)[: row + 1], expected)
    np.testing.assert_allclose(tracer.predict(answers[: row + 1]), expected)


def test_only_fit_learns_from_other_students(name, demo):
    tracer = make_tracer(name).fit(demo)
    mine = demo["student"] == "D07"
    np.testing.assert_allclose(tracer.predict(demo[mine]), tracer.predict(demo)[mine])
    together = tracer.mastery(demo).query("student == 'D07'")
    alone = tracer.mastery(demo[mine], as_of=demo["time"].max())
    np.testing.assert_allclose(alone["mastery"], together["mastery"])


def test_the_order_and_names_of_students_are_irrelevant(name, demo):
    renamed = dict(zip(demo["student"].unique(), demo["student"].unique()[::-1], strict=True))
    shuffled = demo.assign(student=demo["student"].map(renamed)).sort_values(
        "student", kind="stable"
    )
    one = make_tracer(name).fit(demo).mastery(demo)
    other = make_tracer(name).fit(shuffled).mastery(shuffled)
    one = one.assign(student=one["student"].map(renamed)).sort_values(["student", "concept"])
    pd.testing.assert_frame_equal(one.reset_index(drop=True), other, atol=1e-5)


def test_the_trajectory_ends_at_mastery(name):
    answers = quizzes([0.4, 0.6])
    tracer = make_tracer(name).fit(answers)
    last = tracer.trajectory(answers).groupby("student").last().reset_index()
    mastery = tracer.mastery(answers)
    assert list(mastery) == ["student", "concept", "mastery", "low", "high", "answers"]
    pd.testing.assert_frame_equal(last[list(mastery)], mastery)


def test_as_of_leaves_later_answers_out(name, demo):
    tracer, day = make_tracer(name).fit(demo), "2026-10-16"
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
    answers = quizzes([0.5], concept="x^2 [a+b] (")
    assert set(make_tracer(name).fit(answers).mastery(answers)["concept"]) == {"x^2 [a+b] ("}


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
        make_tracer(name).fit(spoil(quizzes([0.5])))
