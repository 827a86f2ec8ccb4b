"""The insights find what was planted in simulated classes, and little where nothing was."""

import numpy as np
import pandas as pd
import pytest
from builders import START, any_answers, quizzes
from hypothesis import given

from benchmarks import planted
from benchmarks.planted import CRITERIA, ordinary_class, rates, survey
from dashboard.wording import topics
from kt_core import make_tracer
from kt_core.insights import grouping
from kt_core.insights.alerts import find_alerts
from kt_core.insights.concepts import concept_pairs, learning_curve
from kt_core.insights.gaps import Gap, diagnose
from kt_core.insights.next_question import next_questions
from kt_core.insights.next_steps import advice_for
from kt_core.insights.participation import Absence, Symptom
from kt_core.insights.plan import make_plan
from kt_core.insights.questions import question_stats
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import MasteryCriteria, Verdict, judge, overruled
from kt_core.simulation.students import simulate_class

SEEDS = range(12)


@pytest.mark.parametrize("model", ["dynamic-irt", "average"])
def test_what_was_planted_is_found(model):
    found = rates(lambda seed: planted.finds(seed, model), SEEDS)
    assert (found >= 0.65).all(), found
    assert found.mean() >= 0.85


def test_reversed_keys_and_related_concepts_are_found():
    assert (rates(planted.finds_in_questions, SEEDS) >= 0.5).all()


def test_an_easy_question_with_a_wrong_key_is_flagged_and_sound_ones_rarely_are():
    found = rates(planted.wrong_keys, SEEDS)
    assert (found.filter(like="found") >= 0.9).all(), found
    assert found["false: per ordinary question"] <= 0.005
    assert found["false: a sound question that a quarter get right"] <= 0.2


def test_neither_a_hard_concept_nor_a_hard_paper_has_its_keys_questioned():
    hard = quizzes([0.05], concept="Surds", questions=2, spread=0.05)
    paper = quizzes([0.85, 0.85, 0.1], questions=8, spread=0.1)
    answers = pd.concat([hard.assign(assessment="Fractions quiz 1"), paper])
    stats = question_stats(ResponseTable.of(make_tracer("average").fit(answers), answers))
    assert not stats["suspect"][stats["facility"] < 0.5].any()


def test_few_alarms_where_nothing_was_planted():
    alarms = rates(planted.false_alarms, SEEDS)
    assert (alarms <= 0.05).all(), alarms


def test_weak_here_weak_everywhere_and_too_little_evidence_are_told_apart():
    answers = ordinary_class(1)
    student, concept = answers["student"], answers["concepts"]
    answers.loc[student == "S0001", "score"] = (concept != "Concept 1").astype(float)
    answers.loc[student == "S0002", "score"] = 0.2
    answers = answers[(student != "S0003") | ~answers.duplicated(["student", "concepts"])]
    answers.loc[answers["student"] == "S0003", "score"] = 1.0
    cells = survey(answers)[0].query("concept == 'Concept 1'").iloc[:3]
    assert cells["gap"].tolist() == [Gap.HERE, Gap.EVERYWHERE, Gap.UNKNOWN]


def test_the_stuck_are_kept_apart_from_the_absent_and_from_those_who_hand_in_nothing():
    answers = ordinary_class(2)
    student, late = answers["student"], answers["assessment"] >= "Quiz 4"
    answers.loc[(student == "S0001") & (answers["concepts"] == "Concept 1"), "score"] = 0.0
    answers.loc[student == "S0002", "score"] = 0.0
    blank = (student == "S0004") & late & (answers["concepts"] > "Concept 2")
    newcomer = (student == "S0005") & ~late
    answers = answers[~((student == "S0003") & late) & ~blank & ~newcomer]
    alerts = find_alerts(*survey(answers), CRITERIA)
    stuck = {cell.student: cell.concept for cell in alerts.stuck}
    away = {absence.student: absence for absence in alerts.absences}
    assert stuck["S0001"] == "Concept 1"
    assert not stuck.keys() & away.keys()
    assert away["S0002"].symptom == Symptom.ZEROS
    assert away["S0003"] == Absence("S0003", Symptom.MISSED_LATELY, 3)
    assert away["S0004"] == Absence("S0004", Symptom.BLANKS, 36)
    assert "S0005" not in away


@pytest.mark.parametrize(("dropped", "days"), [([], 42), (["time"], None)])
def test_a_concept_left_unchecked_is_due_a_check(dropped, days):
    old, new = quizzes([0.7], concept="Angles"), quizzes([0.7] * 7).query("time > @START")
    (due,) = find_alerts(*survey(pd.concat([old, new]).drop(columns=dropped)), CRITERIA).overdue
    assert (due.concept, due.days, due.assessments) == ("Angles", days, 6)


