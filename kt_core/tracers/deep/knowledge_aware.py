"""A knowledge-aware loss: a concept should not be mastered far beyond its prerequisites.

Gaur et al. (2020) argue for putting domain knowledge into the loss, and Chen et al. (2018) do it
with ordered pairs of concepts. Chen et al. compare the chances of mastery at two different moments,
and only where the answers agree with the order. Here both are read at the same moment, after every
answer, and only an excess beyond a margin is penalised, since an easy concept may well come after
a hard one.
"""

import torch
from torch import Tensor

from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.curriculum import Curriculum
from kt_core.tracers.deep.network import Network

MARGIN = 0.1
SAMPLED_PAIRS = 6


def overreach(
    network: Network, batch: Batch, curriculum: Curriculum, random: torch.Generator
) -> Tensor:
    """The mean squared excess of mastery over a prerequisite's, beyond `MARGIN`."""
    drawn = torch.randperm(len(curriculum.pairs), generator=random)[:SAMPLED_PAIRS]
    concepts = curriculum.pairs[drawn].flatten()
    probes = batch.after(concepts, curriculum.baseline[concepts].to(batch.score.dtype))
    concept, prerequisite = network(batch, probes).unflatten(-1, (-1, 2)).unbind(dim=-1)
    return batch.mean((concept - prerequisite - MARGIN).relu() ** 2)
