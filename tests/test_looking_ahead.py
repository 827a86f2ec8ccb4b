"""The track record and the forecast: each from earlier marks alone."""

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, quizzes
from hypothesis import given

from benchmarks import planted
from kt_core import make_tracer
from kt_core.insights.forecast import expected_scores, forecast, foreseen
from kt_core.insights.track_record import PLAIN, track_record
from kt_core.insights.work import Work


def work_of(answers):
    return Work.of(make_tracer("average").fit(answers), answers)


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
