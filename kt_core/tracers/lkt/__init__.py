"""Logistic knowledge tracing."""

from kt_core.tracers.lkt.design import best_lr_matrix
from kt_core.tracers.lkt.terms import FEATURE_SETS
from kt_core.tracers.lkt.tracer import LKT

__all__ = ["FEATURE_SETS", "LKT", "best_lr_matrix"]
