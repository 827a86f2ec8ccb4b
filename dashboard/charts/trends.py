"""The class over time: every student's path, the right-answer rate, and where all stand now."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.charts.style import BLUE, GREY, SHARE_AXIS, band, figure, label, rgba, standard_line
from dashboard.wording import verdicts
from kt_core.insights.trends import Axis, Trend
from kt_core.insights.verdicts import Verdict
from kt_core.school.scales import PERCENTAGES, Scale
from kt_core.wording import count

MOST_LINES = 100
MOST_TICKS = 20


def along(positions: pd.Index | pd.Series, axis: Axis) -> tuple[list, dict[str, Any]]:
    """Where to plot these positions, and the x axis that goes with them."""
    if axis == Axis.ASSESSMENT:
        used = pd.Categorical(positions).remove_unused_categories()
        ticks = style.named_axis([label(title, 12, 3) for title in used.categories])
        every = -(-len(used.categories) // MOST_TICKS)
        thinned = {key: ticks[key][::every] for key in ("tickvals", "ticktext")}
        return used.codes.tolist(), ticks | thinned
    if axis == Axis.DATE:
        daily = {"dtick": "D1"} if (max(positions) - min(positions)).days < 10 else {}
        return list(positions), {"tickformat": "%-d %b", **daily}
    whole = {"dtick": 1} if max(positions, default=0) <= MOST_TICKS else {}
    return list(positions), {"title": "Answers so far", **whole}


def spaghetti(
    trend: Trend,
    axis: Axis,
    names: pd.Series,
    highlighted: list[str],
    standard: float,
    scale: Scale = PERCENTAGES,
) -> go.Figure:
    """Each student's path, under the class's mean and its band."""
    x, xaxis = along(trend.paths.index, axis)
    marks = (
        {}
        if trend.marks is None
        else dict(zip(trend.marks.index, trend.marks.to_numpy(), strict=True))
    )

    def path(student: str) -> dict[str, list]:
        mastery, name = trend.paths[student].to_numpy(), label(names[student])
        known, hovers = np.flatnonzero(~np.isnan(mastery)), []
        for at, position in zip(known, trend.paths.index[known], strict=True):
            got = ""
            if marks:
                gained, available = marks[position, student]
                got = f"Got {verdicts.marks(gained, available, scale)} here<br>"
            hovers.append(f"<b>{name}</b><br>{got}Mastery {scale.precisely(mastery[at])}")
        return {"x": [x[at] for at in known], "y": mastery[known].tolist(), "hovertext": hovers}

    # All the grey lines are one trace, broken at each None, which draws far faster than many.
    crowd: dict[str, list] = {"x": [], "y": [], "hovertext": []}
    for student in trend.paths.columns[:: -(-trend.paths.shape[1] // MOST_LINES)]:
        for key, values in path(student).items():
            crowd[key] += [*values, None]
    lines = {"mode": "lines+markers", "hoverinfo": "text"}
    grey = {"line": {"color": rgba(GREY, 0.35), "width": 1}, "marker": {"size": 4}}
    means = [
        f"Mean mastery {scale.precisely(mean)}<br>The class averaged {scale.precisely(score)} here"
        for mean, score in zip(
            trend.mastery["mean"], trend.scores["mean"].reindex(trend.mastery.index), strict=True
        )
    ]
    traces = [
        crowd | lines | grey | {"name": "Each student"},
        *_class_mean(x, trend.mastery, means),
    ]
    for index, student in enumerate(s for s in highlighted if s in trend.paths):
        colour = rgba(style.HIGHLIGHTS[index % len(style.HIGHLIGHTS)])
        look = {
            "name": label(names[student]),
            "marker": {"symbol": style.SHAPES[index % len(style.SHAPES)], "size": 9},
            "line": {"color": colour, "width": 2.5},
        }
        traces.append(path(student) | lines | look)
    shapes = [standard_line(standard, scale)]
    return figure(traces, 400, xaxis=xaxis, yaxis=_mastery_axis(scale), shapes=shapes)


def score_rate(
    scores: pd.DataFrame, axis: Axis, title: str = "Mean score", scale: Scale = PERCENTAGES
) -> go.Figure:
    x, xaxis = along(scores.index, axis)
    yaxis = style.share_axis(scale) | {"title": title}
    hovers = [f"Class mean {scale.precisely(mean)}" for mean in scores["mean"]]
    return figure(_class_mean(x, scores, hovers), 300, xaxis=xaxis, yaxis=yaxis)


def distribution(cells: pd.DataFrame, standard: float, scale: Scale) -> go.Figure:
    """`cells` holds one concept's rows of `judge`. Only students with marks on it are counted."""
    cells = cells[cells["answers"] > 0]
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
        xaxis=_mastery_axis(scale),
        yaxis={"title": "Students"} | ({"dtick": 1} if len(cells) <= 12 else {}),
        shapes=[standard_line(standard, scale, upright=True)],
    )


def histogram(mastery: pd.Series) -> go.Figure:
    bars = _counted(mastery, 40) | {"marker": {"color": rgba(BLUE, 0.75)}}
    return figure([bars], 300, xaxis=SHARE_AXIS | {"title": "Mastery"}, yaxis={"title": "Learners"})


def _counted(mastery: pd.Series, bins: int) -> dict[str, Any]:
    counts, edges = np.histogram(mastery, bins, (0, 1))
    return {"type": "bar", "x": edges[:-1] + 0.5 / bins, "y": counts.tolist(), "width": 0.92 / bins}


def _mastery_axis(scale: Scale) -> dict[str, Any]:
    return style.share_axis(scale) | {"title": "Mastery"}


def _class_mean(x: list, means: pd.DataFrame, hovers: list[str]) -> list[dict[str, Any]]:
    line = {
        "x": x,
        "y": means["mean"].tolist(),
        "mode": "lines+markers",
        "name": "Class mean",
        "line": {"color": rgba(BLUE), "width": 3.5},
        "hovertext": [
            f"{hover}<br>{count(students, 'student')}"
            for hover, students in zip(hovers, means["students"], strict=True)
        ],
        "hoverinfo": "text",
    }
    if len(x) == 1:
        # A band needs two points, so a lone one has a bar in its place.
        reach = (means["high"] - means["mean"]).tolist(), (means["mean"] - means["low"]).tolist()
        bar = {"color": rgba(BLUE, 0.3), "thickness": 24, "width": 0}
        line["error_y"] = {"array": reach[0], "arrayminus": reach[1], **bar}
    return [band(x, means, BLUE, "95% confidence band"), line]
