"""Small pieces that several pages use."""

import mimetypes
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from dashboard import identity
from kt_core.gradebooks.export import to_csv
from kt_core.tracers.base import Progress

PROGRESS_DELAY = 0.7
"""The seconds that work may take before it gets a progress bar."""
ROW_HEIGHT = 33
"""Of a table, in pixels."""


def literal(text: str) -> str:
    """Markdown that shows `text` as typed. Where a widget takes plain text, prefer that.

    Escaping alone leaves web addresses, arrows and logos, which an invisible joiner breaks up.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return re.sub(r"(?i)(?<=[:@])(?=\S)|(?<=[<>~-])(?=\\[-=>])|(?<=www)", "\u2060", escaped)


@contextmanager
def showing_errors(kind: type[Exception] = ValueError) -> Iterator[None]:
    """An error of this kind ends the block, and its message is shown to the teacher."""
    try:
        yield
    except kind as error:
        st.error(literal(str(error)))


def bullets(lines: Iterable[str], key: str) -> None:
    """A list in plain text."""
    with st.container(gap="xsmall", key=f"bullets-{key}"):
        for line in lines:
            st.text(line)


def table_height(rows: int, most: int) -> int:
    """In pixels, for a table that scrolls once it has more than `most` rows."""
    return ROW_HEIGHT * (min(rows, most) + 1) + 2


def chart(figure: go.Figure, alt: str, **options: Any) -> Any:
    return st.plotly_chart(figure, alt=alt, config={"displayModeBar": False}, **options)


def paged[T](things: Sequence[T], size: int, noun: str) -> Sequence[T]:
    """All of `things` if they fit, and otherwise the page of them that the teacher picks."""
    if len(things) <= size:
        return things
    first = st.selectbox(
        f"{noun} shown",
        range(0, len(things), size),
        format_func=lambda at: f"{at + 1} to {min(at + size, len(things))} of {len(things)}",
        width=170,
    )
    return things[first : first + size]


@contextmanager
def working(text: str) -> Iterator[Progress]:
    """A spinner, with a bar under it if the work turns out to be slow."""
    start = time.monotonic()
    with st.spinner(text, show_time=True):
        slot = st.empty()
        yield lambda share: time.monotonic() - start > PROGRESS_DELAY and slot.progress(share)
        slot.empty()


def download(label: str, make: Callable[[], bytes | str], file_name: str, **options: Any) -> None:
    """The file is made at the click, unless projector mode has come on since this was drawn.

    A server logs it, and gives nothing to someone who has meanwhile lost the open class.
    """
    disguised = (info := st.session_state.get("info")) and info.projector
    school, page = identity.school(), st.session_state.get("page name", "")

    def checked() -> bytes | str:
        with identity.acting_as(school):
            content = make()
        if not disguised and school.projector():
            raise PermissionError("Projector mode is on, and this file would hold real names.")
        school.log_export(info.id if info else None, page, file_name.rpartition(".")[2])
        return content

    options = {"icon": ":material/download:", "on_click": "ignore"} | options
    kind = mimetypes.guess_type(file_name)[0] or "application/octet-stream"
    st.download_button(label, checked, file_name, kind, **options)


def download_csv(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    """Its byte-order mark tells Excel the encoding."""
    download(label, lambda: to_csv(table()).encode("utf-8-sig"), file_name)
