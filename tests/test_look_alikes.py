"""Columns, rows and sheets that look like one thing and are another."""

import io

import openpyxl
import pandas as pd
import pytest
from builders import read
from spreadsheets import workbook

from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import LayoutNeeded, RolesNeeded

NAMES = ["Ann Lee", "Bo Roy", "Cy Poe", "Di Fox", "Ed Gray", "Flo Hart"]
MAXIMA = [6, 8, 12]
MARKS = [[6, 5, 12], [3, 8, 7], [1, 2, 9], [4, 6, 0], [5, 3, 11], [2, 7, 4]]
SCORES = [mark / most for row in MARKS for mark, most in zip(row, MAXIMA, strict=True)]
NUMBERED, STATED = "Q1,Q2,Q3", "Q1 /6,Q2 /8,Q3 /12"


def markbook(titles, *, above="", under="", foot="", more=None, students=range(6)):
    """CSV of the marks. `more` has a further cell for each student."""
    rows = ([NAMES[at], *MARKS[at], *(more[at : at + 1] if more else [])] for at in students)
    body = (",".join(map(str, row)) for row in rows)
    return "\n".join(filter(None, [above, f"Name,{titles}", under, *body, foot]))


def scores(text, **options):
    return pytest.approx(read(text, **options).answers["score"].tolist())


@pytest.mark.parametrize("title", ["Percent", "Percentage", "Reverse %", "Convert to %"])
@pytest.mark.parametrize("stated", ["row", "title", "column", "caller"])
def test_a_topic_about_percentages_is_out_of_its_marks_available(title, stated):
    text = {
        "row": markbook(f"Ratio,Area,{title}", under="Out of,6,8,12"),
        "title": markbook(f"Ratio /6,Area /8,{title} /12"),
        "column": markbook(f"Ratio /6,Area /8,{title},{title} max", more=[12] * 6),
        "caller": markbook(f"Ratio /6,Area /8,{title}"),
    }[stated]
    answers = read(text, maxima={title: 12} if stated == "caller" else None).answers
    assert answers["score"].tolist() == pytest.approx(SCORES)
    assert answers["item"][2] == title


def test_a_bonus_mark_does_not_turn_a_topic_into_percentages():
    answers = read(markbook("Ratio,Area,Reverse %", under="Out of,6,8,11")).answers
    assert answers["score"][[2, 5]].tolist() == [1, 7 / 11]


def test_a_percentage_of_the_total_is_no_topic_though_it_is_out_of_1():
    shares = [round(sum(row) / 26, 2) for row in MARKS]
    assert scores(markbook(f"{NUMBERED},Percent", under="Out of,6,8,12,1", more=shares)) == SCORES


NOT_WORK = {
    "Att %": [96, 88, 100, 91, 79, 95],
    "Week": [3] * 6,
    "Resit?": ["TRUE", "FALSE"] * 3,
    "Q3 time (s)": [20, 31, 44, 12, 90, 61],
    "Place": ["1/6", "3/6", "6/6", "5/6", "2/6", "4/6"],
    "Final": [round(sum(row) / 0.26, 1) for row in MARKS],
}
DOUBTFUL = {
    "Born": ["3/10", "4/11", "5/12", "6/10", "7/11", "8/12"],
    "Paid": ["✓", "", "✓", "", "", "✓"],
    "Battery %": [96, 88, 100, 91, 79, 95],
    "Exam": [11, 12, 13, 14, 15, 16],
    "Stone Age": [3, 9, 4, 7, 1, 8],
    "Figurative language": [3, 9, 4, 7, 1, 8],
}


@pytest.mark.parametrize("title", NOT_WORK)
def test_what_is_not_work_is_left_out_beside_questions(title):
    assert scores(markbook(f"{NUMBERED},{title}", more=NOT_WORK[title]), maxima="highest") == SCORES


