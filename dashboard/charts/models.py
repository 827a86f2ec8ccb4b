"""Models side by side."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from dashboard.charts import style
from dashboard.charts.style import BLUE, SHARE_AXIS, figure, rgba, series_style
from kt_core import TRACERS
from kt_core.evaluation import Comparison

BESIDE = {"orientation": "v"}


def dots(table: pd.DataFrame, name: str) -> go.Figure:
    """One figure of a comparison's table, with its interval if it has one."""
    rows = table.assign(low=table.get(f"{name} low"), high=table.get(f"{name} high"))
    rows = rows.astype(float)
    marks = style.interval_marks(rows, name, list(range(len(rows))), rgba(BLUE))
    titles = [TRACERS[model].title for model in rows.index]
    return figure(
        [marks | {"hovertemplate": "%{x:.3f}<extra></extra>"}],
        max(24 * len(rows) + 60, 180),
        xaxis={"title": name[0].upper() + name[1:], "showgrid": True},
        yaxis=style.named_axis(titles, range=[len(rows) - 0.5, -0.5]),
    )


def roc_curves(comparison: Comparison) -> go.Figure:
    curves = {model: trial.roc for model, trial in comparison.trials.items()}
    return _square(curves, "lines", "Chance", "False positive rate", "True positive rate")


def calibration(comparison: Comparison) -> go.Figure:
    curves = {
        model: trial.calibration.set_index("expected")["score"]
        for model, trial in comparison.trials.items()
    }
    return _square(curves, "lines+markers", "Perfect", "Expected score", "Actual score")


def error_against(errors: pd.Series, quality: pd.Series, title: str) -> go.Figure:
    """Each model's RMSE against the square root of a figure of its explanations, in points.

    Both are indexed by the names to show.
    """
    traces = [
        series_style(number)
        | {
            "x": [100 * value**0.5],
            "y": [errors[model]],
            "mode": "markers",
            "cliponaxis": False,
            "name": model,
            "hovertemplate": "%{x:.2f} points, RMSE %{y:.3f}",
        }
        for number, (model, value) in enumerate(quality.items())
    ]
    xaxis = {"title": title, "rangemode": "tozero", "showgrid": True}
    return figure(
        traces, 380, xaxis=xaxis, yaxis={"title": "Prediction error, RMSE"}, legend=BESIDE
    )


def sensitivity(curves: pd.DataFrame) -> go.Figure:
    """A line of mean mastery for each γ."""
    traces = [
        series_style(number)
        | {"x": [*line.index], "y": [*line], "mode": "lines", "name": f"γ = {gamma:g}"}
        for number, (gamma, line) in enumerate(curves.items())
    ]
    yaxis = SHARE_AXIS | {"title": "Mean mastery"}
    return figure(traces, 300, xaxis={"title": "Answers so far"}, yaxis=yaxis)


def _square(curves: Mapping[str, pd.Series], mode: str, ideal: str, x: str, y: str) -> go.Figure:
    traces = [
        series_style(number)
        | {"x": [*line.index], "y": [*line], "mode": mode, "name": TRACERS[model].title}
        for number, (model, line) in enumerate(curves.items())
    ]
    xaxis, yaxis = (SHARE_AXIS | {"title": title} for title in (x, y))
    return figure([style.diagonal(ideal), *traces], 380, xaxis=xaxis, yaxis=yaxis, legend=BESIDE)
