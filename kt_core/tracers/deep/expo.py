"""ExpO's fidelity penalty (Plumb et al. 2019), over the switches that an explanation uses.

The paper fits a line to a model near each training point, and penalises what the line misses.
Here the nearby points are histories in which groups of answers score their baselines.
The groups are dealt at random between two switches, so four passes give the best line exactly.
"""

import torch
from torch import Tensor

from kt_core.tracers.deep.batches import Batch, below
from kt_core.tracers.deep.curriculum import Curriculum
from kt_core.tracers.deep.network import Network

OTHER_WORK, EARLIER_WORK, FIRST_OCCASION = range(3)


def groups(batch: Batch, concept: Tensor, recent_from: Tensor) -> Tensor:
    """Each answer's group, for one concept to a run: as in `kt_core.explain.groups`, a recent
    occasion on the concept, earlier work on it, or other work."""
    own = torch.where(batch.position < recent_from, EARLIER_WORK, FIRST_OCCASION + batch.occasion)
    return torch.where((batch.concepts == concept).any(dim=-1), own, OTHER_WORK)


def infidelity(
    network: Network, batch: Batch, curriculum: Curriculum, random: torch.Generator
) -> Tensor:
    """The mean squared gap between mastery, after each answer, and its best additive account."""
    concept, baseline = batch.one_link(random)
    group = groups(batch, concept, below(batch.real.sum(dim=1, keepdim=True), random))
    # A third of the groups go to neither switch, which keeps the neighbourhood near the record.
    switch = torch.randint(3, (len(group), int(group.max()) + 1), generator=random).gather(1, group)

    off = torch.cat([switch < 0, switch == 0, switch == 1, switch < 2])
    corners = Batch(*(torch.cat(4 * [values]) for values in batch))
    corners = corners._replace(score=torch.where(off, corners.baseline, corners.score))
    probes = corners.after(concept.repeat(4, 1, 1), baseline.repeat(4, 1, 1))
    neither, first, second, both = network(corners, probes).chunk(4)
    # The least-squares plane misses each corner by a quarter of the interaction.
    return batch.mean(((neither - first - second + both) / 4) ** 2)
