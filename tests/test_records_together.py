"""Changes to the records that meet: joining, merging, deleting, restoring and uploading again."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest
from builders import built_once
from uploads import info, put, rolls, sheet, titles

from kt_core.school import NewCourse, School, edits
from kt_core.school.amendments import remove_mark
from kt_core.school.assessments import NewQuestion, set_again, set_new
from kt_core.school.classes import next_year, renamed_class
from kt_core.school.exporting import everything_on
from kt_core.school.keys import change_key
from kt_core.school.mark_sheets import MarkSheet, change_questions, enter_marks
from kt_core.school.sittings import delete_sitting
from kt_core.school.students import add_student

ONE = ["48213,Ada Quill", "48377,Bram Voss", "48590,Cleo Wren", "48644,Dev Ash"]
TWO = ["51208,Esme Birch", "51432,Finn Cole", "51777,Gwen Dale", "51903,Hugo Elm"]


def person(class_name, name):
    names = School().records(info(class_name).id).names
    return names.index[names == name][0]


def edit(class_name, change):
    return School().change(info(class_name).id, "change", change)


def put_two_classes():
    put(
        {"9A": sheet("Test 1", "2026-09-14", ONE), "9B": sheet("Test 1", "2026-09-14", TWO)},
        "9.xlsx",
    )


two_classes = built_once(put_two_classes)


def canvas(students, key):
    top = [
        f"Student,ID,SIS User ID,SIS Login ID,Section,Ratio quiz ({key})",
        "Points Possible,,,,,10",
    ]
    cells = (row.split(",") for row in students)
    return "\n".join([*top, *(f"{name},{id_},,,,{at + 3}" for at, (id_, name) in enumerate(cells))])


def join(first, second, *same):
    School().join_courses(info(first).course, info(second).course, same)


def test_a_joined_class_still_knows_its_systems_own_id_for_a_shared_paper():
    put(canvas(ONE, 88300), to="9A")
    put(canvas(TWO, 99400), to="9B", course=NewCourse())
    join("9A", "9B", "Ratio quiz")
    before = rolls()
    put(canvas(TWO, 99400).replace(",3\n", ",9\n"))
    assert (rolls(), titles("9B")) == (before, ["Ratio quiz"])


def test_a_question_that_either_course_excluded_stays_excluded_when_they_are_joined():
    put(sheet("Test 1", "2026-09-14", ONE), to="9A")
    put(sheet("Test 1", "2026-09-14", TWO), to="9B", course=NewCourse())
    edit("9B", lambda now: edits.set_excluded(now, now.questions.index[:1]))
    join("9A", "9B", "Test 1")
    assert set(School().records(info("9B").id).answers()["item"]) == {"Test 1 Q2"}


@pytest.mark.parametrize("deleted", ["9A", "9B"])
def test_a_class_that_is_deleted_restored_and_joined_again_doubles_no_mark(deleted):
    two_classes()
    School().move_student(info("9A").id, person("9A", "Ada Quill"), info("9B").id, None)
    before, backup = rolls(), School().backup(info(deleted).id)
    School().delete_class(info(deleted).id)
    School().restore(backup)
    join("9B" if deleted == "9A" else "9A", deleted, "Test 1")
    assert rolls() == before


def test_a_deleted_assessment_comes_back_with_its_file_though_another_class_sat_it():
    two_classes()
    before = rolls()
    edit("9A", lambda now: delete_sitting(now, now.own_sittings.index[0]))
    put_two_classes()
    assert rolls() == before


def test_an_earlier_file_does_not_bring_back_a_mark_that_was_corrected_and_then_removed():
    first = "ID,Name,Quiz 1 /10,Quiz 2 /10\n48213,Ada Quill,4,5\n48377,Bram Voss,6,"
    for file in (first, first.replace("4,5", "4,7")):
        put(file, to="9A")
    edit("9A", lambda now: remove_mark(now, now.marks["score"].idxmax()))
    put(first, to="9A")
    assert rolls() == {"9A": {"Ada Quill": 1, "Bram Voss": 1}}


def test_a_deleted_class_comes_back_with_its_file_and_doubles_no_mark_of_one_who_moved():
    plain = "ID,Name,Quiz 1 /10\n" + "\n".join(f"{row},{at}" for at, row in enumerate(ONE))
    put(plain, to="9A")
    put(sheet("Test 1", "2026-09-14", TWO), to="9B", course=info("9A").course)
    School().move_student(info("9A").id, person("9A", "Ada Quill"), info("9B").id, None)
    School().delete_class(info("9A").id)
    put(plain, to="9A", course=info("9B").course)
    assert sum(own.get("Ada Quill", 0) for own in rolls().values()) == 1


@pytest.mark.parametrize("day", ["2026-09-14", ""])
def test_last_years_file_doubles_no_mark_in_the_new_year(day):
    file = f"ID,Name,Exit ticket /5\nDate,,{day}\n" + "\n".join(
        f"{r},{n}" for n, r in enumerate(ONE)
    )
    put(file, "9A.csv")
    course = info("9A").course
    School().change_course(course, "year", lambda now: next_year(now, "2026", "2027", ["9A"]))
    put(file, "9A.csv")
    assert len(School().course_records(course).marks) == 4


def test_a_mark_that_was_corrected_in_one_of_two_records_counts_once_when_they_are_merged():
    put(sheet("Test 1", "2026-09-14", [*ONE[:3], "60001,Addie Q"]), to="9A")
    ada, twin = person("9A", "Ada Quill"), person("9A", "Addie Q")
    marks = School().records(info("9A").id).marks
    edit(
        "9A",
        lambda now: replace(now, marks=marks.assign(**dict.fromkeys(["score", "imported"], 0.5))),
    )
    edit("9A", lambda now: edits.correct_mark(now, marks.index[marks["person"] == twin][0], 1))
    edit("9A", lambda now: edits.merge_students(now, ada, twin))
    assert sorted(School().records(info("9A").id).answers([ada])["score"]) == [0.5, 1]


def test_a_mark_that_was_typed_for_one_record_and_uploaded_for_another_counts_once():
    put(sheet("Test 1", "2026-09-14", ONE), to="9A")
    edit("9A", lambda now: set_new(now, "Exit", [NewQuestion("Sharing", 4)]))
    ada, question = person("9A", "Ada Quill"), School().records(info("9A").id).questions.index[-1]
    edit("9A", lambda now: enter_marks(now, "Exit", {(ada, question): "3"}, date(2026, 9, 21)))
    put("Name,Exit Q1 /4\nDate,2026-09-21\nAddie Q,3\nBram Voss,1\nCleo Wren,2", to="9A")
    assert titles("9A") == ["Test 1", "Exit"]
    edit("9A", lambda now: edits.merge_students(now, ada, person("9A", "Addie Q")))
    assert rolls()["9A"]["Ada Quill"] == 3


def typed(title):
    return list(MarkSheet.of(School().records(info("9A").id), title).cells.values())


def test_the_grid_follows_a_file_that_mends_the_marks_available():
    file = "ID,Name,Quiz /10\n48213,Ada Quill,4\n48377,Bram Voss,7"
    put(file, to="9A")
    put(file.replace("/10", "/20"))
    assert (titles("9A"), typed("Quiz")) == (["Quiz"], ["4", "7"])


def test_a_later_export_keeps_the_marks_available_that_were_mended_in_the_grid():
    put("ID,Name,Quiz /10\n48213,Ada Quill,4\n48377,Bram Voss,7", to="9A")
    edit("9A", lambda now: change_questions(now, {}, {now.questions.index[0]: 20}))
    put("ID,Name,Quiz /10,Test /5\n48213,Ada Quill,4,1\n48377,Bram Voss,7,2")
    assert (titles("9A"), typed("Quiz")) == (["Quiz", "Test"], ["4", "7"])


def test_an_earlier_quiz_for_the_whole_year_reverses_no_correction_after_a_move():
    two_classes()
    first = "ID,Name,Quiz /10\n" + "\n".join(f"{row},{n}" for n, row in enumerate(ONE + TWO))
    for file in (first, first.replace("Voss,1", "Voss,9")):
        put(file)
    School().move_student(info("9A").id, person("9A", "Ada Quill"), info("9B").id, None)
    before = School().course_records(info("9A").course).marks
    put(first)
    assert School().course_records(info("9A").course).marks.equals(before)


def test_a_quiz_for_the_whole_year_makes_no_class_for_someone_who_was_erased():
    two_classes()
    School().erase_student(info("9A").id, person("9A", "Ada Quill"))
    put("ID,Name,Quiz /10\n" + "\n".join(f"{row},{n}" for n, row in enumerate(ONE + TWO)))
    assert rolls().keys() == {"9A", "9B"}


def test_a_file_of_someone_erased_adds_nothing_to_a_class_that_has_no_marks():
    put(file := sheet("Test 1", "2026-09-14", ONE[:1]), to="9A")
    School().erase_student(info("9A").id, person("9A", "Ada Quill"))
    assert (put(file.replace("Test 1", "Test 2"), to="9A").added, rolls()) == (0, {"9A": {}})


def test_a_new_key_is_the_answer_wherever_the_question_is_set_again():
    put(sheet("Test 1", "2026-09-14", ONE), to="9A")
    question = School().records(info("9A").id).questions.index[0]
    edit("9A", lambda now: replace(now, marks=now.marks.assign(response="B")))
    edit("9A", lambda now: set_again(now, "Starter", [question]))
    edit("9A", lambda now: change_key(now, question, "B"))
    assert School().records(info("9A").id).questions["answer"].tolist() == ["B", "", "B"]


def test_the_export_of_a_student_names_them_without_marks_and_gives_each_marks_class():
    two_classes()
    edit("9A", lambda now: add_student(now, "Ivy Fern", "ivy@school.example"))
    records = School().records(info("9A").id)
    held = everything_on(records, person("9A", "Ivy Fern")).to_csv()
    assert "Ivy Fern" in held
    assert "ivy@school.example" in held
    held = everything_on(records, person("9A", "Ada Quill"))
    assert held["class"][held["record"] == "marks"].tolist() == ["9A", "9A"]


def test_a_backup_holds_no_title_of_work_that_only_another_class_was_set():
    two_classes()
    put(sheet("Esme Birch resit", "2026-09-21", TWO[:1]), to="9B")
    assert b"Birch" not in School().backup(info("9A").id)


def test_an_empty_class_is_backed_up_restored_and_deleted():
    two_classes()
    School().change_course(
        info("9A").course, "year", lambda now: next_year(now, "26", "27", ["10A"])
    )
    restored, _ = School().restore(School().backup(info("10A").id))
    assert School().records(restored).classes["name"].tolist() == ["10A (2)"]
    for empty in (restored, info("10A").id):
        School().delete_class(empty)
    assert sorted(one.name for one in School().classes()) == ["9A", "9B"]


def test_undoing_an_upload_drops_the_fit_that_was_made_from_it():
    two_classes()
    put(sheet("Test 2", "2026-09-21", [*ONE, "60001,Ivy Fern"]), to="9A")
    School().keep_fitted(info("9B"), "digest", b"weights of Ivy Fern")
    School().undo(info("9A").id, School().last_change(info("9A").id))
    assert b"Fern" not in School().path.read_bytes()


def test_erasure_reaches_remembered_column_titles_and_words():
    put(sheet("Test 1", "2026-09-14", [*ONE, "60001,Mark Quux"]), to="9A")
    School().remember_layout(
        {"Kid": "name", "Mark": "mark", "Quux resit": "", "Mark Quux": "ignore"}
    )
    School().remember_word_shares({"Mark Quux": 0.5, "Good": 0.8})
    School().erase_student(info("9A").id, person("9A", "Mark Quux"))
    assert School().layouts() == [{"Kid": "name", "Mark": "mark"}]
    assert School().word_shares() == {"good": 0.8}
    assert b"quux" not in School().path.read_bytes().lower()


def test_older_classes_whose_names_differ_in_letter_case_or_spaces_go_on_working():
    for name, students in (("A", ONE), ("B", TWO), ("C", ["60001,Ivy Fern"])):
        put(sheet("Test 1", "2026-09-14", students), to=name, course=NewCourse())
    with closing(sqlite3.connect(School().path)) as db, db:
        db.executemany(
            "UPDATE classes SET name = ? WHERE name = ?", [("7a", "A"), ("7A", "B"), ("7  C", "C")]
        )
    join("7a", "7A", "Test 1")
    edit("7a", lambda now: renamed_class(now, "7a", "2026"))
    put(sheet("Test 2", "2026-09-21", [f"{row},7a" for row in ONE], "ID,Name,Class"))
    put(sheet("Test 2", "2026-09-21", ["60001,Ivy Fern"]))
    assert {name: set(own.values()) for name, own in rolls().items()} == {
        "7a": {4},
        "7A": {2},
        "7  C": {4},
    }
