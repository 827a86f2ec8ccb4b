"""The tracing models, by name."""

from kt_core.tracers.averages import Average, DecayingAverage
from kt_core.tracers.base import Tracer
from kt_core.tracers.dynamic_irt.tracer import DynamicIRT

DEFAULT_TRACER = "dynamic-irt"
TRACERS: dict[str, type[Tracer]] = {
    DEFAULT_TRACER: DynamicIRT,
    "average": Average,
    "decaying-average": DecayingAverage,
}


def make_tracer(name: str = DEFAULT_TRACER) -> Tracer:
    """A new, unfitted tracer. `TRACERS` holds the names."""
    if name not in TRACERS:
        raise ValueError(f"There is no tracer called {name!r}. Choose from {', '.join(TRACERS)}.")
    return TRACERS[name]()
