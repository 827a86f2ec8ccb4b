"""The end-of-course outlook."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from builders import papers
from driving import go, labelled, start, words

from dashboard.wording.outlook import track_record
from kt_core.data.answers import tidy
from kt_core.outlook import classifiers
from kt_core.outlook.classifiers import BandClassifier, Bands, HeldOut, Model, Rule, fitted, select
from kt_core.outlook.cohorts import Measure, cohorts, finals_on_offer
from kt_core.outlook.forecast import Outlook
from kt_core.school import NewCourse, School
from kt_core.school.combining import records_of
from kt_core.school.joining import renumbered

FINAL = "Paper 5"


def course(finished=30):
    """A and B sat five papers last year. C has sat the first three, and finds c1 hard."""
    old = pd.concat(papers([[0.65] * 3] * 5, name=name, students=finished) for name in "AB")
    old["time"] -= pd.Timedelta(days=364)
    answers = pd.concat([old, papers([[0.8, 0.3, 0.8]] * 3, name="C")])
    return tidy(answers.assign(name="Kid " + answers["student"]))


def cohorts_of(answers):
    return cohorts(answers, answers[answers["class"] == "C"], FINAL)


@pytest.fixture(scope="module")
def outlook():
    return Outlook.of(cohorts_of(course()), Bands())


def test_a_mark_on_a_boundary_is_in_the_band_that_starts_there():
    marks = np.array([0, 9, 10, 11, 12, 14, 16, 20])
    assert Bands().of(marks / 20).tolist() == [0, 0, 1, 1, 2, 3, 4, 4]
    assert Bands().of(0.1 + 0.7 - np.array([0.0])).tolist() == [4]
    with pytest.raises(ValueError, match="must rise"):
        Bands((0.6, 0.5))


def test_the_finals_on_offer_are_what_the_class_has_not_sat():
    answers = course()
    offered = finals_on_offer(answers, answers[answers["class"] == "C"])
    assert offered == ["Paper 4", "Paper 5"]


@pytest.mark.parametrize("titles", ["shared", "its own"])
def test_no_later_mark_reaches_a_feature(titles):
    answers = course()
    later = answers["assessment"].isin(["Paper 4", FINAL])
    if titles == "its own":
        answers.loc[answers["class"] == "C", ["item", "assessment"]] += " (new)"
    one, other = map(cohorts_of, (answers, answers.assign(score=answers["score"].mask(later, 0.0))))
    assert one.finished.equals(other.finished)
    assert one.current.equals(other.current)
    third = answers.query("assessment == 'Paper 3'").groupby("student")["score"].mean()
    latest = one.finished[one.features.index(Measure.LATEST_TEST)]
    assert latest.tolist() == pytest.approx(third[latest.index].tolist())


def test_the_features_are_the_markbooks():
    answers = course().query("not (student == 'C00' and assessment == 'Paper 2')")
    first, third = answers.query("student == 'C00'").groupby("assessment")["score"].mean()
    found = cohorts_of(answers)
    own = dict(zip(found.features, found.current.loc["C00"], strict=True))
    assert [own[measure] for measure in list(Measure)[1:]] == pytest.approx(
        [third, (first + third) / 2, (third - first) / 2, 1 / 3]
    )
    assert set(found.features) == {*Measure, "c0", "c1", "c2"}


def test_too_few_finished_students_are_refused():
    with pytest.raises(ValueError, match="too few finished students to learn from: 20"):
        cohorts_of(course(finished=10))


def test_the_model_for_a_fold_is_chosen_without_that_folds_results(monkeypatch):
    class Guesser:
        """Model k always names band k, so the best is the commonest band."""

        def __init__(self, model, features, band, bands):
            self.said = np.eye(len(bands))[list(Model).index(model)]

        def chances(self, features):
            return np.tile(self.said, (len(features), 1))

    monkeypatch.setattr(classifiers, "BandClassifier", Guesser)
    # Each class is all in one band, so what is commonest elsewhere is never right for it.
    band = np.repeat(np.arange(5), [12, 10, 10, 10, 10])
    found = select(np.zeros((len(band), 2)), 0.45 + band / 10, band, Bands())
    assert max(found.methods[model].accuracy for model in Model) == 12 / 52
    assert found.best_model.accuracy == 0


@pytest.mark.parametrize("model", Model)
@pytest.mark.parametrize("counts", [[9, 9, 1, 0, 0], [0, 12, 0, 0, 1], [4, 0, 4, 2, 5]])
def test_every_model_copes_with_rare_and_empty_bands(model, counts):
    band = np.repeat(np.arange(5), counts)
    features = np.column_stack([band + np.linspace(0, 0.5, len(band)), np.zeros(len(band))])
    chances = BandClassifier(model, features, band, Bands()).chances(features)
    assert chances.sum(axis=1) == pytest.approx(1)
    assert chances.min() > 0
    assert np.mean(chances.argmax(axis=1) == band) > 0.6


def test_a_rules_chances_are_where_its_past_misses_would_land():
    random = np.random.default_rng(0)
    features, final = random.integers(21, size=(40, 2)) / 20, random.integers(21, size=40) / 20
    chances = fitted(Rule.LATEST_TEST, features, final, Bands()).chances(features)
    for guess, own in zip(features[:, 1], chances, strict=True):
        landed = np.bincount(Bands().of(guess + final - features[:, 1]), minlength=5)
        assert own == pytest.approx((landed + 1 / 5) / 41)


def test_the_figures_of_a_held_out_method():
    chances = np.array([[0.8, 0.2, 0], [0.8, 0.2, 0], [0, 0.45, 0.55], [0.55, 0.45, 0]])
    found = HeldOut(np.array([0, 2, 2, 0]), chances.argmax(axis=1), chances)
    assert (found.accuracy, found.within_one) == (0.75, 0.75)
    assert found.brier == pytest.approx((0.08 + 1.68 + 0.405 + 0.405) / 4)
    assert found.calibration_error == pytest.approx((0.3 + 0.45) / 2)


@pytest.mark.parametrize("method", [Model.LOGISTIC, Rule.OWN_FORECAST])
def test_the_shapley_values_lead_to_the_chance_that_is_shown(outlook, method):
    known = outlook.cohorts.finished.to_numpy(), outlook.cohorts.outcomes["final"].to_numpy()
    outlook = replace(outlook, classifier=fitted(method, *known, Bands()))
    student = outlook.students["chance"].idxmin()
    found = outlook.reasons(student)
    chance = outlook.chances.loc[student, found.band :].sum()
    assert found.start + found.shap.sum() == pytest.approx(chance)
    assert outlook.students["chance"][student] == pytest.approx(chance)
    assert np.corrcoef(found.shap, found.lime)[0, 1] > 0.5


def test_the_topic_to_work_on_is_where_the_finals_marks_are_being_lost(outlook):
    assert (outlook.students["topic"] == "c1").mean() > 0.9


def test_it_says_so_when_the_latest_test_is_as_good():
    answers = course()
    third = answers["score"][(answers["assessment"] == "Paper 3") & (answers["class"] != "C")]
    answers.loc[answers["assessment"] == FINAL, "score"] = third.to_numpy()
    outlook = Outlook.of(cohorts_of(answers), Bands((0.6,)))
    assert outlook.selection.methods[Rule.LATEST_TEST].accuracy == 1
    assert outlook.selection.best == Rule.LATEST_TEST
    assert outlook.chances.idxmax(axis=1).tolist() == outlook.students["latest"].tolist()
    assert track_record(outlook).endswith("No model beats their latest test.")


@pytest.mark.parametrize("blanks", [{}, {"concepts": "", "time": pd.NaT}], ids=["full", "bare"])
def test_the_page_shows_only_the_open_classs_students_and_nothing_on_a_projector(blanks):
    records, new = records_of(course().assign(**blanks)), NewCourse("Year 11")
    opened = School().change_courses("upload", {new: lambda e: renumbered(records, e.first_free)})
    School().mark_opened(opened[new][-1])
    app = start("outlook")
    labelled(app.selectbox, "Final").select(FINAL).run()
    assert not app.exception
    assert "on 60 finished students" in words(app) + "".join(one.value for one in app.success)
    chances = app.dataframe[-1].value
    assert chances["Student"].tolist() == [f"Kid C{number:02d}" for number in range(30)]
    assert chances.iloc[:, 1:6].sum(axis=1).between(97, 103).all()
    shown = words(app) + "".join(table.value.to_string() for table in app.dataframe)
    assert "Kid A" not in shown
    assert "Kid B" not in shown
    assert not app.main.get("download_button")

    labelled(app.multiselect, "Bands").set_value([]).run()
    assert "Give at least one boundary" in words(app)
    School().set_projector(True)
    assert not go(app, "outlook").dataframe
