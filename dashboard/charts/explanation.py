"""An explanation's contributions, in points of mastery."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.style import BLUE, GREY, ORANGE, figure, label, named_axis, rgba

WIDTH = 44
POINTS_AXIS = {"title": "Points of mastery", "zeroline": True, "zerolinecolor": rgba(GREY)}
SWARM_STEP, SWARM_BINS = 0.13, 60


def waterfall(start: float, parts: pd.Series, first: str, last: str) -> go.Figure:
    """From the row called `first` to the one called `last`, one part at a time."""
    steps, base = 100 * parts, 100 * start
    levels = [base, *(base + steps.cumsum())]
    estimate = levels[-1]
    rows = [
        f"<b>{label(first, WIDTH)}</b>",
        *(label(group, WIDTH) for group in steps.index),
        f"<b>{label(last, WIDTH)}</b>",
    ]
    ends = {
        "x": [base, estimate],
        "y": [0, len(rows) - 1],
        "mode": "markers+text",
        "text": [f"<b>{base:.1f}%</b>", f"<b>{estimate:.1f}%</b>"],
        "textposition": "middle right",
        "marker": {"size": 11, "color": rgba(GREY)},
        "hoverinfo": "skip",
    }
    joins = {
        "x": [level for level in levels for _ in range(2)],
        "y": [row + down for row in range(len(levels)) for down in (0, 1)],
        "mode": "lines",
        "line": {"color": rgba(GREY, 0.6), "width": 1},
        "hoverinfo": "skip",
    }
    bars = _bars(steps.tolist(), first_row=1) | {"base": levels[:-1]}
    return _frame([joins, bars, ends], rows, levels, {"title": "Mastery", "ticksuffix": "%"})


def weights(parts: pd.Series) -> go.Figure:
    """Each group's weight, on the same row as in the waterfall."""
    steps = 100 * parts
    rows = ["", *(label(group, WIDTH) for group in steps.index), ""]
    return _frame([_bars(steps.tolist(), first_row=1)], rows, [0, *steps], POINTS_AXIS)


def beeswarm(contributions: pd.DataFrame, names: pd.Series) -> go.Figure:
    """A dot for each student and group. Its `customdata` is the student's row in the table."""
    points = 100 * contributions.to_numpy()
    student, group = np.nonzero(~np.isnan(points))
    x = points[student, group]
    # Dots that would cover each other fan out above and below their row.
    place = np.floor(x / max(np.ptp(x), 1) * SWARM_BINS)
    crowd = pd.Series(x).groupby([group, place])
    spread = crowd.cumcount() - (crowd.transform("size") - 1) / 2
    y = group + spread * np.minimum(SWARM_STEP, 0.8 / crowd.transform("size"))
    dots = {
        "x": x.tolist(),
        "y": y.tolist(),
        "customdata": student.tolist(),
        "mode": "markers",
        "marker": {"size": 9, "color": [rgba(ORANGE if at < 0 else BLUE, 0.75) for at in x]},
        "hovertext": [label(name) for name in names[contributions.index[student]]],
        "hovertemplate": "%{hovertext}: %{x:+.1f} points<extra></extra>",
    }
    rows = [label(title, WIDTH) for title in contributions.columns]
    return _frame([dots], rows, [0, *x], POINTS_AXIS, row_height=46)


def _bars(steps: list[float], first_row: int) -> dict:
    return {
        "type": "bar",
        "orientation": "h",
        "x": steps,
        "y": list(range(first_row, first_row + len(steps))),
        "width": 0.65,
        "marker": {"color": [rgba(ORANGE if step < 0 else BLUE) for step in steps]},
        "text": [f"{step:+z.1f}".replace("-", "−") for step in steps],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def _frame(
    traces: list[dict], rows: list[str], values: list[float], xaxis: dict, row_height: int = 26
) -> go.Figure:
    margin = max(0.22 * (max(values) - min(values)), 2)
    return figure(
        traces,
        row_height * len(rows) + 60,
        xaxis=xaxis | {"range": [min(values) - margin, max(values) + margin], "showgrid": True},
        yaxis=named_axis(rows, range=[len(rows) - 0.5, -0.5]),
        showlegend=False,
    )
