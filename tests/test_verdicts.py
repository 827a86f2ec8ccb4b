"""A verdict never contradicts the student's own marks, and a cell is described in one way."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from builders import START, any_answers, plus, quizzes
from hypothesis import given
from hypothesis import strategies as st

from dashboard.wording import explanations
from dashboard.wording.gaps import diagnosis, weakest_concepts
from dashboard.wording.verdicts import grounds, marks_so_far, trust
from kt_core import TRACERS, explain, make_tracer
from kt_core.explain.changes import answers_to_secure, changes_to
from kt_core.explain.game import CoalitionGame
from kt_core.explain.story import story_of
from kt_core.insights.cells import Cell, JudgedCell, StandingCell
from kt_core.insights.gaps import Gap, diagnose
from kt_core.insights.grouping import EXTENSION, members_of
from kt_core.insights.next_steps import Merit, Need, advice_for
from kt_core.insights.plan import make_plan
from kt_core.insights.responses import ResponseTable
from kt_core.insights.verdicts import (
    WEAK_VERDICTS,
    Ground,
    MasteryCriteria,
    Verdict,
    class_summary,
    judge,
    overruled,
)
from kt_core.simulation.demo import demo_class

MODELS = [name for name, model in TRACERS.items() if not model.neural]
every_model = pytest.mark.parametrize("name", MODELS)
RANK = {Verdict.WEAK: 0, Verdict.WAS_WEAK: 0, Verdict.UNSURE: 1, Verdict.SECURE: 2}
CRITERIA = MasteryCriteria()
OWN_CELL = "student == 's00' and concept == 'Fractions'"


@cache
def fitted(name):
    return make_tracer(name).fit(demo_class())


def surveyed(answers, name="dynamic-irt"):
    return surveyed_by(make_tracer(name).fit(answers), answers)


def surveyed_by(tracer, answers):
    responses = ResponseTable.of(tracer, answers)
    return diagnose(judge(tracer.standing(answers), CRITERIA), responses, CRITERIA), responses


def own(answers, name="dynamic-irt"):
    return surveyed(answers, name)[0].query(OWN_CELL).iloc[0]


def scoring(answers, **scores):
    """The answers, with these scores for s00 on each concept."""
    answers = answers.copy()
    for concept, score in scores.items():
        answers.loc[(answers["student"] == "s00") & (answers["concepts"] == concept), "score"] = (
            score
        )
    return answers


def beside_angles(fractions, angles=0.7):
    """With six quizzes on Angles in the same weeks."""
    both = pd.concat([quizzes([angles] * 6, concept="Angles", seed=1), fractions])
    return both.sort_values("time", kind="stable", ignore_index=True)


def estimated(sittings, mastery, checked=None):
    """The cell for these quizzes' scores, had a model been sure of this mastery."""
    rows = [
        {"student": "a", "item": f"{quiz} {n}", "score": score, "assessment": f"Quiz {quiz}"}
        for quiz, scores in enumerate(sittings)
        for n, score in enumerate(scores)
    ]
    answers = pd.DataFrame(rows)
    standing = make_tracer("average").fit(answers).standing(answers)
    standing = standing.assign(mastery=mastery, checked_mastery=checked or mastery)
    return judge(standing, CRITERIA).iloc[0]


@pytest.mark.parametrize(
    ("sittings", "mastery", "verdict", "words"),
    [
        ([[0, 0, 0]], 0.3, Verdict.WEAK, "both below the standard of 70%"),
        ([[0, 0]], 0.3, Verdict.UNSURE, "0 of 2 is low, but weak takes about three"),
        ([[1, 1, 1]], 0.3, Verdict.UNSURE, "the recent marks, 3 of 3, meet it"),
        ([[0] * 8, [1, 1, 1]], 0.3, Verdict.UNSURE, "the latest marks, 3 of 3, meet it"),
        ([[0] * 8, [1]], 0.3, Verdict.WEAK, "both below"),
        ([[1] * 7 + [0] * 3], 0.3, Verdict.UNSURE, "7 of 10, meet it"),
        ([[1, 1, 1, 1]], 0.9, Verdict.SECURE, "both meet"),
        ([[1, 1, 1]], 0.9, Verdict.UNSURE, "3 of 3 looks good, but secure takes about four"),
        ([[0, 0, 0]], 0.9, Verdict.UNSURE, "the recent marks, 0 of 3, do not"),
        ([[1] * 20, [1, 0, 1, 0]], 0.9, Verdict.UNSURE, "2 of 4, do not"),
        ([[0], [0], [1], [1], [1]], 0.9, Verdict.UNSURE, "further back, 3 of 5, do not"),
        ([[1] * 4, [1, 0, 1, 0]], 0.3, Verdict.UNSURE, "further back, 6 of 8, meet it"),
        ([[1] * 20, *[[0] * 4] * 3], 0.9, Verdict.WEAK, "own marks decide this verdict: 0 of 12"),
        ([[1], [1], [0] * 30], 0.9, Verdict.UNSURE, "0 of 30, do not"),
        ([[0] * 20, *[[1] * 5] * 3], 0.3, Verdict.SECURE, "decide this verdict: 15 of 15"),
        ([[1] * 30], 0.3, Verdict.UNSURE, "30 of 30, meet it"),
    ],
)
def test_a_verdict_needs_the_estimate_and_the_marks_to_agree(sittings, mastery, verdict, words):
    cell = estimated(sittings, mastery)
    assert (cell["verdict"], cell["mastery"]) == (verdict, mastery)
    assert words in grounds(cell, CRITERIA)
    assert ("needs a check" in grounds(cell, CRITERIA)) == (verdict == Verdict.UNSURE)


