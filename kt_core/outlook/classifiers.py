"""Five classifiers of bands and two simple rules, and how they do on held-out students."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kt_core.data.arrays import Floats, Ints
from kt_core.insights.verdicts import ROUNDING
from kt_core.outlook.cohorts import Measure
from kt_core.tracers.base import Progress

OUTER_FOLDS, INNER_FOLDS = 5, 3
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Bands:
    """Band 0 lies below the first boundary, and each other band starts at one."""

    boundaries: tuple[float, ...] = (0.5, 0.6, 0.7, 0.8)

    def __post_init__(self) -> None:
        if not self.boundaries or (np.diff([0, *self.boundaries, 1]) <= 0).any():
            raise ValueError("Give at least one boundary. They must rise, between 0% and 100%.")

    def __len__(self) -> int:
        return len(self.boundaries) + 1

    def of(self, shares: Floats) -> Ints:
        return np.searchsorted(self.boundaries, np.asarray(shares) + ROUNDING)


class Model(Enum):
    LOGISTIC = auto()
    NEIGHBOURS = auto()
    SVM = auto()
    NAIVE_BAYES = auto()
    BOOSTING = auto()


class Rule(Enum):
    """The simple guesses that a model has to beat, each of which is one of the features."""

    LATEST_TEST = Measure.LATEST_TEST
    OWN_FORECAST = Measure.FORECAST

    def guess(self, features: Floats) -> Floats:
        return features[:, list(Measure).index(self.value)]


Method = Model | Rule
METHODS: tuple[Method, ...] = (*Rule, *Model)

ESTIMATORS: dict[Model, Callable[[int], Any]] = {
    Model.LOGISTIC: lambda students: LogisticRegression(max_iter=500),
    Model.NEIGHBOURS: lambda students: KNeighborsClassifier(round(students**0.5)),
    Model.SVM: lambda students: CalibratedClassifierCV(
        SVC(), method="temperature", cv=INNER_FOLDS, ensemble=False
    ),
    Model.NAIVE_BAYES: lambda students: GaussianNB(var_smoothing=0.01),
    Model.BOOSTING: lambda students: HistGradientBoostingClassifier(
        max_iter=30, max_depth=2, min_samples_leaf=5, early_stopping=False
    ),
}
"""Each is told how many students it will learn from. No setting is tuned."""


class BandClassifier:
    """One fitted model, which gives every band a chance even if nobody has been in it."""

    def __init__(self, model: Model, features: Floats, band: Ints, bands: Bands) -> None:
        self._size, self._students = len(bands), len(band)
        # The SVM's calibration needs a student of each band in each of its folds.
        common = np.bincount(band)[band] >= INNER_FOLDS
        if len(np.unique(band[common])) > 1 and np.ptp(features[common], axis=0).any():
            estimator = make_pipeline(StandardScaler(), ESTIMATORS[model](int(common.sum())))
            self._estimator = estimator.fit(features[common], band[common])
        else:
            self._estimator = DummyClassifier().fit(features, band)

    def chances(self, features: Floats) -> Floats:
        """Students × bands."""
        chances = np.zeros((len(features), self._size))
        chances[:, self._estimator.classes_] = self._estimator.predict_proba(features)
        return _smoothed(chances, self._students)


class RuleClassifier:
    """A rule's guess, with the spread by which it missed the finished students' finals."""

    def __init__(self, rule: Rule, features: Floats, final: Floats, bands: Bands) -> None:
        self._rule, self._bands = rule, bands
        self._misses = np.sort(final - rule.guess(features))

    def chances(self, features: Floats) -> Floats:
        """Students × bands."""
        needed = np.array(self._bands.boundaries) - self._rule.guess(features)[:, None]
        below = np.searchsorted(self._misses, needed - ROUNDING) / len(self._misses)
        return _smoothed(np.diff(below, prepend=0, append=1), len(self._misses))


Classifier = BandClassifier | RuleClassifier


def fitted(method: Method, features: Floats, final: Floats, bands: Bands) -> Classifier:
    """`final` holds each student's share of the marks on the final."""
    if isinstance(method, Rule):
        return RuleClassifier(method, features, final, bands)
    return BandClassifier(method, features, bands.of(final), bands)


