"""The tracing models, by name. Each is imported when it is first made."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from kt_core.tracers.base import Tracer

ADD_DEEP = (
    "The neural models need PyTorch. To add it, run pip install '.[deep]' in Mastery Map's "
    "folder, with the Python that runs the app."
)


class Model(NamedTuple):
    title: str
    module: str
    class_name: str

    @property
    def neural(self) -> bool:
        return self.module.startswith("deep.")

    @property
    def installed(self) -> bool:
        return not self.neural or find_spec("torch") is not None


DEFAULT_TRACER = "dynamic-irt"
TRACERS = {
    DEFAULT_TRACER: Model("Dynamic IRT", "dynamic_irt.tracer", "DynamicIRT"),
    "average": Model("Plain average", "averages", "Average"),
    "decaying-average": Model("Decaying average", "averages", "DecayingAverage"),
    "bkt": Model("BKT", "bkt", "BKT"),
    "bkt-plus": Model("BKT+", "bkt_plus", "BKTPlus"),
    "fq-ada": Model("FQ-Ada-γ", "fq_ada", "FQAda"),
    "lkt": Model("Logistic KT", "lkt", "LKT"),
    "boosted": Model("Boosted", "boosted", "Boosted"),
    "rnn": Model("RNN", "deep.rnn", "RNN"),
    "gru": Model("GRU", "deep.gru", "GRU"),
    "dkt": Model("DKT", "deep.dkt", "DKT"),
    "dkt-plus": Model("DKT+", "deep.dkt_plus", "DKTPlus"),
    "dkvmn": Model("DKVMN", "deep.dkvmn", "DKVMN"),
    "sakt": Model("SAKT", "deep.sakt", "SAKT"),
    "akt": Model("AKT", "deep.akt", "AKT"),
    "dgmn": Model("DGMN", "deep.dgmn", "DGMN"),
    "ode": Model("Neural ODE", "deep.ode", "ODE"),
}


def installed() -> list[str]:
    """The models that can be made here."""
    return [name for name, model in TRACERS.items() if model.installed]


def model_called(name: str) -> Model:
    """Raises ValueError, listing the names, for one that is unknown."""
    if name not in TRACERS:
        raise ValueError(f"There is no tracer called {name!r}. Choose from {', '.join(TRACERS)}.")
    return TRACERS[name]


def make_tracer(name: str = DEFAULT_TRACER, **settings: Any) -> Tracer:
    """A new, unfitted tracer. Raises ValueError for a name that is unknown or not installed.

    Args:
        name: One of `TRACERS`.
        settings: Keyword arguments for that model's constructor.

    >>> make_tracer("lkt", feature_set="pfa").fit(answers).mastery(answers).shape
    (6, 6)
    """
    model = model_called(name)
    if not model.installed:
        raise ValueError(ADD_DEEP)
    return getattr(import_module(f"{__name__}.{model.module}"), model.class_name)(**settings)
