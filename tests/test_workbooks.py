import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlwt
from builders import SAMPLES, marks_of
from odf import opendocument, table, text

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


def test_any_sheet_can_be_read_and_the_first_with_marks_is_the_default():
    book = as_xlsx()
    book.create_sheet("Read me", 0).append(["Fill in the next sheet"])
    spring = book.create_sheet("Spring")
    for row in (["Name", "Test"], ["Date", date(2027, 2, 3)], ["Ann", 0.89]):
        spring.append(row)
    gradebook = read_gradebook(saved(book))
    assert marks_of(gradebook.answers) == EXPECTED
    assert "not “Read me”, “Spring”" in gradebook.notes[0]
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


def test_one_far_flung_cell_does_not_exhaust_the_memory():
    book = as_xlsx()
    book.active["XFD1048576"] = 1
    with pytest.raises(GradebookError, match="too large"):
        read_gradebook(saved(book))


def test_cells_shown_as_percentages_are_percentages():
    book = openpyxl.Workbook()
    for row in (["Name", "Quiz %", "Test"], ["Out of", None, 20], ["Ann", 0.7, 0.85]):
        book.active.append(row)
    assert read_gradebook(saved(book)).answers["score"].tolist() == [0.7, 0.85]
    book.active.append(["Bo", 0.6, 12])
    with pytest.raises(GradebookError, match=r"cell C3 .*could be 85% or 0\.85 marks"):
        read_gradebook(saved(book))
