"""What is worth telling about an explanation, such as the marks behind its longest bars."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kt_core.explain.explanation import Explanation
from kt_core.explain.game import CoalitionGame
from kt_core.insights.marks import marks_available

MOST_REASONS = RECENT_OCCASIONS = 3
LEAST_PART = 0.015
"""Of a move in the estimate, for the class's and the student's parts to be told apart."""


@dataclass(frozen=True)
class MarkTotals:
    """Some of a student's answers, totalled. A question of unknown worth counts as one mark."""

    title: str
    day: pd.Timestamp | None
    gained: float
    typical: float
    """The marks that classmates gained on the same questions, on average."""
    available: float
    points_known: bool
    right_or_wrong: bool
    """Whether each of the student's scores is 0 or 1."""

    @classmethod
    def of(cls, rows: pd.DataFrame, title: str | None = None) -> Self:
        """With no `title`, the rows are one occasion, which gives its title and its day."""
        points, last = marks_available(rows), rows["time"].max()
        return cls(
            title=str(rows["occasion"].iloc[0]) if title is None else title,
            day=last if title is None and pd.notna(last) else None,
            gained=float((rows["score"] * points).sum()),
            typical=float((rows["typical"] * points).sum()),
            available=float(points.sum()),
            points_known=bool(rows["points"].notna().all()),
            right_or_wrong=bool(rows["score"].isin((0, 1)).all()),
        )


@dataclass(frozen=True)
class Reason:
    """One bar of the explanation."""

    work: MarkTotals
    is_occasion: bool
    contribution: float
    against_total: bool
    """Whether it points the other way from the total, as some answers tell more than others."""


@dataclass(frozen=True)
class Divergence:
    """Work in which the class and the student moved the estimate opposite ways."""

    work: MarkTotals
    shared: float
    """How far a typical classmate's estimate moved."""
    own: float
    """The rest of the student's move."""


@dataclass(frozen=True)
class Story:
    """Estimates and contributions are shares of full marks."""

    concept: str
    estimate: float
    base: float | None
    """The estimate for a typical classmate who did the same work. None if there are none."""
    work: MarkTotals
    """All of the student's work on the concept."""
    occasions: int
    reasons: tuple[Reason, ...]
    """The largest first."""
    class_lowest: MarkTotals
    """The recent occasion on which classmates did least well on the concept."""
    divergence: Divergence | None


def story_of(why: Explanation) -> Story:
    """The student must have marks on the concept."""
    game, own = why.game, why.game.own_work
    occasions = [MarkTotals.of(rows) for _, rows in own.groupby("occasion", observed=True)]
    return Story(
        concept=game.concept,
        estimate=why.estimate,
        base=why.base if game.classmates else None,
        work=MarkTotals.of(own, game.concept),
        occasions=len(occasions),
        reasons=_reasons(why),
        class_lowest=min(occasions[-RECENT_OCCASIONS:], key=lambda w: w.typical / w.available),
        divergence=_divergence(game),
    )


def _reasons(why: Explanation) -> tuple[Reason, ...]:
    history, reasons = why.game.known, list[Reason]()
    for label in why.contributions.abs().nlargest(MOST_REASONS).index:
        contribution = float(why.contributions[label])
        rows = history[history["group"] == label]
        is_occasion = label == rows["occasion"].iloc[0]
        work = MarkTotals.of(rows, None if is_occasion else label)
        against = contribution * (work.gained - work.typical) < 0 and (
            (contribution * (rows["score"] - rows["typical"]) > 0).any()
        )
        reasons.append(Reason(work, is_occasion, contribution, bool(against)))
    return tuple(reasons)


def _divergence(game: CoalitionGame) -> Divergence | None:
    """In the latest work on a concept. A topic has no trajectory to find one in."""
    history, own_work = game.known, game.own_work
    latest = own_work["occasion"] == own_work["occasion"].iloc[-1]
    if game.members or latest.cummax().all():
        return None
    ends = history.index.get_indexer([own_work.index[latest.argmax() - 1], own_work.index[-1]])
    both = pd.concat([history, history.assign(student="", score=history["typical"])])
    steps = game.tracer.trajectory(both, overall=True)
    mastery = steps[steps["concept"] == game.concept].set_index("row")["mastery"]
    move, shared = (np.diff(mastery[ends + at]).item() for at in (0, len(history)))
    own, work = move - shared, MarkTotals.of(own_work[latest])
    opposed = shared * own < 0 < own * (work.gained - work.typical)
    clear = min(abs(shared), abs(own)) >= LEAST_PART
    return Divergence(work, shared, own) if opposed and clear else None