@pytest.mark.parametrize(("scores", "then", "now"), [([1] * 4, 0.6, 0.9), ([0] * 4, 0.9, 0.3)])
def test_an_estimate_that_moves_with_no_new_mark_gives_no_new_verdict(scores, then, now):
    cell = estimated([scores], now, checked=then)
    assert (cell["verdict"], cell["ground"]) == (Verdict.UNSURE, Ground.CLASS_MOVED)


def test_a_weak_student_stays_on_the_list_when_the_class_rises_without_them():
    cell = estimated([[0] * 4], 0.9, checked=0.3)
    assert cell["verdict"] == Verdict.WAS_WEAK
    assert "at the last check" in grounds(cell, CRITERIA)


@pytest.mark.parametrize("dropped", [[], ["time"]], ids=["dated", "undated"])
@pytest.mark.parametrize(("start", "end"), [(0.62, 0.98), (0.75, 0.1)])
def test_students_who_missed_the_lessons_get_no_new_verdict(start, end, dropped):
    answers = quizzes([start] * 2 + [end] * 3, students=40)
    early, away = answers["time"] <= START + pd.Timedelta("7D"), answers["student"] < "s10"
    tracer = make_tracer().fit(answers[early | ~away].drop(columns=dropped))
    now = judge(tracer.standing(answers[early | ~away].drop(columns=dropped)), CRITERIA)
    then = judge(tracer.standing(answers[early].drop(columns=dropped)), CRITERIA)
    now, then = (cells["verdict"][cells["student"] < "s10"].map(RANK) for cells in (now, then))
    assert ((now == then) | (now == RANK[Verdict.UNSURE])).all()


@every_model
def test_no_verdict_in_the_demo_contradicts_the_latest_test(name, demo):
    judged = judge(fitted(name).standing(demo), CRITERIA).set_index(["student", "concept"])
    test = demo[demo["assessment"] == "End-of-term test"].eval("gained = score * points")
    totals = test.groupby(["student", "concepts"])[["gained", "points"]].sum()
    verdicts, met = judged["verdict"][totals.index], totals.eval("gained / points >= 0.7")
    assert not verdicts[met].isin(WEAK_VERDICTS).any()
    assert verdicts[~met].isin(WEAK_VERDICTS).any()
    secure = judged[judged["verdict"] == Verdict.SECURE]
    assert len(secure) > 30
    assert secure.eval("recent_gained / recent_available > 0.699").all()


@every_model
def test_full_marks_in_a_failing_class_are_never_weak(name):
    cell = own(scoring(quizzes([0.1, 0.1], questions=3), Fractions=1.0), name)
    assert cell["verdict"] not in WEAK_VERDICTS
    assert marks_so_far(cell) == "6 of 6 marks"


@every_model
def test_thirty_right_answers_over_six_quizzes_make_any_student_secure(name):
    answers = scoring(beside_angles(quizzes([0.3] * 6)), Angles=0.0, Fractions=1.0)
    standing = make_tracer(name).fit(answers).standing(answers).query(OWN_CELL)
    for standard in (0.7, 0.95):
        assert judge(standing, MasteryCriteria(standard, 0.95))["verdict"].item() == Verdict.SECURE


@every_model
def test_a_strong_student_with_none_of_twelve_over_three_quizzes_is_weak(name):
    fractions = quizzes([0.9] * 6, questions=4).query("time >= '2026-09-28'")
    answers = scoring(beside_angles(fractions), Angles=1.0, Fractions=0.0)
    cell = own(answers, name)
    assert (cell["verdict"], cell["gap"]) == (Verdict.WEAK, Gap.HERE)


