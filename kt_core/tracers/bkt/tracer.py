"""The `bkt` tracer."""

from typing import ClassVar

import numpy as np

from kt_core.data.arrays import Flags, Floats
from kt_core.tracers.base import Progress, Standing, Steps, Tracer
from kt_core.tracers.bkt.filter import GUESS, INITIAL, LEARN, SLIP, Filtered, run_filter
from kt_core.tracers.bkt.fitting import Abilities, fit_positions
from kt_core.tracers.encoding import EncodedAnswers
from kt_core.tracers.findings import AbilityRates, Finding, KnowledgeRates
from kt_core.tracers.knowing import chance_right
from kt_core.tracers.practice import Practice, by_name, standing_of

ROWS_AT_A_TIME = 20_000


class BKT(Tracer):
    """Bayesian knowledge tracing (Corbett and Anderson 1995, doi 10.1007/BF01099821).

    A concept is known or not. It may be known from the start or learned at any answer, and is
    never forgotten. A student who knows it may slip, and one who does not may guess. Mastery is
    the chance of a right answer that follows, so it lies between guess and 1 − slip.

    Unlike in the paper, each concept's four parameters are shrunk toward the class's, slip and
    guess are both kept below 0.5 (Baker et al. 2008), and no weights are fitted to individuals.
    Partial scores count in part. An answer with several concepts updates each, and is predicted
    by their mean.

    `parameters_` is concepts × levels of ability × (initial, learn, slip, guess, forget), with a
    row for each of `concepts_` and then one for the class.
    """

    meaning = "the score expected from the chance of having learned the concept"
    abilities: ClassVar[Abilities] = Abilities(levels=np.zeros(1), prior=np.ones(1))

    def findings(self) -> list[Finding]:
        middle = self.parameters_[:, len(self.abilities.levels) // 2]
        _, *own, shared = map(self._rates, [*self.concepts_, None], middle, strict=True)
        return [shared, *self._by_ability(), *own]

    def _rates(self, concept: str | None, values: Floats) -> KnowledgeRates:
        initial, learn, guess, slip = values[[INITIAL, LEARN, GUESS, SLIP]]
        return KnowledgeRates(concept, initial, learn, guess, slip, forget=None)

    def _by_ability(self) -> list[AbilityRates]:
        return []

    def _lapses(self, practice: Practice) -> Flags:
        """The entries before which a known concept can be forgotten."""
        return np.zeros(len(practice.row), dtype=bool)

    def _fit(self, log: EncodedAnswers, progress: Progress) -> None:
        practice = Practice.of(log)
        positions = fit_positions(practice, self._lapses(practice), self.abilities, progress)
        with_class = positions._replace(own=np.pad(positions.own, ((0, 1), (0, 0))))
        self.concepts_, self.parameters_ = log.concepts, with_class.values(self.abilities.levels)

    def _predict(self, log: EncodedAnswers) -> Floats:
        _, _, filtered = self._run(log)
        return np.vecdot(filtered.right, filtered.ability_at(log.student, np.arange(len(log.item))))

    def _standing(self, log: EncodedAnswers, today: float) -> Standing:
        practice, parameters, filtered = self._run(log)
        ability = filtered.final_ability(log.starts)
        expected = _expected(practice.latest(filtered.after, parameters[..., INITIAL]), parameters)
        return standing_of(practice.with_overall(np.vecdot(expected, ability[:, None])))

    def _steps(self, log: EncodedAnswers) -> Steps:
        practice, parameters, filtered = self._run(log)
        before, after = (_expected(known, parameters[practice.concept]) for known in filtered[:2])
        first = _expected(parameters[0, :, INITIAL], parameters[0])
        rows = np.arange(len(log.item))
        earlier, later = (filtered.ability_at(log.student, at) for at in (rows, rows + 1))
        overall = np.column_stack([practice.running_overall(level) for level in after.T])
        return practice.steps(
            np.vecdot(before, earlier[practice.row]),
            np.vecdot(after, later[practice.row]),
            np.vecdot(overall, later),
            start=float(first @ self.abilities.prior),
        )

    def _what_if(self, log: EncodedAnswers, scores: Floats, concept: int, today: float) -> Floats:
        # The filter keeps every step at every level, so a few variants at a time stay in cache.
        whole = super()._what_if
        batches = np.array_split(scores, 1 + scores.size // ROWS_AT_A_TIME)
        return np.concatenate([whole(log, batch, concept, today) for batch in batches])

    def _run(self, log: EncodedAnswers) -> tuple[Practice, Floats, Filtered]:
        """Also gives `parameters_` in the order of the log's concepts."""
        practice = Practice.of(log)
        parameters = by_name(self.parameters_, self.concepts_, log.concepts)
        filtered = run_filter(practice, self._lapses(practice), parameters, self.abilities.prior)
        return practice, parameters, filtered


def _expected(known: Floats, parameters: Floats) -> Floats:
    """The expected score, from the chance of knowing."""
    return chance_right(known, parameters[..., SLIP], parameters[..., GUESS])
