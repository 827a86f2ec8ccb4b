"""Which of a file's sheets hold marks, and reading each of those."""

import re
from dataclasses import replace

import pandas as pd

from kt_core.gradebooks.cells import Sheet
from kt_core.gradebooks.errors import GradebookError, NoMarks, quoted, quoted_list
from kt_core.gradebooks.formats import FORMATS
from kt_core.gradebooks.header import Header, exported_header, hand_kept_header
from kt_core.gradebooks.options import ChosenRoles, Options
from kt_core.gradebooks.parts import Part, read_part
from kt_core.gradebooks.score_columns import Column
from kt_core.gradebooks.tags import tag_table
from kt_core.gradebooks.titles import split_maximum

SUMMARY_SHEET = r"(?i)(.+ )?(summary|totals|averages|statistics|dashboard)"
OFFICE_SHEET = (
    r"(?i)(\w*\d\w* )?(attendance|behaviou?r)|contacts|seating plan|(class )?(list|roster)|template"
)


def read_sheets(
    sheets: list[Sheet], options: Options, columns: list[Column], notes: list[str]
) -> tuple[list[Part], list[pd.DataFrame]]:
    """The sheets with marks, and those that are tables of tags. Adds to `columns` and `notes`."""
    sheets = [sheet for sheet in sheets if sheet.height] or sheets[:1]
    tables = {s: table for s in sheets if len(sheets) > 1 and (table := tag_table(s)) is not None}
    passed_over: dict[str, GradebookError] = {}
    headers = _headers([s for s in sheets if s not in tables], options.chosen, passed_over)
    headers = _without_summaries(_without_office_sheets(headers, notes), notes)
    parts: list[Part] = []
    said: dict[str, list[str]] = {}
    for header in headers:
        name, own = header.sheet.name, said.setdefault(header.sheet.name, [])
        prefix = f"{name}: " if len(headers) > 1 else ""
        try:
            parts.append(read_part(header, replace(options, prefix=prefix), columns, own))
        except NoMarks as error:
            passed_over[name] = error
            del said[name]
        except GradebookError as error:
            if prefix:
                error.args = (f"On the sheet {quoted(name)}: {error}",)
            raise
    if not parts:
        errors = sorted(passed_over.values(), key=lambda error: not isinstance(error, NoMarks))
        raise errors[0] if errors else NoMarks("The workbook has no sheet of marks.")
    notes += [
        f"Left out the sheet {quoted(name)}. {_why(error)}" for name, error in passed_over.items()
    ]
    notes += _together(said)
    return parts, list(tables.values())


def _headers(
    sheets: list[Sheet], chosen: ChosenRoles, passed_over: dict[str, GradebookError]
) -> list[Header]:
    exports = {sheet: header for sheet in sheets if (header := exported_header(sheet, chosen))}
    if whole := [header for header in exports.values() if header.format.whole_workbook]:
        best = min(whole, key=lambda header: FORMATS.index(header.format))
        if best.format.refusal:
            raise GradebookError(best.format.refusal)
        return [best]
    headers = []
    for sheet in sheets:
        try:
            headers.append(exports.get(sheet) or hand_kept_header(sheet, chosen))
        except GradebookError as error:
            passed_over[sheet.name] = error
    return headers


def _without_office_sheets(headers: list[Header], notes: list[str]) -> list[Header]:
    """A register has a column for each week, as a markbook does. Only its name tells them apart."""
    office = [header for header in headers if re.fullmatch(OFFICE_SHEET, header.sheet.name)]
    return _without(headers, office, "are not named for work", notes)


def _without_summaries(headers: list[Header], notes: list[str]) -> list[Header]:
    """A summary is named as one, or has a column for each of several other sheets."""
    names = {header.sheet.name.casefold() for header in headers}

    def sums_up(header: Header) -> bool:
        titles = {split_maximum(title)[0].casefold() for title in header.titles}
        others = names - {header.sheet.name.casefold()}
        return len(titles & others) > 1 or bool(re.fullmatch(SUMMARY_SHEET, header.sheet.name))

    return _without(headers, list(filter(sums_up, headers)), "sum up the others", notes)


def _without(
    headers: list[Header], unwanted: list[Header], why: str, notes: list[str]
) -> list[Header]:
    """Leaves out the unwanted sheets, with a note, unless there are no others."""
    if len(unwanted) in (0, len(headers)):
        return headers
    notes.append(f"Left out sheets that {why}: {quoted_list(h.sheet.name for h in unwanted)}.")
    return [header for header in headers if header not in unwanted]


def _why(error: GradebookError) -> str:
    """The first sentence, which names the cause."""
    return str(error).partition(". ")[0].replace("The file", "It").rstrip(".") + "."


def _together(said: dict[str, list[str]]) -> list[str]:
    """Each note once, with its sheets unless it is about them all."""
    sheets: dict[str, list[str]] = {}
    for name, notes in said.items():
        for note in notes:
            sheets.setdefault(note, []).append(name)
    return [
        note if len(names) >= len(said) else f"{', '.join(names)}: {note}"
        for note, names in sheets.items()
    ]
