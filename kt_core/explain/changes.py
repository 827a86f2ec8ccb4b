"""What would change a verdict: further right answers, one mark, or marks that a teacher tries."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, continuing, model_columns, on_concept
from kt_core.data.arrays import Floats
from kt_core.data.occasions import occasions
from kt_core.explain.game import CoalitionGame, one_mark
from kt_core.insights.cells import JudgedCell
from kt_core.insights.sampling import copies_of
from kt_core.insights.verdicts import MasteryCriteria, Verdict, judge

MOST_FURTHER = 50
MOST_CHECKED = 60
ROW_BUDGET = 60_000
"""Each mark checked costs two copies of the student's record, so a long one has fewer checked."""


class FurtherWork(NamedTuple):
    """The kind of work that is added to a record."""

    score: float = 1.0
    """What counts as a success."""
    points: float = 1.0
    per_sitting: int = 5
    """Questions in each added sitting. No model lets a student change within one sitting."""


RIGHT_ANSWERS = FurtherWork()


class Flip(NamedTuple):
    """A change of one mark, up (1) or down (-1), that gives another verdict."""

    item: str
    step: int
    verdict: Verdict


class Changes(NamedTuple):
    verdict: Verdict
    """The model's own, as the marks stand."""
    further: FurtherWork
    needed: int | None
    """The fewest successes in such work that make it secure, as `answers_to_secure` gives."""
    checked: int
    """How many of the latest answers on the concept were tried one mark up and one mark down."""
    checked_all: bool
    flips: tuple[Flip, ...]


def with_further(
    game: CoalitionGame, scores: Sequence[float] | Floats, work: FurtherWork = RIGHT_ANSWERS
) -> pd.DataFrame:
    """The student's record, then these scores on new questions on the concept, today."""
    history = game.known
    further = pd.DataFrame(
        {
            "student": history["student"].iloc[0],
            "item": [f"Further question {number + 1}" for number in range(len(scores))],
            "concepts": "" if game.concept == OVERALL else game.concept,
            "score": np.asarray(scores, dtype=float),
            "time": pd.Timestamp(game.as_of),
            "points": work.points,
            "assessment": [f"Further quiz {n // work.per_sitting + 1}" for n in range(len(scores))],
            "name": "",
        }
    )
    history = history[model_columns(history)]
    further = continuing(history, further)
    return pd.concat([history, further.astype(history.dtypes)], ignore_index=True)


def imagine(
    game: CoalitionGame,
    changed: pd.Series,
    further: Sequence[float],
    criteria: MasteryCriteria,
    work: FurtherWork = RIGHT_ANSWERS,
) -> tuple[JudgedCell, pd.DataFrame]:
    """The cell and its trajectory, had the marks been otherwise.

    `changed` holds new scores by the labels of `game.known`, and `further` holds added ones.
    """
    record = with_further(game, further, work)
    record.loc[game.known.index.get_indexer(changed.index), "score"] = changed.to_numpy()
    steps = game.tracer.trajectory(record, overall=True)
    steps = steps[steps["concept"] == game.concept].join(
        occasions(record).rename("occasion"), "row"
    )
    return JudgedCell.of(
        _judged(game, copies_of(record, [np.arange(len(record))]), criteria).iloc[0]
    ), steps


def answers_to_secure(
    game: CoalitionGame, criteria: MasteryCriteria, work: FurtherWork = RIGHT_ANSWERS
) -> int | None:
    """The fewest further successes that make it secure, or None if `MOST_FURTHER` do not.

    A long run of full marks always does.
    """
    longest = with_further(game, np.full(MOST_FURTHER, work.score), work)
    sizes = len(game.known) + np.arange(MOST_FURTHER + 1)
    copies = copies_of(longest, [np.arange(size) for size in sizes])
    secure = _judged(game, copies, criteria)["verdict"] == Verdict.SECURE
    return int(secure.argmax()) if secure.any() else None


def changes_to(
    game: CoalitionGame, criteria: MasteryCriteria, work: FurtherWork = RIGHT_ANSWERS
) -> Changes:
    """What would change the model's verdict on a concept on which the student has marks."""
    history = game.known[model_columns(game.known)].reset_index(drop=True)
    most = int(np.clip(ROW_BUDGET // (2 * len(history)), 1, MOST_CHECKED))
    checked = np.flatnonzero(on_concept(history, game.concept))[::-1][:most]
    rows, steps = checked.repeat(2), np.tile([1, -1], len(checked))
    score = history["score"].to_numpy()
    scores = np.tile(score, (len(rows) + 1, 1))
    scores[np.arange(len(rows)) + 1, rows] += steps * one_mark(history)[rows]
    copies = copies_of(history, [np.arange(len(history))] * len(scores))
    verdicts = _judged(game, copies.assign(score=scores.clip(0, 1).ravel()), criteria)["verdict"]
    real, *others = verdicts.replace(Verdict.WAS_WEAK, Verdict.WEAK)
    tried = zip(history["item"].to_numpy()[rows], steps, others, strict=True)
    return Changes(
        verdict=Verdict(verdicts.iloc[0]),
        further=work,
        needed=0 if real == Verdict.SECURE else answers_to_secure(game, criteria, work),
        checked=len(checked),
        checked_all=len(checked) == len(game.own_work),
        flips=tuple(Flip(item, int(step), Verdict(v)) for item, step, v in tried if v != real),
    )


def _judged(game: CoalitionGame, copies: pd.DataFrame, criteria: MasteryCriteria) -> pd.DataFrame:
    """The game's cell for each of the students that `copies_of` made."""
    ids, standing = copies["student"].cat.categories, game.tracer.standing(copies, game.as_of)
    cells = standing[standing["concept"] == game.concept].set_index("student", drop=False)
    return judge(cells, criteria).reindex(ids).fillna({"verdict": Verdict.NOT_ASSESSED})
