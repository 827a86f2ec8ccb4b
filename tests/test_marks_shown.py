"""Every estimate is shown with the marks behind it, added up as in the markbook."""

import io

import openpyxl
from driving import cells, figures, go, labelled, start, stored, tab, words

from dashboard.cli import main

MARKBOOK = """
Name,Test Q1,Test Q2,Test Q3
Marks available,1,20,4
{}Ann,0,18,4
Bo,1,,1
"""
TAGGED = MARKBOOK.format("Concept,Ratio,Ratio,Angles\n")


def test_the_heatmap_has_the_marks_in_its_hover_and_as_a_view():
    stored(TAGGED)
    app = start()
    assert "18 of 21 marks" in str(figures(app))
    labelled(app.selectbox, "Show").select("Marks").run()
    shown = cells(app)
    assert (shown["Ann", "Ratio"], shown["Bo", "Ratio"]) == ("18 of 21", "1 of 1")
    assert shown["<b>Class</b>", "Ratio"] == f"<b>{(18 / 21 + 1) / 2:.0%}</b>"


def test_the_class_row_of_an_untagged_markbook_averages_the_students_totals():
    stored(MARKBOOK.format(""))
    assert (
        cells(start())["<b>Class</b>", "Test <i>marks</i>"] == f"<i>{(22 / 25 + 2 / 5) / 2:.0%}</i>"
    )


def test_the_student_page_begins_with_the_marks():
    stored(TAGGED)
    app = start()
    app.session_state.concept = "Ratio"
    headings = [part for part in go(app, "student").main if part.type in ("header", "subheader")]
    assert headings[0].value == "18 of 21 marks"


def test_percentages_are_not_shown_as_fractions_of_a_mark():
    stored("Name,Test /60,Homework\nConcept,Ratio,Angles\nAnn,41,85%\nBo,30.5,100%\nCy,9,35%")
    app = start("student")
    assert app.main.subheader[0].value.startswith("About 42 of 61 marks")
    assert start("student", concept="Angles").main.subheader[0].value == "85%"
    assert start("student", student="Bo").main.subheader[0].value.startswith("31.5 of 61 marks")
    app = start("assessments", occasion="Homework")
    assert "The class averaged 73%, and totals ran from 35% to 100%." in words(app)
    assert [*cells(app).values()] == [f"<b>{share}</b>" for share in (73, 35, 85, 100)]


def test_a_bare_question_number_is_shown_with_its_paper():
    stored("Name,Quiz Q1,Test Q1,Test Q2\nConcept,Ratio,Ratio,Ratio\nAnn,1,0,1\nBo,0,1,1")
    stored("student,item,concepts,score,assessment\nAnn,Q7,Ratio,1,Final\nBo,Q7,Ratio,0,Final")
    app = tab(start("student", concept="Ratio"), "What would change it")
    assert "Final Q7" in app.dataframe[0].value["Question"].tolist()


def test_the_workbook_has_the_marks_as_a_sheet_and_as_numbers(tmp_path):
    (path := tmp_path / "7B.csv").write_text(TAGGED.strip(), encoding="utf-8")
    workbook = tmp_path / "mastery.xlsx"
    main(["report", str(path), f"--out={tmp_path / 'plan.html'}", f"--workbook={workbook}"])
    book = openpyxl.load_workbook(io.BytesIO(workbook.read_bytes()))
    assert [cell.value for cell in book["Marks"][2]] == ["Ann", "22 of 25", "18 of 21", "4 of 4"]
    details = {
        title.value: cell
        for title, cell in zip(book["Details"][1], book["Details"][2], strict=True)
    }
    assert (details["marks"].value, details["out of"].value) == (22, 25)
    assert (details["marks"].number_format, details["mastery"].number_format) == ("General", "0%")
