"""The `boosted` tracer, which adds the trees' correction to each of the default's estimates."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kt_core.data.arrays import Flags, Floats, Ints
from kt_core.tracers.base import Estimates, Features, Progress, Standing, Steps, Tracer
from kt_core.tracers.boosted.features import (
    ESTIMATE,
    NAMES,
    PATTERN_COLUMNS,
    QUESTION_COLUMNS,
    answer_features,
    records,
    variant_records,
)
from kt_core.tracers.boosted.patterns import Patterns
from kt_core.tracers.boosted.trees import Correction
from kt_core.tracers.dynamic_irt.filter import run_filter
from kt_core.tracers.dynamic_irt.fitting import Model, fit_model
from kt_core.tracers.dynamic_irt.readout import Groups
from kt_core.tracers.dynamic_irt.spacing import spacing_of
from kt_core.tracers.dynamic_irt.tracer import DynamicIRT, estimates
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.findings import Finding, TreeCorrection

FOLDS = 8
SCHOOL = 200
BACKGROUND = 200


class Boosted(DynamicIRT):
    """`dynamic-irt` plus gradient-boosted trees (Friedman 2001) over its state and the history.

    The trees learn from answers. For mastery they are asked about the concept's usual question.
    """

    meaning = f"{DynamicIRT.meaning}, corrected for patterns in the student's record"

    # scikit-learn's trees can be saved only by pickling.
    saved, restore = Tracer.saved, Tracer.restore

    def findings(self) -> list[Finding]:
        trees, share = self.correction_.trees, self.correction_.share
        return [TreeCorrection(0 if trees is None else trees.n_iter_, share), *super().findings()]

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        log = log.select(_by_record(log))
        super()._fit(log, lambda share: None)
        features = self._unseen_features(log, progress)
        weight, fold = self._weights(log), log.student % FOLDS
        self.patterns_, features[:, PATTERN_COLUMNS] = Patterns.fit(log, features, weight, fold)
        held_out = _held_out(log)
        trial = features
        if len(log.students) < SCHOOL and 0 < held_out.sum() < len(held_out):
            trial = np.where(held_out[:, None], self._foreseen(log, features, ~held_out), features)
        self.correction_ = Correction.fit(features, trial, log, weight, held_out)
        asked = pd.DataFrame(features[log.link_row, QUESTION_COLUMNS])
        self.usual_question_ = asked.groupby(log.link_concept).median().set_axis(log.concepts)

        sample = log.select(_spread(len(log.students)))
        cells = self._cells(sample, np.floor(np.fmax.reduce(log.day)))[0]
        cells = cells[np.unique(sample.link_cell)]
        self.background_ = pd.DataFrame(cells[_spread(len(cells))], columns=NAMES)

    def _unseen_features(self, log: EncodedAnswers, progress: Progress) -> Floats:
        """Each answer's features under class terms that were fitted without its student.

        A question's fitted easiness holds the very answers that the trees are to predict.
        """
        dynamics, fold = self.model_.dynamics, np.arange(len(log.students)) % FOLDS
        features = np.empty((len(log.item), len(NAMES)))
        for number in np.unique(fold):
            own, others = (log.select(np.flatnonzero(f)) for f in (fold == number, fold != number))
            alone = not len(others.students)
            model = self.model_ if alone else fit_model(others, dynamics)
            features[fold[log.student] == number] = answer_features(own, model)
            progress((number + 1) / (FOLDS + 1))
        return features

    def _foreseen(self, log: EncodedAnswers, features: Floats, early: Flags) -> Floats:
        """The features as they would be with only the early answers fitted. In use, later
        questions are often new, and nothing is known of how classmates did on them."""
        known = log.only(early)
        model = fit_model(known, self.model_.dynamics)
        weight, fold = model.weights.of(known), known.student % FOLDS
        return _completed(log, model, Patterns.fit(known, features[early], weight, fold)[0])

    def _predict(self, log: EncodedAnswers) -> Floats:
        return expit(self._log_odds(_completed(log, self.model_, self.patterns_)))

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        cells, readings = self._cells(log, today)
        shift = self.correction_(cells).reshape(len(log.students), -1)
        return Standing(*(estimates(log_odds + shift, variance) for log_odds, variance in readings))

    def _topics(self, log: EncodedAnswers, today: float, members: list[list[int]]) -> Estimates:
        log_odds, variance = self._read(log, today, Groups.of(members))[0]
        mean = Tracer._topics(self, log, today, members).mastery.reshape(log_odds.shape)
        return estimates(logit(mean), variance)

    def _steps(self, log: EncodedAnswers) -> Steps:
        (before, _), (after, variance) = self._read_steps(log)
        record, previous = self._records(log)[0], spacing_of(log).previous
        overall, usual = log.link_starts[log.link_row], self._usual(log)[log.link_concept]
        before = np.column_stack([before, usual, record[previous], record[previous[overall]]])
        after = np.column_stack([after, usual, record[:-1], record[overall]])
        return Steps(expit(self._log_odds(before)), estimates(self._log_odds(after), variance))

    def _what_if(self, log: EncodedAnswers, scores: Floats, concept: int, today: float) -> Floats:
        return expit(self._log_odds(self._variants(log, scores, concept, today)))

    def _features(self, log: EncodedAnswers, concept: int, today: float) -> Features:
        row = pd.Series(self._variants(log, log.score[None], concept, today)[0], index=NAMES)
        linear = pd.Series(row.index == ESTIMATE, index=NAMES, dtype=float)
        trees, share = self.correction_.trees, self.correction_.share
        return Features(row, self.background_, self._log_odds, linear, trees, share)

    def _breakdown(self, log: EncodedAnswers, concept: int, today: float) -> pd.Series:
        parts = super()._breakdown(log, concept, today)
        mastery = self._what_if(log, log.score[None], concept, today)[0]
        parts["Patterns in the record"] = mastery - parts.sum()
        return parts

    def _log_odds(self, features: Floats) -> Floats:
        features = np.asarray(features)
        return features[:, 0] + self.correction_(features)

    def _cells(self, log: EncodedAnswers, today: float) -> tuple[Floats, list[Floats]]:
        """The features of each student × concept, flattened, and the default's readings."""
        readings = self._read(log, today, Groups.of_concepts(range(len(log.concepts))))
        record, last = self._records(log)
        usual = np.tile(self._usual(log), (len(last), 1))
        both = record[last.ravel()], record[last[:, 0].repeat(last.shape[1])]
        return np.column_stack([readings[0][0].ravel(), usual, *both]), readings

    def _variants(self, log: EncodedAnswers, scores: Floats, concept: int, today: float) -> Floats:
        model, scores = self.model_, np.array(scores, dtype=float, order="C")
        log_odds = self._read_variants(log, scores, concept, today)
        usual = np.tile(self._usual(log)[concept], (len(scores), 1))
        both = variant_records(model.inputs(log)[0], scores, model.dynamics, concept)
        return np.column_stack([log_odds, usual, *both])

    def _records(self, log: EncodedAnswers) -> tuple[Floats, Ints]:
        inputs, _ = self.model_.inputs(log)
        return records(inputs, log.score, run_filter(inputs, log.score, self.model_.dynamics))

    def _usual(self, log: EncodedAnswers) -> Floats:
        """Each concept's usual question. A new concept borrows that of Overall."""
        known = self.usual_question_.index.get_indexer(log.concepts)
        return self.usual_question_.to_numpy()[np.maximum(known, 0)]


def _completed(log: EncodedAnswers, model: Model, patterns: Patterns) -> Floats:
    features = answer_features(log, model)
    features[:, PATTERN_COLUMNS] = patterns(log, features)
    return features


def _held_out(log: EncodedAnswers) -> Flags:
    """The quarter of the answers on which the trees must earn their share: those of every fourth
    student where there are enough students, and otherwise each student's last."""
    if len(log.students) >= SCHOOL:
        return log.student % 4 == 0
    position = np.arange(len(log.item)) - log.starts[log.student]
    return position >= 0.75 * np.diff(log.starts)[log.student]


def _spread(size: int) -> Ints:
    """At most `BACKGROUND` positions, evenly spaced."""
    return np.arange(0, size, -(-size // BACKGROUND))


def _by_record(log: EncodedAnswers) -> Ints:
    """The students in an order that their answers decide, so that names cannot change the folds."""
    position = np.arange(len(log.item)) - log.starts[log.student]
    answers = pd.DataFrame({"at": position, "item": log.item, "score": log.score, "day": log.day})
    digests = pd.util.hash_pandas_object(answers, index=False).to_numpy()
    return np.argsort(np.add.reduceat(digests, log.starts[:-1]))
