"""Other systems' exports: a sample of each, and what is particular to some of them."""

import json

import pandas as pd
import pytest
from builders import SAMPLES, marks_of, read

from kt_core import read_gradebook
from kt_core.gradebooks import MaximaNeeded

INDEX = json.loads((SAMPLES / "index.json").read_text())
WITHOUT_MAXIMA = (
    "canvas_learning_mastery",
    "moodle_grader",
    "microsoft_forms",
    "handkept_standards",
)


@pytest.mark.parametrize("name", INDEX)
def test_each_sample_gives_its_expected_table(name):
    path, options = SAMPLES / name, {}
    if path.stem in WITHOUT_MAXIMA:
        with pytest.raises(MaximaNeeded):
            read_gradebook(path)
        options = {"maxima": "highest"}
    answers = read_gradebook(path, **options).answers
    expected = pd.read_csv(path.with_suffix(".expected.csv"), dtype={"student": str, "item": str})
    answers["name"] = answers["name"].mask(answers["name"] == "", answers["student"])
    assert marks_of(answers) == marks_of(expected.rename(columns={"student": "name"}))
    assert answers["student"].nunique() == INDEX[name]["students"]
    assert not (answers.groupby("student")["time"].diff() < pd.Timedelta(0)).any()


@pytest.mark.parametrize(
    ("name", "students", "answers", "total"),
    [
        ("canvas_joyofcoding.csv", 2, 9, 6.6333),
        ("gradescope_course_mean.csv", 5, 13, 12.0),
        ("gradescope_like_realpython.csv", 150, 1949, 1551.6141),
        ("single_quiz_realpython.csv", 150, 150, None),
        ("blackboard_nbeaver.tsv", 9, 9, 3.6),
        ("kahoot_to_anki.xlsx", 2, 4, 2.0),
    ],
)
def test_other_projects_files_give_their_totals(shared, name, students, answers, total):
    path = shared / "gradebooks" / "upstream" / name
    found = read_gradebook(path, maxima=None if total else {"Grade": 12}).answers
    assert (found["student"].nunique(), len(found)) == (students, answers)
    assert total is None or found["score"].round(4).sum() == pytest.approx(total, abs=1e-3)


def test_blackboards_xls_is_really_utf16_text():
    text = (SAMPLES / "blackboard.csv").read_text("utf-8-sig").replace('","', '"\t"')
    pd.testing.assert_frame_equal(
        read_gradebook(text.encode("utf-16")).answers,
        read_gradebook(SAMPLES / "blackboard.csv").answers,
    )


def test_assistments_logs_each_answer_once_and_in_order():
    answers = read(
        """
        order_id,user_id,problem_id,original,correct,skill_id,skill_name
        100,7,c,1,0.9,2_37_70,Ratio
        9,7,a,1,0,2,Ratio
        9,7,a,1,0,37,Percent
        9,7,a,1,0,37,Percent
        10,7,scaffold,0,1,2,Ratio
        11,7,b,1,1,NA,NA
        """
    ).answers
    assert answers[["item", "concepts", "score"]].to_numpy().tolist() == [
        ["a", "Ratio;Percent", 0],
        ["b", "", 1],
        ["c", "Ratio;Percent;Skill 70", 0.9],
    ]


def test_datashop_skips_placeholder_models_and_counts_a_hint_as_wrong():
    rows = [
        "Anon Student Id|Problem Name|Step Name|First Attempt|KC (Single-KC)|KC (Model)",
        "s|P|1|correct|Single-KC|Add, then halve~~Units",
        "s|P|2|hint|Single-KC|",
    ]
    answers = read("\n".join(rows).replace("|", "\t")).answers
    assert answers[["item", "concepts", "score"]].to_numpy().tolist() == [
        ["P / 1", "Add, then halve;Units", 1],
        ["P / 2", "", 0],
    ]


def test_an_export_is_read_past_cells_that_are_not_marks_and_names_them():
    gradebook = read(
        """
        Student,ID,SIS Login ID,Quiz (1),Essay (2)
            Points Possible,,,2,4
        Ann,7,ann,22-mai,B+
        Bo,8,bo,133,3
        """
    )
    assert marks_of(gradebook.answers) == [("Bo", "Essay", 0.75)]
    assert all(f"cell {cell} " in " ".join(gradebook.notes) for cell in ("D3", "E3", "D4"))
    assert gradebook.words == ["B+"]


def test_anonymous_responses_are_separate_people():
    gradebook = read(
        """
        Timestamp,Total score,Add,Add [Score],Add [Feedback]
        2026/11/24 7:05:52 PM PST,1.00 / 1,4,1.00 / 1,
        2026/11/24 7:06:52 PM PST,0.00 / 1,5,0.00 / 1,
        """
    )
    assert gradebook.answers["student"].tolist() == ["Response in row 2", "Response in row 3"]
