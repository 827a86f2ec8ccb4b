"""One student: topics and concepts beside the class, and one concept over time."""

from collections.abc import Container

import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.charts.style import BLUE, GREY, band, figure, label, rgba, share_axis, standard_line
from dashboard.charts.trends import along
from dashboard.wording.verdicts import in_brief
from kt_core.insights.cells import StandingCell
from kt_core.insights.trends import Axis, positions
from kt_core.school.scales import Scale


def profile(
    cells: pd.DataFrame, chosen: str, topics: Container[str], standard: float, scale: Scale
) -> go.Figure:
    """A row for each of a student's `cells`. A point's y is its position among them."""
    cells = cells.assign(y=range(len(cells)))

    def name(cell: pd.Series) -> str:
        title = label(cell.concept, 26)
        words = f"{f'<i>{title}</i>' if cell.concept in topics else title}  "
        words += style.SIGNS[cell.verdict] + style.OVERRIDE_SIGN * cell.overridden
        if cell.answers:
            words += f"  {in_brief(cell, scale)}"
        return f"<b>{words}</b>" if cell.concept == chosen else words

    names = [name(cell) for cell in cells.itertuples()]
    traces = [
        {
            "x": cells["class_mastery"].tolist(),
            "y": cells["y"].tolist(),
            "mode": "markers",
            "name": "Class mean",
            "marker": {
                "symbol": "diamond-open",
                "size": 10,
                "color": rgba(GREY),
                "line": {"width": 2},
            },
            "hovertext": [*cells["class_mastery"].map(scale.precisely, na_action="ignore")],
            "hovertemplate": "Class mean: %{hovertext}<extra></extra>",
        }
    ]
    for verdict, rows in cells[cells["answers"] > 0].groupby("verdict"):
        marks = style.interval_marks(rows, "mastery", [*rows["y"]], rgba(style.COLOURS[verdict]))
        hovers = [style.estimate_hover(row, scale) for row in rows.itertuples()]
        traces.append(marks | {"hoverinfo": "text", "hovertext": hovers})
    return figure(
        traces,
        max(20 * len(cells) + 60, 170),
        xaxis=share_axis(scale) | {"showgrid": True},
        yaxis=style.named_axis(names, range=[len(cells) - 0.4, -0.6]),
        shapes=[standard_line(standard, scale, upright=True)],
    )


def journey(
    steps: pd.DataFrame, now: StandingCell, axis: Axis, standard: float, scale: Scale
) -> go.Figure:
    """`steps` is the student's trajectory on one concept, and `now` their row of `judge`."""
    x, xaxis = along(positions(steps, axis), axis)
    path = steps[["mastery", "low", "high"]].groupby(x, sort=True).last()
    # The line ends on the number in the heatmap, which later work and time have also moved.
    last = path.index[-1]
    if axis == Axis.DATE and now.days_since > 0:
        last += pd.Timedelta(days=now.days_since)
    path.loc[last] = [now.mastery, now.low, now.high]
    line = {
        "x": list(path.index),
        "y": path["mastery"].tolist(),
        "mode": "lines+markers",
        "name": "Mastery",
        "line": {"color": rgba(BLUE), "width": 3},
        "hovertext": [*map(scale.precisely, path["mastery"])],
        "hovertemplate": "Mastery: %{hovertext}<extra></extra>",
    }
    if len(path) == 1:
        reach = {
            "array": [now.high - now.mastery],
            "arrayminus": [now.mastery - now.low],
        }
        line["error_y"] = reach | {"color": rgba(BLUE)}

    # Equal scores in one sitting would hide each other, so they make one larger marker.
    answers = steps["item"].groupby([x, steps["score"].round(3).to_numpy()]).agg(list)
    marks = {
        "x": [position for position, _ in answers.index],
        "y": [score for _, score in answers.index],
        "mode": "markers",
        "name": "Actual scores",
        "marker": {
            "symbol": "circle-open",
            "size": [min(6 + 2 * len(items), 16) for items in answers],
            "color": rgba(style.ORANGE),
            "line": {"width": 2},
        },
        "hovertext": ["<br>".join(map(label, items[:8])) for items in answers],
        "text": [scale.precisely(score) for _, score in answers.index],
        "hovertemplate": "Scored %{text} on<br>%{hovertext}<extra></extra>",
    }
    traces = [band(list(path.index), path, BLUE, "95% interval"), line, marks]
    return figure(
        traces, 300, xaxis=xaxis, yaxis=share_axis(scale), shapes=[standard_line(standard, scale)]
    )
