"""Small pieces that several pages use."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kt_core.gradebooks.export import to_csv

T = TypeVar("T")


def literal(text: str) -> str:
    """Markdown that shows `text` as typed. Where a widget takes plain text, prefer that.

    Escaping alone leaves web addresses, arrows and logos, which an invisible joiner breaks up.
    """
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    return re.sub(r"(?<=[:@<>=-])(?=\S)|(?<=www)", "\u2060", escaped, flags=re.IGNORECASE)


def chart(figure: go.Figure, alt: str, **options: Any) -> Any:
    return st.plotly_chart(figure, alt=alt, config={"displayModeBar": False}, **options)


def paged(things: Sequence[T], size: int, noun: str) -> Sequence[T]:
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


def download_csv(label: str, table: Callable[[], pd.DataFrame], file_name: str) -> None:
    """The file is made at the click. Its byte-order mark tells Excel the encoding."""
    st.download_button(
        label,
        lambda: to_csv(table()).encode("utf-8-sig"),
        file_name,
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
