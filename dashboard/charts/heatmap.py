"""Students × topics or concepts, with the class on top."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.charts.grid import PALE, SLANTED_COLUMNS, UPRIGHT_COLUMNS, Cell, grid_chart, shade
from dashboard.charts.style import OVERRIDE_SIGN, SIGNS, estimate_hover, label
from dashboard.wording.verdicts import total
from kt_core.data.answers import OVERALL
from kt_core.insights.gaps import Gap
from kt_core.insights.topics import Topic
from kt_core.insights.verdicts import WEAK_VERDICTS, Ground, Verdict, class_summary
from kt_core.school.scales import Scale
from kt_core.wording import count, listing, percent

DEEPEST = 0.6
"""The difference from a student's own level that gets the darkest shade."""
NOTHING = Cell(np.nan, SIGNS[Verdict.NOT_ASSESSED], "Not assessed")
LEANING = {Ground.LOOKS_WEAK: -PALE, Ground.LOOKS_SECURE: PALE}


class View(StrEnum):
    MASTERY = "Mastery"
    MARKS = "Marks"
    RELATIVE = "Against their own level"


@dataclass(frozen=True)
class Heatmap:
    """What a heatmap's cells show."""

    view: View
    standard: float
    scale: Scale
    subjects: Sequence[str]
    """The columns: Overall, concepts, and topics by their labels."""
    topics: Mapping[str, Topic] = field(default_factory=dict)
    """The class's, by label."""

    @property
    def signs_only(self) -> bool:
        """Are the columns too many to hold figures?"""
        return len(self.subjects) > SLANTED_COLUMNS

    @property
    def with_marks(self) -> bool:
        """Do estimates have their marks, or the most recent level, beside them?"""
        roomy = len(self.subjects) <= UPRIGHT_COLUMNS
        return roomy and bool(self.topics or self.scale.levels)

    def figure(self, judged: pd.DataFrame, names: pd.Series, marks: pd.DataFrame) -> go.Figure:
        """A row for each of `names`. The subjects are followed by the columns of `marks`."""
        summary = class_summary(judged[judged["concept"].isin(self.subjects)])
        cells = self._cells(judged[judged["student"].isin(names.index)])
        grid = [
            [*(self._class(summary.loc[s]) for s in self.subjects), *map(self._total, marks.mean())]
        ]
        for student, row in zip(names.index, marks.reindex(names.index).to_numpy(), strict=True):
            grid.append(
                [*(cells.get((student, s), NOTHING) for s in self.subjects), *map(self._total, row)]
            )
        topic_of = {c: topic.name for topic in self.topics.values() for c in topic.concepts}
        groups = [topic_of.get(s, "") for s in self.subjects if topic_of and self.signs_only]
        columns = [*self.subjects, *marks.columns]
        return grid_chart(grid, names, columns, ["marks"] * marks.shape[1], groups)

    def _cells(self, judged: pd.DataFrame) -> dict[tuple[str, str], Cell]:
        draw = {
            View.MASTERY: self._estimate,
            View.MARKS: self._marks,
            View.RELATIVE: self._relative,
        }
        weak = judged[judged["verdict"].isin(WEAK_VERDICTS)]
        weak_cells, cells = set(zip(weak["student"], weak["concept"], strict=True)), {}
        for row in judged[judged["concept"].isin(self.subjects)].itertuples():
            cell = draw[self.view](row)
            members = self.topics[row.concept].concepts if row.concept in self.topics else ()
            if weak_on := [concept for concept in members if (row.student, concept) in weak_cells]:
                also = label(f"Weak on {listing(weak_on, 4)}", 50, 3)
                cell = cell._replace(hover=f"{cell.hover}<br>{also}")
            cells[row.student, row.concept] = cell
        return cells

    def _estimate(self, cell: Any) -> Cell:
        if cell.verdict == Verdict.NOT_ASSESSED:
            return NOTHING
        depth = 0.0 if cell.overridden else LEANING.get(cell.ground, 0.0)
        if cell.verdict in WEAK_VERDICTS:
            depth = self._below(cell.mastery)
        elif cell.verdict == Verdict.SECURE:
            depth = self._above(cell.mastery)
        text, aside = SIGNS[cell.verdict] + OVERRIDE_SIGN * cell.overridden, ""
        if cell.answers and not self.signs_only:
            text = f"{self.scale.figure(cell.mastery)} {text}"
        if cell.answers and self.with_marks and cell.concept != OVERALL:
            aside = self._last_level(cell) if self.scale.levels else _fraction(cell)
        return Cell(depth, text, estimate_hover(cell, self.scale), aside)

    def _last_level(self, cell: Any) -> str:
        return f"last {self.scale.figure(cell.last_score).removesuffix('.0')}"

    def _marks(self, cell: Any) -> Cell:
        if not cell.answers:
            return NOTHING
        share, text = round(cell.gained / cell.available, 9), total(cell.gained, cell.available)
        if self.scale.levels or (self.signs_only and cell.concept == OVERALL):
            text = self.scale.figure(share)
        elif len(self.subjects) > UPRIGHT_COLUMNS:
            text = _fraction(cell)
        depth = self._below(share) if share < self.standard else self._above(share)
        return Cell(depth, text, estimate_hover(cell, self.scale))

    def _relative(self, cell: Any) -> Cell:
        if not cell.answers:
            return NOTHING
        if cell.concept == OVERALL:
            return Cell(np.nan, self.scale.figure(cell.mastery), estimate_hover(cell, self.scale))
        if cell.gap not in (Gap.HERE, Gap.STRENGTH):
            return Cell(0.0, "·", f"No real gap or strength<br>{estimate_hover(cell, self.scale)}")
        difference, sign = self.scale.signed(cell.relative), "▼" if cell.gap == Gap.HERE else "▲"
        return Cell(
            shade(cell.relative / DEEPEST),
            sign if self.signs_only else f"{difference} {sign}",
            f"{difference} {self.scale.unit} from their own level<br>"
            + estimate_hover(cell, self.scale),
        )

    def _class(self, summary: pd.Series) -> Cell:
        if np.isnan(summary["mastery"]):
            return NOTHING
        marks, mastery = (self.scale.precisely(summary[name]) for name in ("marks", "mastery"))
        hover = (
            f"The class averaged {marks}<br>"
            f"Mean mastery {mastery} over {count(int(summary['assessed']), 'student')}<br>"
            f"{summary['secure']:.0f} secure, {summary['weak']:.0f} weak"
        )
        if summary["looks_weak"]:
            hover += f"<br>Looking weak, on too few marks: {summary['looks_weak']:.0f}"
        text = self.scale.figure(summary["marks" if self.view == View.MARKS else "mastery"])
        text += "%" * (self.view == View.MARKS and not (self.scale.levels or self.signs_only))
        if (
            summary.name in self.topics
            and self.topics[summary.name].concepts[0] not in self.subjects
        ):
            return Cell(np.nan, f"<b>{text} ›</b>", f"{hover}<br><b>Click to open its concepts</b>")
        return Cell(np.nan, f"<b>{text}</b>", hover)

    def _total(self, share: float) -> Cell:
        if np.isnan(share):
            return Cell(np.nan, SIGNS[Verdict.NOT_ASSESSED], "No mark")
        text = self.scale.figure(share) if self.scale.levels else percent(share)
        return Cell(
            np.nan, f"<i>{text}</i>", f"Scored {self.scale.precisely(share)} (not an estimate)"
        )

    def _below(self, share: float) -> float:
        return shade(-max(1 - share / self.standard, 0.0))

    def _above(self, share: float) -> float:
        return shade(max((share - self.standard) / (1 - self.standard), 0.0))


def shares_grid(mastery: pd.DataFrame, shown: int) -> go.Figure:
    """Students × concepts with no verdicts: the mean of all, and then the first few."""
    rows = [mastery.mean().to_numpy(), *mastery[:shown].to_numpy()]
    grid = [[Cell(shade(2 * x - 1), percent(x)[:-1], percent(x)) for x in row] for row in rows]
    return grid_chart(grid, mastery.index[:shown], [c.split()[-1] for c in mastery.columns])


def _fraction(cell: Any) -> str:
    return total(cell.gained, cell.available).replace(" of ", "/")