class HeldOut(NamedTuple):
    """What one method said of each finished student, without having seen their final mark."""

    truth: Ints
    band: Ints
    chances: Floats

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.band == self.truth))

    @property
    def within_one(self) -> float:
        return float(np.mean(np.abs(self.band - self.truth) <= 1))

    @property
    def brier(self) -> float:
        """The mean squared error of the chances, summed over the bands."""
        happened = np.eye(self.chances.shape[1])[self.truth]
        return float(((self.chances - happened) ** 2).sum(axis=1).mean())

    @property
    def calibration_error(self) -> float:
        """How far the chance given to the named band is from how often it was right, in bins."""
        said = self.chances[np.arange(len(self.band)), self.band]
        excess = np.bincount(
            (said * CALIBRATION_BINS).astype(int), said - (self.band == self.truth)
        )
        return float(np.abs(excess).sum() / len(said))


class Selection(NamedTuple):
    """The methods' held-out results, and the method chosen.

    The winner's own result is optimistic, since it was chosen for it. So `best_model` and
    `best_method` give the result of choosing again within each fold.
    """

    best: Method
    """By Brier score."""
    methods: dict[Method, HeldOut]
    best_model: HeldOut
    """Choosing among the models."""
    best_method: HeldOut
    """Choosing among the models and the rules, as `best` was chosen."""


def folds(classes: Ints, number: int) -> Iterator[tuple[Ints, Ints]]:
    """Training and held-out positions. Whole classes are held out if there are enough of them."""
    sizes = np.unique(classes, return_counts=True)[1]
    if len(sizes) >= number and 2 * sizes.max() <= len(classes):
        return GroupKFold(number).split(classes, groups=classes)
    return KFold(number, shuffle=True, random_state=0).split(classes)


def select(
    features: Floats, final: Floats, classes: Ints, bands: Bands, progress: Progress = lambda at: 0
) -> Selection:
    """Compares the methods by nested cross-validation (Varma and Simon 2006)."""
    methods = _cross_validated(features, final, classes, bands, OUTER_FOLDS)
    chances = np.zeros((2, len(final), len(bands)))
    for done, (train, test) in enumerate(folds(classes, OUTER_FOLDS), start=1):
        progress(done / (OUTER_FOLDS + 1))
        inner = _cross_validated(features[train], final[train], classes[train], bands, INNER_FOLDS)
        for own, among in zip(chances, (tuple(Model), METHODS), strict=True):
            own[test] = methods[_best(inner, among)].chances[test]
    afresh = (HeldOut(bands.of(final), own.argmax(axis=1), own) for own in chances)
    return Selection(_best(methods, METHODS), methods, *afresh)


def _cross_validated(
    features: Floats, final: Floats, classes: Ints, bands: Bands, number: int
) -> dict[Method, HeldOut]:
    """A rule names the band of its guess, and a model its likeliest band."""
    found = {}
    for method in METHODS:
        chances = np.zeros((len(final), len(bands)))
        for train, test in folds(classes, number):
            classifier = fitted(method, features[train], final[train], bands)
            chances[test] = classifier.chances(features[test])
        named = bands.of(method.guess(features)) if isinstance(method, Rule) else chances.argmax(1)
        found[method] = HeldOut(bands.of(final), named, chances)
    return found


def _best(results: dict[Method, HeldOut], among: Iterable[Method]) -> Method:
    return min(among, key=lambda method: results[method].brier)


def _smoothed(chances: Floats, students: int) -> Floats:
    """As if one more student had been seen, who was equally likely to be in any band."""
    return (students * chances + 1 / chances.shape[1]) / (students + 1)
