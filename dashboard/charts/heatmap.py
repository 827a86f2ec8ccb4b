"""Students × concepts, with the class on top."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    SIGNS,
    estimate_hover,
    figure,
    label,
    named_axis,
    rgba,
)
from kt_core.insights.verdicts import WEAK_VERDICTS, Verdict, class_summary
from kt_core.wording import count, percent

ROW_HEIGHT = 19
UPRIGHT_COLUMNS = 14
"""With more columns than this, their titles slant."""

# Shades run from -1 (weakest) to 1 (most secure), with grey at 0 for no verdict.
SHADES = [
    (0, rgba(ORANGE, 0.85)),
    (0.44, rgba(ORANGE, 0.33)),
    (0.45, rgba(GREY, 0.16)),
    (0.55, rgba(GREY, 0.16)),
    (0.56, rgba(BLUE, 0.25)),
    (1, rgba(BLUE, 0.62)),
]
Cell = tuple[float, str, str]
"""Its shade (NaN for none), its text and its hover."""


def heatmap(
    judged: pd.DataFrame,
    names: pd.Series,
    concepts: Sequence[str],
    marks: pd.DataFrame,
    standard: float,
) -> go.Figure:
    """A row for each of `names`; a column for each of `concepts`, then of `marks`.

    Cells lie at whole x and y, where row 0 is the class.
    """
    summary = class_summary(judged)
    shown = judged[judged["student"].isin(names.index) & judged["concept"].isin(concepts)]
    cells = {(cell.student, cell.concept): _estimate(cell, standard) for cell in shown.itertuples()}
    grid = [
        [_class_cell(summary.loc[concept]) for concept in concepts] + [*map(_mark, marks.mean())]
    ]
    for student, row in zip(names.index, marks.reindex(names.index).to_numpy(), strict=True):
        grid.append([cells.get((student, c), _NOTHING) for c in concepts] + [*map(_mark, row)])

    rows, columns = ["Class", *names], [*concepts, *marks.columns]
    upright = len(columns) <= UPRIGHT_COLUMNS
    titles = [label(title, *((11, 3) if upright else (26, 1))) for title in columns]
    titles[len(concepts) :] = [
        f"{title}{'<br>' if upright else ' '}<i>marks</i>" for title in titles[len(concepts) :]
    ]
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


_NOTHING: Cell = (np.nan, SIGNS[Verdict.NOT_ASSESSED], "Not assessed")


def _estimate(cell: pd.Series, standard: float) -> Cell:
    if cell.verdict == Verdict.NOT_ASSESSED:
        return _NOTHING
    shade = 0.0
    if cell.verdict in WEAK_VERDICTS:
        shade = -0.15 - 0.85 * max(1 - cell.mastery / standard, 0)
    elif cell.verdict == Verdict.SECURE:
        shade = 0.15 + 0.85 * (cell.mastery - standard) / (1 - standard)
    return shade, f"{percent(cell.mastery)[:-1]} {SIGNS[cell.verdict]}", estimate_hover(cell)


def _class_cell(summary: pd.Series) -> Cell:
    if not summary["assessed"]:
        return _NOTHING
    hover = (
        f"Mean {percent(summary['mastery'])} over {count(int(summary['assessed']), 'student')}<br>"
        f"{summary['secure']:.0f} secure, {summary['weak']:.0f} weak"
    )
    return np.nan, f"<b>{percent(summary['mastery'])[:-1]}</b>", hover


def _mark(share: float) -> Cell:
    if np.isnan(share):
        return np.nan, SIGNS[Verdict.NOT_ASSESSED], "No mark"
    return np.nan, f"<i>{percent(share)}</i>", f"{percent(share)} of the marks (not an estimate)"
