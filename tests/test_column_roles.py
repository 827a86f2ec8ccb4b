"""Which columns are work: what the file states, then the values, then the title, or else ask."""

import json

import numpy as np
import pandas as pd
import pytest
from builders import marks_of, read
from hypothesis import given, settings
from hypothesis import strategies as st

from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import FarDate, MaximaNeeded, RolesNeeded, ScaleNeeded

NAMES = ["Ann Lee", "Bo Roy", "Cy Poe", "Di Fox", "Ed Gray"]
FIRST, SECOND = [3, 0, 2, 3, 1], [7, 9, 2, 4, 5]
SCORES = [share for a, b in zip(FIRST, SECOND, strict=True) for share in (a / 4, b / 10)]
SUMS = [a + b for a, b in zip(FIRST, SECOND, strict=True)]


def sheet(*columns, under=""):
    """CSV from columns, each a title and its cells, with further lines under the header."""
    lines = [",".join(map(str, row)) for row in zip(*([t, *c] for t, c in columns), strict=True)]
    return "\n".join(filter(None, [lines[0], under, *lines[1:]]))


WHO, WORK = ("Name", NAMES), (("Volcanoes /4", FIRST), ("Rivers /10", SECOND))
NOT_WORK = {
    "row numbers": ("Lfd", [1, 2, 3, 4, 5]),
    "a long id": ("Zorb", [880123, 880456, 880789, 881001, 881002]),
    "attempts": ("Quiz attempts", [1, 2, 1, 3, 1]),
    "time taken": ("Time taken (mins)", [12, 20, 9, 14, 14]),
    "a percentage watched": ("Video watched (%)", [100, 80, 100, 20, 55]),
    "attendance with a maximum": ("Attendance /20", [20, 18, 19, 11, 20]),
    "a flag that sounds like work": ("Homework", ["TRUE", "FALSE", "FALSE", "TRUE", "FALSE"]),
    "a total in another language": ("Yhteensä", SUMS),
    "a percentage of the total": ("Tulos", [f"{total / 14:.0%}" for total in SUMS]),
    "a reading age": ("Reading age", [11, 12, 9, 13, 11]),
    "a target grade": ("Target", ["A", "B", "B", "C", "A"]),
    "comments that are numbers": ("* Rivers", ["", 3, "", "see me", ""]),
    "dates": ("Seen", ["2026-09-14"] * 5),
}


@pytest.mark.parametrize("column", NOT_WORK.values(), ids=NOT_WORK)
def test_other_columns_are_left_out_by_name(column):
    gradebook = read(sheet(WHO, *WORK, column), maxima="highest")
    assert gradebook.answers["score"].tolist() == SCORES
    assert f"“{column[0]}”" in " ".join(gradebook.notes)


@settings(max_examples=40, deadline=None)
@given(
    others=st.lists(st.sampled_from(list(NOT_WORK.values())), max_size=3, unique_by=lambda c: c[0]),
    unknown=st.lists(st.integers(0, 60), min_size=5, max_size=5),
    places=st.randoms(),
)
def test_a_column_of_unexplained_numbers_is_never_taken_for_work(others, unknown, places):
    columns = [WHO, *WORK]
    for column in (*others, ("Blorp", unknown)):
        columns.insert(places.randint(0, len(columns)), column)
    try:
        answers = read(sheet(*columns), maxima="highest").answers
    except RolesNeeded:
        answers = read(sheet(*columns), columns={"*": "ignore"}).answers
    assert answers["score"].tolist() == SCORES


