"""A fitted network as bytes."""

import pandas as pd
import torch

from kt_core.tracers.deep.network import Network
from kt_core.tracers.deep.training import hyperparameters
from kt_core.tracers.deep.vocabulary import Vocabulary
from kt_core.tracers.saving import packed, unpacking

FORMAT = 1
"""Goes up whenever the same weights would come to mean something else."""


def pack(vocabulary: Vocabulary, network: Network) -> bytes:
    tallies = {"item_tally": vocabulary.item_tally, "concept_tally": vocabulary.concept_tally}
    weights = {name: values.float().numpy() for name, values in network.state_dict().items()}
    names = [list(vocabulary.items), list(vocabulary.concepts)]
    return packed([FORMAT, type(network).__name__], names, tallies | weights)


def unpack(saved: bytes, architecture: type[Network]) -> tuple[Vocabulary, Network]:
    """Raises ValueError unless `pack` made these bytes from a network of this kind."""
    with unpacking(saved, [FORMAT, architecture.__name__]) as ((items, concepts), arrays):
        vocabulary = Vocabulary(
            pd.Index(items),
            pd.Index(concepts),
            arrays.pop("item_tally").reshape(len(items), 2),
            arrays.pop("concept_tally").reshape(len(concepts), 2),
        )
        network = architecture.new(vocabulary, hyperparameters(vocabulary).width, torch.Generator())
        network.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
        return vocabulary, network
