"""Right for the right reasons: mastery should not rest on answers to unrelated concepts.

Ross et al. (2017) penalise the gradient with respect to inputs that an annotator has marked as
irrelevant, and Shao et al. (2021) their influence function. Here the curriculum does the marking,
and the dependence is measured as an explanation measures it: by how far mastery moves when those
answers score their baselines. That needs no second derivative.

Unrelated answers do show a student's general attainment, and the penalty gives that up too.
"""

import torch
from torch import Tensor

from kt_core.tracers.deep.batches import Batch
from kt_core.tracers.deep.curriculum import Curriculum
from kt_core.tracers.deep.network import Network


def unrelated_answers(batch: Batch, concept: Tensor, curriculum: Curriculum) -> Tensor:
    """Runs × answers: those with tags, all of which are unrelated to the run's `concept`."""
    tagged = batch.concepts > 0
    unrelated = curriculum.unrelated[concept, batch.concepts]
    return tagged.any(dim=-1) & (unrelated | ~tagged).all(dim=-1)


def stray_dependence(
    network: Network, batch: Batch, curriculum: Curriculum, random: torch.Generator
) -> Tensor:
    """The mean squared part of mastery that is owed to unrelated answers, for a concept a run."""
    concept, baseline = batch.one_link(random)
    unrelated = unrelated_answers(batch, concept, curriculum)
    without = batch._replace(score=torch.where(unrelated, batch.baseline, batch.score))
    probes = batch.after(concept, baseline)
    return batch.mean((network(batch, probes) - network(without, probes)) ** 2)
