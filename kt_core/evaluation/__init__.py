"""How well each model predicts a class's answers, judged on answers that it was not fitted to."""

from kt_core.evaluation.comparison import Comparison, compare
from kt_core.evaluation.splits import SPLITS

__all__ = ["SPLITS", "Comparison", "compare"]
