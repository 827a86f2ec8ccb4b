"""The default tracer must never say what a teacher would know to be silly."""

import numpy as np
import pandas as pd
import pytest
from builders import START, any_answers, cell, plus, quizzes
from hypothesis import given
from hypothesis import strategies as st

from kt_core import make_tracer
from kt_core.insights.verdicts import Bar, Verdict, judge
from kt_core.simulation import simulate_class

CALENDARS = {
    "dated": [],
    "dates only": ["assessment"],
    "assessments only": ["time"],
    "neither": ["time", "assessment"],
}


def verdicts(answers, concept="Fractions", as_of=None):
    judged = judge(make_tracer().fit(answers).standing(answers, as_of), Bar())
    return judged[judged["concept"] == concept].set_index("student")


def assert_answers_move_their_own_way(tracer, answers):
    steps = tracer.trajectory(answers, overall=True)
    change = steps["mastery"] - steps["before"]
    assert (change[steps["score"] == 1] >= -1e-12).all()
    assert (change[steps["score"] == 0] <= 1e-12).all()


@given(answers=any_answers(), concepts=st.sampled_from(["A", "A;B"]), item=st.sampled_from("pz"))
def test_one_more_answer_moves_its_concept_its_own_way(answers, concepts, item):
    answers = plus(answers, student="someone else", concepts="A", score=1.0)
    student, tracer = answers["student"][0], make_tracer().fit(answers)
    wrong, right = (
        cell(
            tracer,
            plus(answers, student=student, item=item, concepts=concepts, score=y),
            student,
            "A",
        )
        for y in (0.0, 1.0)
    )
    before = cell(tracer, answers, student, "A")
    assert wrong["mastery"] - 1e-12 <= before["mastery"] <= right["mastery"] + 1e-12
    assert_answers_move_their_own_way(tracer, answers)


@pytest.mark.parametrize("name", ["aced", "forget_se", "assist09", "statics", "algebra05", "oulad"])
def test_answers_move_their_own_way_in_real_classes(shared, name):
    data = pd.read_csv(
        shared / "data" / "classes" / f"{name}.csv.gz", parse_dates=["time"], dtype={"student": str}
    )
    for _, answers in data.groupby("class"):
        tracer = make_tracer().fit(answers)
        assert_answers_move_their_own_way(tracer, answers)

    # The same again from the outside, for each student's last answer.
    last = answers.groupby("student").tail(1)
    without, with_it = (
        tracer.mastery(rows, as_of=answers["time"].max() if name in DATED else None)
        for rows in (answers.drop(last.index), answers)
    )
    last = last.assign(concept=last["concepts"].str.split(";")).explode("concept")
    both = last.merge(without, on=["student", "concept"]).merge(with_it, on=["student", "concept"])
    both = both[both["answers_x"] > 0]  # A first answer also starts the clock on fading.
    change = both["mastery_y"] - both["mastery_x"]
    assert len(both) >= 15
    assert (change[both["score"] == 1] >= -1e-12).all()
    assert (change[both["score"] == 0] <= 1e-12).all()


DATED = ("aced", "forget_se", "algebra05", "oulad")


def test_time_alone_lowers_mastery_and_widens_the_interval(demo, demo_tracer):
    days = [demo["time"].max() + pd.Timedelta(days=later) for later in (0, 1, 30, 400)]
    tables = [demo_tracer.mastery(demo, as_of=day).query("answers > 0") for day in days]
    assert (np.diff([table["mastery"] for table in tables], axis=0) < 0).all()
    assert (np.diff([table["high"] - table["low"] for table in tables], axis=0) > 0).all()


def test_an_absent_student_does_not_rise_with_the_class():
    answers = quizzes([0.3, 0.3, 0.8, 0.8, 0.8])
    answers = answers[
        (answers["student"] != "s00") | (answers["time"] < START + pd.Timedelta("8D"))
    ]
    tracer = make_tracer().fit(answers)
    weeks = [cell(tracer, answers, "s00", as_of=day)["mastery"] for day in answers["time"].unique()]
    assert weeks[1] >= weeks[2] >= weeks[3] >= weeks[4]


def test_a_weak_student_stays_on_the_list_however_long_unchecked():
    answers = quizzes([0.5, 0.5])
    weak = verdicts(answers)["verdict"] == Verdict.WEAK
    assert weak.sum() > 10
    assert (verdicts(answers, as_of="2029-01-01")["verdict"][weak] == Verdict.WAS_WEAK).all()


def test_two_right_answers_are_not_secure_however_strong_the_class():
    answers = quizzes([0.97, 0.97], spread=0)
    for number in range(6):
        answers = plus(answers, student="new", item=f"Fractions 1.{number}", score=1.0)
        verdict = verdicts(answers)["verdict"]["new"]
        assert verdict == (Verdict.UNSURE if number < 3 else Verdict.SECURE)


