"""Bayesian knowledge tracing."""

from kt_core.tracers.bkt.tracer import BKT

__all__ = ["BKT"]
