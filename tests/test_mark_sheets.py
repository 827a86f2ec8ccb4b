"""Typing marks, without a browser."""

import io
from datetime import date

import pandas as pd
import pytest
from builders import merged
from hypothesis import given
from hypothesis import strategies as st

from kt_core import read_gradebook
from kt_core.gradebooks.export import to_csv
from kt_core.school import Records
from kt_core.school.assessments import NewQuestion, Progress, assessments, set_new, withdraw
from kt_core.school.classes import with_class
from kt_core.school.mark_sheets import MarkSheet, change_questions, enter_marks, sitting_day
from kt_core.school.registers import (
    Listed,
    read_register,
    register_orders,
    row_per_answer,
    row_per_student,
    with_register,
)
from kt_core.school.scales import Scale, with_scale
from kt_core.school.store.rows import Draft

DAY = date(2026, 10, 5)
QUIZ = """
    Name,Quiz Q1 /2,Quiz Q2 /3
    Date,2026-09-14,2026-09-14
    Ann Lee,2,1
    Bo Roy,abs,abs
    Cy Fox,0,3
"""


def ticket(names="Ann Lee\nBo Roy", points=(1, 10), records=None):
    records = with_register(records or Records(), read_register(names))
    return set_new(records, "Ticket", [NewQuestion("Ratio", each) for each in points])


def test_typed_marks_give_the_answers_that_a_file_of_them_gives():
    typed = {(1, 1): "1", (1, 2): "7,5", (2, 1): "ABS", (2, 2): "0"}
    records = enter_marks(ticket(), "Ticket", typed, DAY)
    filed = merged("""
        Name,Ticket Q1 /1,Ticket Q2 /10
        Concept,Ratio,Ratio
        Date,2026-10-05,2026-10-05
        Ann Lee,1,7.5
        Bo Roy,abs,0
    """).records
    pd.testing.assert_frame_equal(records.answers(), filed.answers())
    assert records.absences.to_numpy().tolist() == filed.absences.to_numpy().tolist()


@given(
    st.lists(
        st.dictionaries(
            st.tuples(*[st.sampled_from([1, 2])] * 2), st.sampled_from(["", "abs", "0", "0.5", "1"])
        ),
        max_size=3,
    )
)
def test_the_sheet_reads_back_whatever_was_last_typed(saves):
    records = ticket()
    expected = MarkSheet.of(records, "Ticket").cells
    for entries in saves:
        records, expected = enter_marks(records, "Ticket", entries, DAY), expected | entries
    assert MarkSheet.of(records, "Ticket").cells == expected
    assert len(records.marks) + len(records.absences) == sum(map(bool, expected.values()))


def test_a_late_sitter_and_a_wrong_mark_change_just_their_cells_and_outlast_the_old_file():
    before = merged(QUIZ).records
    everything = MarkSheet.of(before, "Quiz").cells
    assert list(everything.values()) == ["2", "1", "abs", "abs", "0", "3"]
    after = enter_marks(before, "Quiz", everything | {(2, 1): "1", (1, 2): "2"}, DAY)
    changed = Draft(before, after).changes
    assert {name: tuple(map(len, rows)) for name, rows in changed.items()} == {
        "marks": (1, 2),
        "absences": (1, 0),
        "removals": (0, 1),
    }
    assert (
        set(after.answers()["time"].dt.date) == {sitting_day(after, "Quiz")} == {date(2026, 9, 14)}
    )
    again = merged(QUIZ, records=after).records
    assert MarkSheet.of(again, "Quiz").cells == MarkSheet.of(after, "Quiz").cells


def test_a_mark_that_is_taken_away_stays_away_when_the_markbook_grows():
    after = enter_marks(merged(QUIZ).records, "Quiz", {(1, 1): "", (3, 2): "abs"})
    again = merged(f"{QUIZ}    Di Poe,1,1", records=after).records
    assert list(MarkSheet.of(again, "Quiz").cells.values())[:6] == [
        "",
        "1",
        "abs",
        "abs",
        "0",
        "abs",
    ]


@pytest.mark.parametrize("text", ["11", "-1", "x", "50%", "1/2", "nan", "1e3", "10.01"])
def test_an_impossible_mark_is_named_and_nothing_is_saved(text):
    with pytest.raises(ValueError, match=r"Bo Roy has .* for Q2, which takes 0 to 10"):
        enter_marks(ticket(), "Ticket", {(1, 1): "1", (2, 2): text}, DAY)


def test_a_course_on_levels_is_typed_in_levels():
    records = ticket(points=[4], records=with_scale(Records(), Scale.numbered(1, 4, meets=3)))
    assert enter_marks(records, "Ticket", {(1, 1): "3"}).marks["score"].tolist() == [0.75]
    with pytest.raises(ValueError, match="takes 1 to 4"):
        enter_marks(records, "Ticket", {(1, 1): "0"})