@pytest.mark.parametrize("score", [0.0, 0.2, 0.9, 1.0])
def test_a_40_point_test_moves_the_estimate_more_than_a_1_point_question(score):
    answers = quizzes([0.6, 0.6]).assign(points=1.0)
    tracer = make_tracer().fit(answers)
    before = cell(tracer, answers, "s03")["mastery"]
    question, test = (
        cell(tracer, plus(answers, student="s03", score=score, points=points), "s03")["mastery"]
        for points in (1, 40)
    )
    assert abs(test - before) > 1.3 * abs(question - before)


def test_weight_comes_from_the_marks_when_there_are_no_points():
    for marks, least, most in ((1, 1, 1.01), (4, 3, 4.01), (30, 9, 12)):
        answers = simulate_class(marks=marks).answers.drop(columns="points")
        standing = make_tracer().fit(answers).standing(answers)
        assert least <= standing["evidence"].sum() / standing["answers"].sum() <= most


def test_a_100_point_completion_homework_does_not_dominate():
    answers = quizzes([0.4, 0.4]).assign(points=1.0)
    homework = answers.drop_duplicates("student", keep="last").assign(
        item="Homework", assessment="Homework", score=1.0, points=100.0
    )
    assert verdicts(pd.concat([answers, homework]))["mastery"].mean() < 0.52


@pytest.mark.parametrize("dropped", CALENDARS.values(), ids=CALENDARS)
def test_a_concept_that_the_whole_class_fails_once_is_weak(dropped):
    others = quizzes([0.85] * 3, concept="Angles")
    test = quizzes([0.2], questions=4).assign(time=others["time"].max())
    judged = verdicts(pd.concat([others, test]).drop(columns=dropped))
    assert (judged["verdict"] == Verdict.WEAK).mean() >= 0.95


@pytest.mark.parametrize("dropped", CALENDARS.values(), ids=CALENDARS)
@pytest.mark.parametrize("level", [0.1, 0.4, 0.9])
@pytest.mark.parametrize("questions", [1, 10])
def test_with_one_test_mean_mastery_is_its_mean(dropped, level, questions):
    answers = quizzes([level], questions=questions).drop(columns=dropped)
    assert verdicts(answers)["mastery"].mean() == pytest.approx(answers["score"].mean(), abs=0.05)


@pytest.mark.parametrize("dropped", CALENDARS.values(), ids=CALENDARS)
@pytest.mark.parametrize(("start", "end"), [(0.3, 0.8), (0.8, 0.3)])
def test_mastery_follows_the_class(dropped, start, end):
    answers = quizzes([start] * 3 + [end] * 3).drop(columns=dropped)
    within = 0.15 if len(dropped) == 2 else 0.1
    assert verdicts(answers)["mastery"].mean() == pytest.approx(end, abs=within)


def test_mastery_follows_the_class_when_only_one_quiz_has_a_date():
    answers = quizzes([0.3] * 3 + [0.8] * 3)
    answers["time"] = answers["time"].where(answers["time"] == START)
    assert verdicts(answers)["mastery"].mean() == pytest.approx(0.8, abs=0.1)


def test_looking_back_shows_the_class_before_it_rose():
    answers = quizzes([0.3] * 3 + [0.8] * 3)
    then = verdicts(answers, as_of=START + pd.Timedelta(weeks=2))
    assert then["mastery"].mean() == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize(("students", "questions"), [(1, 1), (1, 12), (30, 1), (30, 12)])
def test_all_right_and_all_wrong(students, questions):
    right, wrong = (
        verdicts(quizzes([level], students=students, questions=questions, spread=0))
        for level in (1, 0)
    )
    assert right["mastery"].between(0.6, 1, inclusive="left").all()
    assert wrong["mastery"].between(0, 0.4, inclusive="right").all()
    assert (right["verdict"] == (Verdict.SECURE if questions > 1 else Verdict.UNSURE)).all()
    if students * questions == 1:
        assert (right["high"] - right["low"]).item() > 0.5


@pytest.mark.parametrize("score", [0.0, 1.0])
def test_a_long_record_does_not_hide_a_real_change(score):
    answers = quizzes([0.6] * 12)
    mine = answers["student"] == "s00"
    answers.loc[mine, "score"] = [1 - score] * 45 + [score] * 15
    assert abs(verdicts(answers)["mastery"]["s00"] - score) < 0.35


def test_one_slip_does_not_sink_a_strong_student():
    answers = quizzes([0.7] * 3)
    answers.loc[answers["student"] == "s00", "score"] = 1.0
    assert verdicts(plus(answers, student="s00", score=0.0))["verdict"]["s00"] == Verdict.SECURE


@pytest.mark.parametrize(
    "kind",
    [{}, {"learning": 0.15}, {"marks": 4}, {"quizzes": 1, "questions": 4}, {"guessing": 0.25}],
    ids=str,
)
def test_95_percent_intervals_cover_the_truth(kind):
    covered = []
    for seed in range(100, 108):
        answers, truth = simulate_class(seed=seed, **kind)
        found = make_tracer().fit(answers).mastery(answers).merge(truth, on=["student", "concept"])
        covered.append(found["mastery_y"].between(found["low"], found["high"]).mean())
    assert 0.90 <= np.mean(covered) <= 0.98
