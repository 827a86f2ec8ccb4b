"""The `boosted` tracer: gradient-boosted trees that correct the default tracer's log-odds."""

from kt_core.tracers.boosted.tracer import Boosted

__all__ = ["Boosted"]
