"""Mastery as a table, and as a workbook in which text stays text."""

from collections.abc import Iterable, Mapping
from io import BytesIO

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from dashboard.views.class_view import ClassView
from kt_core.wording import out_of

MOST_ROWS = 1_048_575
SHARES = ("mastery", "low", "high")
MARKS = {
    "marks": "gained",
    "out of": "available",
    "recent marks": "recent_gained",
    "recent out of": "recent_available",
}


def mastery_table(view: ClassView) -> pd.DataFrame:
    """A row per student and concept, by name. A cell with no marks has no estimate.

    Estimates are shares of full marks. A course with levels has two more columns, in levels.
    """
    cells = pd.MultiIndex.from_product([view.names.index, view.responses.concepts])
    judged = view.judged.set_index(["student", "concept"], drop=False).reindex(cells)
    judged = judged.dropna(subset="verdict").reset_index(drop=True)
    table = pd.DataFrame(
        {
            "name": judged["student"].map(view.names),
            "student": judged["student"],
            "concept": judged["concept"],
            **{name: judged[name].where(judged["answers"] > 0).round(4) for name in SHARES},
            "answers": judged["answers"].astype(int),
            "verdict": judged["verdict"],
            "verdict by": judged["overridden"].map({True: "teacher", False: "model"}),
            "model's verdict": judged["model_verdict"],
            "teacher's note": judged["note"],
            **{
                title: judged[column].where(judged["answers"] > 0).round(2)
                for title, column in MARKS.items()
            },
        }
    )
    if view.scale.levels:
        shares = {"level": table["mastery"], "most recent level": judged["last_score"]}
        for title, column in shares.items():
            table[title] = view.scale.value(column.where(judged["answers"] > 0)).round(2)
    return table.drop(columns="student") if view.disguised else table


def mastery_workbook(view: ClassView) -> bytes:
    table, in_levels = mastery_table(view), bool(view.scale.levels)
    if in_levels:
        levels = {name: view.scale.value(table[name]) for name in SHARES}
        table = table.assign(**levels).drop(columns="level")
    marked = table["verdict"].mask(
        table["verdict by"] == "teacher", table["verdict"] + " (teacher)"
    )

    def grid(values: pd.Series) -> pd.DataFrame:
        wide = values.groupby([table["name"], table["concept"]]).first().unstack()
        wide = wide.loc[table["name"].unique(), view.responses.concepts]
        return wide.rename_axis("Student").reset_index(allow_duplicates=True)

    about = [
        view.title + " (simulated data)" * view.simulated,
        view.basis,
        f"Mastery is {view.analysis.tracer.meaning}. Low and high bound its 95% interval.",
        "These are estimates for planning teaching, not for grading or placing students.",
    ]
    assessed = table.dropna(subset="marks")
    marks = pd.Series(
        map(out_of, assessed["marks"], assessed["out of"], strict=True), assessed.index, "str"
    )
    sheets = {
        "Mastery": grid(table["mastery"]),
        **({"Most recent level": grid(table["most recent level"])} if in_levels else {}),
        "Verdicts": grid(marked),
        "Marks": grid(marks.reindex(table.index)),
        "Details": table,
    }
    if len(table) > MOST_ROWS:
        del sheets["Details"]
        about.append("The details have more rows than a sheet can hold. The CSV has them all.")
    sheets["About"] = pd.DataFrame({"About": about})
    return workbook_of(sheets, {"Mastery": sheets["Mastery"].columns, "Details": SHARES}, in_levels)


def workbook_of(
    sheets: Mapping[str, pd.DataFrame], figures: Mapping[str, Iterable[str]], in_levels: bool
) -> bytes:
    """A sheet for each table. `figures` names each sheet's columns of percentages or levels."""
    with Workbook(file := BytesIO(), {"in_memory": True}) as workbook:
        figure = workbook.add_format({"num_format": "0.0" if in_levels else "0%"})
        for name, rows in sheets.items():
            estimates = figures.get(name, ())
            _fill(workbook, workbook.add_worksheet(name), rows, dict.fromkeys(estimates, figure))
    return file.getvalue()


def _fill(
    workbook: Workbook, sheet: Worksheet, table: pd.DataFrame, formats: Mapping[str, Format]
) -> None:
    """Cell by cell, since the general `write` would turn some text into formulas or links."""
    bold = workbook.add_format({"bold": True})
    sheet.freeze_panes(1, 1)
    for column, (title, values) in enumerate(table.reset_index(drop=True).items()):
        sheet.write_string(0, column, title, bold)
        sheet.set_column(column, column, max(len(title) + 2, 12 if column else 26))
        numeric = pd.api.types.is_numeric_dtype(values)
        write = sheet.write_number if numeric else sheet.write_string
        style = formats.get(title) if numeric else None
        filled = values[values.notna() & (values != "")]
        for row, value in zip((filled.index + 1).tolist(), filled.tolist(), strict=True):
            write(row, column, value, style)
