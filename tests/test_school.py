"""Courses with several classes, students who move, and what each user can reach."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
from builders import built_once, change_named, marks_of, merged
from staffing import member

from dashboard.views import caches
from dashboard.views.classroom import Cutoff
from kt_core.school import AccessDenied, NewCourse, School, edits
from kt_core.school.classes import renamed_class, set_archived, unenrol, with_class
from kt_core.school.joining import shared_titles
from kt_core.school.teaching import set_note

SET_1 = "ID,Name,Test 1 /10\n1001,Ada Quill,8\n1002,Bram Voss,5\n1003,Hana Brown,2"
SET_2 = "ID,Name,Test 1 /10\n1004,Dev Ash,4\n1005,Esme Birch,10"
ADA, BRAM, HANA = 1, 2, 3
DAY = date(2026, 11, 2)


def filling(text, **choices):
    return lambda now: merged(text, records=now, **choices).records


def alone(name, text, school=None):
    return change_named((school or School()), name, "upload", filling(text))


def course_of(class_id):
    return next(info.course for info in School().classes() if info.id == class_id)


def names_in(class_id, school=None):
    records = (school or School()).records(class_id)
    return records.names[records.on_roll].sort_values().tolist()


@pytest.fixture
@built_once
def sets():
    first, second = alone("9M1", SET_1), alone("9M2", SET_2)
    School().join_courses(course_of(first), course_of(second), ["Test 1"])
    return first, second


@pytest.fixture
def colleague(sets):
    """Takes over 9M2."""
    with closing(sqlite3.connect(School().path)) as db, db:
        db.execute("INSERT INTO users (id) VALUES (2)")
        db.execute("UPDATE teachers SET user = 2 WHERE class_id = ?", [sets[1]])
    return School(2)


def test_joined_classes_share_questions_and_tags_and_keep_their_students(sets):
    School().change(sets[0], "tags", lambda now: edits.set_tags(now, {1: "Ratio"}))
    answers = School().records(sets[1]).answers()
    assert marks_of(answers) == [("Dev Ash", "Test 1", 0.4), ("Esme Birch", "Test 1", 1.0)]
    assert (set(answers["concepts"]), set(answers["class"])) == ({"Ratio"}, {"9M2"})


def test_papers_of_one_title_stay_apart_unless_the_teacher_says_and_joining_can_be_undone():
    first, second = alone("7A", SET_1), alone("7B", SET_2.replace("/10", "/20"))
    assert shared_titles(School().records(first), School().records(second)) == {"Test 1": False}
    School().join_courses(course_of(first), course_of(second), [])
    assert set(School().records(second).answers()["assessment"]) == {"Test 1 (2)"}
    School().undo(second, School().last_change(second))
    assert course_of(first) != course_of(second)
    assert set(School().records(second).answers()["assessment"]) == {"Test 1"}


def test_a_student_who_moves_keeps_their_marks_in_order_and_their_notes(sets):
    first, second = sets
    School().change(first, "note", lambda now: set_note(now, HANA, "Overall", "Shy", ""))
    School().move_student(first, HANA, second, DAY)
    School().change(second, "upload", filling("ID,Name,Quiz /4\n1003,Hana Brown,4\n1004,Dev Ash,1"))
    assert names_in(first) == ["Ada Quill", "Bram Voss"]
    records = School().records(second)
    own = records.answers([HANA])
    assert own[["class", "score"]].to_numpy().tolist() == [["9M1", 0.2], ["9M2", 1.0]]
    assert records.notes["text"].tolist() == ["Shy"]
    assert School().records(first).answers([HANA])["score"].tolist() == [0.2]


def test_the_pages_show_the_roll_with_a_fit_of_the_whole_course(sets):
    School().change(sets[0], "leaver", lambda now: unenrol(now, [BRAM], sets[0], DAY))
    infos = sorted(School().classes())
    one, other = (caches.view_of(School(), info, Cutoff(), lambda _: None) for info in infos)
    assert one.names.tolist() == ["Ada Quill", "Hana Brown"]
    assert one.analysis.tracer is other.analysis.tracer


def test_another_teachers_class_cannot_be_read_changed_or_undone(sets, colleague):
    first, second = sets
    assert [info.id for info in colleague.classes()] == [second]
    assert colleague.course_records(course_of(first)).names.tolist() == ["Dev Ash", "Esme Birch"]
    assert set(colleague.anonymous_course(course_of(first)).students["name"]) == {""}
    assert colleague.last_change(second) is None
    stray = pd.DataFrame({"class_id": [first], "person": ADA, "question": 1, "score": 0.0})
    for attempt in (
        lambda: colleague.records(first),
        lambda: colleague.change(second, "", lambda now: now.extended("marks", stray)),
        lambda: colleague.change(second, "", lambda now: set_archived(now, [first], True)),
        lambda: colleague.move_student(first, ADA, second, DAY),
        lambda: colleague.backup(first),
    ):
        with pytest.raises(AccessDenied):
            attempt()


def test_a_student_brings_no_private_note_to_another_teacher(sets, colleague):
    first, second = sets
    School().change(first, "note", lambda now: set_note(now, HANA, "Overall", "Shy", ""))
    School().move_student(first, HANA, second, DAY)
    records = colleague.records(second)
    assert (len(records.answers([HANA])), len(records.notes)) == (1, 0)
    with pytest.raises(AccessDenied):
        School().erase_student(first, HANA)
    with pytest.raises(AccessDenied):
        School().change(first, "merge", lambda now: edits.merge_students(now, ADA, HANA))


def test_undo_does_not_pull_a_question_from_under_another_class(sets):
    first, second = sets
    School().change(first, "upload", filling("Name,Oral /4\nAda Quill,3"))
    School().change(second, "upload", filling("Name,Oral /4\nDev Ash,1", work={"Oral": "Oral"}))
    assert School().last_change(first) is None
    School().undo(second, School().last_change(second))
    assert School().last_change(first).description == "upload"


def test_erasure_reaches_every_class_and_fit_but_takes_a_namesake_only_if_told(sets):
    first, second = sets
    School().move_student(first, HANA, second, DAY)
    physics, art = alone("Physics", SET_1), alone("Art", "Name,Sketch\nHana Brown,1\nIvo Lark,0")
    assert HANA in School().records(physics).students.index
    for info in School().classes():
        School().keep_fitted(info, "digest", b"weights")
    (namesake,) = School().namesakes(second, HANA)
    assert namesake.class_name == "Art"
    School().erase_student(second, HANA)
    assert [bool(School().fitted(c, "digest")) for c in (*sets, physics, art)] == [0, 0, 0, 1]
    assert b"1003" not in School().path.read_bytes()
    assert "Hana Brown" in names_in(art)

    club = alone("Club", "Name,Chess\nIvo Lark,1")
    ivo = School().records(club).students.index[0]
    School().erase_student(club, ivo, namesakes=[n.person for n in School().namesakes(club, ivo)])
    assert b"lark" not in School().path.read_bytes().lower()


def test_deleting_a_class_leaves_a_student_who_moved_on_with_their_marks(sets):
    first, second = sets
    School().move_student(first, HANA, second, DAY)
    School().delete_class(first)
    assert School().records(second).answers([HANA])["score"].tolist() == [0.2]
    assert not any(trace in School().path.read_bytes() for trace in (b"Quill", b"9M1"))


def test_a_backup_has_a_newcomers_history_and_nobody_from_their_old_class(sets):
    first, second = sets
    School().move_student(first, HANA, second, DAY)
    backup = School().backup(second)
    assert b"Quill" not in backup
    restored, _ = School().restore(backup)
    assert marks_of(School().records(restored).answers()) == marks_of(
        School().records(second).answers()
    )


def test_a_new_year_reuses_a_name_and_knows_the_questions(sets):
    first, _ = sets
    School().change(first, "year", lambda now: renamed_class(now, "9M1", "2026–27"))
    with pytest.raises(ValueError, match="no other class has"):
        School().change_course(course_of(first), "year", lambda now: with_class(now, "9m1"))
    School().change_course(
        course_of(first), "year", lambda now: with_class(set_archived(now, sets, True), "9M1")
    )
    new = alone("9M1", "ID,Name,Test 1 /10\n2001,Gus New,7")
    records = School().records(new)
    assert (len(records.questions), records.names.tolist()) == (1, ["Gus New"])
    assert records.class_names.tolist() == ["9M1 2026–27", "9M2", "9M1"]


def test_several_new_courses_are_one_change_with_distinct_ids():
    def made(name, text):
        return lambda now: filling(text)(with_class(now, name))

    changes = {NewCourse(number=1): made("7A", SET_1), NewCourse("Art"): made("7B", SET_2)}
    (first,), (second,) = School().change_courses("upload", changes).values()
    assert School().records(second).students.index.tolist() == [4, 5]
    School().undo(first, School().last_change(first))
    assert School().classes() == []


def test_renaming_a_concept_reaches_the_curriculum_and_other_teachers_notes(sets, colleague):
    rows = pd.DataFrame(
        {"name": ["A", "B", "C"], "topic": ["", "T", "T"], "prerequisites": ["", "A", "A;B"]}
    )
    School().change(
        sets[0], "", lambda now: replace(now, concepts=now.extended("concepts", rows).concepts)
    )
    colleague.change(sets[1], "note", lambda now: set_note(now, 4, "A", "Close", ""))
    lead = member("lead", courses={course_of(sets[0])})
    lead.rename_concepts(course_of(sets[0]), ["A", "B"], "AB")
    records = colleague.records(sets[1])
    assert records.concepts.to_numpy().tolist() == [["AB", "T", ""], ["C", "T", "AB"]]
    assert records.notes["concept"].tolist() == ["AB"]
