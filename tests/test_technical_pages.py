"""The Models and Simulator pages, and the other pages under every model."""

import pytest
from builders import quizzes
from driving import (
    PAGES,
    STUDENT_TABS,
    cells,
    click,
    figures,
    go,
    labelled,
    start,
    stored,
    tab,
    words,
)

from dashboard.views import caches
from kt_core import TRACERS, read_gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.school import School
from kt_core.tracers.base import Tracer


@pytest.fixture
def small():
    answers = quizzes([0.3, 0.5], students=8, questions=4)
    answers.loc[answers["item"].str.endswith("0"), "concepts"] = "Fractions;Ratio"
    return stored(read_gradebook(to_csv(answers).encode()))


@pytest.mark.parametrize("model", TRACERS)
def test_every_model_drives_every_page(small, model):
    School().set_model(small, model)
    app = start("student", concept="Fractions", **{"technical figures": True})
    said = [words(tab(app, t)) for t in STUDENT_TABS] + [words(go(app, page)) for page in PAGES]
    assert "nan" not in "".join(said)
    assert "Can I trust this?" in "".join(said)


@pytest.mark.slow
def test_a_chosen_neural_model_is_remembered_and_not_trained_again(small, monkeypatch):
    app = start("models")
    labelled(app.selectbox, "Model for this class").select("gru").run()
    shown = cells(go(click(app, "Use this model"), "heatmap"))
    caches.clear()
    monkeypatch.delattr(Tracer, "fit")
    app = start()
    assert cells(app) == shown
    assert "(GRU)" in words(app)


def test_without_pytorch_the_app_runs_and_says_how_to_add_it(small, monkeypatch):
    School().set_model(small, "dkt")
    monkeypatch.setattr("kt_core.tracers.find_spec", lambda name: None)
    app = start("models")
    assert "is not installed" in words(app)
    assert "[deep]" in words(app)
    assert "DKT" not in labelled(app.selectbox, "Model for this class").options
    assert "DKT failed. The neural models need PyTorch" in words(go(app, "simulator"))


def test_models_are_compared_and_their_parameters_put_into_words(with_demo):
    School().set_model(with_demo, "bkt")
    app = start("models")
    assert "guesses" in words(app)
    labelled(app.multiselect, "Models").set_value(["bkt", "average"])
    click(app, "Compare")
    later, next_answer = (table.value for table in app.dataframe)
    assert sorted(later.index) == ["Additive baseline", "BKT", "Plain average"]
    assert later["later RMSE"].is_monotonic_increasing
    assert sorted(next_answer.index) == ["BKT", "Plain average"]
    assert "foresaw later marks" in app.info[0].value
    assert "has the highest AUC" in words(app)
    assert len(figures(app)) == 5


def test_too_few_marks_to_compare_are_refused():
    stored("Name,Q1\nAnn,1")
    assert "too few marks" in words(click(start("models"), "Compare"))


@pytest.mark.slow
def test_the_simulator_draws_ten_figures_without_a_class():
    app = start("simulator", learners=30)
    before = app.text[0].value
    labelled(app.number_input, "Learners").set_value(40)
    labelled(app.number_input, "Learning").set_value(0.3)
    click(app, "Simulate")
    assert app.text[0].value != before
    assert len(figures(app)) == 10
    assert "failed" not in words(app)


def test_a_bar_opens_to_its_marks_and_trying_marks_saves_nothing(with_demo):
    app, revision = start(), School().classes()[0].version
    app.session_state.student, app.session_state.concept = "D02", "Ratio"
    app.session_state["bar 0"] = True
    assert set(tab(app, "The marks behind it").dataframe[0].value["Concepts"]) == {"Ratio"}
    labelled(tab(app, "What would change it").number_input, "Then more").set_value(50)
    assert "It would be ✓ secure" in words(tab(app, "What would change it"))
    assert School().classes()[0].version == revision
