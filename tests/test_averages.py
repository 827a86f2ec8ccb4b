import pandas as pd
import pytest

from kt_core import make_tracer

ANSWERS = pd.DataFrame(
    {
        "student": "ann",
        "item": list("abcde"),
        "concepts": ["A", "A", "B", "A", "A;B"],
        "score": [1, 0, 0.2, 0.5, 1],
    }
)


def test_average_is_the_mean_so_far_on_the_concept_or_else_overall():
    tracer = make_tracer("average").fit(ANSWERS)
    assert tracer.predict(ANSWERS) == pytest.approx([0.54, 1, 0.5, 0.5, 0.35])
    mastery = tracer.mastery(ANSWERS)
    assert mastery["mastery"].tolist() == pytest.approx([0.625, 0.6])
    assert mastery[["low", "high"]].isna().all(axis=None)


def test_decaying_average_gives_the_latest_score_65_percent():
    steps = make_tracer("decaying-average").fit(ANSWERS).trajectory(ANSWERS)
    on_a = steps["mastery"][steps["concept"] == "A"]
    assert on_a.tolist() == pytest.approx([1, 0.35, 0.4475, 0.806625])


@pytest.mark.parametrize("model", ["average", "decaying-average"])
@pytest.mark.parametrize("step", [1, -1])
def test_one_test_gives_the_markbooks_total_in_any_order(model, step):
    answers = ANSWERS[:2].assign(score=[0, 0.9], points=[1, 20], assessment="Test")[::step]
    mastery = make_tracer(model).fit(answers).mastery(answers)["mastery"]
    assert mastery.tolist() == pytest.approx([18 / 21])


def test_the_decaying_average_decays_by_assessment_and_by_marks():
    answers = ANSWERS.assign(
        concepts="A",
        score=[1, 0, 0, 1, 0],
        points=[9, 1, 4, 6, 1],
        assessment=["Test 1", "Test 1", "Test 2", "Test 2", "Starter"],
    )
    steps = make_tracer("decaying-average").fit(answers).trajectory(answers)["mastery"]
    second = 0.35 * 0.9 + 0.65 * 0.6
    third = 0.35 * 10 * second / (0.35 * 10 + 0.65 * 1)
    assert steps[[1, 3, 4]].tolist() == pytest.approx([0.9, second, third])


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="dynamic-irt, average"):
        make_tracer("best")
