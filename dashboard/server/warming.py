"""Load slow libraries and compiled code in the background, just before a page needs them.

Two threads that import one package can each find it half loaded, so pages `wait` their turn.
"""

import gc
from contextlib import suppress
from threading import Event, Thread

import streamlit as st
from streamlit import delta_generator


def _for_first_page() -> None:
    # All that loads stays for good, and holds no marks, so spare the garbage collector.
    gc.disable()
    try:
        import dashboard.frame  # noqa: F401
        import kt_core.tracers.dynamic_irt.tracer  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()


def _for_later_pages() -> None:
    # Let the first page reach the browser before competing with it.
    _awaited.wait(0.5)
    _rehearse()


def _rehearse() -> None:
    from dashboard.server.rehearsal import rehearse_default

    rehearse_default()


_awaited = Event()
_threads = [Thread(target=load, daemon=True) for load in (_for_first_page, _for_later_pages)]


def all_at_once() -> None:
    """For a school server, which starts long before anyone comes, and may then get many at once."""
    _rehearse()
    _for_first_page()


def on_start() -> None:
    """Works while the browser loads Streamlit's own code."""
    # Streamlit's first element would look up every loaded module's file, to see if this is a REPL.
    delta_generator._use_warning_has_been_displayed = True
    _threads[0].start()


def after_page() -> None:
    """Works once, while the teacher reads the first page."""
    with suppress(RuntimeError):  # It has been started before.
        if _threads[0].ident:
            _threads[1].start()


def page_drawn() -> bool:
    return _threads[1].ident is not None


def wait() -> None:
    if page_drawn():
        _awaited.set()
    for thread in _threads:
        if thread.is_alive():
            with st.spinner("Getting ready…"):
                thread.join()
