"""The one interface that every tracing model has."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from kt_core.data.answers import OVERALL, When, known_by, tidy
from kt_core.data.arrays import Floats
from kt_core.tracers.encoding import DAY, EPOCH, EncodedAnswers
from kt_core.tracers.findings import Finding
from kt_core.tracers.own_marks import nominal_weights, own_marks

MASTERY_COLUMNS = ["student", "concept", "mastery", "low", "high", "answers"]

Progress = Callable[[float], object]
"""Is told the share of the work that is done."""


class Estimates(NamedTuple):
    """Mastery with its 95% interval, which is NaN if the model has no honest one."""

    mastery: Floats
    low: Floats
    high: Floats

    @classmethod
    def without_interval(cls, mastery: Floats) -> Estimates:
        return cls(mastery, np.full_like(mastery, np.nan), np.full_like(mastery, np.nan))


class Standing(NamedTuple):
    """Where each student stands on each concept, as students × concepts arrays."""

    now: Estimates
    when_checked: Estimates
    """The same, as if nothing had happened since the student's last answer on the concept."""


class Steps(NamedTuple):
    """Mastery around each link of a log, both on the day of its answer."""

    before: Floats
    after: Estimates


class Features(NamedTuple):
    """One mastery estimate as a function of a few numbers with names that a teacher can read."""

    row: pd.Series
    background: pd.DataFrame
    """A sample of such rows from the fitted class."""
    log_odds: Callable[[Floats], Floats]
    """Per row of features. For `row` it is the log-odds of the mastery that is shown."""
    linear: pd.Series
    """The coefficients of the part of `log_odds` that is linear in the features."""
    trees: Any = None
    """The scikit-learn trees, on numeric features, whose raw output is the rest of it, if any."""
    tree_share: float = 0.0
    """What that output is multiplied by."""


