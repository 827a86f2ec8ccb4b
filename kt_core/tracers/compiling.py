"""How the models' inner loops are compiled, and kept compiled between runs."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


def _digest_of_the_models() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:10]


SOURCES = _digest_of_the_models()
"""Changes whenever any of the models' code does."""


def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """numba's `njit` with these options: cached on disk, and letting other threads run.

    numba notices a change only in a function's own file, and would go on running old callees and
    constants from other files. It files its cache by name, so the name says which sources it is of.
    """

    def compiled(function: F) -> F:
        function.__qualname__ += f"_{SOURCES}"
        return njit(cache=True, nogil=True, **options)(function)

    return compiled
