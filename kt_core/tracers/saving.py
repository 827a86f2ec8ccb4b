"""A fit as bytes: a JSON header and NumPy arrays in a zip, with no pickle."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np


def packed(kind: list[Any], header: list[Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """`kind` says which model it is, and in which format."""
    buffer, text = BytesIO(), json.dumps([*kind, *header]).encode()
    np.savez(buffer, allow_pickle=False, header=np.frombuffer(text, np.uint8), **arrays)
    return buffer.getvalue()


@contextmanager
def unpacking(saved: bytes, kind: list[Any]) -> Iterator[tuple[list[Any], dict[str, np.ndarray]]]:
    """Gives the header and the arrays, for the caller to build the model from.

    Raises ValueError if they are of another `kind`, or if reading or building fails.
    """
    try:
        with np.load(BytesIO(saved), allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
        if header[: len(kind)] != kind:
            raise ValueError(f"It holds {header[: len(kind)]}.")
        if not all(np.isfinite(values).all() for values in arrays.values()):
            raise ValueError("It holds numbers that are not finite.")
        yield header[len(kind) :], arrays
    # Damage surfaces as many kinds of error, from the zip, NumPy, JSON and PyTorch readers.
    except Exception as error:
        raise ValueError("This is not a saved copy of this model. Fit it again.") from error