class Tracer(ABC):
    """A model of what each student knows.

    Only `fit` learns from other students. The other methods read each student's own rows, and
    accept students, questions and concepts that `fit` never saw.
    """

    meaning: ClassVar[str]
    """How this model arrives at mastery, in words for a teacher. Under every model mastery is an
    expected score, so that one standard serves them all."""

    most_groups: ClassVar[int] = 10
    """An explanation runs the model 2 ** groups times, so a slow model allows fewer."""

    _fitted = False

    def fit(self, answers: pd.DataFrame, progress: Progress = lambda share: None) -> Self:
        """Learn what students have in common, such as how hard each question is.

        Args:
            answers: A row per graded answer, each student's in the order answered. It needs
                `student`, `item` and `score`, and may have `concepts`, `time`, `points`,
                `assessment`, `class` and `topics`.
            progress: Is told the share of the work that is done.

        >>> tracer.fit(answers) is tracer
        True
        """
        table = tidy(answers, compact=True)
        if table.empty:
            raise ValueError("There are no answers to learn from.")
        self._fit(EncodedAnswers.of(table), progress)
        self._fitted = True
        return self

    def predict(self, answers: pd.DataFrame) -> Floats:
        """Each row's expected score, from that student's earlier rows only.

        Args:
            answers: An answers table, as for `fit`.

        >>> tracer.predict(answers).shape == (len(answers),)
        True
        """
        log = EncodedAnswers.of(self._checked(answers))
        return log.in_source_order(np.concatenate([self._predict(part) for part in log.parts()]))

    def mastery(self, answers: pd.DataFrame, as_of: When = None) -> pd.DataFrame:
        """Every student × concept: student, concept, mastery, low, high, answers.

        Answers with no tags at all give the one concept Overall.

        Args:
            answers: An answers table, as for `fit`.
            as_of: The day to speak of, leaving out later rows. By default, the last in `answers`.

        >>> mastery = tracer.mastery(answers).set_index(["student", "concept"])["mastery"]
        >>> mastery.idxmin()
        ('Cy', 'Ratio')
        """
        return without_overall(self.standing(answers, as_of))[MASTERY_COLUMNS]

    def standing(self, answers: pd.DataFrame, as_of: When = None) -> pd.DataFrame:
        """`mastery` with Overall included, and with the further columns that a verdict needs.

        `evidence` is the student's own work in questions' weight, `days_since` the days since the
        last of it, and `checked_mastery`, `checked_low` and `checked_high` ignore those days.
        The fields of `OwnMarks` follow, from `gained` and `available` on.
        """
        table = self._checked(answers)
        log, today = EncodedAnswers.of(table, known_by(table, as_of)), _day(table, as_of)
        return pd.concat(
            [self._standing_table(part, today) for part in log.parts()], ignore_index=True
        )

    def topic_mastery(self, answers: pd.DataFrame, as_of: When = None) -> pd.DataFrame:
        """Every student × topic: student, topic, mastery, low, high, answers.

        A topic's mastery is the mean over its concepts, as the `topics` column files them. The
        table is empty if there are no topics. The arguments are as for `mastery`.

        >>> tracer.topic_mastery(answers)[["student", "topic", "answers"]].to_numpy().tolist()[0]
        ['Ada', 'Number', 8]
        """
        table = self._checked(answers)
        log, today = EncodedAnswers.of(table, known_by(table, as_of)), _day(table, as_of)
        return pd.concat(
            [self._topic_table(part, today) for part in log.parts()], ignore_index=True
        )

    def trajectory(self, answers: pd.DataFrame, *, overall: bool = False) -> pd.DataFrame:
        """The columns of `mastery` after each answer, with a row for each concept that it tests.

        `row` is the answer's position in `answers`, and `before` is the mastery just before it on
        the same day.

        Args:
            answers: An answers table, as for `fit`.
            overall: Whether to add each answer's Overall row.

        >>> len(tracer.trajectory(answers)), len(tracer.trajectory(answers, overall=True))
        (24, 48)
        """
        table = self._checked(answers, compact=False)
        log = EncodedAnswers.of(table)
        before, after = self._steps(log)
        rows = log.source_row[log.link_row]
        steps = pd.DataFrame(
            {
                "student": log.students[log.student[log.link_row]],
                "concept": log.concepts[log.link_concept],
                **after._asdict(),
                "answers": pd.Series(log.link_cell).groupby(log.link_cell).cumcount() + 1,
                "before": before,
                "row": rows,
            }
        ).join(table[["item", "score", "time", "assessment"]], on="row")
        steps = steps.sort_values("row", kind="stable", ignore_index=True)
        return steps if overall else without_overall(steps)

    def evidence(self, answers: pd.DataFrame) -> Floats:
        """How many right-or-wrong questions each row is worth."""
        log = EncodedAnswers.of(self._checked(answers))
        return log.in_source_order(self._weights(log))

    def what_if(
        self, history: pd.DataFrame, scores: Floats, concept: str, as_of: When = None
    ) -> Floats:
        """One student's mastery of `concept`, had their scores been each row of `scores` in turn.

        `history` holds that student's answers, and `scores` has a column for each of them.
        """
        log, at, today = self._cell(history, concept, as_of)
        if scores.shape[1] != len(history):
            raise ValueError("what_if needs a score for each of the student's answers.")
        return self._what_if(log, scores[:, log.source_row], at, today)

    def features(self, history: pd.DataFrame, concept: str, as_of: When = None) -> Features | None:
        """One student's mastery of `concept` in terms of the model's features, if it has any."""
        return self._features(*self._cell(history, concept, as_of))

    def breakdown(
        self, history: pd.DataFrame, concept: str, as_of: When = None
    ) -> pd.Series | None:
        """Named parts that add up to one student's mastery of `concept`, if the model has any."""
        return self._breakdown(*self._cell(history, concept, as_of))

    def findings(self) -> list[Finding]:
        """What the fit found. Empty if the model has no parameters that a teacher could read."""
        return []

    def saved(self) -> bytes | None:
        """What `restore` needs, with no pickle in it. None for a model that is not saved."""
        return None

    def restore(self, saved: bytes) -> Self:
        """In place of `fit`. Raises ValueError if these bytes are not this model's `saved`."""
        raise ValueError("This model is not one that can be saved.")

    def _standing_table(self, log: EncodedAnswers, today: float) -> pd.DataFrame:
        now, when_checked = self._standing(log, today)
        size, weights = len(log.students) * len(log.concepts), self._weights(log)
        last_day = np.full(size, np.nan)
        np.fmax.at(last_day, log.link_cell, np.floor(log.day)[log.link_row])
        return pd.DataFrame(
            {
                "student": log.students.repeat(len(log.concepts)),
                "concept": log.concepts[np.arange(size) % len(log.concepts)],
                **{name: values.ravel() for name, values in now._asdict().items()},
                "answers": np.bincount(log.link_cell, minlength=size),
                "evidence": np.bincount(log.link_cell, weights[log.link_row], size),
                "days_since": today - last_day,
                **{f"checked_{k}": values.ravel() for k, values in when_checked._asdict().items()},
                **own_marks(log, weights)._asdict(),
            }
        )

    def _topic_table(self, log: EncodedAnswers, today: float) -> pd.DataFrame:
        topic, topics = pd.factorize(log.concepts.map(log.topic_of), sort=True)
        members = [np.flatnonzero(topic == t).tolist() for t in range(len(topics))]
        # An answer on two concepts of one topic counts once.
        answered = pd.DataFrame({"row": log.link_row, "topic": topic[log.link_concept]})
        row, on = answered[answered["topic"] >= 0].drop_duplicates().to_numpy().T
        size = len(log.students) * len(topics)
        return pd.DataFrame(
            {
                "student": log.students.repeat(len(topics)),
                "topic": np.tile(topics, len(log.students)),
                **{
                    k: values.ravel()
                    for k, values in self._topics(log, today, members)._asdict().items()
                },
                "answers": np.bincount(log.student[row] * len(topics) + on, minlength=size),
            }
        )

    def _cell(
        self, history: pd.DataFrame, concept: str, as_of: When
    ) -> tuple[EncodedAnswers, int, float]:
        """One student's log, the concept's position in it, and the day."""
        table = self._checked(history)
        log = EncodedAnswers.of(table, known_by(table, as_of))
        if len(log.students) != 1:
            raise ValueError("Give the answers of exactly one student.")
        if concept not in log.concepts:
            log = replace(log, concepts=log.concepts.append(pd.Index([concept])))
        return log, log.concepts.get_loc(concept), _day(table, as_of)

    def _checked(self, answers: pd.DataFrame, *, compact: bool = True) -> pd.DataFrame:
        if not self._fitted:
            raise ValueError("This tracer has not been fitted. Call fit(answers) first.")
        return tidy(answers, compact=compact)

    def _weights(self, log: EncodedAnswers) -> Floats:
        """How many questions' worth of evidence each row is."""
        return nominal_weights(log.points)

    def _topics(self, log: EncodedAnswers, today: float, members: list[list[int]]) -> Estimates:
        """Students × topics, given the positions of each topic's concepts."""
        mastery = self._standing(log, today).now.mastery
        means = [mastery[:, concepts].mean(axis=1) for concepts in members]
        return Estimates.without_interval(np.array(means).T)

    def _what_if(self, log: EncodedAnswers, scores: Floats, concept: int, today: float) -> Floats:
        """Mastery for each row of `scores`, where `log` holds one student."""
        copies = log.select(np.zeros(len(scores), dtype=np.int64))
        return self._standing(replace(copies, score=scores.ravel()), today).now.mastery[:, concept]

    def _features(self, log: EncodedAnswers, concept: int, today: float) -> Features | None:
        return None

    def _breakdown(self, log: EncodedAnswers, concept: int, today: float) -> pd.Series | None:
        return None

    @abstractmethod
    def _fit(self, log: EncodedAnswers, progress: Progress) -> None: ...

    @abstractmethod
    def _predict(self, log: EncodedAnswers) -> Floats: ...

    @abstractmethod
    def _standing(self, log: EncodedAnswers, today: float) -> Standing: ...

    @abstractmethod
    def _steps(self, log: EncodedAnswers) -> Steps: ...


def without_overall(estimates: pd.DataFrame) -> pd.DataFrame:
    """Drop the Overall rows, unless there is nothing else."""
    tagged = estimates["concept"] != OVERALL
    return estimates[tagged].reset_index(drop=True) if tagged.any() else estimates


def _day(table: pd.DataFrame, as_of: When) -> float:
    """The calendar day that an estimate speaks of; NaN when there is none."""
    moment = table["time"].max() if as_of is None else pd.Timestamp(as_of).tz_localize(None)
    return float(np.floor((moment - EPOCH) / DAY))
