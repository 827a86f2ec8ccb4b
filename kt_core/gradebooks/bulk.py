"""Operations on whole columns, in the forms that stay quick at a million rows."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from kt_core.data.arrays import Ints

MANY_ROWS = 50_000
"""With fewer, starting threads costs more than it saves. A piece this long fits in the cache."""


def in_parallel[T, R](function: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """The function of each item, on all cores if the work is on `MANY_ROWS`."""
    if rows <= MANY_ROWS:
        return list(map(function, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(function, items))


def in_pieces[R](function: Callable[[pa.Array], R], texts: pa.Array | pa.ChunkedArray) -> list[R]:
    """The function of each piece of a column, in order. There is always at least one piece."""
    chunks = texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]
    pieces = [c[at : at + MANY_ROWS] for c in chunks for at in range(0, len(c), MANY_ROWS)]
    return in_parallel(function, pieces or [pa.array([], texts.type)], len(texts))


def taken(column: pd.Series, at: Ints) -> ExtensionArray:
    """The column's values at these positions. Text that is all blank need not be looked up."""
    if len(at) > MANY_ROWS and column.dtype == "str" and (column == "").all():
        offsets = pa.py_buffer(np.zeros(len(at) + 1, dtype=np.int64))
        blanks = pa.LargeStringArray.from_buffers(len(at), offsets, pa.py_buffer(b""))
        return pd.array(blanks, dtype="str")
    return column.array.take(at)


def utf8_bytes(texts: pa.Array, padding: int = 1) -> tuple[NDArray[np.uint8], Ints]:
    """A copy of the texts' bytes end to end, and where each text starts, then where the last ends.

    `padding` zeros follow the last text, so that places past its end can be looked up.
    """
    _, offsets, data = texts.buffers()
    kind = np.int64 if pa.types.is_large_string(texts.type) else np.int32
    bounds = np.frombuffer(offsets, kind)[texts.offset :][: len(texts) + 1].astype(np.int64)
    own = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return np.append(own, np.zeros(padding, np.uint8)), bounds - bounds[0]


def factorized(keys: Ints, span: int) -> tuple[Ints, Ints]:
    """Numbers keys from 0 to `span` - 1 in order of appearance, and finds the first of each.

    >>> [found.tolist() for found in factorized(np.array([3, 3, 0, 3]), 4)]
    [[0, 0, 1, 0], [0, 2]]
    """
    if span > len(keys):
        keys, distinct = pd.factorize(keys, size_hint=1024)
        return keys, first_places(keys, len(distinct))
    first = first_places(keys, span)
    numbers = np.zeros(span, dtype=np.int64)
    numbers[keys[first]] = np.arange(len(first))
    return numbers.take(keys), first


def first_places(keys: Ints, span: int) -> Ints:
    """In order, the places at which keys from 0 to `span` - 1 first appear."""
    if span > len(keys):
        return factorized(keys, span)[1]
    first = np.full(span, len(keys))
    np.minimum.at(first, keys, np.arange(len(keys)))
    return np.sort(first[first < len(keys)])


def stable_order(keys: np.ndarray) -> Ints:
    """As `np.argsort(keys, kind="stable")`, which is slow unless they are nearly in order.

    So they are first put nearly in order by a plain sort, of integers that hold a rounded key in
    their high bits and its place in the rest.

    >>> stable_order(np.array([2.5, np.nan, 1, 2.5])).tolist()
    [2, 0, 3, 1]
    """
    low, high = float(np.fmin.reduce(keys)), float(np.fmax.reduce(keys))
    if not low < high < np.inf:
        return np.argsort(keys, kind="stable")
    bits = len(keys).bit_length()
    rounded = ((np.fmin(keys, high) - low) / (high - low) * 2.0 ** (62 - bits)).astype(np.int64)
    rough = np.sort(rounded << bits | np.arange(len(keys))) & (2**bits - 1)
    return rough[np.argsort(keys[rough], kind="stable")]
