"""The questions and concepts that `fit` saw, and a log's rows in those terms."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kt_core.data.arrays import Floats, Ints
from kt_core.tracers.encoding import EncodedAnswers

PRIOR_ANSWERS = 5.0
"""The weight, in answers, that a baseline gives to the next broader one."""
COMMON = 60
"""A question needs this many answers before a network learns anything about it alone."""


class Rows(NamedTuple):
    """A log as a network reads it. Code 0 is a rare or unseen question, or no known concept."""

    item: Ints
    score: Floats
    baseline: Floats
    """The question's."""
    gap: Floats
    """Days since the student's previous answer; 0 where there are no dates."""
    occasion: Ints
    """Equal for the answers to one assessment or, where none is named, to one question."""
    links: Ints
    """How many of the columns of `concepts` are in use."""
    concepts: Ints
    """Rows × links: Overall, then the question's tags, then zeros."""
    concept_baseline: Floats
    """Rows × links: the baseline of each of those."""


@dataclass(frozen=True)
class Vocabulary:
    """The questions and concepts of a fit, with their scores in it.

    A tally has a row for each name, holding the sum of its scores and their number. A *baseline*
    is the mean of a tally, shrunk toward the next broader mean: a question's toward its concepts',
    and a concept's toward that of all answers. It is fixed by the fit, so a network can read one
    student's answers with no classmates beside them.
    """

    items: pd.Index
    concepts: pd.Index
    item_tally: Floats
    concept_tally: Floats

    @classmethod
    def of(cls, log: EncodedAnswers) -> Self:
        return cls(
            log.items,
            log.concepts,
            _tally(log.item, log.score),
            _tally(log.link_concept, log.score[log.link_row]),
        )

    @property
    def answers(self) -> int:
        return int(self.concept_tally[0, 1])

    @property
    def item_codes(self) -> Ints:
        """For each of `items`: the common ones count up from 1."""
        common = self.item_tally[:, 1] >= COMMON
        return common.cumsum() * common

    def look_up(self, concepts: pd.Index) -> tuple[Ints, Floats]:
        """Each concept's code and baseline. One that was never seen is treated as Overall."""
        codes = self.concepts.get_indexer(concepts).clip(min=0)
        return codes, self._concept_baseline(self.concept_tally[codes])

    def rows(self, log: EncodedAnswers, *, training: bool = False) -> Rows:
        """The log's rows in this vocabulary's codes.

        `training` says that it is the tallied log. A student's own scores are then left out of
        their baselines, or a question that few students saw would give its answer away.
        """
        item = self.items.get_indexer(log.items)[log.item]
        concept = self.concepts.get_indexer(log.concepts)[log.link_concept].clip(min=0)
        item_tally = self.item_tally[item] * (item >= 0)[:, None]
        concept_tally = self.concept_tally[concept]
        if training:
            item_tally -= _own(log.student * len(log.items) + log.item, log.score)
            concept_tally -= _own(log.link_cell, log.score[log.link_row])

        links = np.diff(log.link_starts)
        concept_baseline = by_row(log, self._concept_baseline(concept_tally))
        of_tags = concept_baseline[:, 1:].sum(axis=1) / np.maximum(links - 1, 1)
        same_student = np.diff(log.student, prepend=-1) == 0
        return Rows(
            item=self.item_codes[item] * (item >= 0),
            score=log.score,
            baseline=_shrunk(item_tally, np.where(links > 1, of_tags, concept_baseline[:, 0])),
            gap=np.nan_to_num(np.diff(log.day, prepend=np.nan)) * same_student,
            occasion=np.where(log.assessment >= 0, log.assessment, len(log.assessments) + log.item),
            links=links,
            concepts=by_row(log, concept),
            concept_baseline=concept_baseline,
        )

    def _concept_baseline(self, tally: Floats) -> Floats:
        return _shrunk(tally, _shrunk(self.concept_tally[:1], np.array([0.5])))


def link_column(log: EncodedAnswers) -> Ints:
    """Each link's place among those of its row."""
    return np.arange(len(log.link_row)) - log.link_starts[log.link_row]


def by_row(log: EncodedAnswers, per_link: np.ndarray) -> np.ndarray:
    """Rows × links, padded with zeros."""
    column = link_column(log)
    table = np.zeros((len(log.item), column.max(initial=0) + 1), per_link.dtype)
    table[log.link_row, column] = per_link
    return table


def _tally(key: Ints, score: Floats) -> Floats:
    return np.column_stack([np.bincount(key, score), np.bincount(key)])


def _own(key: Ints, score: Floats) -> Floats:
    """For each entry, the tally of all those with its key."""
    codes = pd.factorize(key)[0]
    return _tally(codes, score)[codes]


def _shrunk(tally: Floats, prior: Floats) -> Floats:
    return (tally[:, 0] + PRIOR_ANSWERS * prior) / (tally[:, 1] + PRIOR_ANSWERS)
