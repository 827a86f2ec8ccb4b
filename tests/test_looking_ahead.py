"""The track record and the forecast: each from earlier marks alone."""

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, quizzes
from hypothesis import given

from benchmarks import planted
from dashboard.wording.forecasts import on_concepts, on_totals
from kt_core import make_tracer
from kt_core.evaluation.sentences import TOO_THIN
from kt_core.insights.forecast import expected_scores, forecast, paper_scores
from kt_core.insights.responses import ResponseTable
from kt_core.insights.track_record import Method, track_record
from kt_core.tracers.averages import Average


def work_of(answers):
    return ResponseTable.of(make_tracer("average").fit(answers), answers)


def test_each_forecast_sees_the_earlier_rows_and_no_other(demo, demo_tracer):
    table = ResponseTable.of(demo_tracer, demo).table.query("student <= 'D03'")
    earlier, later = table.query("occasion < 'Quiz 7'"), table.query("occasion == 'Quiz 7'")
    tracer = make_tracer().fit(earlier)
    singly = [tracer.predict(pd.concat([earlier, later.loc[[row]]]))[-1] for row in later.index]
    assert expected_scores([tracer], earlier, later)[0] == pytest.approx(singly)
    assert paper_scores([tracer], earlier, later)[0] == pytest.approx(singly, abs=0.03)


class Gloomy(Average):
    def _predict(self, log):
        return super()._predict(log) / 5


def test_the_track_record_matches_a_direct_sum_and_owns_up_to_losing():
    answers = quizzes([0.5] * 3, spread=0.4)
    means = answers.pivot_table("score", "student", "assessment").to_numpy()
    record = track_record(Gloomy, work_of(answers))
    direct = [np.abs(means[:, :k].mean(axis=1) - means[:, k]).mean() for k in (1, 2)]
    assert record.totals.by_assessment[Method.PLAIN].tolist() == pytest.approx(direct)
    assert "The model is clearly behind the" in on_totals(record)
    missed = [np.sqrt(np.mean((means[:, :k].mean(axis=1) - means[:, k]) ** 2)) for k in (1, 2)]
    assert record.concepts.by_assessment[Method.PLAIN].tolist() == pytest.approx(missed)
    assert track_record(make_tracer, work_of(quizzes([0.5]))) is None


def test_the_track_record_calls_a_tie_a_tie_and_says_when_no_concept_has_come_again():
    record = track_record(lambda: make_tracer("average"), work_of(quizzes([0.5] * 3)))
    assert "is tied with the plain average" in on_concepts(record)
    assert "is tied with the plain average" in on_totals(record)
    titles = {"Fractions quiz 1": "C", "Fractions quiz 2": "B", "Fractions quiz 3": "A"}
    record = track_record(Average, work_of(quizzes([0.5] * 3).replace({"assessment": titles})))
    assert record.concepts.by_assessment.sort_index().index.tolist() == ["B", "A"]
    once = quizzes([0.5] * 3)
    record = track_record(make_tracer, work_of(once.assign(concepts=once["assessment"])))
    assert on_concepts(record) == TOO_THIN
    assert len(record.totals.by_assessment) == 2


def test_forecast_ranges_hold_about_four_in_five():
    assert planted.rates(planted.forecast_coverage, range(20)).between(0.7, 0.96).all()


@given(answers=any_answers())
def test_any_table_can_be_looked_ahead_from(answers):
    tracer = make_tracer().fit(answers)
    responses = ResponseTable.of(tracer, answers)
    ahead = forecast(tracer, responses, responses.concepts[-1:], 5).students
    assert (ahead["low"].le(ahead["expected"]) & ahead["expected"].le(ahead["high"])).all()
    record = track_record(lambda: make_tracer("average"), responses)
    assert record is None or "nan" not in on_concepts(record) + on_totals(record)
