"""The default model's fit is kept in the store, and used only for the marks that it came from."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from builders import any_answers
from hypothesis import given, settings

from dashboard.views import caches
from dashboard.views.classroom import Cutoff
from kt_core import make_tracer
from kt_core.school import School
from kt_core.simulation.demo_course import save_demo
from kt_core.tracers.base import Tracer
from kt_core.tracers.dynamic_irt import saving


def standing_after_a_restart(class_id):
    caches.clear()
    info = next(info for info in School().classes() if info.id == class_id)
    return caches.view_of(School(), info, Cutoff(), lambda share: None).analysis.standing


@pytest.fixture
def classes():
    save_demo(School())
    return [info.id for info in School().classes()]


@settings(max_examples=10)
@given(answers=any_answers(), other=any_answers())
def test_a_restored_fit_gives_the_very_same_numbers(answers, other):
    tracer = make_tracer().fit(answers)
    restored = make_tracer().restore(tracer.saved())
    table = pd.concat([answers, other.assign(student="new " + other["student"])])
    pd.testing.assert_frame_equal(
        restored.standing(table), tracer.standing(table), check_exact=True
    )
    assert restored.predict(table).tolist() == tracer.predict(table).tolist()
    assert restored.findings() == tracer.findings()


def test_a_fit_from_another_version_of_the_models_is_refused(demo_tracer, monkeypatch):
    saved = demo_tracer.saved()
    monkeypatch.setattr(saving, "KIND", ["other sources", "dynamic-irt"])
    with pytest.raises(ValueError, match="Fit it again"):
        make_tracer().restore(saved)


def test_no_class_of_the_course_is_fitted_again_at_the_next_start(classes, monkeypatch):
    first, second = classes
    before = standing_after_a_restart(first)
    monkeypatch.delattr(Tracer, "fit")
    pd.testing.assert_frame_equal(standing_after_a_restart(first), before, check_exact=True)
    assert standing_after_a_restart(second)["mastery"].notna().all()


@pytest.mark.parametrize("order", [1, -1])
def test_after_an_update_the_course_is_fitted_only_once(classes, monkeypatch, order):
    first, second = classes[::order]
    standing_after_a_restart(first)
    monkeypatch.setattr(saving, "KIND", ["other sources", "dynamic-irt"])
    before = standing_after_a_restart(second)
    monkeypatch.delattr(Tracer, "fit")
    pd.testing.assert_frame_equal(standing_after_a_restart(second), before, check_exact=True)


def test_a_class_still_opens_when_the_disk_is_full(classes, monkeypatch):
    def with_no_room(*arguments, connect=sqlite3.connect, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")  # SQLite raises it to the present size.
        return db

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    assert standing_after_a_restart(classes[0])["mastery"].notna().all()
    with closing(sqlite3.connect(School().path)) as db:
        assert not db.execute("SELECT * FROM fitted").fetchall()


def test_a_change_to_another_classs_marks_brings_a_new_fit(classes):
    first, second = classes
    before = standing_after_a_restart(first)
    School().change(second, "zeros", lambda now: replace(now, marks=now.marks.assign(score=0.0)))
    assert not standing_after_a_restart(first)["mastery"].equals(before["mastery"])