@pytest.mark.parametrize("name", ["dynamic-irt", "average", "bkt"])
@given(answers=any_answers(), data=st.data())
def test_raising_a_mark_never_worsens_a_verdict(name, answers, data):
    row = data.draw(st.integers(0, len(answers) - 1))
    raised = answers.assign(score=answers["score"].mask(answers.index == row, 1.0))
    tracer, tags = make_tracer(name).fit(answers), str(answers["concepts"][row]).split(";")
    before, after = (judge(tracer.standing(table), CRITERIA) for table in (answers, raised))
    mine = (before["student"] == answers["student"][row]) & before["concept"].isin(tags)
    assert (after["verdict"][mine].map(RANK) >= before["verdict"][mine].map(RANK)).all()


@every_model
def test_any_weak_student_can_recover(name, demo):
    tracer = fitted(name)
    responses, judged = ResponseTable.of(tracer, demo), judge(tracer.standing(demo), CRITERIA)
    for cell in judged.query("answers > 0").nsmallest(3, "mastery").itertuples():
        game = CoalitionGame.within(tracer, responses, cell.student, cell.concept)
        assert 0 < answers_to_secure(game, MasteryCriteria(0.95, 0.95)) <= 15
        assert explanations.what_would_change(changes_to(game, CRITERIA))[0].startswith(
            "It would be secure after"
        )


def test_the_diagnosis_is_the_same_whatever_the_model_or_the_teacher_says(demo):
    responses, judged = (
        ResponseTable.of(fitted("average"), demo),
        judge(fitted("average").standing(demo), CRITERIA),
    )
    notes = judged[["student", "concept"]].assign(text="", verdict=Verdict.SECURE)
    others = overruled(judged, notes), judge(fitted("bkt").standing(demo), CRITERIA)
    first, *rest = (diagnose(cells, responses, CRITERIA) for cells in (judged, *others))
    for cells in rest:
        assert [*map(diagnosis, cells.itertuples())] == [*map(diagnosis, first.itertuples())]
    assert set(first["gap"]) >= set(Gap) - {Gap.UNKNOWN, Gap.STRENGTH}
    assert Verdict.SECURE not in set(first["verdict"][first["gap"] == Gap.HERE])
    real = first["gap"].isin([Gap.HERE, Gap.STRENGTH])
    assert (real == (first["relative"].abs() >= 0.1)).all()


@pytest.mark.parametrize(
    ("scores", "gap"),
    [([1.0] * 20 + [0.0] * 10, Gap.HERE), ([0.0] * 20 + [1.0] * 10, Gap.AHEAD)],
    ids=["a recent fall", "a gap since closed"],
)
def test_a_gap_is_one_that_the_recent_marks_bear_out(scores, gap):
    answers = beside_angles(quizzes([0.8] * 6), angles=0.8)
    assert own(scoring(answers, Angles=1.0, Fractions=scores))["gap"] == gap


def thin_class():
    """One paper: twelve questions on Angles, and two on Fractions that nearly all fail."""
    paper = [
        quizzes([0.85], questions=12, concept="Angles"),
        quizzes([0.08], questions=2, spread=0),
    ]
    return scoring(pd.concat(paper, ignore_index=True).assign(assessment="Test"), Fractions=1.0)


def test_a_thin_concept_that_the_class_fails_is_named_and_goes_on_the_right_slips():
    judged, responses = surveyed(thin_class())
    assert not judged.query("concept == 'Fractions'")["verdict"].isin(WEAK_VERDICTS).any()
    assert "too few marks to be sure, on Fractions (2" in weakest_concepts(class_summary(judged))
    advice = advice_for(judged, responses, CRITERIA)
    strengths = {strength.cell.concept: strength.merit for strength in advice["s00"].strengths}
    assert strengths["Fractions"] == Merit.GOOD_START
    assert "Fractions" not in [step.cell.concept for step in advice["s00"].steps]
    failed = advice[judged.query("concept == 'Fractions' and gained == 0")["student"].iloc[0]]
    assert "Fractions" not in [strength.cell.concept for strength in failed.strengths]
    assert {step.cell.concept: step.need for step in failed.steps}["Fractions"] == Need.LOOKS_WEAK


def test_a_thin_concept_that_the_class_fails_is_retaught():
    answers = thin_class()
    judged, responses = surveyed(answers)
    (action,) = make_plan(judged, responses, CRITERIA).actions
    assert (action.step, action.concept) == ("reteach", "Fractions")
    assert action.marks == pytest.approx(answers.query("concepts == 'Fractions'")["score"].mean())
    assert "s00" not in action.students