def test_another_class_types_the_same_questions_on_its_own_day():
    course = with_register(with_class(merged(QUIZ).records, "8C"), [Listed("Di Poe")])
    before = course.of_classes([2])
    assert assessments(before) == {"Quiz": Progress.NOT_SET}
    after = enter_marks(before, "Quiz", {(4, 2): "3"}, DAY)
    assert assessments(after) == {"Quiz": Progress.MARKED}
    assert after.questions.equals(before.questions)
    assert after.answers()[["item", "time"]].to_numpy().tolist() == [["Quiz Q2", pd.Timestamp(DAY)]]
    with pytest.raises(ValueError, match="Another class has set this"):
        change_questions(after, {}, {2: 5})


def test_changing_the_marks_available_keeps_each_mark():
    records = enter_marks(ticket(), "Ticket", {(1, 2): "4"}, DAY)
    changed = change_questions(records, {2: "Angles"}, {2: 5})
    assert changed.answers()[["concepts", "score", "points"]].to_numpy().tolist() == [
        ["Angles", 0.8, 5]
    ]
    with pytest.raises(ValueError, match="more marks than that"):
        change_questions(records, {}, {2: 3})


def test_only_unmarked_work_can_be_withdrawn_and_no_title_is_used_twice():
    records = ticket()
    assert withdraw(records, "Ticket").questions.empty
    with pytest.raises(ValueError, match="It has marks"):
        withdraw(enter_marks(records, "Ticket", {(1, 1): "1"}), "Ticket")
    with pytest.raises(ValueError, match="already has"):
        set_new(records, " ticket", [NewQuestion("", 1)])


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\r\n\r\n  Bo  Roy \r\n",
        "Name\nAnn Lee\nBo Roy",
        "1. Ann Lee\n2) Bo Roy",
        "1\tAnn\tLee\tF\t9M3\n2\tBo\tRoy\tM\t9M3",
        "Surname\tForename\tAdm No\tTutor\nLee\tAnn\t10470\tMr X\nRoy\tBo\t10471\tMr X",
        "Ann Lee\tann@school.example\nBo Roy\tbo@school.example",
    ],
)
def test_a_register_is_read_however_it_was_copied(text):
    assert [student.name for student in read_register(text)] == ["Ann Lee", "Bo Roy"]


def test_a_register_on_one_line_or_with_a_name_twice_or_with_nobody_is_refused():
    with pytest.raises(ValueError, match="a line of their own"):
        read_register("Ann Lee, Bo Roy, Cy Fox")
    with pytest.raises(ValueError, match="Ann is listed twice"):
        with_register(Records(), read_register("Ann\nBo\nAnn"))
    with pytest.raises(ValueError, match="Paste"):
        with_register(Records(), read_register(" \n"))


def test_a_register_sorts_by_surname_however_names_are_written():
    places = register_orders(pd.Series(["Ann Roy", "Fox, Zed", "Bo Lee (12)"]))
    assert (places["surname"].tolist(), places["name"].tolist()) == ([3, 1, 2], [1, 3, 2])


@pytest.mark.parametrize("blank", [row_per_student, row_per_answer])
@pytest.mark.parametrize("title", ["Ticket", "Quiz 5 Oct"])
@pytest.mark.parametrize(
    "names",
    [
        "Zoë O'Neil\nRoy, Bo\n=Cy Fox",
        "Ann Lee\t10470\nAnn Lee\t10471\nBo Roy\t00472",
    ],
)
def test_a_template_uploads_back_to_the_same_students_and_questions(blank, title, names):
    records = ticket(names)
    sheet = pd.read_csv(io.StringIO(to_csv(blank(records, title, DAY))), dtype="str")
    if blank is row_per_student:
        sheet.iloc[-3:, -1] = ["1", "0", "0.5"]
    else:
        last = sheet["Question"] == sheet["Question"].iloc[-1]
        sheet.loc[last, "Mark"] = ["1", "0", "0.5"]
    after = merged(read_gradebook(sheet.to_csv(index=False).encode()), records=records).records
    assert after.students.index.equals(records.students.index)
    assert list(assessments(after)) == list(dict.fromkeys(["Ticket", title]))
    filled = MarkSheet.of(after, title)
    assert [filled.cells[person, max(filled.columns)] for person in (1, 2, 3)] == ["1", "0", "0.5"]
    assert title != "Ticket" or list(filled.columns) == [1, 2]
    assert sitting_day(after, title) == DAY


def test_a_template_keeps_namesakes_with_no_ids_apart():
    records = merged("Name,Quiz\nAnn Lee,1\nAnn Lee,0").records
    assert row_per_answer(records, "Test", DAY)["Name"].nunique() == 2
