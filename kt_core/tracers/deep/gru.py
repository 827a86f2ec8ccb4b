"""Deep knowledge tracing (Piech et al. 2015) with the gated recurrent unit of Cho et al. (2014).

`Network` and `Recurrent` say how it differs from the papers.
"""

from torch import nn

from kt_core.tracers.deep.recurrent import Recurrent
from kt_core.tracers.deep.tracer import NeuralTracer


class GRUNetwork(Recurrent):
    layer = nn.GRU


class GRU(NeuralTracer):
    meaning = "the score expected next by a neural network that learns which answers to remember"
    architecture = GRUNetwork
