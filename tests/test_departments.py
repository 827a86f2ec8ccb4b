"""A department's files: tabs, classes, group labels, topics, chosen options and tables of tags."""

import io

import pandas as pd
import pytest
from builders import SAMPLES, marks_of, read
from hypothesis import given, settings
from hypothesis import strategies as st
from spreadsheets import DEPARTMENT, paper, workbook

from dashboard.cli import main
from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import DateOrderNeeded, MaximaNeeded
from kt_core.gradebooks.export import to_csv
from kt_core.school.combining import combine


def rows(answers, *columns):
    return answers[list(columns)].drop_duplicates().to_numpy().tolist()


def tabs(sheets=None, **more):
    return read_gradebook(workbook(sheets, **more)).answers


def test_tabs_with_different_students_are_classes_that_share_their_questions():
    gradebook = read_gradebook(workbook(DEPARTMENT))
    answers = gradebook.answers
    assert list(answers.columns[8:]) == ["class", "topics"]
    assert answers.groupby("class")["student"].nunique().to_dict() == {"9A": 3, "9B": 2}
    assert rows(answers, "item", "concepts", "topics") == [
        ["Q1", "Sharing", "Ratio"],
        ["Q2", "Rounding", "Number"],
    ]
    assert gradebook.title == "Ratio test"
    alone = read_gradebook(workbook(DEPARTMENT), sheet="9B").answers
    assert gradebook.only("9B").answers.drop(columns="class").equals(alone)


def test_a_question_with_another_maximum_is_another_question():
    answers = tabs({"9A": "Name,Q1 /2,Q2 /2\nAnn,1,1", "9B": "Name,Q1 /2,Q2 /5\nBo,1,1"})
    assert answers["item"].tolist() == ["Q1", "Q2 (9A)", "Q1", "Q2 (9B)"]


def test_tabs_with_the_same_students_are_more_work():
    answers = tabs(
        Autumn="ID,Name,Q1,Test\n1,Ann Lee,1,0\n2,Bo Roy,0,1",
        Spring='Name,Q1,Test\n"Roy, Bo",1,1\n"Lee, Ann",1,0\nCy Poe,0,0',
    )
    assert "class" not in answers
    assert answers.groupby("student").size().to_dict() == {"1": 4, "2": 4, "Cy Poe": 2}
    assert set(answers["item"]) == {"Autumn Q1", "Autumn Test", "Spring Q1", "Spring Test"}


def test_several_tabs_for_each_class():
    answers = tabs(
        {
            f"{name} {term}": f"Name,Q1\n{name} One,1\n{name} Two,0"
            for term in ("Autumn", "Spring")
            for name in ("9A", "9B")
        }
    )
    assert len(rows(answers, "student", "class")) == 4
    assert set(answers["class"]) == {"9A", "9B"}
    assert set(answers["item"]) == {"Autumn Q1", "Spring Q1"}


def test_tabs_that_repeat_or_sum_up_the_others_do_not_count_twice():
    marks = "Name,Q1 /2,Q2 /4\nAnn,1,1\nBo,2,3\nCy,0,4"
    gradebook = read_gradebook(
        workbook(
            Overview="Name,Tides /6,Rivers /6\nAnn,2,2\nBo,5,5\nCy,4,4",
            Tides=marks,
            Shown="Name,Q1,Q2\nAnn,50%,25%\nBo,100%,75%\nCy,0%,100%",
            Rivers=marks.replace("Ann,1,1", "Ann,2,0"),
            Contacts="Name,Email\nAnn,a@school.example",
        )
    )
    assert len(gradebook.answers) == 12
    assert all(name in " ".join(gradebook.notes) for name in ("Overview", "Shown", "Contacts"))


def test_a_fault_on_any_tab_is_named_and_one_tab_settles_the_order_of_dates_for_all():
    with pytest.raises(GradebookError, match="On the sheet “9B”: In cell B2"):
        tabs({"9A": "Name,Q1 /2\nAnn,1", "9B": "Name,Q1 /2\nBo,1O"})
    dated = {"9A": "Name,Q1\nDate,03/04/2026\nAnn,1", "9B": "Name,Q1\nDate,04/04/2026\nBo,1"}
    with pytest.raises(DateOrderNeeded, match="on the sheet “9A”"):
        tabs(dated)
    answers = tabs(dated | {"9C": "Name,Q1\nDate,13/04/2026\nCy,1"})
    assert answers["time"].dt.month.tolist() == [4, 4, 4]