def test_what_nothing_explains_is_asked_about_and_any_answer_is_taken():
    text = sheet(WHO, ("Volcanoes", FIRST), ("Siblings", SECOND))
    with pytest.raises(RolesNeeded) as asked:
        read(text, maxima="highest")
    assert asked.value.names == ["Volcanoes", "Siblings"]
    assert [(c.name, c.role, c.values[0]) for c in asked.value.columns] == [
        ("Name", "name", "Ann Lee"),
        ("Volcanoes", None, "3"),
        ("Siblings", None, "7"),
    ]
    for options in (
        {"columns": {"volcanoes": "mark", "column C": "ignore"}, "maxima": "highest"},
        {"columns": {"*": "counter"}, "maxima": {"Volcanoes": 3}},
    ):
        assert read(text, **options).answers["score"].tolist() == [mark / 3 for mark in FIRST]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Name,Homework,Test 1,Test 2\nPoints,,4,5\nAnn,80,4,3\nBo,50,2,5", ["Homework"]),
        ("Name,Oral /10,Resit\nAnn,4,1\nBo,8,0", ["Resit"]),
        ("Name,Physics,Part 1,Part 2,Q1,Q2\nAnn,4,1,2,4,3\nBo,2,2,0,2,1", ["Physics", "Part 1", "Part 2"]),
        ("treated,q1,q2\n1,0,1\n0,1,1", ["treated"]),
    ],
)  # fmt: skip
def test_a_likely_title_is_not_enough_beside_columns_with_better_evidence(text, names):
    with pytest.raises(RolesNeeded) as asked:
        read(text, maxima="highest")
    assert asked.value.names == names


def test_any_role_can_be_changed_in_a_markbook_or_an_export():
    text = sheet(WHO, *WORK, ("Total", SUMS), ("Of", [20] * 5))
    changed = {"Rivers /10": "ignore", "Total": "mark", "Of": "points"}
    assert marks_of(read(text, columns=changed).answers)[:2] == [
        ("Ann Lee", "Total", 0.5),
        ("Ann Lee", "Volcanoes", 0.75),
    ]
    canvas = (
        "Student,ID,SIS Login ID,Attendance (1),Quiz (2)\nPoints Possible,,,10,4\nAnn,7,ann,9,3"
    )
    gradebook = read(canvas, columns={"Attendance (1)": "mark", "Quiz (2)": "ignore"})
    assert (gradebook.format, gradebook.answers["score"].tolist()) == ("Canvas gradebook", [0.9])


MAXIMA = {
    "a column after each": sheet(WHO, ("Score1", FIRST), ("Max1", [4] * 5), ("Score2", SECOND), ("Max2", [10] * 5)),
    "a column before each": sheet(WHO, ("Q1 Max", [4] * 5), ("Q1", FIRST), ("Q2 Max", [10] * 5), ("Q2", SECOND)),
    "earned and possible": sheet(WHO, ("A (Earned)", FIRST), ("A (Possible)", [4] * 5), ("B (Earned)", SECOND), ("B (Possible)", [10] * 5)),
    "one title for all": sheet(WHO, ("Tides", FIRST), ("Out of", [4] * 5), ("Rain", SECOND), ("Out of", [10] * 5)),
    "one title for marks too": sheet(WHO, ("Score", FIRST), ("Max", [4] * 5), ("Score", SECOND), ("Max", [10] * 5)),
    "points": sheet(WHO, ("Tides", FIRST), ("Points", [4] * 5), ("Rain", SECOND), ("Points", [10] * 5)),
    "totals that never vary": sheet(WHO, ("T1_score", FIRST), ("T1_total", [4] * 5), ("T2_score", SECOND), ("T2_total", [10] * 5)),
    "square brackets": sheet(WHO, ("Tides [4.0]", FIRST), ("Rain [10]", SECOND)),
    "brackets and their total": sheet(WHO, ("Tides (4)", FIRST), ("Rain (10)", SECOND), ("Total (14)", SUMS)),
    "a row with no label": sheet(("", NAMES), ("Tides", FIRST), ("Rain", SECOND), under=",4,10"),
    "topics that end in %": sheet(WHO, ("Decimals to %", FIRST), ("Finding %", SECOND), under="Max,4,10"),
    "topics that sound like classes": sheet(WHO, ("Set", FIRST), ("Period", SECOND), under="Out of,4,10"),
    "summary rows with no name": sheet(WHO, ("Class", ["7A"] * 5), *WORK) + "\n,AVERAGE:,2,5\n,Q1:,1,4",
}  # fmt: skip


