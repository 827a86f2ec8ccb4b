"""Choosing a topic or concept. The Student and Topic pages share the choice."""

import streamlit as st

from dashboard import session
from dashboard.views.topics import TopicsView

KEY = "concept"


def selector(topics: TopicsView) -> str:
    return st.selectbox(
        "Topic or concept" if topics.topics else "Concept",
        topics.subjects,
        format_func=topics.path_to,
        key=KEY,
        persist_state="session",
    )


def button(subject: str, label: str, *, upward: bool = False) -> None:
    """Sets the selector to `subject`. An `upward` one leads to a wider subject."""
    st.button(
        label,
        f"open {subject}",
        on_click=session.choose,
        args=[KEY, subject],
        icon=":material/arrow_upward:" if upward else None,
        size="small",
    )