def test_maxima_can_be_given_for_every_tab_or_for_one():
    data = workbook(Autumn="Name,Quiz\nAnn,4", Spring="Name,Quiz\nAnn,4")
    with pytest.raises(MaximaNeeded, match="Autumn: Quiz"):
        read_gradebook(data)
    answers = read_gradebook(data, maxima={"Quiz": 5, "Spring: Quiz": 8}).answers
    assert answers["score"].tolist() == [0.8, 0.5]


@settings(max_examples=30, deadline=None)
@given(
    sizes=st.lists(st.integers(2, 4), min_size=2, max_size=3),
    who=st.sampled_from(["ID", "ID,Name", "Name", "Student"]),
    layout=st.sampled_from(["tabs", "column", "log", "files"]),
)
def test_children_numbered_afresh_in_each_class_are_never_merged(sizes, who, layout):
    def cells(group, number):
        name = (
            "Ann Lee"
            if number == 1 and who == "Name"
            else f"{'xyz'[group] * 4} {'abcde'[number] * 5}"
        )
        return {"ID": f"{number}", "ID,Name": f"{number},{name}", "Name": name}.get(
            who, f"S{number}"
        )

    classes = {
        f"9{'ABC'[g]}": [cells(g, n + 1) for n in range(size)] for g, size in enumerate(sizes)
    }
    title, cell = ("Item,Score", "a,1") if layout == "log" else ("Q1", "1")

    def table(*names):
        lines = (f"{child},{name},{cell}" for name in names for child in classes[name])
        return "\n".join([f"{who},Class,{title}", *lines])

    if layout == "tabs":
        answers = tabs(
            {name: f"{who},Q1\n" + ",1\n".join(own) + ",1" for name, own in classes.items()}
        )
    elif layout == "files":
        answers, _ = combine([read(table(name)) for name in classes])
    else:
        answers = read(table(*classes)).answers
    assert answers["student"].nunique() == len(answers) == sum(sizes)
    assert answers.groupby("class").size().tolist() == sizes
    assert read_gradebook(to_csv(answers).encode()).answers["student"].nunique() == sum(sizes)


@pytest.mark.parametrize(
    "text", ["Name,Q1\nPupil 1,1\nPupil 2,0", "ID,Q1\n1001,1\n1002,0", "q1,q2\n1,\n0,"]
)
def test_stand_ins_for_names_on_each_classs_tab_are_different_children(text):
    assert tabs({"9A": text, "9B": text})["student"].nunique() == 4


def test_bare_numbers_on_tabs_named_for_work_are_one_class():
    answers = tabs({"Test 1": "ID,Q1\n1,1\n2,0", "Test 2": "ID,Q1\n1,0\n2,0"})
    assert answers["student"].tolist() == ["1", "2", "1", "2"]


def test_a_child_who_moves_is_one_student_whose_answers_keep_their_classes():
    text = "student,name,item,score,class\n7,Ann,a,1,9A\n8,Bo,a,1,9A\n9,Cy,a,0,9B\n7,Ann,b,0,9B"
    answers = read(text).answers
    assert rows(answers[answers["name"] == "Ann"], "student", "class") == [["7", "9A"], ["7", "9B"]]


@pytest.mark.parametrize("title", ["Class", "Set", "Period", "Section"])
def test_a_class_column_is_kept_and_group_labels_only_if_chosen(title):
    text = f"Name,{title},Teacher,PP,Language,Q1\nAnn,1,JSM,Y,Polish,1\nBo,2,AKH,N,English,0"
    gradebook = read(text)
    assert list(gradebook.answers.columns[8:]) == ["class"]
    assert gradebook.classes == ["1", "2"]
    assert [c.name for c in gradebook.columns if c.could_be_label] == ["Teacher", "PP", "Language"]
    chosen = read(text, columns={"PP": "label", title: "ignore"}).answers
    assert chosen.iloc[:, 8:].to_dict("list") == {"PP": ["Y", "N"]}


def test_a_section_of_the_paper_is_no_class():
    assert "class" not in read("student,section,item,score\nAnn,A,1,1\nAnn,B,2,0").answers


def test_each_concept_has_its_topic():
    wide = read(
        "Name,Q1,Q2,Q3\nTopic,Number,Number;Shape,Data\nSkill,Add;Halve,Add;Area,\nAnn,1,0,1"
    )
    assert rows(wide.answers, "concepts", "topics") == [
        ["Add;Halve", "Number;Number"],
        ["Add;Area", "Number;Shape"],
        ["Data", "Data"],
    ]
    assert (
        read_gradebook(to_csv(wide.answers).encode())
        .answers["topics"]
        .equals(wide.answers["topics"])
    )


