"""Files that teachers type: the two templates, and markbooks of their own."""

from importlib.resources import files

import pandas as pd
import pytest
from builders import marks_of, read
from hypothesis import given, settings
from hypothesis import strategies as st

from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import DateOrderNeeded, LayoutNeeded, MaximaNeeded, ScaleNeeded
from kt_core.gradebooks.export import to_csv

WIDE = """Student,Q1,Q2
Concept,Fractions,Ratio
Marks available,2,10
Date,2026-09-14,2026-10-05
Zoë Íñiguez,1.5,7
Bo Müller,0,
"""
RESAVED = {
    "semicolons and decimal commas": WIDE.replace(",", ";").replace(".", ",").encode(),
    "tabs in UTF-16": WIDE.replace(",", "\t").encode("utf-16"),
    "a byte-order mark and CRLF": WIDE.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows-1252": WIDE.encode("cp1252"),
    "a title and empty rows": ("Year 7\n\n" + WIDE.replace("\nBo", "\n,,\nBo") + "\n\n").encode(),
    "labels in other words": WIDE.replace("Student", "NAME").replace("Concept", "topic:").encode(),
    "day first": WIDE.replace("2026-09-14,2026-10-05", "14/09/2026,05/10/2026").encode(),
    "month first": WIDE.replace("2026-09-14,2026-10-05", "9/14/26,10/5/26").encode(),
    "month names": WIDE.replace("2026-09-14,2026-10-05", '14-Sep-2026,"Oct 5, 2026"').encode(),
    "day numbers": WIDE.replace("2026-09-14,2026-10-05", "46279,46300").encode(),
    "marks spelt out": WIDE.replace("1.5,7", "75%,7/10").encode(),
    "a full-width space": WIDE.replace(",7", ",7\u3000").encode(),
    "absence spelt out": WIDE.replace("0,\n", "0,Absent\n").encode(),
    "footers": (WIDE + "Average,0.75,7\nMax,1.5,7\nMin,0,7\n").encode(),
}


@pytest.mark.parametrize("data", RESAVED.values(), ids=RESAVED)
def test_a_file_as_really_saved_reads_like_a_clean_one(data):
    clean = read(WIDE).answers
    assert marks_of(clean) == [
        ("Bo Müller", "Q1", 0),
        ("Zoë Íñiguez", "Q1", 0.75),
        ("Zoë Íñiguez", "Q2", 0.7),
    ]
    pd.testing.assert_frame_equal(read_gradebook(data).answers, clean)


@pytest.mark.parametrize(("name", "marks"), [("row-per-student", 21), ("row-per-answer", 6)])
def test_the_templates_read(name, marks):
    answers = read_gradebook(
        (files("dashboard") / "templates" / f"{name}.csv").read_bytes()
    ).answers
    assert len(answers) == marks
    assert answers[["time", "points"]].notna().all(axis=None)


def test_an_answers_table_comes_back_whole_and_safe_for_a_spreadsheet(demo):
    answers = demo.replace({"Amara O.": "=1+1", "Ratio": "-x, y", "D01": "007"})
    text = to_csv(answers)
    assert ",'=1+1" in text
    pd.testing.assert_frame_equal(read_gradebook(text.encode()).answers, answers, check_dtype=False)


def test_totals_are_left_out_but_not_work_that_sounds_like_them():
    gradebook = read(
        """
        Name,Class,Final exam,Average speed,Total internal reflection,Total,Average,Final grade,Comment
        Ann,7,50%,60%,70%,180,60%,60%,"Good, but 2 late"
        Max,7,10%,20%,30%,60,20%,20%,
        """
    )
    assert gradebook.answers["item"].unique().tolist() == [
        "Final exam",
        "Average speed",
        "Total internal reflection",
    ]
    assert gradebook.answers["student"].unique().tolist() == ["Ann", "Max"]
    assert "“Total”, “Average”, “Final grade”" in " ".join(gradebook.notes)


def test_titles_maxima_and_names_on_three_rows_with_percent_copies():
    answers = read(
        """
        Gradebook,,Safety,Essay,,Safety,Essay
        ,Points Possible,10,"1,200.00",,,
        Last Name,First Name,,,,,
        Lee,Ann,11,600,,110%,50%
        Roy,Bo,5,300,,50%,25%
        ,Max,11,600,,110%,50%
        ,Average,8,450,,80%,38%
        """
    ).answers
    assert marks_of(answers) == [
        ("Ann Lee", "Essay", 0.5),
        ("Ann Lee", "Safety", 1),
        ("Bo Roy", "Essay", 0.25),
        ("Bo Roy", "Safety", 0.5),
    ]