def test_the_plan_follows_the_teachers_verdicts_and_the_estimate_does_not(demo, demo_tracer):
    notes = pd.DataFrame(
        [("D27", "Angles", "", Verdict.SECURE), ("D04", "Decimals", "Copied", Verdict.WEAK)],
        columns=["student", "concept", "text", "verdict"],
    )
    responses, own = (
        ResponseTable.of(demo_tracer, demo),
        judge(demo_tracer.standing(demo), MasteryCriteria()),
    )
    both = [diagnose(judged, responses, CRITERIA) for judged in (own, overruled(own, notes))]
    before, after = (
        {(s, a.concept) for a in make_plan(judged, responses, CRITERIA).actions for s in a.students}
        for judged in both
    )
    assert (before - after, after - before) == ({("D27", "Angles")}, {("D04", "Decimals")})
    assert ["D04" in find_alerts(one, responses, CRITERIA).ready for one in both] == [True, False]
    pd.testing.assert_series_equal(overruled(own, notes)["mastery"], own["mastery"])


def test_an_untagged_class_is_pointed_to_its_worst_recent_assessment():
    plan = make_plan(*survey(quizzes([0.8, 0.3, 0.8]).drop(columns="concepts")), CRITERIA)
    assert (plan.actions[0].step, plan.actions[0].occasion) == ("review", "Fractions quiz 2")


def test_groups_by_need_gather_the_planted_groups_and_mixed_ones_have_a_partner():
    shift = np.zeros((30, 6))
    for concept in range(3):
        shift[6 * concept : 6 * concept + 6, concept] = -7
    judged, responses = survey(ordinary_class(3, shift, level=2.5))
    members = grouping.members_of(make_plan(judged, responses, CRITERIA).groups).sort_index()
    assert members["concept"].tolist()[:18] == [f"Concept {n // 6 + 1}" for n in range(18)]
    assert members["concept"].iloc[18:].eq(grouping.EXTENSION).sum() >= 10
    verdicts = judged.query("concept == 'Concept 1'").set_index("student")["verdict"]
    teams = [verdicts[list(team.students)] for team in grouping.mixed(judged, 5, "Concept 1")]
    assert [len(team) for team in teams] == [5] * 6
    assert all({Verdict.SECURE, Verdict.WEAK} <= set(team) for team in teams)
    odd = judged[judged["student"] != verdicts.index[0]]
    pairs = grouping.mixed(odd, 2, "Concept 1")
    assert sorted(len(pair.students) for pair in pairs) == [2] * 13 + [3]


@given(answers=any_answers())
def test_any_table_gives_a_plan_slips_and_a_group_for_everyone(answers):
    judged, responses = survey(answers)
    students = set(answers["student"])
    assert set(find_alerts(judged, responses, CRITERIA).ready) <= students
    assert set(advice_for(judged, responses, MasteryCriteria())) == students
    assert not concept_pairs(responses)
    assert learning_curve(responses, "A") is None
    for groups in (
        make_plan(judged, responses, CRITERIA).groups,
        grouping.mixed(judged, 2, "Overall"),
    ):
        assert sorted(grouping.members_of(groups).index) == sorted(students)
        assert [group.number for group in groups] == list(range(1, len(groups) + 1))


def test_facility_and_discrimination_match_a_direct_sum():
    answers = quizzes([0.6], questions=8, spread=0.35)
    stats = question_stats(
        ResponseTable.of(make_tracer("average").fit(answers), answers)
    ).set_index("item")
    grid = answers.pivot(index="student", columns="item", values="score")
    for item in grid:
        rest = grid.drop(columns=item).sum(axis=1)
        assert stats["facility"][item] == pytest.approx(grid[item].mean())
        assert stats["discrimination"][item] == pytest.approx(grid[item].corr(rest), abs=0.06)


@pytest.mark.parametrize(("learning", "words"), [(0.3, "rose"), (0, "no clear change")])
def test_a_learning_curve_rises_only_if_the_class_learns(learning, words):
    answers = simulate_class(quizzes=8, concepts=2, learning=learning).answers
    responses = ResponseTable.of(make_tracer("average").fit(answers), answers)
    assert words in topics.learning(learning_curve(responses, "Concept 1"))


def test_the_question_that_settles_is_a_middling_one_and_practice_is_within_reach():
    random = np.random.default_rng(0)
    levels = {"trivial": 0.99, "fair": 0.72, "middling": 0.5, "impossible": 0.02}
    rows = [
        (f"s{student}", item, float(random.random() < level))
        for student in range(200)
        for item, level in levels.items()
    ]
    rows += [("new", "warm-up", 0.5)]
    answers = pd.DataFrame(rows, columns=["student", "item", "score"]).assign(
        concepts="A", time=START
    )
    tracer = make_tracer().fit(answers)
    responses, nothing = ResponseTable.of(tracer, answers), pd.Series([], dtype="str")
    settle, practise = next_questions(tracer, responses, "new", "A", nothing)
    assert settle.item in ("middling", "fair")
    assert (practise.item, practise.seen) == ("fair", False)
    assert next_questions(tracer, responses, "new", "A", answers["item"]) is None