@pytest.mark.parametrize(
    ("name", "item", "options"),
    [
        ("google_forms.csv", "What is 1/2 + 1/4?", {"3/4", "2/6"}),
        ("microsoft_forms.xlsx", "What is 1/2 + 1/4?", {"3/4", "2/6"}),
        ("canvas_quiz.csv", "What is 1/2 + 1/4?", {"3/4", "2/6"}),
        ("kahoot.xlsx", "What is 1/2 + 1/4?", {"3/4", "2/6"}),
        ("zipgrade.csv", "Q2", {"D", "E"}),
    ],
)
def test_chosen_options_are_kept_and_written_answers_are_not(name, item, options):
    answers = read_gradebook(SAMPLES / name, maxima="highest").answers
    assert set(answers["response"][answers["item"] == item]) - {""} == options
    assert not answers["response"].str.contains("bigger|more than").any()


KEYED = {
    "a labelled row": "Name,Q1,Q2\nKey,B,AC\nAnn,b,CA\nBo,D,\nCy,abs,A",
    "a total and a remark in its row": "Name,Q1,Q2,Score,Note\nKey,B,AC,2,ok\nAnn,b,CA,2,ok\n"
    "Bo,D,,0,\nCy,abs,A,0,see me",
    "a row at the foot": "Name,Q1,Q2\nAnn,b,CA\nBo,D,\nCy,abs,A\nAnswer key,B or C,AC",
    "Plickers": "Card Number,Name,Score,Q1,Q2\n,,,B,AC\n1,Ann,100%,b,CA\n2,Bo,0%,D,-\n3,Cy,0%,-,A",
    "a column for each": "Name,Q1 Answer,Q1 Key,Q2 Answer,Q2 Key\n"
    "Ann,b,B,CA,AC\nBo,D,B,,AC\nCy,,B,A,AC",
}


@pytest.mark.parametrize("text", KEYED.values(), ids=KEYED)
def test_letters_are_marked_against_the_key(text):
    assert rows(read(text).answers, "name", "item", "response", "score", "points") == [
        ["Ann", "Q1", "b", 1, 1],
        ["Ann", "Q2", "CA", 1, 1],
        ["Bo", "Q1", "D", 0, 1],
        ["Cy", "Q2", "A", 0, 1],
    ]


def test_a_student_called_key_is_no_key():
    assert marks_of(read("Name,Q1 /5\nAnn,4\nKey,3").answers)[1] == ("Key", "Q1", 0.6)


MATRIX = "q1,q2\n1,0\n0,NA\n1,1"
TAGS = {
    "a list": "item,skill\nq1,Add\nq2,Add;Halve",
    "a row for each tag": "question_id,kc\nq1,Add\nq2,Add\nq2,Halve",
    "a Q-matrix": ",Add,Halve\nq1,1,0\nq2,1,1",
}


@pytest.fixture
def run(capsys):
    def run(*arguments):
        main(list(map(str, arguments)))
        printed = capsys.readouterr().out
        return printed and pd.read_csv(io.StringIO(printed), dtype="str", na_filter=False)

    return run


@pytest.mark.parametrize("tags", TAGS.values(), ids=TAGS)
def test_a_matrix_takes_its_tags_from_an_option_a_tab_or_another_file(tags, run, tmp_path):
    (matrix := tmp_path / "matrix.csv").write_text(MATRIX)
    (table := tmp_path / "tags.csv").write_text(tags)
    for answers in (
        read(MATRIX, tags=tags.encode()).answers,
        tabs(Tags=tags, Answers=MATRIX),
        run("read", table, matrix),
        run("read", matrix, "--tags", table),
    ):
        assert rows(answers, "item", "concepts") == [["q1", "Add"], ["q2", "Add;Halve"]]
        assert (len(answers), answers["student"].nunique()) == (5, 3)


@pytest.fixture
def term(tmp_path):
    """A paper for two classes, a later one for 9B that Kai has moved to, and 9A's homework."""
    later = paper("9B", "1051,Chen,Li,2,2,4", "1053,Wood,Ruby,1,0,1", "1041,Ali,Kai,0,1,1")
    later = later.replace("Ratio test", "Check").replace("2026-12-11", "2027-01-08")
    (tmp_path / "test.xlsx").write_bytes(workbook(DEPARTMENT))
    (tmp_path / "check.xlsx").write_bytes(workbook({"9B": later}))
    (tmp_path / "homework.csv").write_text("Name,HW 14/12/2026\nKai Ali,50%\nIsla Baker,75%")
    return [tmp_path / name for name in ("homework.csv", "test.xlsx", "check.xlsx")]


