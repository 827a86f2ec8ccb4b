"""Load slow libraries and compiled code in the background, just before a page needs them.

Two threads that import one package can each find it half loaded, so pages `wait` their turn.
"""

import gc
from collections.abc import Callable
from threading import Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

_threads: list[Thread] = []


def for_first_page() -> None:
    """While the server starts, and the browser loads Streamlit's own code."""
    _begin(_first_page)


def for_later_pages() -> None:
    """While the teacher reads the first page."""
    if len(_threads) == 1:
        _begin(_later_pages)


def wait() -> None:
    for thread in list(_threads):
        thread.join()


def _begin(load: Callable[[], None]) -> None:
    thread = Thread(target=load, daemon=True)
    thread.start()
    _threads.append(thread)


def _first_page() -> None:
    import dashboard.frame  # noqa: F401
    from kt_core import make_tracer

    make_tracer().fit(answers := _tiny_class()).standing(answers)
    # All that has loaded stays for good, and holds no marks, so spare the garbage collector.
    gc.freeze()


def _later_pages() -> None:
    from dashboard.charts.explanation import weights
    from kt_core import explain, make_tracer
    from kt_core.explain import METHODS

    tracer = make_tracer().fit(answers := _tiny_class())
    for method in METHODS:
        weights(explain(tracer, answers, "S0001", "Concept 1", method).contributions).to_json()


def _tiny_class() -> "DataFrame":
    from kt_core.simulation import simulate_class

    return simulate_class(students=3, concepts=2, quizzes=2).answers
