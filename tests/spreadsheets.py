"""Workbooks for tests, from text."""

import csv
import io
import re
from textwrap import dedent

import openpyxl

NUMBER = r"[0-9]{1,15}(\.[0-9]+)?"


def workbook(sheets=None, **more):
    """The bytes of an XLSX file, given each sheet's name and its cells as CSV."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, text in ((sheets or {}) | more).items():
        sheet = book.create_sheet(name)
        for row in csv.reader(dedent(text).strip().splitlines()):
            sheet.append([float(c) if re.fullmatch(NUMBER, c) else c or None for c in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def paper(name, *students):
    """One class's tab of a department's question-level analysis."""
    return "\n".join(
        [
            f"Ratio test - {name}",
            "Adm No,Surname,Forename,Q1,Q2,Total",
            "Topic,,,Ratio,Number",
            "Skill,,,Sharing,Rounding",
            "Max marks,,,2,4,6",
            "Date,,,2026-12-11,2026-12-11",
            *students,
        ]
    )


DEPARTMENT = {
    "9A": paper("9A", "1041,Ali,Kai,2,3,5", "1042,Baker,Isla,1,4,5", "1043,Wood,Ruby,0,2,2"),
    "9B": paper("9B", "1051,Chen,Li,1,1,2", "1052,Diaz,Eva,abs,abs,", "1053,Wood,Ruby,2,0,2"),
}