@pytest.mark.parametrize("title", DOUBTFUL)
def test_what_may_be_work_is_asked_about_beside_questions(title):
    with pytest.raises(RolesNeeded) as error:
        read(markbook(f"{NUMBERED},{title}", more=DOUBTFUL[title]), maxima="highest")
    assert error.value.names == [title]


def test_like_titles_are_work_only_where_no_other_title_names_work():
    assert scores(markbook("Section A,Section B,Section C"), maxima="highest") == SCORES
    with pytest.raises(RolesNeeded, match="“Bus 1”, “Bus 2”"):
        read(markbook("Bus 1,Bus 2,Essay"), maxima="highest")


def test_a_subtotal_is_known_in_a_small_class_if_the_maxima_add_up_too():
    sums = [first + second for first, second, _ in MARKS]
    assert scores(markbook(f"{STATED},Paper 1 /14", more=sums)) == SCORES


@pytest.mark.parametrize(
    "rows",
    [
        {"under": "Perfect score,6,8,12"},
        {"under": "Total,6,8,12"},
        {"under": "Total,21,31,43\nOut of,6,8,12"},
        {"above": "Marks,6,8,12"},
        {"under": "Max,6,8,12\nPass mark,3,4,6\nDifficulty,1,2,3\nAO,AO1,AO2,AO1"},
        {"under": "Max,6,8,12", "foot": "No. of students,6,6,6\nPass rate,50%,60%,70%"},
        {"under": "Max,6,8,12", "foot": "Ortalama,3.5,5.17,7.17"},
    ],
)
def test_rows_about_the_questions_are_not_students(rows):
    assert scores(markbook(NUMBERED, **rows)) == SCORES


def test_a_last_student_with_fine_marks_is_kept():
    assert len(read(markbook(STATED, foot="Gus Ito,3.25,5.75,7.25")).answers) == 21


@pytest.mark.parametrize("label", ["Answer", "Solutions", "Key A"])
def test_a_key_may_hold_words(label):
    text = f"Name,Capital,Ocean\n{label},Lima,B\nAnn,Lima,C\nBo,Quito,B"
    assert scores(text) == [1, 0, 0, 1]


def test_a_second_key_is_not_passed_over():
    with pytest.raises(GradebookError, match="Rows 2 and 4 are both labelled like “Key B”"):
        read("Name,Q1,Q2\nKey A,A,B\nAnn,A,B\nKey B,C,D\nBo,C,D")


@pytest.mark.parametrize("stand_in", ["0", "x", "9999", "260123000000000000"])
def test_similar_names_are_not_merged_on_a_stand_in_for_an_id(stand_in):
    text = f"ID,Name,Question,Score\n{stand_in},Dan Lee,Q1,1\n{stand_in},Daniela Lee,Q1,0"
    assert read(text).answers["student"].tolist() == ["Dan Lee", "Daniela Lee"]


def test_points_are_those_gained_on_either_side_of_their_maximum():
    assert scores("Student,Task,Max points,Points\nAnn,Essay,8,2\nBo,Essay,8,6") == [0.25, 0.75]


@pytest.mark.parametrize(
    ("title", "cell"), [("createdAt", "1773650000"), ("start_time", "2026-03-16 08:33:20")]
)
def test_a_log_is_dated_by_a_column_that_holds_dates(title, cell):
    answers = read(f"user_id,item_id,correct,{title}\n1,7,1,{cell}").answers
    assert answers["time"][0] == pd.Timestamp("2026-03-16 08:33:20")


@pytest.mark.parametrize("cells", [(12, 40), (21000, 35002)])
def test_time_taken_is_not_a_date(cells):
    gradebook = read("user_id,item_id,correct,time\n1,7,1,{}\n1,8,0,{}".format(*cells))
    assert gradebook.answers["score"].tolist() == [1, 0]
    assert "not work: “time”" in gradebook.notes[0]


def test_a_spreadsheet_day_before_1970_is_refused_by_its_cell():
    with pytest.raises(GradebookError, match=r"cell D2 .*“21000” is not a date"):
        read("student,item,score,date\nAnn,Q1,1,21000\nAnn,Q2,1,46000")