def test_namesakes_stay_two_and_ids_keep_their_zeros():
    assert read("Name,Quiz\nAnn,1\nAnn,0").answers["student"].tolist() == ["Ann", "Ann (2)"]
    assert read("ID,Name,Quiz\n007,Ann,1\n7,Ann,0").answers["student"].tolist() == ["007", "7"]


def test_letter_case_makes_no_new_students_or_concepts():
    answers = read(
        "student,item,concepts,score\nAnn,a,Ratio,1\nann,b,ratio; Ratio,0\nAnn,c,Ratio,1"
    ).answers
    assert answers[["student", "concepts"]].drop_duplicates().to_numpy().tolist() == [
        ["Ann", "Ratio"]
    ]


def test_q1_of_two_quizzes_is_two_questions():
    long = read("student,quiz,question,score\nAnn,One,Q1,1\nAnn,Two,Q1,0")
    wide = read("Assessment,One,Two\nName,Q1,Q1\nAnn,1,0")
    assert (
        marks_of(long.answers)
        == marks_of(wide.answers)
        == [("Ann", "One Q1", 1), ("Ann", "Two Q1", 0)]
    )


def test_rows_are_put_in_time_order():
    answers = read(
        "student,item,score,date,time\nAnn,b,1,2026-09-15,9:00\nAnn,a,0,2026-09-15,8:30"
    ).answers
    assert answers["item"].tolist() == ["a", "b"]


def test_a_long_file_may_hold_marks_instead_of_shares():
    for title in ("mark", "score"):
        answers = read(f"student,item,{title},out of\nAnn,a,7,10\nAnn,b,1,4\nAnn,c,3,4").answers
        assert answers["score"].tolist() == [0.7, 0.25, 0.75]


def test_what_the_file_does_not_say_is_asked_and_what_it_says_is_kept():
    text = "Name,Quiz,Test /50\nDate,03/04/2026,05/04/2026\nAnn,17,25\nBo,8,10"
    with pytest.raises(MaximaNeeded, match="“Quiz”") as asked:
        read(text)
    assert asked.value.highest == {"Quiz": 17}
    with pytest.raises(DateOrderNeeded, match="03/04/2026"):
        read(text, maxima="highest")
    answers = read(text, maxima={"Quiz": 20, "Test": 25}, day_first=True).answers
    assert answers["score"].tolist() == [0.85, 0.5, 0.4, 0.2]
    assert answers["time"][0] == pd.Timestamp("2026-04-03")
    assert read(text, maxima="highest", day_first=False).answers["time"][0].month == 3
    assert (
        read(WIDE.replace("2026-09-14", "14/09/2026"), day_first=False).answers["time"][0].month
        == 9
    )


def test_letters_need_a_scale():
    with pytest.raises(ScaleNeeded) as asked:
        read("Name,Essay\nAnn,A\nBo,b-\nCy,abs")
    assert asked.value.words == ["A", "b-"]
    answers = read("Name,Essay\nAnn,A\nBo,b-\nCy,abs", scale={"a": 0.95, "B-": 0.8}).answers
    assert answers["score"].tolist() == [0.95, 0.8]
    assert "“late” in cell B3" in " ".join(read("Name,Quiz /5\nAnn,4\nBo,late").notes)


