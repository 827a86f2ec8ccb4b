"""Students × the questions of one assessment, as a markbook has them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.grid import Cell, grid_chart, shade
from dashboard.charts.style import label
from dashboard.wording.assessments import figure, is_percentage, paper_scale, question_marks
from kt_core.insights.questions import PaperResult, QuestionResult
from kt_core.insights.responses import marks_share
from kt_core.school.scales import Scale
from kt_core.wording import out_of

LONGEST_NUMBER = 6
"""A label up to this long, such as Q12(b), has its concept written after it."""


def marks_grid(
    paper: PaperResult,
    names: pd.Series,
    questions: Sequence[QuestionResult],
    scale: Scale,
) -> go.Figure:
    """A row for each of `names`."""
    mean, most = marks_share(paper.totals).mean(), paper.totals["marks_available"].max()
    scale = paper_scale(paper, scale)
    total = paper.totals["marks_gained"].mean()
    averaged = f"The class averaged {scale.precisely(mean)}"
    grid = [
        [
            Cell(np.nan, f"<b>{figure(total if total < 10 else round(total))}</b>", averaged),
            Cell(np.nan, f"<b>{scale.figure(mean)}</b>", averaged),
            *(
                Cell(np.nan, f"<b>{figure(q.gained)}</b>", question_marks(q, scale))
                for q in questions
            ),
        ]
    ]
    items = [question.item for question in questions]
    tables = paper.marks, paper.scores, paper.options
    marks, scores, options = (table.loc[names.index, items].to_numpy() for table in tables)
    for at, (gained, available) in enumerate(paper.totals.loc[names.index].to_numpy()):
        grid.append(
            [
                *_totals(gained, available, most, scale),
                *map(partial(_mark, scale), marks[at], scores[at], options[at], strict=True),
            ]
        )
    if is_percentage(paper):
        return grid_chart([[share] for _, share, *_ in grid], names, ["%"])
    tags = [f"{'⚠ ' * bool(q.doubt)}/{figure(q.available)}" for q in questions]
    columns = ["Total", "Level" if scale.levels else "%", *map(_title, questions)]
    return grid_chart(grid, names, columns, [f"/{figure(most)}", "", *tags])


def _title(question: QuestionResult) -> str:
    concepts = ", ".join(question.concepts) * (len(question.label) <= LONGEST_NUMBER)
    return f"{question.label} {concepts}".strip()


def _totals(gained: float, available: float, most: float, scale: Scale) -> list[Cell]:
    """The total says what it is out of where that is not the whole paper."""
    share, marks = gained / available, out_of(gained, available)
    total = figure(gained) if np.isclose(available, most) else marks.replace(" of ", "/")
    return [
        Cell(_shade(share, scale), f"<b>{text}</b>", f"{marks} marks")
        for text in (total, scale.figure(share))
    ]


def _mark(scale: Scale, gained: float, score: float, option: str) -> Cell:
    if np.isnan(score):
        return Cell(np.nan, "–", "No mark")
    chose = f"<br>Chose {label(option, 50, 3)}" if option else ""
    return Cell(
        _shade(score, scale),
        figure(gained),
        f"Scored {figure(gained)}, or {scale.precisely(score)}{chose}",
    )


def _shade(score: float, scale: Scale) -> float:
    """The colours turn at half marks, or between the levels that miss and meet the standard."""
    middle = (scale.failing.score + scale.passing.score) / 2 if scale.levels else 0.5
    return shade(1.4 * (score - middle))
