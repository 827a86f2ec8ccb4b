"""What is built on an explanation: changes, trust, the class view and features."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, cell, plus, quizzes
from hypothesis import given
from scipy.special import expit

from dashboard.wording import explanations
from dashboard.wording.evidence import evidence
from kt_core import explain, make_tracer
from kt_core.explain import changes
from kt_core.explain.features import explain_features
from kt_core.explain.game import CoalitionGame
from kt_core.explain.trust import agreement, check_bars
from kt_core.explain.whole_class import ClassReasons, class_reasons
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import MasteryCriteria, Verdict, judge
from kt_core.simulation.students import simulate_class
from kt_core.tracers.boosted import trees


def verdict(tracer, answers, student="s00"):
    judged = judge(tracer.standing(answers), MasteryCriteria())
    return judged.set_index(["student", "concept"]).loc[(student, "Fractions"), "verdict"]


@pytest.mark.parametrize("as_of", [None, "2026-10-20"])
def test_a_game_from_the_classs_responses_equals_one_from_the_table(demo, demo_tracer, as_of):
    quick = CoalitionGame.within(
        demo_tracer, ResponseTable.of(demo_tracer, demo, as_of), "D02", "Ratio"
    )
    full = CoalitionGame.of(demo_tracer, demo, "D02", "Ratio", as_of)
    assert list(quick.labels) == list(full.labels)
    assert quick.outcomes == pytest.approx(full.outcomes)


def test_the_evidence_of_all_the_bars_is_the_whole_record(demo, demo_tracer):
    game = CoalitionGame.of(demo_tracer, demo, "D02", "Ratio")
    shown = pd.concat(evidence(game, group) for group in game.labels).set_index("Question")
    others = demo.query("student != 'D02' and item == 'Quiz 4 Q5'")
    assert sorted(shown.index) == sorted(demo.query("student == 'D02'")["item"])
    assert shown.loc["Quiz 4 Q5", "Classmates"] == pytest.approx(others["score"].mean())


@pytest.mark.parametrize("name", ["dynamic-irt", "bkt", "average"])
def test_the_answers_to_secure_are_enough_and_no_fewer_are(name):
    answers = quizzes([0.65, 0.65])
    answers.loc[answers["student"] == "s00", "score"] = [1, 1, 1, 0, 1, 0, 1, 0, 0, 0]
    tracer = make_tracer(name).fit(answers)
    game = CoalitionGame.of(tracer, answers, "s00", "Fractions")
    needed = changes.answers_to_secure(game, MasteryCriteria())
    assert needed > 1
    for more in range(needed):
        assert verdict(tracer, answers) != Verdict.SECURE
        row = {"item": f"new {more}", "points": 1.0, "assessment": f"Extra {more // 5}"}
        answers = plus(answers, student="s00", score=1.0, **row)
    assert verdict(tracer, answers) == Verdict.SECURE


def test_the_marks_that_a_verdict_hangs_on_are_those_that_flip_it():
    answers = quizzes([0.7, 0.7], students=8)
    tracer, found = make_tracer().fit(answers), []
    for student, own in answers.groupby("student"):
        game, real = (
            CoalitionGame.of(tracer, answers, student, "Fractions"),
            verdict(tracer, own, student),
        )
        flipped = {
            item
            for item in own["item"]
            if verdict(
                tracer,
                own.assign(score=own["score"].mask(own["item"] == item, 1 - own["score"])),
                student,
            )
            != real
        }
        assert {flip.item for flip in changes.changes_to(game, MasteryCriteria()).flips} == flipped
        found.append(bool(flipped))
    assert set(found) == {True, False}


def test_imagined_marks_give_what_real_ones_would_and_change_nothing(demo, demo_tracer):
    game = CoalitionGame.of(demo_tracer, demo, "D02", "Ratio")
    before = game.history.copy()
    changed = pd.Series(1.0, game.known.index[game.known["concepts"] == "Ratio"][:3])
    then, steps = changes.imagine(game, changed, [], MasteryCriteria())
    edited = demo.assign(score=changed.combine_first(demo["score"]))
    assert then.mastery == pytest.approx(cell(demo_tracer, edited, "D02", "Ratio")["mastery"])
    assert len(changes.imagine(game, changed, [1, 0], MasteryCriteria())[1]) == len(steps) + 2
    pd.testing.assert_frame_equal(game.history, before)


@given(answers=any_answers())
def test_any_assessed_cell_says_what_would_change_it(answers):
    tracer = make_tracer().fit(answers)
    found = judge(tracer.standing(answers), MasteryCriteria()).query("answers > 0").iloc[-1]
    game = CoalitionGame.within(
        tracer, ResponseTable.of(tracer, answers), found["student"], found["concept"]
    )
    assert (
        "one mark"
        in explanations.what_would_change(changes.changes_to(game, MasteryCriteria()))[-1]
    )
    then, _ = changes.imagine(game, pd.Series(dtype=float), [], MasteryCriteria())
    assert then.mastery == pytest.approx(found["mastery"])


def test_agreement_counts_signs_and_top_reasons_and_ignores_slivers():
    shap = pd.Series({"A": -0.2, "B": 0.1, "C": 0.02, "D": 0.001})
    lime = pd.Series({"A": -0.1, "B": 0.15, "C": -0.01, "D": -0.001})
    assert agreement(shap, lime) == (3, ("C",), ("A", "B"), 3)


def test_the_sentence_on_the_bars_says_where_the_methods_disagree(demo, demo_tracer):
    shap, lime = (explain(demo_tracer, demo, "D02", "Ratio", method) for method in ("shap", "lime"))
    assert explanations.bars_sentence(check_bars(shap, lime)).startswith("SHAP and LIME agree")
    lime.contributions["Quiz 4"] = 0.5
    assert "disagree on the top reason" in explanations.bars_sentence(check_bars(shap, lime))
    assert "opposite ways on Quiz 4" in explanations.bars_sentence(check_bars(shap, lime))


def test_the_class_view_names_the_quiz_that_the_weak_students_failed():
    answers, weak = quizzes([0.85] * 3), ["s00", "s01", "s02"]
    failed = answers["student"].isin(weak) & (answers["assessment"] == "Fractions quiz 2")
    answers.loc[failed, "score"] = 0.0
    tracer = make_tracer().fit(answers)
    found = class_reasons(tracer, ResponseTable.of(tracer, answers), "Fractions", weak, 0.7)
    table, said = explanations.class_table(found), explanations.class_reasons(found)
    assert table.columns[0] == "Fractions quiz 2"
    assert "class: Fractions quiz 2" in said[-1]
    assert (table[explanations.CLASS_LEVEL] > 0).all()
    mastery = tracer.mastery(answers).set_index("student")["mastery"][weak]
    assert table.sum(axis=1).tolist() == pytest.approx((mastery - 0.7).tolist())


def test_of_many_reasons_the_smallest_are_shown_together():
    contributions = pd.DataFrame([{f"Quiz {n}": -0.1 + n / 1000 for n in range(14)}], ["s00"])
    found = ClassReasons(contributions, pd.Series({"s00": -0.01}), "A", 0.7, 1, 0, 0, (), "", 0)
    table = explanations.class_table(found)
    assert list(table)[9:] == ["Quiz 9", explanations.CLASS_LEVEL, "The rest together"]
    assert table.sum(axis=None) == pytest.approx(contributions.sum(axis=None) - 0.01)


@cache
def with_features(name):
    answers = simulate_class().answers
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trees, "earned_share", lambda *_: 0.8)
        return make_tracer(name).fit(answers), answers


@pytest.mark.parametrize("name", ["lkt", "boosted"])
@pytest.mark.parametrize("concept", ["Concept 2", "Overall"])
def test_features_add_up_to_the_mastery_shown(name, concept):
    tracer, answers = with_features(name)
    features = tracer.features(answers.query("student == 'S0003'"), concept)
    assert (features.trees is not None) == (name == "boosted")
    shap, lime = (explain_features(features, method) for method in ("shap", "lime"))
    mastery = cell(tracer, answers, "S0003", concept)["mastery"]
    assert expit(shap.base + shap.contributions.sum()) == pytest.approx(mastery, abs=1e-6)
    assert shap.base_share + shap.shares.sum() == pytest.approx(mastery, abs=1e-6)
    assert np.corrcoef(shap.contributions, lime.contributions)[0, 1] > 0.9
