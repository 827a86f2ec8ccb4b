import io
import re
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from builders import SAMPLES, marks_of
from odf import opendocument, table, text
from spreadsheets import workbook

from kt_core import GradebookError, read_gradebook
from kt_core.gradebooks import entries, sheets, workbooks

ROWS = [
    ["Autumn paper"],
    ["Topic", "Fractions", None, "Ratio"],
    ["Name", "1a", "1b", "2"],
    ["Out of", 2, 4, 5],
    ["Ann", 1, 3, None],
    ["Bo", 2, 0, 2.5],
]
EXPECTED = [
    ("Ann", "1a", 0.5),
    ("Ann", "1b", 0.75),
    ("Bo", "1a", 1),
    ("Bo", "1b", 0),
    ("Bo", "2", 0.5),
]


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_xlsx():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active.merge_cells("A1:D1")
    book.active.merge_cells("B2:C2")
    return book


def as_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Marks", cell_overwrite_ok=True)
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    sheet.write_merge(1, 1, 1, 2, "Fractions")
    return book


def as_ods():
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Marks")
    for cells in ROWS:
        sheet.addElement(row := table.TableRow())
        for value in cells:
            span = 2 if value == "Fractions" else 1
            kind = {"valuetype": "string"} if value is not None else {}
            row.addElement(cell := table.TableCell(numbercolumnsspanned=span, **kind))
            if value is not None:
                cell.addElement(text.P(text=str(value)))
    book.spreadsheet.addElement(sheet)
    return book


@pytest.mark.parametrize("make", [as_xlsx, as_xls, as_ods])
def test_each_kind_of_workbook_with_a_merged_topic(make):
    gradebook = read_gradebook(saved(make()))
    assert marks_of(gradebook.answers) == EXPECTED
    assert gradebook.questions["concepts"].tolist() == ["Fractions", "Fractions", "Ratio"]
    assert gradebook.title == "Autumn paper"


def test_every_sheet_with_marks_is_read_unless_one_is_picked():
    book = as_xlsx()
    book.create_sheet("Read me", 0).append(["Fill in the next sheet"])
    spring = book.create_sheet("Spring")
    for row in (["Name", "Test"], ["Date", date(2027, 2, 3)], ["Ann", 0.89]):
        spring.append(row)
    gradebook = read_gradebook(saved(book))
    assert marks_of(gradebook.answers) == sorted([*EXPECTED, ("Ann", "Test", 0.89)])
    assert "Left out the sheet “Read me”" in gradebook.notes[0]
    answers = read_gradebook(saved(book), sheet="Spring").answers
    assert (answers["score"][0], answers["time"][0].date()) == (0.89, date(2027, 2, 3))
    with pytest.raises(GradebookError, match="no sheet called “Summer”"):
        read_gradebook(saved(book), sheet="Summer")


def test_files_that_are_not_gradebooks_get_a_plain_message(tmp_path):
    document = io.BytesIO()
    with zipfile.ZipFile(document, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    for source, message in [
        (b"%PDF-1.7\n\x00\x01", "not a spreadsheet or a CSV file"),
        ((SAMPLES / "kahoot.xlsx").read_bytes()[:3000], "damaged"),
        (saved(as_xls())[:700], "damaged"),
        (document.getvalue(), "damaged"),
        (saved(openpyxl.Workbook()), "empty"),
        (tmp_path / "absent.csv", "Cannot open"),
    ]:
        with pytest.raises(GradebookError, match=message):
            read_gradebook(source)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (sheets, "MOST_BYTES"),
        (workbooks, "MOST_UNPACKED_BYTES"),
        (workbooks, "MOST_SHEET_CELLS"),
        (entries, "MOST_ANSWERS"),
    ],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(GradebookError, match="over the limit"):
        read_gradebook(saved(as_xlsx()))


@pytest.mark.parametrize("cell", ["XFD1048576", "S1048576", "XFD900"])
def test_one_far_flung_cell_is_refused_before_it_fills_the_memory(cell, monkeypatch):
    book = as_xlsx()
    book.active[cell] = 1
    monkeypatch.setattr(workbooks, "_as_shown", None)
    with pytest.raises(GradebookError, match="stray cells"):
        read_gradebook(saved(book))


LOOKS = [
    ["Name", "Test", "Old quiz", "Homework"],
    ["Out of", 4, 4, 100],
    ["Ann", "75%", 1, "100%"],
    ["Left Last Term", 1, 1, 1],
    ["Bo", 0.75, 2, "50%"],
]
"""The third column and the fourth row are hidden, and percentages are stored as shares."""


def share(value):
    return int(value[:-1]) / 100 if str(value).endswith("%") else None


def looks_in_xlsx():
    book = openpyxl.Workbook()
    for row, cells in enumerate(LOOKS, 1):
        for column, value in enumerate(cells, 1):
            cell = book.active.cell(row, column, share(value) or value)
            cell.number_format = "0.000%" if share(value) else "0.00_%"
    book.active.column_dimensions["C"].hidden = book.active.row_dimensions[4].hidden = True
    return book