@pytest.mark.parametrize("text", MAXIMA.values(), ids=MAXIMA)
def test_maxima_wherever_they_are_stated(text):
    assert read(text).answers["score"].tolist() == SCORES


@pytest.mark.parametrize(
    "text",
    [
        sheet(WHO, ("Quiz (9)", FIRST), ("Quiz (10)", SECOND)),
        sheet(WHO, ("Q1", FIRST), ("Q2", SECOND), ("Total", SUMS), ("Max", [14] * 5)),
        sheet(WHO, ("Q1", FIRST), ("Q2", SECOND), ("Max", [14] * 5)),
        sheet(WHO, ("Quiz %", FIRST), ("Q2", SECOND)),
    ],
)
def test_a_number_that_may_be_no_maximum_is_not_used_as_one(text):
    with pytest.raises(MaximaNeeded) as asked:
        read(text)
    assert len(asked.value.highest) == 2


def test_columns_that_add_up_to_a_total_are_work_whatever_their_titles():
    text = sheet(WHO, ("Ergebnis", SUMS), ("Durchlauf", [1] * 5), ("Ohm", FIRST), ("Volt", SECOND))
    assert read(text, maxima="highest").answers["item"].unique().tolist() == ["Ohm", "Volt"]


def test_a_score_beside_counts_of_wrong_answers_may_be_a_games_points():
    with pytest.raises(RolesNeeded):
        read(sheet(WHO, ("Score", [910, 0, 870, 95, 40]), ("Incorrect", FIRST)), maxima="highest")


def test_two_untitled_columns_of_names_keep_siblings_apart():
    answers = read(",,Quiz /5\nLee,Ann,1\nLee,Bo,2").answers
    assert answers["student"].tolist() == ["Lee Ann", "Lee Bo"]


@pytest.mark.parametrize("shared_id", ["NA", "n/a", "-", "0", "2.6E+16", "26012300000000000"])
@pytest.mark.parametrize("layout", ["ID,Name,Quiz\n{0},Ann Lee,1\n{0},Anna Lee,0\n{0},Bo Lee,0", "Student ID,Name,Item,Score\n{0},Ann Lee,a,1\n{0},Cy Poe,a,0\n{0},Bo Lee,a,0"])  # fmt: skip
def test_different_names_are_never_merged_on_a_placeholder_or_damaged_id(layout, shared_id):
    assert read(layout.format(shared_id)).answers["student"].nunique() == 3


def test_one_id_still_joins_two_spellings_and_a_rounded_one_alone_is_refused():
    text = 'ID,Name,Item,Score\n7,Ben Lee,a,1\n7,"Lee, Benjamin",b,0'
    assert read(text).answers["student"].tolist() == ["7", "7"]
    with pytest.raises(GradebookError, match=r"rounded the id “2\.6E\+16”"):
        read("ID,Item,Score\n2.6E+16,a,1\n2.6E+16,a,0")


@pytest.mark.parametrize("dates", ["Mon 14/09/2026,Thu 01/10/2026", "14 09 2026,01 10 2026", "9:00 14/09/26,9:00 01/10/26"])  # fmt: skip
@pytest.mark.parametrize("day_first", [None, True, False])
def test_one_order_of_day_and_month_holds_for_the_whole_file(dates, day_first):
    answers = read(f"Name,Q1,Q2\nDate,{dates}\nAnn,1,0", day_first=day_first).answers
    assert answers["time"].dt.strftime("%F").tolist() == ["2026-09-14", "2026-10-01"]


def test_dates_in_titles_are_used():
    text = "Name,HW: Ratio (04/11/2026),Quiz 18/11/2026,Test 2 Dec 2026,7.1.10 check\nAnn,1,0,1,1"
    dates = read(text).answers["time"].dt.strftime("%F").fillna("")
    assert dates.tolist() == ["2026-11-04", "2026-11-18", "2026-12-02", ""]