def test_the_commands_keep_classes_apart_across_files(term, run):
    answers = run("read", *term)
    kai = answers[answers["student"] == "1041"]
    assert kai["class"].tolist() == ["9A", "9A", "9A", "9B", "9B"]
    assert kai["topics"].tolist() == ["Ratio", "Number", "", "Ratio", "Number"]
    assert answers["item"].nunique() == 5
    now = dict(rows(run("trace", *term), "student", "class"))
    assert now == {"1041": "9B", "1042": "9A", "1043": "9A", "1051": "9B", "1053": "9B"}
    before = run("trace", *term, "--as-of", "2026-12-31", "--class", "9A")
    assert set(before["student"]) == {"1041", "1042", "1043"}
    with pytest.raises(SystemExit, match="no class called “9Z”"):
        run("trace", *term, "--class", "9Z")


def test_trace_gives_topics_where_the_file_has_them(term, run):
    table = run("trace", term[1], "--topics")
    assert list(table) == ["student", "topic", "mastery", "low", "high", "answers", "name", "class"]
    assert (len(table), set(table["topic"])) == (10, {"Ratio", "Number"})
    with pytest.raises(SystemExit, match="both a Topic and a Skill"):
        run("trace", term[0], "--topics")


def test_a_quiz_for_the_whole_year_finds_each_students_class():
    quiz = read("Name,Quiz\nKai Ali,1\nLi Chen,0\nSomeone New,1\nAnother One,1")
    answers, _ = combine([quiz, read_gradebook(workbook(DEPARTMENT))])
    assert sorted(rows(answers[answers["item"] == "Quiz"], "name", "class")) == [
        ["Another One", "No class"],
        ["Kai Ali", "9A"],
        ["Li Chen", "9B"],
        ["Someone New", "No class"],
    ]


def test_two_systems_names_for_one_class_make_one_class():
    files = [read(f"Name,Section,Quiz {n}\nAnn Lee,P{n},1\nBo Roy,P{n},0") for n in (1, 2)]
    assert rows(combine(files)[0], "student", "class") == [["Ann Lee", "P1"], ["Bo Roy", "P1"]]


def test_a_folder_may_mix_files_with_and_without_classes(term, run, monkeypatch):
    monkeypatch.setattr("dashboard.cli.workers.cpu_count", lambda: 1)  # It starts no process.
    table = run("trace", term[0].parent)
    assert rows(table, "file", "class") == [
        ["check.xlsx", ""],
        ["homework.csv", ""],
        ["test.xlsx", "9A"],
        ["test.xlsx", "9B"],
    ]


def test_report_makes_a_plan_for_each_class(term, run, tmp_path):
    plan, slips, book = (tmp_path / name for name in ("plan.html", "slips.html", "m.xlsx"))
    run("report", *term, "--out", plan, "--slips", slips, "--workbook", book)
    first, second = plan.read_text("utf-8").partition("<body>")[2].split("break-after: page")
    assert ("9A" in first, "9B" in first, "9B" in second) == (True, False, True)
    first, second = slips.read_text("utf-8").partition("<body>")[2].split("break-after: page")
    assert ("Isla Baker" in first, "Kai Ali" in first, "Kai Ali" in second) == (True, False, True)
    assert sorted(path.name for path in tmp_path.glob("m-*")) == ["m-9A.xlsx", "m-9B.xlsx"]


def test_report_shows_the_mastery_that_trace_gives(term, run, tmp_path):
    run("report", *term, "--out", tmp_path / "plan.html", "--workbook", tmp_path / "m.xlsx")
    shown = pd.read_excel(
        tmp_path / "m-9B.xlsx", "Details", dtype={"student": "str"}, engine="openpyxl"
    )
    both = shown.merge(run("trace", *term), on=["student", "concept"])
    assert len(both) == 6
    assert both["mastery_x"].tolist() == pytest.approx(both["mastery_y"].astype(float), abs=1e-4)


def test_report_never_writes_over_a_gradebook_under_another_name(term, run, tmp_path):
    (twin := tmp_path / "Twin.xlsx").hardlink_to(term[2])
    before = term[2].read_bytes()
    with pytest.raises(SystemExit, match="will not do"):
        run("report", term[2], "--out", tmp_path / "plan.html", "--workbook", twin)
    assert term[2].read_bytes() == before
