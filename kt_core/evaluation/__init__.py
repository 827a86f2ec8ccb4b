"""How well each model foresees a class's marks, judged on marks that it was not fitted to."""

from kt_core.evaluation.comparison import Comparison, compare
from kt_core.evaluation.splits import SPLITS

__all__ = ["SPLITS", "Comparison", "compare"]
