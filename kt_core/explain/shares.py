"""From parts in log-odds to parts of mastery."""

import pandas as pd
from scipy.special import expit


def in_shares(parts: pd.Series, start: float, end: float) -> pd.Series:
    """Parts that lead from `start` to `end` in log-odds, as parts that lead between their sigmoids.

    All are scaled alike, so each keeps its sign and its size beside the others.
    """
    low, high = expit([start, end])
    return parts * ((high - low) / (end - start) if abs(end - start) > 1e-8 else low * (1 - low))
