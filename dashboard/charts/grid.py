"""A clickable grid of shaded cells, with students down the side and the class on top."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.style import BLUE, GREY, ORANGE, figure, label, named_axis, rgba


class Layout(NamedTuple):
    """How a grid of so many columns is set. Sizes are in pixels."""

    angle: int
    title_width: int
    """In characters."""
    title_lines: int
    title_height: int
    """Upright titles get `LINE` for each of their lines besides."""
    least_column: int
    """The width below which titles would overprint."""
    least_row: int
    font: int


SHORT = Layout(0, 11, 3, 14, 28, 16, 11)
UPRIGHT = Layout(0, 11, 3, 14, 62, 16, 12)
SLANTED = Layout(-40, 26, 1, 115, 22, 16, 11)
DENSE = Layout(-90, 24, 1, 120, 13, 13, 10)
UPRIGHT_COLUMNS, SLANTED_COLUMNS, SHORT_TITLE = 10, 22, 4
"""The most columns for each layout. Titles as short as this stay upright in any number."""
LONGEST_NAME, ASIDE_FONT, LINE = 24, 10, 14
CHARACTER = 0.6
"""A character's width, as a share of the font's size."""

# Shades run from -1 (weakest) to 1 (most secure), with grey at 0 for no verdict.
SHADES = [
    (0, rgba(ORANGE, 0.85)),
    (0.44, rgba(ORANGE, 0.33)),
    (0.45, rgba(ORANGE, 0.14)),
    (0.47, rgba(ORANGE, 0.14)),
    (0.48, rgba(GREY, 0.16)),
    (0.52, rgba(GREY, 0.16)),
    (0.53, rgba(BLUE, 0.11)),
    (0.55, rgba(BLUE, 0.11)),
    (0.56, rgba(BLUE, 0.25)),
    (1, rgba(BLUE, 0.62)),
]
PALE = 0.08
"""The shade, either side of grey, of a cell that only leans that way."""


class Cell(NamedTuple):
    shade: float
    """NaN for none."""
    text: str
    hover: str
    aside: str = ""
    """Small text beside the other, such as the marks behind an estimate."""


def shade(strength: float) -> float:
    """From -1 to 1, but clear of the grey in the middle."""
    return float(np.copysign(0.15 + 0.85 * min(abs(strength), 1), strength))


def grid_chart(
    grid: list[list[Cell]],
    names: Sequence[str],
    columns: Sequence[str],
    tags: Sequence[str] = (),
    groups: Sequence[str] = (),
) -> go.Figure:
    """Cells lie at whole x and y, where row 0 is the class.

    The figure's `meta` holds its `least_width` in pixels, below which its text would overprint.

    Args:
        grid: The class's row, and then one for each of `names`.
        names: The students.
        columns: The titles.
        tags: Short notes under the last titles.
        groups: A heading for each column, written once over each run of them.
    """
    rows, layout = ["Class", *names], _layout(columns)
    titles = [label(title, layout.title_width, layout.title_lines) for title in columns]
    for at, tag in enumerate(tags, start=len(titles) - len(tags)):
        titles[at] += f"{' ' if layout.angle else '<br>'}<i>{tag}</i>" if tag else ""
    shades = {
        "type": "heatmap",
        "z": np.array([[cell.shade for cell in row] for row in grid]),
        "zmin": -1,
        "zmax": 1,
        "colorscale": SHADES,
        "showscale": False,
        "xgap": 1 if layout == DENSE else 2,
        "ygap": 1 if layout == DENSE else 2,
        "hoverinfo": "skip",
    }
    across = max(len(columns), 6)
    name_width = min(max(map(len, rows)), LONGEST_NAME) * CHARACTER * layout.font
    row_height = int(np.clip(400 / len(rows), layout.least_row, 34))
    title_lines = 0 if layout.angle else 1 + max(title.count("<br>") for title in titles)
    # The last slanted title reaches past the grid, and Plotly makes no room for it.
    overhang = int(4.5 * len(re.sub("<.*?>", "", titles[-1]))) * (layout == SLANTED)
    lines, headings = _group_marks(groups)
    return figure(
        [shades, *_texts(grid, rows, columns, layout.font)],
        height=row_height * (len(rows) + bool(groups)) + layout.title_height + LINE * title_lines,
        xaxis=named_axis(
            titles,
            side="top",
            ticklabeloverflow="allow",
            tickangle=layout.angle,
            tickfont={"size": min(layout.font, 11)},
            range=[-0.5, across - 0.5],
        ),
        yaxis=named_axis(
            ["<b>Class</b>", *(label(name, LONGEST_NAME) for name in names)],
            range=[len(rows) - 0.5, -0.5 - bool(groups)],
            tickfont={"size": layout.font},
        ),
        shapes=[_rule(x0=-0.5, x1=len(columns) - 0.5, y0=0.5, y1=0.5), *lines],
        annotations=headings,
        showlegend=False,
        hoverdistance=-1,
        margin={"l": 4, "r": max(12, overhang), "t": 4, "b": 4},
        meta={"least_width": round(name_width + overhang + across * _column_width(grid, layout))},
    )


def _layout(columns: Sequence[str]) -> Layout:
    if max(map(len, columns)) <= SHORT_TITLE:
        return SHORT
    if len(columns) <= UPRIGHT_COLUMNS:
        return UPRIGHT
    return SLANTED if len(columns) <= SLANTED_COLUMNS else DENSE


def _column_width(grid: list[list[Cell]], layout: Layout) -> float:
    """A cell with an aside is split down its middle."""
    texts = {(re.sub("<.*?>", "", cell.text), cell.aside) for row in grid for cell in row}
    widths = (
        max(len(text) * layout.font, len(aside) * ASIDE_FONT) * CHARACTER * (2 if aside else 1)
        for text, aside in texts
    )
    return max(layout.least_column, *(width + 2 for width in widths))


def _texts(
    grid: list[list[Cell]], rows: Sequence[str], columns: Sequence[str], font: int
) -> list[dict[str, Any]]:
    """A heatmap gives no clicks, so invisible markers lie on top and carry the text."""
    cells = [cell for row in grid for cell in row]
    y, x = np.indices((len(rows), len(columns))).reshape(2, -1).tolist()
    row_names, column_names = [label(row, 60) for row in rows], [label(c, 60, 3) for c in columns]
    hovers = (
        f"<b>{row_names[i]}</b><br>{column_names[j]}<br>{cell.hover}"
        for i, j, cell in zip(y, x, cells, strict=True)
    )
    main = {
        "x": x,
        "y": y,
        "mode": "markers+text",
        "marker": {"opacity": 0, "size": 2},
        "selected": {"marker": {"opacity": 0}},
        "textfont": {"size": font},
        "text": np.array([cell.text for cell in cells]),
        "hovertext": np.array(list(hovers)),
        "hoverinfo": "text",
    }
    if not (split := [at for at, cell in enumerate(cells) if cell.aside]):
        return [main]
    asides = {
        "x": [x[at] for at in split],
        "y": [y[at] for at in split],
        "mode": "text",
        "text": np.array([f" {cells[at].aside}" for at in split]),
        "textposition": "middle right",
        "textfont": {"size": ASIDE_FONT},
        "hoverinfo": "skip",
    }
    sides = ["middle left" if cell.aside else "middle center" for cell in cells]
    return [main | {"textposition": np.array(sides)}, asides]


def _group_marks(groups: Sequence[str]) -> tuple[list[dict], list[dict]]:
    """The lines between runs of columns, and their headings."""
    lines, headings, left = [], [], -0.5
    for name, run in groupby(groups):
        size = len(list(run))
        lines.append(_rule(x0=left, x1=left, yref="paper", y0=0, y1=1))
        text = f"<b>{label(name, max(int(2.5 * size), 2))}</b>"
        headings.append(
            {"x": left + size / 2, "y": -1, "text": text, "showarrow": False, "font": {"size": 10}}
        )
        left += size
    return lines[1:], headings


def _rule(**ends: Any) -> dict[str, Any]:
    return {"type": "line", "line": {"color": rgba(GREY), "width": 1.5}, **ends}
