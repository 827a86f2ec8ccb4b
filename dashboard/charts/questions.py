"""Students × the questions of one assessment."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.grid import Cell, grid_chart, shade
from kt_core.wording import count, percent


def marks_grid(scores: pd.DataFrame, stats: pd.DataFrame, names: pd.Series) -> go.Figure:
    """`stats` holds the rows of `question_stats`, by item."""
    stats = stats.loc[scores.columns]
    top: list[Cell] = [
        (
            np.nan,
            f"<b>{percent(row.facility)[:-1]}</b>",
            f"Facility {percent(row.facility)}, from {count(row.students, 'student')}",
        )
        for row in stats.itertuples()
    ]
    tags = [
        "" if np.isnan(value) else f"{'⚠ ' * suspect}{value:z.2f}".replace("-", "−")
        for value, suspect in zip(stats["discrimination"], stats["suspect"], strict=True)
    ]
    grid = [top, *([*map(_score, row)] for row in scores.to_numpy())]
    return grid_chart(grid, names[scores.index], [*stats["label"]], tags)


def _score(score: float) -> Cell:
    if np.isnan(score):
        return np.nan, "–", "No mark"
    return shade(1.4 * (score - 0.5)), percent(score)[:-1], f"Scored {percent(score)}"