@pytest.mark.parametrize("year", [2062, 2027, 2025, 2006])
def test_a_mistyped_year_is_named_and_then_corrected_or_kept(year):
    text = f"Name,Q1,Q2,Q3\nDate,2026-09-07,{year}-09-14,2026-09-21\nAnn,1,0,1"
    with pytest.raises(FarDate, match=r"cell C2 .*2026\?"):
        read(text)
    assert read(text, far_dates="correct").answers["time"].dt.day.tolist() == [7, 14, 21]
    assert year in read(text, far_dates="keep").answers["time"].dt.year.tolist()


def test_a_long_holiday_is_no_mistyped_year():
    assert len(read("Name,Q1,Q2,Q3\nDate,2026-05-07,2027-01-14,2027-01-21\nAnn,1,0,1").answers) == 3


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łukasz", "cp1250"), ("José", "mac-roman"), ("Işıl", "cp1254"), ("Νίκος", "cp1253"), ("민준", "cp949")],  # noqa: RUF001
)  # fmt: skip
def test_a_guessed_encoding_is_named_and_can_be_changed(name, encoding):
    data = f"Name,Quiz\n{name} Lee,1".encode(encoding)
    assert "another encoding" in read_gradebook(data).notes[-1]
    assert read_gradebook(data, encoding=encoding).answers["student"][0] == f"{name} Lee"
    with pytest.raises(GradebookError, match="encoding “utf-8”"):
        read_gradebook(data, encoding="utf-8")


def test_letters_among_numbers_are_told_from_grades():
    gradebook = read("Name,Test /20,Essay\nAnn,17,B\nBo,A,C")
    assert (gradebook.words, gradebook.strays) == (["A", "B", "C"], ["A"])
    with pytest.raises(ScaleNeeded, match="chosen options and not grades"):
        read("Name,Q1,Q2\nAnn,A,C\nBo,B,C")


def test_a_concept_called_overall_is_kept():
    gradebook = read("Name,Q1,Q2\nConcept,Overall,Ratio\nAnn,1,0")
    assert gradebook.answers["concepts"].tolist() == ["Overall (concept)", "Ratio"]
    assert "Overall (concept)" in gradebook.notes[0]


def test_many_concepts_do_not_hide_the_separator_and_a_vast_empty_map_is_refused():
    tags = ";".join(f"c{n}" for n in range(200))
    rows = "".join(f"\nS{n},q,{tags},1" for n in range(50))
    assert len(read("student,item,concepts,score" + rows).answers) == 50
    with pytest.raises(GradebookError, match="1,000 students on 1,000 concepts is over the limit"):
        read("student,item,concepts,score" + "".join(f"\nS{n},q{n},c{n},1" for n in range(1000)))


def test_pybkts_columns():
    answers = read(
        "order_id,user_id,skill_name,correct\n3,7,Area,1\n1,7,Area,0\n2,7,Area,-1"
    ).answers
    assert answers[["item", "concepts", "score"]].to_numpy().tolist() == [
        ["Area", "Area", 0],
        ["Area", "Area", 1],
    ]


@pytest.mark.parametrize("unit", [1, 10**3, 10**6, 10**9])
def test_unix_times_and_run_together_titles(unit):
    text = f"UserId,QuestionId,IsCorrect,Timestamp\n7,a,1,{1773650000 * unit}"
    assert read(text).answers["time"][0] == pd.Timestamp("2026-03-16 08:33:20")


def test_three_lines_for_each_student_are_refused_by_name():
    with pytest.raises(GradebookError, match="three lines for each student"):
        read("2\n5,6,\n1,0,\n20000\n" + "5," * 20_000 + "\n" + "1," * 20_000)


def test_no_case_is_misread(shared):
    folder, read_right = shared / "gradebooks" / "cases", 0
    for name, case in json.loads((folder / "index.json").read_text()).items():
        try:
            answers = read_gradebook(folder / name, **case["options"]).answers
        except GradebookError:
            assert "also_right" in case or "refuse" in case, name
            continue
        found = answers["student"].nunique(), len(answers), answers["score"].sum()
        assert np.allclose(
            found, [case["students"], case["answers"], case["score_sum"]], atol=1e-3
        ), name
        read_right += 1
    assert read_right >= 30
