"""Fits the plan's rows onto one printed page. The sizes here are those of plan.html."""

import unicodedata
from dataclasses import dataclass, replace

from kt_core.wording import listing

PAGE, HEADING, ROW_GAP, LINE = 666.0, 21.0, 1.5, 10.5
"""In points: what Letter paper leaves for the sections, and the height of each part."""
WIDTH, INDENT = 61.5, 1.5
"""In ems: a little under the width that A4 paper leaves, and the indent of a row's later lines."""
EMS = {
    "ijl'’": 0.23,
    " ,.:;!/ftI": 0.28,
    "r()-": 0.34,
    "cksvxyzJ": 0.5,
    "abdeghnopquL0123456789–": 0.56,
    "FTZ●": 0.61,
    "ABEKPSVXY": 0.67,
    "CDHNRUw": 0.73,
    "GOQ": 0.78,
    "Mm%✎": 0.89,
    "W@…": 1.02,
}
"""The widths of Arial's characters, rounded up."""
BOLD = 1.1
FEWEST_NAMES, LONGEST_HEAD, LONGEST_TEXT = 3, 90, 900


@dataclass(frozen=True)
class Row:
    head: str
    text: str
    names: tuple[str, ...] = ()
    """They follow the text, and may be cut short."""
    shown: int = FEWEST_NAMES

    @property
    def body(self) -> str:
        return f"{self.text} {listing(self.names, self.shown)}".strip()


@dataclass(frozen=True)
class Section:
    heading: str
    rows: list[Row]
    left_out: int = 0


def fitted(sections: list[Section]) -> list[Section]:
    """The sections, with as many rows and then as many names as one page holds.

    The first section stays whole. Otherwise the tallest one is always the next to lose a row.
    """
    rows = [[_clipped(row) for row in section.rows] for section in sections]
    heights = [[_height(row) for row in own] for own in rows]
    room = PAGE - HEADING * len(sections) - sum(map(sum, heights))
    while room < 0 and any(heights[1:]):
        tallest = max(range(1, len(rows)), key=lambda at: sum(heights[at]))
        rows[tallest].pop()
        room += heights[tallest].pop()
    for own in rows:
        for at, row in enumerate(own):
            if len(row.names) > row.shown:
                own[at] = _longest(row, (height := _height(row)) + max(room, 0))
                room -= _height(own[at]) - height
    return [
        replace(section, rows=own, left_out=len(section.rows) - len(own))
        for section, own in zip(sections, rows, strict=True)
    ]


def _clipped(row: Row) -> Row:
    def clip(text: str, most: int) -> str:
        text = " ".join(text.split())
        return text if len(text) <= most else f"{text[: most - 1]}…"

    return replace(row, head=clip(row.head, LONGEST_HEAD), text=clip(row.text, LONGEST_TEXT))


def _longest(row: Row, height: float) -> Row:
    """With as many of its names as fit in this height."""
    if _height(whole := replace(row, shown=len(row.names))) <= height:
        return whole
    while _height(longer := replace(row, shown=row.shown + 1)) <= height:
        row = longer
    return row


def _height(row: Row) -> float:
    """Wraps the row at its spaces, as a browser would."""
    widths = [BOLD * _width(word) for word in f"{row.head} –".split()]
    lines, used = 1, 0.0
    for width in [*widths, *map(_width, row.body.split())]:
        if used + width > WIDTH:
            lines, used = lines + 1 + int(width // WIDTH), INDENT
        used += width % WIDTH + _KNOWN[" "]
    return lines * LINE + ROW_GAP


def _width(word: str) -> float:
    return sum(_KNOWN.get(letter) or _guessed(letter) for letter in word)


def _guessed(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.1
    return 0.75 if letter.isupper() else 0.6


_KNOWN = {letter: ems for letters, ems in EMS.items() for letter in letters}
