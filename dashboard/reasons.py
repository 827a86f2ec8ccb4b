"""All that explains one student's mastery of one concept, each part computed on first use."""

from functools import cached_property, lru_cache, partial

import pandas as pd

from kt_core.explain import METHODS
from kt_core.explain.changes import what_would_change
from kt_core.explain.explanation import explain_board
from kt_core.explain.features import FeatureExplanation, explain_features
from kt_core.explain.sentences import tell
from kt_core.explain.switchboard import Switchboard


class Reasons:
    def __init__(self, board: Switchboard) -> None:
        self.board = board
        self.by = lru_cache(partial(explain_board, board))
        self.story = lru_cache(2)(lambda name, standard: tell(self.by("shap"), name, standard))
        self.what_would_change = lru_cache(2)(partial(what_would_change, board))

    @cached_property
    def breakdown(self) -> pd.Series | None:
        board = self.board
        return board.tracer.breakdown(board.history, board.concept, board.as_of)

    @cached_property
    def by_feature(self) -> dict[str, FeatureExplanation]:
        """Empty for a model that has no features."""
        board = self.board
        features = board.tracer.features(board.history, board.concept, board.as_of)
        return {method: explain_features(features, method) for method in METHODS if features}
