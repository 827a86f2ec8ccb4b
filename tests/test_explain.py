import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, cell, quizzes
from hypothesis import given

from dashboard.wording.explanations import reasons, summary
from kt_core import explain, make_tracer
from kt_core.data.answers import tidy
from kt_core.data.typical import typical_scores
from kt_core.explain import game
from kt_core.explain.story import story_of


@pytest.mark.parametrize("name", ["dynamic-irt", "decaying-average"])
@pytest.mark.parametrize("concept", ["Ratio", "Percentages", "Overall"])
@pytest.mark.parametrize("as_of", [None, "2026-10-20"])
def test_shap_adds_up_to_the_number_in_the_heatmap(demo, name, concept, as_of):
    tracer = make_tracer(name).fit(demo)
    why = explain(tracer, demo, "D20", concept, as_of=as_of)
    assert why.estimate == pytest.approx(cell(tracer, demo, "D20", concept, as_of)["mastery"])
    assert why.base + why.contributions.sum() == pytest.approx(why.estimate, abs=1e-12)
    assert len(why.contributions) <= 10


@given(answers=any_answers())
def test_any_cell_of_any_table_can_be_explained(answers):
    tracer = make_tracer().fit(answers)
    for found in tracer.standing(answers).iloc[[0, -1]].itertuples():
        why = explain(tracer, answers, found.student, found.concept)
        assert why.base + why.contributions.sum() == pytest.approx(found.mastery, abs=1e-4)
        if found.answers:
            assert "Ann" in summary(story_of(why), "Ann", 0.7)


def test_shap_matches_a_sum_over_every_order_of_edits_to_the_table(demo, demo_tracer):
    why = explain(demo_tracer, demo, "D02", "Ratio")
    history = why.game.history

    def mastery(real):
        score = history["score"].where(history["group"].isin(real), history["typical"])
        edited = history.assign(score=score)
        return cell(demo_tracer, edited, "D02", "Ratio", demo["time"].max())["mastery"]

    orders = list(permutations(why.contributions.index))
    sets = {frozenset(order[:size]) for order in orders for size in range(len(order) + 1)}
    value = {real: mastery(real) for real in sets}
    for group, contribution in why.contributions.items():
        earlier = [frozenset(order[: order.index(group)]) for order in orders]
        gains = [value[real | {group}] - value[real] for real in earlier]
        assert contribution == pytest.approx(np.mean(gains), abs=1e-10)


@pytest.mark.parametrize("method", ["shap", "lime"])
def test_one_failed_quiz_is_the_top_reason_by_name(method):
    answers = quizzes([0.8] * 4)
    mine = answers["student"] == "s00"
    answers.loc[mine, "score"] = (answers["assessment"][mine] != "Fractions quiz 3").astype(float)
    tracer = make_tracer().fit(answers)
    why, again = (explain(tracer, answers, "s00", "Fractions", method=method) for _ in range(2))
    assert why.contributions.abs().idxmax() == why.contributions.idxmin() == "Fractions quiz 3"
    pd.testing.assert_series_equal(why.contributions, again.contributions)
    assert 0 < why.fidelity < 1e-3
    assert 0 < why.stability < 1e-2
    reason = reasons(story_of(why), "Ann", 0.7)[0]
    assert reason.startswith("Fractions quiz 3 (21 Sep 2026): Ann got 0 of 5 right on Fractions")


@pytest.mark.parametrize("at_once", [game.SCORES_AT_ONCE, 1000])
def test_each_neighbour_is_the_game_with_one_mark_changed(demo, demo_tracer, at_once, monkeypatch):
    monkeypatch.setattr(game, "SCORES_AT_ONCE", at_once)
    real = game.CoalitionGame.of(demo_tracer, demo, "D02", "Ratio")
    ends = real.own_work.iloc[[0, -1]]
    for row, neighbour in zip(ends.itertuples(), real.neighbours[::5], strict=True):
        history = real.history.copy()
        history.loc[row.Index, "score"] += (1 if row.score < 0.5 else -1) / row.points
        assert neighbour.outcomes == pytest.approx(replace(real, history=history).outcomes)


def test_an_additive_tracer_is_explained_perfectly_and_idle_groups_get_nothing(demo):
    why = explain(make_tracer("average").fit(demo), demo, "D02", "Ratio")
    assert why.fidelity == pytest.approx(0, abs=1e-20)
    assert why.contributions["All other work"] == pytest.approx(0, abs=1e-12)


def test_groups_are_recent_assessments_earlier_work_related_concepts_and_the_rest(
    demo, demo_tracer
):
    labels = explain(demo_tracer, demo, "D02", "Percentages").contributions.index.tolist()
    assert labels == ["Quiz 3", "Quiz 5", "End-of-term test", "Work on Decimals", "All other work"]
    answers = quizzes([0.5] * 14, questions=1)
    labels = explain(make_tracer().fit(answers), answers, "s00", "Fractions").contributions.index
    assert labels[[0, 1, -1]].tolist() == [
        "Earlier work on Fractions",
        "Fractions quiz 6",
        "Fractions quiz 14",
    ]


def test_typical_is_the_classmates_mean_and_leans_on_the_concept_where_few_answered():
    rows = [(f"s{n}", "shared", "A", 0.8) for n in range(10)] + [("s0", "rare", "A", 0.0)]
    rows += [("me", item, "A", 0.0) for item in ("shared", "rare", "mine alone")]
    table = tidy(pd.DataFrame(rows, columns=["student", "item", "concepts", "score"]))
    assert typical_scores(table)[-3:] == pytest.approx([0.8, 0.8 * 8 / 11, 8 / 11])


@pytest.mark.parametrize(
    ("level", "own_score", "words"),
    [
        (0.3, 0.45, "the gap is the whole class’s"),
        (0.9, 0.2, "the gap is this student’s own"),
        (0.3, 0.15, "points are the whole class’s and"),
        (0.62, 0.0, "points are this student’s own and"),
        (0.9, 1.0, "above the standard"),
    ],
)
def test_the_sentences_lead_with_the_larger_part_of_the_gap(level, own_score, words):
    answers = quizzes([level] * 3)
    answers.loc[answers["student"] == "s00", "score"] = own_score
    why = explain(make_tracer().fit(answers), answers, "s00", "Fractions")
    assert words in summary(story_of(why), "Ann", 0.7)


@pytest.mark.parametrize(
    "asked", [("nobody", "Ratio", "shap"), ("D01", "Latin", "shap"), ("D01", "Ratio", "magic")]
)
def test_unknown_names_are_refused(demo, demo_tracer, asked):
    with pytest.raises(ValueError, match="There is no"):
        explain(demo_tracer, demo, *asked)


def test_the_library_loads_neither_the_explainers_nor_the_app():
    heavy = "{'shap', 'lime', 'sklearn', 'streamlit', 'plotly', 'dashboard'}"
    code = f"import sys, kt_core; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