def test_a_matrix_may_have_a_column_of_students_and_a_total():
    answers = read("subject,i1,i2,i3,total\n101,1,0,1,2\n102,0,0,1,1\n103,1,1,1,3").answers
    assert answers["student"].unique().tolist() == ["101", "102", "103"]
    assert answers["score"].tolist() == [1, 0, 1, 0, 0, 1, 1, 1, 1]


def test_a_row_of_concepts_is_not_taken_for_a_matrixs_titles():
    with pytest.raises(LayoutNeeded):
        read("Kid,Q1,Q2\nConcept,Add,Take\nAnn,1,0\nBo,0,1")


@pytest.mark.parametrize(
    "tags",
    [
        "Question,Topic,Marks\nQ1,Add,6\nQ2,Take,8\nQ3,Area,12",
        "item,skill,difficulty\n1,Add,0.3\n2,Take,0.1\n3,Area,0.5",
    ],
)
def test_a_table_of_tags_may_have_numbers(tags):
    answers = read_gradebook(workbook(Marks=markbook(STATED), Map=tags)).answers
    assert answers["concepts"][:3].tolist() == ["Add", "Take", "Area"]


CLASSES = {"8A": markbook(STATED, students=[0, 1, 2]), "8B": markbook(STATED, students=[3, 4, 5])}


@pytest.mark.parametrize("year_first", [True, False])
def test_a_sheet_that_gathers_the_classes_does_not_count_twice(year_first):
    year = {"Year 8": markbook(STATED)}
    answers = read_gradebook(workbook(year | CLASSES if year_first else CLASSES | year)).answers
    assert answers["score"].tolist() == pytest.approx(SCORES)
    assert answers["class"].tolist() == ["8A"] * 9 + ["8B"] * 9


def test_a_class_that_is_copied_out_of_the_whole_year_does_not_count_twice():
    answers = read_gradebook(workbook({"8A": CLASSES["8A"], "All": markbook(STATED)})).answers
    assert answers["score"].tolist() == pytest.approx(SCORES)


def test_students_who_are_on_no_classs_tab_are_not_put_in_one():
    year = markbook(STATED, foot="Gus Ito,1,2,3")
    answers = read_gradebook(workbook(CLASSES | {"All": year})).answers
    assert answers["class"].tolist() == ["8A"] * 9 + ["8B"] * 9 + ["All"] * 3


def test_work_that_the_whole_year_sat_leaves_the_classes_and_their_paper_as_they_are():
    mock = "\n".join(["Name,Essay /20", *(f"{name},15" for name in NAMES)])
    gradebook = read_gradebook(workbook({"Mock": mock} | CLASSES))
    assert gradebook.classes == ["8A", "8B"]
    assert gradebook.answers["item"].value_counts().tolist() == [6] * 4


@pytest.mark.parametrize("name", ["Attendance", "8A behaviour"])
def test_a_register_is_not_more_work(name):
    register = markbook("Week 1,Week 2,Week 3")
    gradebook = read_gradebook(workbook({"Marks": markbook(STATED), name: register}))
    assert gradebook.answers["score"].tolist() == pytest.approx(SCORES)
    assert f"“{name}”" in gradebook.notes[0]


def test_a_printed_percent_sign_makes_a_percentage():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Marks="Name,Test\nAnn,75\nBo,40")))
    book.active["B2"].number_format, book.active["B3"].number_format = '0"%"', r"0\%"
    book.save(file := io.BytesIO())
    assert read_gradebook(file.getvalue()).answers["score"].tolist() == [0.75, 0.4]


@pytest.mark.parametrize("name", ["Unknown", "anonymous user"])
def test_a_log_does_not_make_one_child_of_those_it_cannot_name(name):
    rows = f"Ann Lee,Q1,1\n{name},Q1,0\n{name},Q1,1"
    with pytest.raises(GradebookError, match="Row 3 has a mark but no student"):
        read(f"student,item,score\n{rows}")