def test_groups_send_nobody_to_relearn_what_they_got_right_nor_the_weak_to_extension_work():
    answers = scoring(thin_class(), Angles=1.0)
    answers = answers.assign(score=answers["score"] * (answers["student"] != "s01"))
    judged, responses = surveyed(answers)
    members = members_of(make_plan(judged, responses, CRITERIA).groups)["concept"]
    weak = judged.query("concept == 'Overall' and verdict == 'weak'")["student"]
    assert members["s00"] == EXTENSION
    assert len(weak) > 0
    assert EXTENSION not in set(members[weak])


@pytest.mark.parametrize(
    ("weeks", "questions", "as_of", "words"),
    [
        (1, 2, None, "Not yet: it rests on only 2 answers."),
        (1, 10, None, "In part: all the marks come from one piece of work."),
        (3, 5, "2026-11-02", "In part: the latest mark is 6 weeks old."),
        (3, 5, None, "Yes: it rests on 15 answers in 3 pieces of work"),
    ],
)
def test_trust_is_about_the_evidence(weeks, questions, as_of, words):
    answers = scoring(quizzes([0.3] * weeks, questions=questions), Fractions=0.0)
    tracer = make_tracer().fit(answers)
    cell = judge(tracer.standing(answers, as_of), CRITERIA).query("concept != 'Overall'").iloc[0]
    game = CoalitionGame.of(tracer, answers, "s00", "Fractions", as_of)
    assert trust(cell, game.own_work["occasion"].nunique()).startswith(words)


def reasons(answers):
    why = explain(make_tracer().fit(answers), answers, "s00", "Fractions")
    return " ".join(explanations.reasons(story_of(why), "Ann", 0.7))


def test_both_parts_are_shown_when_the_class_falls_and_the_student_does_well():
    falling = [
        quizzes([0.8, 0.8, 0.3]),
        *(quizzes([0.6] * 3, concept=c) for c in ("Area", "Ratio")),
    ]
    answers = pd.concat(falling).sort_values("time", kind="stable", ignore_index=True)
    answers["assessment"] = answers["assessment"].str[-6:]
    answers = scoring(answers, Fractions=[1, 0, 1, 0, 1] * 2 + [1] * 5)
    said = reasons(answers)
    assert "the class’s marks moved the estimate down" in said
    assert "but Ann’s own, 5 of 5 right, moved it up" in said
    assert "moved it" not in reasons(scoring(answers, Fractions=[1] * 10 + [0] * 5))


def test_a_test_counts_for_more_than_a_question_under_a_model_that_fits_no_weights():
    answers = plus(quizzes([0.5]).query("student != 's00'"), student="s00", score=0.1, points=40.0)
    assert own(answers, "average")["verdict"] == Verdict.WEAK
    assert own(answers.assign(points=np.nan), "average")["verdict"] == Verdict.UNSURE


def test_one_three_mark_question_is_too_little_for_a_verdict():
    answers = quizzes([0.2], questions=3).groupby("student", as_index=False)["score"].mean()
    judged = surveyed(answers.assign(item="Q6", points=3.0))[0]
    assert set(judged["verdict"]) == {Verdict.UNSURE}


@given(answers=any_answers())
def test_any_assessed_cell_can_be_put_in_words(answers):
    tracer = make_tracer().fit(answers)
    cells = surveyed_by(tracer, answers)[0].query("answers > 0")
    for _, cell in cells.iloc[[0, -1]].iterrows():
        why = explain(tracer, answers, cell["student"], cell["concept"])
        story = story_of(why)
        said = [
            marks_so_far(cell),
            grounds(cell, CRITERIA),
            diagnosis(cell),
            explanations.summary(story, "Ann", 0.7),
            *explanations.reasons(story, "Ann", 0.7),
        ]
        assert "nan" not in " ".join(said)
        assert trust(cell, story.occasions).startswith("Not yet") == (
            cell["verdict"] == Verdict.UNSURE
        )


def test_the_records_of_a_cell_declare_every_column_of_its_table(demo, demo_tracer):
    standing = demo_tracer.standing(demo)
    judged = judge(standing, CRITERIA)
    diagnosed = diagnose(judged, ResponseTable.of(demo_tracer, demo), CRITERIA)
    for record, table in ((StandingCell, standing), (JudgedCell, judged), (Cell, diagnosed)):
        assert set(vars(record.of(table.iloc[0]))) == set(table.columns)
