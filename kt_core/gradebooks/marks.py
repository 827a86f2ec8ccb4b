"""What is typed in a cell of marks."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kt_core.data.arrays import Flags, Floats
from kt_core.gradebooks.texts import Texts

Scale = Mapping[str, float]
"""The share of the marks that each letter or word stands for."""

MOST_CREDIT_TYPED, MOST_CREDIT_EXPORTED = 1.5, 5.0
"""Up to these multiples of the maximum is extra credit. Beyond them it is taken for a fault."""
EXCUSED = re.compile(r"abs?\.?|absent|away|ill|sick|ex|exc|excused|exempt|ausente|abwesend|krank")
NO_MARK = re.compile(
    r"[-–—−.?]*( ?/ ?[\d.,]+)?|#?n/?a|nan|null|none|missing|ungraded|pending|"
    r"not (yet )?(graded|marked|submitted|assessed|started|attempted|available|turned in)|"
    r"requires grading|"
    r"(needs grading|in progress)( ?\(.*\))?|bewertung notwendig|requiere calificación"
)
NUMBER = (
    r"[+-]?(?:\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:\.\d{3})+,\d+|\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?"
)
MARK = re.compile(rf"({NUMBER}) ?(?:(%)|(?:/|out of|of) ?({NUMBER})|marks?|points?|pts?)?")
OPTION = re.compile(r"(?i)[a-h](?:[ ,;]*[a-h]){0,4}")
"""One or more lettered options of a multiple-choice question."""
QUARTERS = str.maketrans({"¼": ".25", "½": ".5", "¾": ".75"})
TICKS = {
    **dict.fromkeys(("true", "correct", "right", "✓", "✔"), 1.0),
    **dict.fromkeys(("false", "incorrect", "wrong", "hint", "✗", "✘"), 0.0),
}


class Mark(NamedTuple):
    mark: float = np.nan
    """NaN where there is none."""
    out_of: float = np.nan
    """What the cell itself says."""
    percent: bool = False
    """Tells 80%, or a word, from 80/100: it says nothing of the marks available."""
    excused: bool = False
    unreadable: bool = False


class Marks(NamedTuple):
    """The fields of `Mark`, for each entry of a column."""

    mark: Floats
    out_of: Floats
    percent: Flags
    excused: Flags
    unreadable: Flags


def parse_mark(cell: str, scale: Scale = TICKS) -> Mark:
    text = unicodedata.normalize("NFKC", cell.translate(QUARTERS)).casefold().replace("−", "-")
    if text in scale:
        return Mark(100 * scale[text], 100.0, percent=True)
    if not (match := MARK.fullmatch(text)) or len(text) > 60:
        excused = bool(EXCUSED.fullmatch(text))
        return Mark(excused=excused, unreadable=not excused and not NO_MARK.fullmatch(text))
    mark, percent, out_of = match.groups()
    maximum = 100.0 if percent else abs(_number(out_of)) if out_of else np.nan
    return Mark(_number(mark), maximum, bool(percent))


def parse_marks(cells: Texts, scale: Scale) -> Marks:
    cells = cells.used()
    words = TICKS | {word.casefold().replace("−", "-"): share for word, share in scale.items()}
    parsed = [parse_mark(cell, words) for cell in cells.values.tolist()]
    return Marks._make(
        cells.spread(np.array([mark[at] for mark in parsed], dtype=type(default)))
        for at, default in enumerate(Mark())
    )


def _number(text: str) -> float:
    """The last of a comma and a full stop is the decimal point."""
    thousands = "," if text.rfind(".") > text.rfind(",") else "."
    return float(text.replace(thousands, "").replace(",", "."))
