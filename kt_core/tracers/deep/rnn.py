"""Deep knowledge tracing with a plain recurrent layer (Piech et al. 2015, section 3.1).

`Network` and `Recurrent` say how it differs from the paper. Having no gates, it gets its spread of
memory spans from recurrent weights that start near a diagonal (after Le, Jaitly and Hinton 2015).
"""

from torch import Tensor, nn

from kt_core.tracers.deep.recurrent import Recurrent
from kt_core.tracers.deep.tracer import NeuralTracer


class RNNNetwork(Recurrent):
    layer = nn.RNN
    candidate = 0

    def hold(self, keep: Tensor) -> None:
        share = keep.sigmoid()
        self.cell.weight_hh_l0.mul_(1 - share[:, None]).add_(share.diag())
        self.cell.weight_ih_l0.mul_(1 - share[:, None])


class RNN(NeuralTracer):
    meaning = "the score that a simple neural network expects on the next questions"
    architecture = RNNNetwork