def looks_in_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Marks")
    for row, cells in enumerate(LOOKS):
        for column, value in enumerate(cells):
            style = xlwt.easyxf(num_format_str="0%" if share(value) else "General")
            sheet.write(row, column, share(value) or value, style)
    sheet.col(2).hidden = sheet.row(3).hidden = True
    return book


def looks_in_ods():
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Marks")
    sheet.addElement(table.TableColumn(numbercolumnsrepeated=2))
    sheet.addElement(table.TableColumn(visibility="collapse"))
    for at, cells in enumerate(LOOKS):
        sheet.addElement(row := table.TableRow(visibility="collapse" if at == 3 else "visible"))
        for value in cells:
            kind = {"valuetype": "percentage", "value": share(value)}
            row.addElement(
                cell := table.TableCell(**kind if share(value) else {"valuetype": "string"})
            )
            cell.addElement(text.P(text=str(value)))
    book.spreadsheet.addElement(sheet)
    return book


@pytest.mark.parametrize("make", [looks_in_xlsx, looks_in_xls, looks_in_ods])
def test_what_is_read_is_what_the_sheet_shows(make):
    gradebook = read_gradebook(saved(make()))
    assert marks_of(gradebook.answers) == [
        ("Ann", "Homework", 1),
        ("Ann", "Test", 0.75),
        ("Bo", "Homework", 0.5),
        ("Bo", "Test", 0.1875),
    ]
    assert "1 hidden row" in gradebook.notes[0]
    assert "hidden columns: “Old quiz”" in gradebook.notes[1]
    assert len(read_gradebook(saved(make()), columns={"Old quiz": "mark"}).answers) == 6


def test_a_whole_column_of_shares_under_a_large_maximum_is_not_guessed_at():
    with pytest.raises(GradebookError, match=r"cell B2 .*could be 85% or 0\.85 marks"):
        read_gradebook(workbook(Marks="Name,Test /20\nAnn,0.85\nBo,0.6\nCy,0.95\nDi,1"))


def test_a_hidden_sheet_is_read_only_if_it_is_asked_for():
    book = as_xlsx()
    old = book.create_sheet("Last year", 0)
    old.append(["Name", "Quiz"])
    old.append(["Old Pupil", 1])
    book.active, old.sheet_state = 1, "hidden"
    gradebook = read_gradebook(saved(book))
    assert marks_of(gradebook.answers) == EXPECTED
    assert gradebook.notes[0] == "Left out hidden sheets: “Last year”."
    assert len(read_gradebook(saved(book), sheet="Last year").answers) == 1


def merged_in(text, *ranges):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Marks=text)))
    for cells in ranges:
        book.active.merge_cells(cells)
    return read_gradebook(saved(book)).answers


def test_merged_names_and_maxima_apply_to_all_that_they_cover():
    assert merged_in("Name,A,B\nOut of,10\nAnn,3,4", "B2:C2")["score"].tolist() == [0.3, 0.4]
    long = merged_in("student,item,score\nAnn,a,1\n,b,0\nBo,a,0\n,b,1", "A2:A3", "A4:A5")
    assert long["student"].tolist() == ["Ann", "Ann", "Bo", "Bo"]
    wide = merged_in("Class,Name,Quiz\n7A,Ann,1\n,Bo,0\n7B,Cy,1", "A2:A3")
    assert wide["class"].tolist() == ["7A", "7A", "7B"]


def test_a_mark_merged_across_questions_is_refused_but_an_absence_is_not():
    text = "Name,Q1 /10,Q2 /10\nAnn,{}\nBo,4,5"
    assert len(merged_in(text.format("abs"), "B2:C2")) == 2
    for mark in ("7/10", "7"):
        with pytest.raises(GradebookError, match="B2 to C2 are merged"):
            merged_in(text.format(mark), "B2:C2")


def test_a_formula_without_its_result_matters_only_where_it_is_a_mark():
    text = "Name,Q1 /9,Q2 /9,Total\nAnn,{},4,=B2+C2\nBo,1,2,=B3+C3\nAverage,=B2/2,=C2/2,"
    assert len(read_gradebook(workbook(Marks=text.format(3))).answers) == 4
    with pytest.raises(GradebookError, match=r"formula in cell B2 .*without its result"):
        read_gradebook(workbook(Marks=text.format("=1+2")))


def test_an_error_cell_is_named():
    with pytest.raises(GradebookError, match=r"cell B2 .*“#DIV/0!” is not a mark"):
        read_gradebook(workbook(Marks="Name,Q1 /9\nAnn,#DIV/0!\nBo,1"))


def rewritten(data, pattern, replacement):
    source = zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            part = source.read(name)
            archive.writestr(name, re.sub(pattern, replacement, part) if "sheet1" in name else part)
    return file.getvalue()


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [(rb'dimension ref="[^"]+"', b'dimension ref="1:5"'), (rb' r="[A-Z]*\d+"', b"")],
    ids=["a size in rows alone", "no addresses"],
)
def test_sound_workbooks_as_other_programs_write_them(pattern, replacement):
    data = saved(looks_in_xlsx())
    assert read_gradebook(rewritten(data, pattern, replacement)).answers.equals(
        read_gradebook(data).answers
    )
