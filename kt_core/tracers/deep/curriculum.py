"""What a curriculum says about a network's concepts, as tensors of their codes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path
from torch import Tensor

from kt_core.tracers.deep.vocabulary import Vocabulary

Prerequisites = Mapping[str, Collection[str]]
"""For each concept, those that come before it."""


class Curriculum(NamedTuple):
    pairs: Tensor
    """Pairs × 2: a concept, and one of its prerequisites."""
    unrelated: Tensor
    """Concepts × concepts: in no one topic, and neither leads to the other.

    Overall, and a concept with no topic or prerequisite link, are unrelated to nothing.
    """
    baseline: Tensor
    """Each concept's baseline."""

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, prerequisites: Prerequisites, topics: Mapping[str, str]
    ) -> Self:
        """A chain of prerequisites may run through concepts that have no answers."""
        links = [(concept, need) for concept, needs in prerequisites.items() for need in needs]
        known = len(vocabulary.concepts)
        names = vocabulary.concepts.append(pd.Index(np.ravel(links), dtype="str")).unique()
        pairs = names.get_indexer(np.ravel(links)).reshape(-1, 2)
        graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(names), len(names)))
        leads_to = np.isfinite(shortest_path(graph.tocsr(), indices=range(known)))[:, :known]
        topic = pd.factorize(vocabulary.concepts.map(topics))[0]
        placed = (topic >= 0) | np.isin(np.arange(known), pairs)
        together = (topic[:, None] == topic) & (topic >= 0)
        return cls(
            torch.from_numpy(pairs[(pairs < known).all(axis=1)]),
            torch.from_numpy(np.outer(placed, placed) & ~(together | leads_to | leads_to.T)),
            torch.from_numpy(vocabulary.look_up(vocabulary.concepts)[1]),
        )
