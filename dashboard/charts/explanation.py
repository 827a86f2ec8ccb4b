"""An explanation's contributions, in points of mastery."""

import plotly.graph_objects as go

from dashboard.charts.style import BLUE, GREY, ORANGE, figure, label, named_axis, rgba
from kt_core.explain import Explanation


def waterfall(why: Explanation, name: str) -> go.Figure:
    """From a typical classmate to this student, one group of answers at a time."""
    steps = 100 * why.contributions
    base, estimate = 100 * why.base, 100 * why.estimate
    levels = [base, *(base + steps.cumsum())]
    rows = [
        "<b>Typical classmate</b>",
        *(label(group, 30) for group in steps.index),
        f"<b>{label(name, 30)}</b>",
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


def weights(why: Explanation) -> go.Figure:
    """Each group's weight, on the same row as in the waterfall."""
    steps = 100 * why.contributions
    rows = ["", *(label(group, 30) for group in steps.index), ""]
    xaxis = {"title": "Points of mastery", "zeroline": True, "zerolinecolor": rgba(GREY)}
    return _frame([_bars(steps.tolist(), first_row=1)], rows, [0, *steps], xaxis)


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


def _frame(traces: list[dict], rows: list[str], values: list[float], xaxis: dict) -> go.Figure:
    margin = max(0.22 * (max(values) - min(values)), 2)
    return figure(
        traces,
        26 * len(rows) + 60,
        xaxis=xaxis | {"range": [min(values) - margin, max(values) + margin], "showgrid": True},
        yaxis=named_axis(rows, range=[len(rows) - 0.5, -0.5]),
        showlegend=False,
    )
