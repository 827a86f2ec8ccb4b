"""The class over time: every student's path, the right-answer rate, and where all stand now."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.charts.style import BLUE, GREY, SHARE_AXIS, band, figure, label, rgba, standard_line
from kt_core.insights.trends import Axis, Trend
from kt_core.insights.verdicts import Verdict

MOST_LINES = 100
MOST_TICKS = 20


def along(positions: pd.Index | pd.Series, axis: Axis) -> tuple[list, dict[str, Any]]:
    """Where to plot these positions, and the x axis that goes with them."""
    if axis == Axis.ASSESSMENT:
        used = pd.Categorical(positions).remove_unused_categories()
        ticks = style.named_axis([label(title, 12, 2) for title in used.categories])
        every = -(-len(used.categories) // MOST_TICKS)
        thinned = {key: ticks[key][::every] for key in ("tickvals", "ticktext")}
        return used.codes.tolist(), ticks | thinned
    if axis == Axis.DATE:
        daily = {"dtick": "D1"} if (max(positions) - min(positions)).days < 10 else {}
        return list(positions), {"tickformat": "%-d %b", **daily}
    whole = {"dtick": 1} if max(positions, default=0) <= MOST_TICKS else {}
    return list(positions), {"title": "Answers so far", **whole}


def spaghetti(
    trend: Trend, axis: Axis, names: pd.Series, highlighted: list[str], standard: float
) -> go.Figure:
    x, xaxis = along(trend.paths.index, axis)

    def path(student: str) -> tuple[list, list[float]]:
        mastery = trend.paths[student].to_numpy()
        known = np.flatnonzero(~np.isnan(mastery))
        return [x[at] for at in known], mastery[known].tolist()

    # All the grey lines are one trace, broken at each None, which draws far faster than many.
    crowd: dict[str, list] = {"x": [], "y": [], "hovertext": []}
    for student in trend.paths.columns[:: -(-trend.paths.shape[1] // MOST_LINES)]:
        xs, ys = path(student)
        crowd["x"] += [*xs, None]
        crowd["y"] += [*ys, None]
        crowd["hovertext"] += [label(names[student])] * (len(xs) + 1)
    hover = {"mode": "lines+markers", "hovertemplate": "%{hovertext}: %{y:.0%}<extra></extra>"}
    traces = [
        crowd
        | hover
        | {
            "name": "Each student",
            "line": {"color": rgba(GREY, 0.35), "width": 1},
            "marker": {"size": 3},
        },
        *_class_mean(x, trend.mastery),
    ]
    for index, student in enumerate(s for s in highlighted if s in trend.paths):
        xs, ys = path(student)
        colour = rgba(style.HIGHLIGHTS[index % len(style.HIGHLIGHTS)])
        name = label(names[student])
        marker = {"symbol": style.SHAPES[index % len(style.SHAPES)], "size": 9}
        traces.append(
            hover
            | {
                "x": xs,
                "y": ys,
                "name": name,
                "hovertext": name,
                "marker": marker,
                "line": {"color": colour, "width": 2.5},
            }
        )
    yaxis = SHARE_AXIS | {"title": "Mastery"}
    return figure(traces, 400, xaxis=xaxis, yaxis=yaxis, shapes=[standard_line(standard)])


def score_rate(scores: pd.DataFrame, axis: Axis, title: str = "Mean score") -> go.Figure:
    x, xaxis = along(scores.index, axis)
    yaxis = SHARE_AXIS | {"title": title}
    return figure(_class_mean(x, scores), 300, xaxis=xaxis, yaxis=yaxis)


def distribution(cells: pd.DataFrame, standard: float) -> go.Figure:
    """`cells` holds one concept's rows of `judge`."""
    hatching = {Verdict.WEAK: "/", Verdict.WAS_WEAK: "x", Verdict.UNSURE: ".", Verdict.SECURE: ""}
    bars = [
        _counted(mastery, 10)
        | {
            "name": verdict.capitalize(),
            "marker": {
                "color": rgba(style.COLOURS[verdict], 0.75),
                "pattern": {"shape": shape, "fillmode": "overlay"},
            },
            "hovertemplate": f"%{{y}} {verdict}<extra></extra>",
        }
        for verdict, shape in hatching.items()
        if len(mastery := cells["mastery"][cells["verdict"] == verdict])
    ]
    return figure(
        bars,
        300,
        barmode="stack",
        xaxis=SHARE_AXIS | {"title": "Mastery"},
        yaxis={"title": "Students"} | ({"dtick": 1} if len(cells) <= 12 else {}),
        shapes=[standard_line(standard, upright=True)],
    )


def histogram(mastery: pd.Series) -> go.Figure:
    bars = _counted(mastery, 40) | {"marker": {"color": rgba(BLUE, 0.75)}}
    return figure([bars], 300, xaxis=SHARE_AXIS | {"title": "Mastery"}, yaxis={"title": "Learners"})


def _counted(mastery: pd.Series, bins: int) -> dict[str, Any]:
    counts, edges = np.histogram(mastery, bins, (0, 1))
    return {"type": "bar", "x": edges[:-1] + 0.5 / bins, "y": counts, "width": 0.92 / bins}


def _class_mean(x: list, means: pd.DataFrame) -> list[dict[str, Any]]:
    line = {
        "x": x,
        "y": means["mean"].tolist(),
        "customdata": means["students"].tolist(),
        "mode": "lines+markers",
        "name": "Class mean",
        "line": {"color": rgba(BLUE), "width": 3.5},
        "hovertemplate": "Class mean %{y:.0%}, from %{customdata} students<extra></extra>",
    }
    return [band(x, means, BLUE, "95% confidence band"), line]
