"""The one function that SHAP and LIME both explain: mastery, had some answers been typical."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, When, known_by, on_concept, tidy, topic_of_concepts
from kt_core.data.arrays import Floats
from kt_core.data.memo import memoized_property
from kt_core.data.occasions import occasion_titles
from kt_core.data.typical import typical_scores
from kt_core.explain.groups import group_answers
from kt_core.insights.responses import ResponseTable
from kt_core.insights.sampling import evenly_spaced
from kt_core.tracers.base import Tracer

NEIGHBOURS = 6
SCORES_AT_ONCE = 1_000_000
"""How many scores the neighbours give the tracer in one call, which bounds its memory."""


def all_coalitions(players: int) -> Floats:
    """Every row of 0s and 1s, where row n spells n in binary, lowest bit first."""
    return (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(float)


class TabulatedGame(NamedTuple):
    labels: pd.Index
    outcomes: Floats
    """For every coalition, in the order of `all_coalitions`."""

    def __call__(self, coalitions: Floats) -> Floats:
        return self.outcomes[(coalitions @ 2 ** np.arange(len(self.labels))).astype(int)]


@dataclass(frozen=True)
class CoalitionGame:
    """A student's mastery, as a game whose players are groups of their answers.

    A group in the coalition keeps its scores. Any other has its `typical` scores in their place.
    """

    tracer: Tracer
    concept: str
    as_of: When
    history: pd.DataFrame
    """The student's answers, with each one's `typical` score, `occasion` and `group`.

    Answers after `as_of` have no group."""
    classmates: int
    members: tuple[str, ...] = ()
    """If `concept` names a topic: the concepts in it."""

    @classmethod
    def of(
        cls,
        tracer: Tracer,
        answers: pd.DataFrame,
        student: str,
        concept: str,
        as_of: When = None,
        *,
        topic: bool = False,
    ) -> Self:
        table, student = tidy(answers), str(student)
        mine = (table["student"] == student).to_numpy()
        if not mine.any():
            raise ValueError(f"There is no student {student!r} in these answers.")
        members: tuple[str, ...] = ()
        if topic or (concept != OVERALL and not on_concept(table, concept).any()):
            members = tuple(k for k, name in topic_of_concepts(table).items() if name == concept)
            if not members:
                raise ValueError(
                    f"There is no {'topic' if topic else 'concept'} {concept!r} in these answers."
                )
        if as_of is None and table["time"].notna().any():
            as_of = table["time"].max()
        table["occasion"] = occasion_titles(table)
        known = known_by(table, as_of)
        typical = table["score"].to_numpy(copy=True)
        typical[known] = typical_scores(table[known])
        history, seen = table[mine].assign(typical=typical[mine]), known[mine]
        history["group"] = group_answers(history[seen], concept, tracer.most_groups, members)
        return cls(tracer, concept, as_of, history, table["student"].nunique() - 1, members)

    @classmethod
    def within(
        cls,
        tracer: Tracer,
        responses: ResponseTable,
        student: str,
        concept: str,
        members: tuple[str, ...] = (),
    ) -> Self:
        """As `of`, but quicker, from the class's `ResponseTable`. The student must have marks."""
        history = responses.history(student)
        history = history.assign(group=group_answers(history, concept, tracer.most_groups, members))
        return cls(tracer, concept, responses.as_of, history, len(responses.rows_of) - 1, members)

    @memoized_property
    def known(self) -> pd.DataFrame:
        """`history` up to `as_of`."""
        return self.history.dropna(subset="group")

    @memoized_property
    def own_work(self) -> pd.DataFrame:
        """The rows of `known` that are on the concept, or on any of the topic's."""
        return self.known[on_concept(self.known, *self.members or [self.concept])]

    @memoized_property
    def labels(self) -> pd.Index:
        return self.history["group"].cat.categories

    @memoized_property
    def outcomes(self) -> Floats:
        """The tracer's estimate for every coalition, in the order of `all_coalitions`."""
        return self._estimates(self._scores(all_coalitions(len(self.labels))))

    @property
    def tabulated(self) -> TabulatedGame:
        return TabulatedGame(self.labels, self.outcomes)

    @memoized_property
    def neighbours(self) -> list[TabulatedGame]:
        """Games with one mark moved toward the middle, which stability is measured against.

        The marks are spread over the student's work on the concept, or else over all their work.
        """
        if self.known.empty:
            return []
        history, coalitions = self.history, all_coalitions(len(self.labels))
        labels = self.own_work.index if len(self.own_work) else self.known.index
        rows = history.index.get_indexer(labels[evenly_spaced(len(labels), NEIGHBOURS)])
        score, mark = history["score"].to_numpy()[rows], one_mark(history)[rows]
        moved = np.clip(score + np.where(score < 0.5, mark, -mark), 0, 1)

        # A mark matters only to the coalitions that hold its group.
        neighbour, coalition = np.nonzero(coalitions.T[history["group"].cat.codes.iloc[rows]])
        outcomes = np.tile(self.outcomes, (len(rows), 1))
        step = max(SCORES_AT_ONCE // len(history), 1)
        for first in range(0, len(neighbour), step):
            own, theirs = neighbour[first : first + step], coalition[first : first + step]
            scores = self._scores(coalitions[theirs])
            scores[np.arange(len(own)), rows[own]] = moved[own]
            outcomes[own, theirs] = self._estimates(scores)
        return [TabulatedGame(self.labels, own) for own in outcomes]

    def _scores(self, coalitions: Floats) -> Floats:
        """Coalitions × the rows of `history`."""
        history, held = self.history, np.pad(coalitions, ((0, 0), (0, 1))).astype(bool)
        return np.where(held[:, history["group"].cat.codes], history["score"], history["typical"])

    def _estimates(self, scores: Floats) -> Floats:
        concepts = self.members or [self.concept]
        return np.mean(
            [self.tracer.what_if(self.history, scores, c, self.as_of) for c in concepts], axis=0
        )


def one_mark(answers: pd.DataFrame) -> Floats:
    """What one mark is worth to each score. Where the marks available are unknown, it is all of a
    right-or-wrong answer, and a tenth of a partial one."""
    unknown = np.where(answers["score"].isin((0, 1)), 1, 10)
    return 1 / np.where(answers["points"] > 0, answers["points"], unknown)
