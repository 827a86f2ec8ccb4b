"""Students × concepts, with the class on top."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.grid import Cell, grid_chart, shade
from dashboard.charts.style import OWN_WORD, SIGNS, estimate_hover
from kt_core.insights.verdicts import WEAK_VERDICTS, Verdict, class_summary
from kt_core.wording import count, percent, signed

DEEPEST = 0.4
"""The difference from a student's own level that gets the darkest shade."""
NOTHING: Cell = (np.nan, SIGNS[Verdict.NOT_ASSESSED], "Not assessed")


def heatmap(
    judged: pd.DataFrame,
    names: pd.Series,
    concepts: Sequence[str],
    marks: pd.DataFrame,
    standard: float,
    *,
    relative: bool = False,
) -> go.Figure:
    """A row for each of `names`; a column for each of `concepts`, then of `marks`."""
    judged = judged[judged["concept"].isin(concepts)]
    summary = class_summary(judged)
    cells = {
        (cell.student, cell.concept): _relative(cell) if relative else _estimate(cell, standard)
        for cell in judged[judged["student"].isin(names.index)].itertuples()
    }
    grid = [[_class_cell(summary.loc[c]) for c in concepts] + [*map(_mark, marks.mean())]]
    for student, row in zip(names.index, marks.reindex(names.index).to_numpy(), strict=True):
        grid.append([cells.get((student, c), NOTHING) for c in concepts] + [*map(_mark, row)])
    return grid_chart(grid, names, [*concepts, *marks.columns], ["marks"] * marks.shape[1])


def shares_grid(mastery: pd.DataFrame, shown: int) -> go.Figure:
    """Students × concepts with no verdicts: the mean of all, and then the first few."""
    rows = [mastery.mean().to_numpy(), *mastery[:shown].to_numpy()]
    grid = [[(shade(2 * x - 1), percent(x)[:-1], percent(x)) for x in row] for row in rows]
    return grid_chart(grid, mastery.index[:shown], [c.split()[-1] for c in mastery.columns])


def _estimate(cell: pd.Series, standard: float) -> Cell:
    if cell.verdict == Verdict.NOT_ASSESSED:
        return NOTHING
    depth = 0.0
    if cell.verdict in WEAK_VERDICTS:
        depth = shade(-max(1 - cell.mastery / standard, 0.0))
    elif cell.verdict == Verdict.SECURE:
        depth = shade(max((cell.mastery - standard) / (1 - standard), 0))
    number = percent(cell.mastery)[:-1] if cell.answers else ""
    return (
        depth,
        f"{number} {SIGNS[cell.verdict]}{OWN_WORD * cell.overridden}",
        estimate_hover(cell),
    )


def _relative(cell: pd.Series) -> Cell:
    if not cell.answers:
        return NOTHING
    if np.isnan(cell.relative):
        return np.nan, percent(cell.mastery)[:-1], estimate_hover(cell)
    sign, words = {
        -1: (" ▼", "a real gap"),
        0: ("", "within what chance could give"),
        1: (" ▲", "a real strength"),
    }[cell.stands_out]
    return (
        shade(cell.relative / DEEPEST) if cell.stands_out else 0.0,
        signed(cell.relative) + sign,
        f"{signed(cell.relative)} points from their own level: {words}<br>{estimate_hover(cell)}",
    )


def _class_cell(summary: pd.Series) -> Cell:
    if np.isnan(summary["mastery"]):
        return NOTHING
    hover = (
        f"Mean {percent(summary['mastery'])} over {count(int(summary['assessed']), 'student')}<br>"
        f"{summary['secure']:.0f} secure, {summary['weak']:.0f} weak"
    )
    return np.nan, f"<b>{percent(summary['mastery'])[:-1]}</b>", hover


def _mark(share: float) -> Cell:
    if np.isnan(share):
        return np.nan, SIGNS[Verdict.NOT_ASSESSED], "No mark"
    return np.nan, f"<i>{percent(share)}</i>", f"{percent(share)} of the marks (not an estimate)"
