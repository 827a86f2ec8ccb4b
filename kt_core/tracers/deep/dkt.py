"""Deep knowledge tracing with an LSTM (Piech et al. 2015).

The paper has one-hot inputs, 200 units and a separate output for each skill. `Network` and
`Recurrent` say what is used instead.
"""

from torch import Tensor, nn

from kt_core.tracers.deep.recurrent import Recurrent
from kt_core.tracers.deep.tracer import NeuralTracer


class DKTNetwork(Recurrent):
    layer = nn.LSTM

    def hold(self, keep: Tensor) -> None:
        super().hold(keep)
        # The input gate lets in as much as the forget gate lets go, so that no cell saturates.
        self.cell.bias_hh_l0[: self.width] = -keep


class DKT(NeuralTracer):
    meaning = "the score expected next by a neural network that reads the answers in order"
    architecture = DKTNetwork
