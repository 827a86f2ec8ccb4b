"""Did it work, the track record and the forecast: each from earlier marks alone."""

import numpy as np
import pandas as pd
import pytest
from builders import START, any_answers, quizzes
from hypothesis import given

from benchmarks import planted
from kt_core import make_tracer
from kt_core.insights.forecast import expected_scores, forecast, foreseen
from kt_core.insights.reteaching import Basis, Reteach, came_after, did_it_work
from kt_core.insights.track_record import PLAIN, track_record
from kt_core.insights.work import Work

EVERYONE = tuple(f"s{number:02d}" for number in range(30))


def work_of(answers):
    return Work.of(make_tracer("average").fit(answers), answers)


@pytest.mark.parametrize("design", [{}, {"resit": True}, {"resit": True, "retaught": 30}], ids=str)
def test_an_effect_is_rarely_claimed_without_one_and_usually_with_a_large_one(design):
    assert np.mean([planted.claims_effect(seed, 0, **design) for seed in range(30)]) <= 0.1
    assert np.mean([planted.claims_effect(seed, 1.5, **design) for seed in range(10)]) >= 0.6


def test_an_easier_quiz_for_everyone_only_means_that_scores_rose():
    reteach = Reteach("Fractions", EVERYONE, START + pd.Timedelta(days=9), "")
    outcome = did_it_work(make_tracer, work_of(quizzes([0.3, 0.3, 0.8])), reteach)
    assert (outcome.headline, outcome.effect) == ("Scores rose", None)
    assert outcome.students["expected"].mean() < 0.45 < 0.7 < outcome.students["later"].mean()
    half = did_it_work(
        make_tracer, work_of(quizzes([0.3, 0.3, 0.8])), reteach._replace(students=EVERYONE[:15])
    )
    assert (half.headline, half.basis) == ("No clear effect", Basis.CLASSMATES)
    assert (
        did_it_work(make_tracer, work_of(quizzes([0.3, 0.3])), reteach).headline
        == "Waiting for marks"
    )


@pytest.mark.parametrize(("after", "later"), [("Fractions quiz 1", 2), ("Fractions quiz 2", 1)])
@pytest.mark.parametrize("dropped", [[], ["time"]])
def test_marks_of_the_same_day_or_of_none_go_by_the_assessment_named(after, later, dropped):
    table = work_of(quizzes([0.5] * 3).drop(columns=dropped)).table
    reteach = Reteach("Fractions", EVERYONE, START + pd.Timedelta(weeks=1), after)
    assert table["assessment"][came_after(table, reteach)].nunique() == later


def test_each_forecast_sees_the_earlier_rows_and_no_other(demo, demo_tracer):
    table = Work.of(demo_tracer, demo).table.query("student <= 'D03'")
    earlier, later = table.query("occasion < 'Quiz 7'"), table.query("occasion == 'Quiz 7'")
    tracer = make_tracer().fit(earlier)
    singly = [tracer.predict(pd.concat([earlier, later.loc[[row]]]))[-1] for row in later.index]
    assert expected_scores(tracer, earlier, later) == pytest.approx(singly)
    assert foreseen(tracer, earlier, later) == pytest.approx(singly, abs=0.03)


def test_the_track_record_matches_a_direct_sum_and_owns_up_to_losing():
    answers = quizzes([0.5] * 3, spread=0.4)
    means = answers.pivot_table("score", "student", "assessment").to_numpy()
    record = track_record(lambda: make_tracer("decaying-average"), work_of(answers))
    direct = [np.abs(means[:, :k].mean(axis=1) - means[:, k]).mean() for k in (1, 2)]
    assert record.misses[PLAIN].tolist() == pytest.approx(direct)
    assert "the model lost to the plain average" in record.sentence
    assert track_record(make_tracer, work_of(quizzes([0.5]))) is None


def test_forecast_ranges_hold_about_four_in_five():
    assert planted.rates(planted.forecast_coverage, range(20)).between(0.7, 0.96).all()


@given(answers=any_answers())
def test_any_table_can_be_looked_ahead_from(answers):
    tracer = make_tracer().fit(answers)
    work = Work.of(tracer, answers)
    ahead = forecast(tracer, work, work.concepts[-1:], 5).students
    assert (ahead["low"].le(ahead["expected"]) & ahead["expected"].le(ahead["high"])).all()
    record = track_record(lambda: make_tracer("average"), work)
    assert record is None or "nan" not in record.sentence
    reteach = Reteach("Overall", ("a", "b"), START, work.table["occasion"].iloc[0])
    assert "nan" not in str(did_it_work(make_tracer, work, reteach).sentences)
