"""Samples that are spread over their whole range, and are the same every time."""

import numpy as np

from kt_core.data.arrays import Ints


def evenly_spaced(size: int, most: int) -> Ints:
    """Up to `most` positions from 0 to `size` − 1, with both ends.

    >>> evenly_spaced(9, 3).tolist(), evenly_spaced(2, 3).tolist()
    ([0, 4, 8], [0, 1])
    """
    return np.unique(np.linspace(0, size - 1, most).round().astype(int))
