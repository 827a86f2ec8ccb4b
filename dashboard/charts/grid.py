"""A clickable grid of shaded cells, with students down the side and the class on top."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from dashboard.charts.style import BLUE, GREY, ORANGE, figure, label, named_axis, rgba

ROW_HEIGHT = 19
UPRIGHT_COLUMNS, SHORT_TITLE = 14, 4
"""With more columns than this, their titles slant, unless they are this short."""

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
Cell = tuple[float, str, str]
"""Its shade (NaN for none), its text and its hover."""


def shade(strength: float) -> float:
    """From -1 to 1, but clear of the grey in the middle."""
    return float(np.copysign(0.15 + 0.85 * min(abs(strength), 1), strength))


def grid_chart(
    grid: list[list[Cell]], names: Sequence[str], columns: Sequence[str], tags: Sequence[str] = ()
) -> go.Figure:
    """Cells lie at whole x and y, where row 0 is the class. `tags` go under the last titles."""
    rows = ["Class", *names]
    upright = len(columns) <= UPRIGHT_COLUMNS or max(map(len, columns)) <= SHORT_TITLE
    titles = [label(title, *((11, 3) if upright else (26, 1))) for title in columns]
    for at, tag in enumerate(tags, start=len(titles) - len(tags)):
        titles[at] += f"{'<br>' if upright else ' '}<i>{tag}</i>" if tag else ""
    row_names, column_names = [label(row, 60) for row in rows], [label(c, 60, 3) for c in columns]
    y, x = np.indices((len(rows), len(columns))).reshape(2, -1).tolist()
    shades = {
        "type": "heatmap",
        "z": np.array([[cell[0] for cell in row] for row in grid]),
        "zmin": -1,
        "zmax": 1,
        "colorscale": SHADES,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    # A heatmap gives no clicks, so invisible markers lie on top and carry the text.
    overlay = {
        "x": x,
        "y": y,
        "mode": "markers+text",
        "marker": {"opacity": 0, "size": 14},
        "selected": {"marker": {"opacity": 0}},
        "textfont": {"size": 12 if upright else 10},
        "text": np.array([grid[i][j][1] for i, j in zip(y, x, strict=True)]),
        "hovertext": np.array(
            [
                f"<b>{row_names[i]}</b><br>{column_names[j]}<br>{grid[i][j][2]}"
                for i, j in zip(y, x, strict=True)
            ]
        ),
        "hoverinfo": "text",
    }
    rule = {"type": "line", "line": {"color": rgba(GREY), "width": 1.5}}
    row_height = int(np.clip(480 / len(rows), ROW_HEIGHT, 34))
    return figure(
        [shades, overlay],
        height=row_height * len(rows) + (60 if upright else 130),
        xaxis=named_axis(
            titles,
            side="top",
            tickangle=0 if upright else -40,
            tickfont={"size": 11},
            range=[-0.5, max(len(columns), 6) - 0.5],
        ),
        yaxis=named_axis(
            ["<b>Class</b>", *(label(name, 24) for name in names)], range=[len(rows) - 0.5, -0.5]
        ),
        shapes=[rule | {"x0": -0.5, "x1": len(columns) - 0.5, "y0": 0.5, "y1": 0.5}],
        showlegend=False,
        hoverdistance=-1,
    )
