"""Several classes in one fit, and concepts filed under topics."""

import numpy as np
import pandas as pd
import pytest
from builders import any_answers, papers
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

from kt_core import explain, make_tracer
from kt_core.data.answers import tidy, topic_of_concepts
from kt_core.simulation.students import simulate_course

RISING, FLAT = [[0.3] * 4] * 3 + [[0.8] * 4] * 3, [[0.3] * 4] * 6


def course(*levels, **options):
    return pd.concat(
        [papers(own, name="ABCDE"[number], **options) for number, own in enumerate(levels)],
        ignore_index=True,
    )


def class_means(answers):
    mastery = make_tracer().fit(answers).mastery(answers)
    return mastery.groupby([mastery["student"].str[0], "concept"])["mastery"].mean()


@pytest.mark.parametrize("dropped", [[], ["time"], ["assessment"], ["time", "assessment"]], ids=str)
@pytest.mark.parametrize("questions", [1, 4])
def test_each_class_keeps_the_mean_of_its_one_test(dropped, questions):
    levels = [[[x, x, 1 - x, 0.5]] for x in (0.15, 0.35, 0.55, 0.75, 0.92)]
    answers = course(*levels, questions=questions).drop(columns=dropped)
    scored = answers.groupby(["class", "concepts"])["score"].mean()
    np.testing.assert_allclose(class_means(answers), scored, atol=0.05)


@pytest.mark.parametrize("others", [RISING, FLAT], ids=["with the others", "alone"])
def test_a_class_that_rises_is_followed_and_the_others_keep_their_own_level(others):
    answers = course(RISING, *[others] * 4)
    lately = answers[answers["week"] >= 3].groupby("class")["score"].mean()
    np.testing.assert_allclose(class_means(answers).groupby(level=0).mean(), lately, atol=0.1)


def test_what_other_classes_show_of_a_question_improves_its_forecast():
    answers = course(*[[[0.6] * 6] * 2] * 5, questions=6)
    later = (answers["class"] == "A") & (answers["week"] == 1)

    def error(known):
        expected = make_tracer().fit(answers[known & ~later]).predict(answers)
        return np.mean((expected - answers["score"])[later] ** 2)

    assert error(True) < error(answers["class"] == "A") - 0.002


def test_a_student_who_moves_to_a_stronger_class_does_not_take_on_its_level():
    answers = course([[0.3] * 6] * 4, [[0.85] * 6] * 4)
    stays = make_tracer().fit(answers).mastery(answers).query("student == 'A00'")
    answers.loc[(answers["student"] == "A00") & (answers["week"] == 3), "class"] = "B"
    moves = make_tracer().fit(answers).mastery(answers).query("student == 'A00'")
    assert abs(moves["mastery"].mean() - stays["mastery"].mean()) < 0.1


def test_a_blank_or_unseen_class_is_understood():
    answers = course([[0.3] * 3] * 2, [[0.85] * 3] * 2)
    tracer, history = make_tracer().fit(answers), answers[answers["student"] == "B00"]
    blank = history.assign(**{"class": history["class"].mask(history["week"] == 1)})
    pd.testing.assert_frame_equal(tracer.mastery(blank), tracer.mastery(history))
    firsts = [tracer.predict(history.assign(**{"class": name}))[0] for name in "AZB"]
    assert firsts[0] < firsts[1] < firsts[2]


def test_an_explanation_starts_from_the_students_own_class():
    answers = course([[0.3] * 3] * 2, [[0.85] * 3] * 2)
    tracer, means = make_tracer().fit(answers), class_means(answers)
    for name in "AB":
        base = explain(tracer, answers, f"{name}00", "c0").base
        assert base == pytest.approx(means[name, "c0"], abs=0.07)


@pytest.fixture(scope="module")
def filed():
    return simulate_course(weeks=4).answers


