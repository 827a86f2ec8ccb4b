"""Forecasts beside what happened."""

import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.charts.style import BLUE, GREY, ORANGE, figure, label, rgba, standard_line
from dashboard.charts.trends import along
from kt_core.insights.trends import Axis
from kt_core.school.scales import Scale


def before_and_later(students: pd.DataFrame, names: pd.Series, scale: Scale) -> go.Figure:
    """`students` is that of a reteach's `Outcome`."""
    looks = {True: ("Retaught", ORANGE, "diamond"), False: ("Not retaught", GREY, "circle-open")}
    dots = [
        {
            "x": rows["before"].tolist(),
            "y": rows["later"].tolist(),
            "mode": "markers",
            "name": looks[side][0],
            "marker": {"color": rgba(looks[side][1]), "symbol": looks[side][2], "size": 10},
            "hovertext": [*map(label, names[rows.index])],
            "customdata": rows[["before", "later"]].map(scale.precisely).to_numpy().tolist(),
            "hovertemplate": "%{hovertext}: %{customdata[0]} before, %{customdata[1]} after"
            "<extra></extra>",
        }
        for side, rows in students.groupby("retaught")
    ]
    xaxis, yaxis = (
        style.share_axis(scale) | {"title": title} for title in ("Marks before", "Marks after")
    )
    return figure([style.diagonal("No change"), *dots], 340, xaxis=xaxis, yaxis=yaxis)


def misses(by_assessment: pd.DataFrame, title: str, scale: Scale) -> go.Figure:
    """`by_assessment` is that of a track record's `Errors`."""
    x, xaxis = along(by_assessment.index, Axis.ASSESSMENT)
    looks = ((BLUE, ""), (GREY, "/"), (ORANGE, "."))
    bars = [
        {
            "type": "bar",
            "x": x,
            "y": (scale.full_marks * values).tolist(),
            "name": method,
            "marker": {
                "color": rgba(colour, 0.8),
                "pattern": {"shape": shape, "fillmode": "overlay"},
            },
            "hovertemplate": f"{method}: %{{y:.2f}} {scale.unit}<extra></extra>",
        }
        for (method, values), (colour, shape) in zip(by_assessment.items(), looks, strict=True)
    ]
    return figure(bars, 260, xaxis=xaxis, yaxis={"title": title})


def ranges(students: pd.DataFrame, names: pd.Series, standard: float, scale: Scale) -> go.Figure:
    """`students` is that of a `Forecast`."""
    marks = style.interval_marks(students, "expected", list(range(len(students))), rgba(BLUE))
    written = students.map(scale.precisely).itertuples(index=False)
    hovers = [f"{expected} ({low} to {high})" for expected, low, high in written]
    marks |= {"hoverinfo": "text", "hovertext": hovers}
    rows = [label(name, 26) for name in names[students.index]]
    return figure(
        [marks],
        17 * len(rows) + 90,
        xaxis=style.share_axis(scale) | {"showgrid": True},
        yaxis=style.named_axis(rows, range=[len(rows) - 0.5, -0.5]),
        shapes=[standard_line(standard, scale, upright=True)],
    )
