"""Every estimate is shown with the marks behind it, added up as in the markbook."""

import io

import openpyxl
from driving import cells, figures, go, labelled, start, stored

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