@pytest.mark.parametrize("model", ["dynamic-irt", "boosted", "average", "bkt"])
def test_a_topic_is_the_mean_of_its_concepts_and_is_explained(filed, model):
    tracer = make_tracer(model).fit(filed)
    topics, concepts = tracer.topic_mastery(filed), tracer.mastery(filed)
    topic = concepts["concept"].map(topic_of_concepts(tidy(filed)))
    expected = concepts.groupby(["student", topic]).agg({"mastery": "mean", "answers": "sum"})
    assert list(topics) == ["student", "topic", "mastery", "low", "high", "answers"]
    np.testing.assert_allclose(topics[["mastery", "answers"]], expected)
    why = explain(tracer, filed, *topics.iloc[5][["student", "topic"]])
    assert why.base + why.contributions.sum() == pytest.approx(topics["mastery"][5])


def test_a_topics_interval_is_narrower_than_its_concepts(filed):
    tracer = make_tracer().fit(filed)
    topics, concepts = tracer.topic_mastery(filed), tracer.mastery(filed)
    assert (topics["low"] < topics["mastery"]).all()
    assert (topics["high"] - topics["low"]).mean() < 0.9 * (
        concepts["high"] - concepts["low"]
    ).mean()


def test_marks_tell_more_of_a_concept_in_the_same_topic(filed):
    tracer, history = make_tracer().fit(filed), filed[filed["student"] == "S0001"]
    on_first = (history["concepts"] == "Concept 1").to_numpy()
    scores = np.where(on_first, [[0.0], [1.0]], history["score"])
    near, far = (
        logit(tracer.what_if(history, scores, c)) @ [-1, 1] for c in ("Concept 2", "Concept 4")
    )
    assert near > 1.2 * far > 0
    assert "This topic" in tracer.breakdown(history, "Concept 2")


def test_a_topic_may_have_the_name_of_a_concept(filed):
    answers = filed.replace({"topics": {"Topic 1": "Concept 1"}})
    tracer = make_tracer().fit(answers)
    topic, concept = (
        explain(tracer, answers, "S0001", "Concept 1", topic=t) for t in (True, False)
    )
    assert topic.estimate == pytest.approx(tracer.topic_mastery(answers)["mastery"][0])
    assert concept.estimate == pytest.approx(tracer.mastery(answers)["mastery"][0])


@pytest.mark.parametrize("model", ["dynamic-irt", "boosted", "average"])
def test_without_topics_the_table_of_them_is_empty(filed, model):
    answers = filed.drop(columns="topics")
    assert make_tracer(model).fit(answers).topic_mastery(answers).empty


def test_topics_pair_with_concepts_in_order():
    cells = [("b; a", "Y;X"), ("c;d", "Z"), ("a", "X"), ("a", "W"), ("e;a", ";X"), ("", "V")]
    table = pd.DataFrame(cells, columns=["concepts", "topics"]).assign(student=1, item=1, score=1)
    assert topic_of_concepts(tidy(table)) == {"a": "X", "b": "Y", "c": "Z", "d": "Z"}
    with pytest.raises(ValueError, match="Give each concept a topic"):
        make_tracer().fit(table.assign(topics="X;Y;Z"))


@given(answers=any_answers(), data=st.data())
def test_any_classes_and_topics_give_sensible_numbers_seen_or_not(answers, data):
    def drawn(*names):
        size = len(answers)
        return data.draw(st.lists(st.sampled_from(names), min_size=size, max_size=size))

    fitted, other = (
        answers.assign(topics=drawn("X", "Y", ""), **{"class": drawn("9A", name, None)})
        for name in ("9B", "9C")
    )
    tracer = make_tracer().fit(fitted)
    restored = make_tracer().restore(tracer.saved())
    assert restored.topic_mastery(other).equals(tracer.topic_mastery(other))
    for table in (fitted, other, answers):
        assert ((tracer.predict(table) > 0) & (tracer.predict(table) < 1)).all()
        for found in (
            tracer.standing(table),
            tracer.topic_mastery(table),
            tracer.mastery(table, "2020-01-01"),
        ):
            assert ((found["low"] < found["mastery"]) & (found["mastery"] < found["high"])).all()