def test_an_unknown_layout_reads_once_its_columns_are_named():
    text = "Kid,Thing,Got,Of\nAnn,a,3,4\nAnn,b,1,2"
    with pytest.raises(LayoutNeeded):
        read(text)
    columns = {"Kid": "student", "Thing": "item", "Got": "mark", "Of": "points"}
    assert marks_of(read(text, columns=columns).answers) == [("Ann", "a", 0.75), ("Ann", "b", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIDE.replace(",7", ",7O"), "cell C5 .*“7O” is not a mark"),
        (WIDE.replace(",7", ",22-May"), "cell C5 .*not a mark"),
        (WIDE.replace("1.5", "133"), "cell B5 .*far outside 0 to 2"),
        (WIDE.replace("1.5", "-1"), "cell B5 .*far outside"),
        (WIDE.replace("1.5", "1,5"), "Column D has a mark in row 5 but no title"),
        (WIDE.replace(",10", ",ten"), "cell C3 .*not a number of marks available"),
        (WIDE.replace("2026-10-05", "5 Oct"), "cell C4 .*not a date"),
        (WIDE.replace("2026-10-05", "2026-02-30"), "cell C4 .*not a date"),
        (WIDE.replace("2026-09-14,2026-10-05", "13/09/2026,09/14/2026"), "the same way"),
        (WIDE.replace("Bo Müller", ""), "Row 6 has a mark but no student"),
        (WIDE.replace("Zoë", '"Zoë'), "Row 5 has a stray quotation mark"),
        ("ID,Quiz\n7,1\n7,0", "Rows 2 and 3 both have the id “7”"),
        ("student,item,concepts\nAnn,a,Ratio", "no column called “score”"),
        ("student,item,score\nAnn,a,1\nAnn,b,0.5\nAnn,c,5", "row 4, column “score”.*more than 1"),
        ("student,item,score\nAnn,a,0,5\nAnn,b,1\nAnn,c,1", "Row 2 has more cells than the header"),
        ('student\titem\tscore\nAnn\t"a\t1\nAnn\tb"\t0', "Row 2 has a stray quotation mark"),
        ("student,item,score\nAnn,,1", "Row 2 has a mark but no question"),
        ("student,item,score\nAnn,a,", "no marks"),
        ("Name,Email\nAnn,a@school.example", "no column of marks"),
        ("student,item,score", "no marks under it"),
        ("", "empty"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(GradebookError, match=message):
        read(text)


CELLS = ["", "", "Name", "ID", "student", "item", "score", "Date", "Max", "Topic", "Total", "Q1"]
CELLS += [
    "Ann",
    "Bo",
    "0",
    "1",
    "7",
    "7/10",
    "3/0",
    "50%",
    "abs",
    "B+",
    "2026-09-14",
    "1/2/26",
    '"',
]


@settings(max_examples=150)
@given(
    header=st.sampled_from(["", "Name,Q1,Q2\n", "student,item,score,date\n"]),
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4), max_size=5),
)
def test_any_table_gives_answers_or_a_plain_error(header, rows):
    try:
        answers = read(header + "\n".join(map(",".join, rows)), maxima="highest").answers
    except GradebookError:
        return
    assert len(answers)
    assert answers["score"].between(0, 1).all()
    assert (answers[["student", "item"]] != "").all(axis=None)


SHAPES = {
    "students called Max and Min": "Name,Q1 /10\nMax,7\nMin,6\nAnn,5\nBo,9",
    "unlabelled rows of topics and maxima": "Name,Q1\n,CO1\n,/10\nMax,7\nMin,6\nAnn,5\nBo,9",
    "labels beside the names": "Name,Class,Q1\n,Out of,10\nMax,7A,7\nMin,7A,6\nAnn,7B,5\nBo,7A,9",
    "many footers": "Name,Q1\nTotal possible,10\nMax,7\nMin,6\nAnn,5\nBo,9\nRange,4\n% right,68",
    "two header rows": "Name,Quiz\n,Q1\nMarks,10\nMax,7\nMin,6\nAnn,5\nBo,9",
    "a title that starts with Name": "Name,Ms Roy\nName,Q1 (/10)\nMax,7\nMin,6\nAnn,5\nBo,9",
}


@pytest.mark.parametrize("text", SHAPES.values(), ids=SHAPES)
def test_markbooks_of_many_shapes(text):
    scores = {"Ann": 0.5, "Bo": 0.9, "Max": 0.7, "Min": 0.6}
    assert marks_of(read(text).answers) == [(name, "Q1", score) for name, score in scores.items()]


def test_topics_that_sound_like_other_columns_are_work():
    answers = read("Name,Time,Data,Mean,Total so far\nOut of,9,9,9,27\nAnn,7½,2,1,10.5").answers
    assert answers["item"].tolist() == ["Time", "Data", "Mean"]


def test_a_second_table_or_a_sideways_one_is_refused():
    with pytest.raises(GradebookError, match="Row 4 starts a second table"):
        read("Name,One /10\nAnn,7\n\nName,Two /20\nAnn,9")
    with pytest.raises(GradebookError, match="students seem to run across"):
        read("Question,Topic,Max,Ann,Bo\n1a,Ratio,2,1,2")
