"""The look that all charts share.

Blue and orange are told apart under every common colour blindness, and each verdict has a sign as
well. Fills are translucent and text takes the theme's colour, so one figure suits light and dark.
"""

import html
import textwrap
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dashboard.wording.gaps import GAPS
from dashboard.wording.verdicts import marks_so_far
from kt_core.insights.cells import Cell
from kt_core.insights.verdicts import Ground, Verdict
from kt_core.school.scales import Scale
from kt_core.wording import count

BLUE, ORANGE, GREY = (42, 130, 210), (226, 112, 20), (135, 135, 135)
HIGHLIGHTS = (ORANGE, (0, 158, 115), (204, 121, 167), (200, 160, 0), (140, 110, 220))
SHAPES = ("diamond", "square", "triangle-up", "x", "star", "cross")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")

SIGNS = {
    Verdict.SECURE: "✓",
    Verdict.UNSURE: "?",
    Verdict.WEAK: "▼",
    Verdict.WAS_WEAK: "▽",
    Verdict.NOT_ASSESSED: "–",
}
SIGNS_KEY = " · ".join(f"{sign} {verdict}" for verdict, sign in SIGNS.items())
OVERRIDE_SIGN = "✎"
"""Marks a verdict that is the teacher's own."""
COLOURS = {
    Verdict.SECURE: BLUE,
    Verdict.UNSURE: GREY,
    Verdict.WEAK: ORANGE,
    Verdict.WAS_WEAK: ORANGE,
    Verdict.NOT_ASSESSED: GREY,
}
GROUNDS = {
    Ground.OWN_MARKS: "Decided by the student’s own marks",
    Ground.LOOKS_WEAK: "Looks weak, on too few marks: needs a check",
    Ground.LOOKS_SECURE: "Looks good, on too few marks: needs a check",
    Ground.DISAGREED: "The marks and the estimate differ: needs a check",
    Ground.CLASS_MOVED: "The estimate moved with no new mark: needs a check",
}
SHARE_AXIS = {"range": [-0.04, 1.04], "tickformat": ".0%", "zeroline": False}


def rgba(colour: tuple[int, int, int], opacity: float = 1) -> str:
    return f"rgba({colour[0]},{colour[1]},{colour[2]},{opacity})"


def label(text: str, width: int = 40, lines: int = 1) -> str:
    """A user's text as a chart label. Plotly reads HTML, so it is escaped."""
    wrapped = textwrap.wrap(text, width) or [""]
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1] + "…"]
    # In a hover template, %{ would start a variable.
    return "<br>".join(html.escape(line, quote=False).replace("%{", "%&#123;") for line in wrapped)


def named_axis(names: list[str], **options: Any) -> dict[str, Any]:
    """An axis by position, since Plotly merges equal names and reads ids as numbers."""
    ticks = {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": names}
    return {**ticks, "showgrid": False, "zeroline": False, **options}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    for axis in ("xaxis", "yaxis"):
        layout[axis] = {"fixedrange": True, "automargin": True, **layout.get(axis, {})}
    defaults = {
        "height": height,
        "margin": {"l": 4, "r": 12, "t": 4, "b": 4},
        "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
    }
    return go.Figure({"data": traces, "layout": defaults | layout})


def series_style(number: int) -> dict[str, Any]:
    """The line and marker of one of several series, which differ in shape as well as colour."""
    colour = rgba((BLUE, *HIGHLIGHTS)[number % (len(HIGHLIGHTS) + 1)])
    dash = DASHES[number % len(DASHES)]
    marker = {
        "symbol": SHAPES[(number + number // len(SHAPES)) % len(SHAPES)],
        "size": 9,
        "color": colour,
    }
    return {"line": {"color": colour, "width": 2, "dash": dash}, "marker": marker}


def diagonal(name: str) -> dict[str, Any]:
    line = {"color": rgba(GREY), "dash": "dash", "width": 1.5}
    return {
        "x": [0, 1],
        "y": [0, 1],
        "mode": "lines",
        "name": name,
        "line": line,
        "hoverinfo": "skip",
    }


def band(x: list, bounds: pd.DataFrame, colour: tuple[int, int, int], name: str) -> dict[str, Any]:
    """The area between the `low` and `high` columns, where there are any."""
    known = bounds["low"].notna().to_numpy()
    x = [position for position, keep in zip(x, known, strict=True) if keep]
    return {
        "x": x + x[::-1],
        "y": [*bounds["high"][known], *bounds["low"][known][::-1]],
        "mode": "lines",
        "fill": "toself",
        "fillcolor": rgba(colour, 0.2),
        "line": {"width": 0},
        "hoverinfo": "skip",
        "name": name,
        "showlegend": bool(x),
    }


def share_axis(scale: Scale) -> dict[str, Any]:
    """For shares of full marks, labelled in percent or in levels."""
    return SHARE_AXIS | {"tickvals": list(scale.ticks), "ticktext": list(scale.ticks.values())}


def standard_line(standard: float, scale: Scale, *, upright: bool = False) -> dict[str, Any]:
    along, across = ("y", "x") if upright else ("x", "y")
    return {
        "type": "line",
        f"{along}ref": "paper",
        f"{along}0": 0,
        f"{along}1": 1,
        f"{across}0": standard,
        f"{across}1": standard,
        "line": {"color": rgba(GREY), "dash": "dash", "width": 1.5},
        "name": f"Standard, {'rounds to ' * bool(scale.levels)}{scale.say(standard)}",
        "showlegend": True,
    }


def estimate_hover(cell: Cell, scale: Scale) -> str:
    lines = [f"Your verdict: {cell.verdict}"] * cell.overridden
    if cell.answers:
        lines += [
            marks_so_far(cell, scale),
            f"Mastery {scale.precisely(cell.mastery)}, {cell.model_verdict}",
        ]
        lines += [GROUNDS[cell.ground]] if cell.ground in GROUNDS else []
        lines += [GAPS[cell.gap]] if cell.gap in GAPS else []
        if pd.notna(cell.low):
            lines.append(
                f"95% interval {scale.precisely(cell.low)} to {scale.precisely(cell.high)}"
            )
    lines.append(count(cell.answers, "answer"))
    return "<br>".join(lines + [f"Your note: {label(cell.note, 50, 3)}"] * bool(cell.note))


def interval_marks(rows: pd.DataFrame, middle: str, y: list[int], colour: str) -> dict[str, Any]:
    """A dot for each row's `middle`, on a bar from its `low` to its `high`."""
    reach = {
        "array": (rows["high"] - rows[middle]).tolist(),
        "arrayminus": (rows[middle] - rows["low"]).tolist(),
    }
    return {
        "x": rows[middle].tolist(),
        "y": y,
        "mode": "markers",
        "showlegend": False,
        "marker": {"size": 10, "color": colour},
        "error_x": reach | {"color": colour, "width": 0, "thickness": 2.5},
    }
