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


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="dynamic-irt, average"):
        make_tracer("best")
