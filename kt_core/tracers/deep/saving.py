"""A fitted network as bytes: NumPy arrays in a zip, with no pickle."""

import json
from io import BytesIO

import numpy as np
import pandas as pd
import torch

from kt_core.tracers.deep.network import Network
from kt_core.tracers.deep.training import hyperparameters
from kt_core.tracers.deep.vocabulary import Vocabulary

FORMAT = 1
"""Goes up whenever the same weights would come to mean something else."""


def pack(vocabulary: Vocabulary, network: Network) -> bytes:
    header = [FORMAT, type(network).__name__, list(vocabulary.items), list(vocabulary.concepts)]
    buffer = BytesIO()
    np.savez(
        buffer,
        allow_pickle=False,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        item_tally=vocabulary.item_tally,
        concept_tally=vocabulary.concept_tally,
        **{name: weights.float().numpy() for name, weights in network.state_dict().items()},
    )
    return buffer.getvalue()


def unpack(saved: bytes, architecture: type[Network]) -> tuple[Vocabulary, Network]:
    """Raises ValueError unless `pack` made these bytes from a network of this kind."""
    try:
        return _unpack(saved, architecture)
    # Damage surfaces as many kinds of error, from the zip, NumPy, JSON and PyTorch readers.
    except Exception as error:
        raise ValueError("This is not a saved copy of this model. Fit it again.") from error


def _unpack(saved: bytes, architecture: type[Network]) -> tuple[Vocabulary, Network]:
    with np.load(BytesIO(saved), allow_pickle=False) as archive:
        arrays = dict(archive)
    version, kind, items, concepts = json.loads(arrays.pop("header").tobytes())
    if (version, kind) != (FORMAT, architecture.__name__):
        raise ValueError(f"It holds a {kind} in format {version}.")
    if not all(np.isfinite(values).all() for values in arrays.values()):
        raise ValueError("It holds numbers that are not finite.")
    vocabulary = Vocabulary(
        pd.Index(items),
        pd.Index(concepts),
        arrays.pop("item_tally").reshape(len(items), 2),
        arrays.pop("concept_tally").reshape(len(concepts), 2),
    )
    network = architecture.new(vocabulary, hyperparameters(vocabulary).width, torch.Generator())
    network.load_state_dict({name: torch.tensor(values) for name, values in arrays.items()})
    return vocabulary, network
