"""From what is typed in a cell to a share of the marks."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from kt_core.gradebooks.errors import GradebookError, MaximaNeeded, quoted
from kt_core.wording import count

Maxima = Mapping[str, float] | Literal["highest"] | None
Place = Callable[[int], str]
"""Says where in the file the entry with this label came from."""

NO_MARK = re.compile(
    r"[-–—−.?]*|abs?\.?|absent|away|ill|sick|ex|exc|excused|exempt|#?n/?a|nan|null|none|missing|"
    r"ungraded|not (yet )?(graded|marked|submitted|assessed)|needs grading|pending"
)
NUMBER = r"[+-]?(?:\d{1,3}(?:,\d{3})+\.\d+|\d+[.,]?\d*|[.,]\d+)(?:e-?\d{1,2})?"
MARK = re.compile(rf"({NUMBER}) ?(?:(%)|(?:/|out of|of) ?({NUMBER})|marks?|points?|pts?)?")
TICKS = {
    **dict.fromkeys(("true", "yes", "correct", "right", "✓", "✔"), "100%"),
    **dict.fromkeys(("false", "no", "incorrect", "wrong", "✗", "✘"), "0%"),
}
MOST_CREDIT = 1.5
"""Up to this multiple of the maximum is extra credit; beyond it, more likely a slip of the hand."""


def parse_marks(cells: pd.Series) -> pd.DataFrame:
    """Per cell: its `text`, the `mark`, and what the cell itself says that is `out_of`.

    `percent` tells 80% from 80/100. The mark is NaN where there is none, and where the cell is
    `unreadable`.
    """
    codes, texts = pd.factorize(cells)
    parsed = pd.DataFrame(map(_parse, texts), columns=["mark", "out_of", "percent", "unreadable"])
    parsed = parsed.astype({"mark": float, "out_of": float, "percent": bool, "unreadable": bool})
    return parsed.iloc[codes].set_axis(cells.index).assign(text=cells)


def parse_points(cells: pd.Series, place: Place) -> pd.Series:
    """The marks available, or NaN where blank."""
    parsed = parse_marks(cells.str.replace(r"(?i)^(/|out of) ?", "", regex=True))
    if (bad := parsed["unreadable"] | (parsed["mark"] < 0)).any():
        raise GradebookError(
            f"In {place(bad.idxmax())}, {quoted(cells[bad.idxmax()])} is not a number of marks "
            "available. Write a number such as 10."
        )
    return parsed["mark"]


def graded(marks: pd.DataFrame, place: Place, notes: list[str]) -> pd.DataFrame:
    """The rows of `parse_marks` that hold a mark. A blank is never a zero."""
    if (bad := marks["unreadable"] | (marks["mark"] < 0)).any():
        others = (
            f" The same goes for {count(bad.sum() - 1, 'other cell')}." if bad.sum() > 1 else ""
        )
        raise GradebookError(
            f"In {place(bad.idxmax())}, {quoted(marks['text'][bad.idxmax()])} is not a mark. Write "
            f"a number from 0 up, such as 7, 7/10 or 70%, or leave it blank.{others}"
        )
    if (blank := marks["mark"].isna()).all():
        raise GradebookError("The file has no marks in it. Fill in at least one.")
    if blank.any():
        notes.append(f"Left out {count(blank.sum(), 'blank or absent mark')}. None counts as zero.")
    return marks[~blank]


def supplied_maxima(marks: pd.Series, columns: pd.Series, maxima: Maxima) -> pd.Series:
    """For marks that the file gives no maximum for: the one that the caller does."""
    highest = marks.groupby(columns, sort=False).max()
    if maxima == "highest":
        return columns.map(highest.mask(highest == 0, 1))
    if isinstance(maxima, str):
        raise GradebookError('maxima must be "highest" or a mapping of column to marks.')
    given = pd.Series(dict(maxima or {}), dtype=float).reindex(highest.index)
    if given.isna().any():
        raise MaximaNeeded(highest[given.isna()].to_dict())
    if (bad := ~given.between(0, np.inf, inclusive="neither")).any():
        raise GradebookError(f"The maximum for {quoted(bad.idxmax())} must be more than 0.")
    return columns.map(given)


def shares(marks: pd.DataFrame, maximum: pd.Series, place: Place, notes: list[str]) -> pd.Series:
    """Each mark over its own maximum if it has one, else over `maximum`. NaN if that is 0."""
    maximum = marks["out_of"].fillna(maximum)
    if (unscored := maximum == 0).any():
        notes.append(f"Left out {count(unscored.sum(), 'mark')} for work that is out of 0.")
    share = marks["mark"] / maximum.mask(unscored)
    if (bad := share > MOST_CREDIT).any():
        first = bad.idxmax()
        raise GradebookError(
            f"In {place(first)}, {quoted(marks['text'][first])} is far more than the maximum of "
            f"{maximum[first]:g}. Correct the mark or the marks available."
        )
    if (extra := share > 1).any():
        notes.append(
            f"Counted {count(extra.sum(), 'mark')} above the maximum as full marks, starting with "
            f"{place(extra.idxmax())}."
        )
    return share.clip(upper=1)


def _parse(cell: str) -> tuple[float, float, bool, bool]:
    text = unicodedata.normalize("NFKC", cell).casefold()
    if not (match := MARK.fullmatch(TICKS.get(text, text))):
        return np.nan, np.nan, False, not NO_MARK.fullmatch(text)
    mark, percent, out_of = match.groups()
    maximum = 100.0 if percent else abs(_number(out_of)) if out_of else np.nan
    return _number(mark), maximum, bool(percent), False


def _number(text: str) -> float:
    return float(text.replace(",", "" if "." in text else "."))
