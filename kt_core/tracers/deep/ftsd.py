"""Functional transparency (Lee et al. 2019): agree, step by step, with a local linear witness.

Over each few neighbouring answers, the witness says that mastery moves by one fixed amount for each
mark above its baseline on the concept, and by another for each on other work. It is the best such
account, and the network is penalised for what it misses.

The paper's witness for sequences is autoregressive in the last few inputs. Here it reads running
sums, which a teacher can follow. This is the paper's symmetric game, with the witness solved
exactly, and on windows that lie end to end instead of one centred on each step.
"""

import torch
from torch import Tensor
from torch.nn import functional

from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.curriculum import Curriculum
from kt_core.tracers.deep.network import Network

WINDOW = 8
"""The answers in a neighbourhood."""
RIDGE = 1e-4
"""Settles the witness where a window has no work of one kind."""


def witness_gaps(mastery: Tensor, batch: Batch, concept: Tensor) -> Tensor:
    """Runs × answers: how far `mastery` of each run's `concept` lies from its window's witness."""
    own, surprise = (batch.concepts == concept).any(dim=-1), batch.score - batch.baseline
    sums = [(surprise * part).cumsum(dim=1) for part in (own, ~own)]
    table = torch.stack([mastery, *sums, torch.ones_like(mastery)], dim=-1) * batch.real[..., None]
    table = functional.pad(table, (0, 0, 0, -mastery.shape[1] % WINDOW)).unflatten(1, (-1, WINDOW))
    values, real = table[..., :-1], table[..., -1:]
    means = values.sum(dim=2, keepdim=True) / real.sum(dim=2, keepdim=True).clamp(min=1)
    target, inputs = ((values - means) * real).split([1, 2], dim=-1)
    slopes = torch.linalg.solve(inputs.mT @ inputs + RIDGE * torch.eye(2), inputs.mT @ target)
    return (target - inputs @ slopes).flatten(1)[:, : mastery.shape[1]]


def witness_deviation(
    network: Network, batch: Batch, curriculum: Curriculum, random: torch.Generator
) -> Tensor:
    """The mean squared gap between mastery and its witness, for one concept to a run."""
    concept, baseline = batch.one_link(random)
    mastery = network(batch, batch.after(concept, baseline))[..., 0]
    return batch.mean(witness_gaps(mastery, batch, concept) ** 2)
